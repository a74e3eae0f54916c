"""Rules written out with `?`, `*`, `+` and parentheses, for people and for EBNF-like formats."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import prod

from evogram.grammar.analysis.graphs import reachable
from evogram.grammar.analysis.pruning import by_head, items_of, names_in, replaced, terminals_of
from evogram.grammar.regex import escape, quoted, regex
from evogram.grammar.rules import (
    BETWEEN_WORDS,
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    Symbol,
    TokenClass,
    is_group,
)

WIDTH = 100
DEEPEST_GROUP = 3
MOST_EXPANSIONS = 64
"""Lark multiplies out the options and groups of a rule, so groups stay apart beyond this."""
WORDS_REMARK = "// needed between any two words"
BOUNDARY_REMARK = "// needed between two of "
_LARK_NAME = re.compile("_?[a-z][_a-z0-9]*")


class Names:
    """Hands out distinct ASCII identifiers."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = set(reserved)
        self._counts: Counter[str] = Counter()

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._counts[wanted] += 1
            name = f"{wanted}_{self._counts[wanted] + 1}"
        self._taken.add(name)
        return name

    def first_free(self, ideas: Iterable[str]) -> str:
        """The first that is not taken, or else the first with a number."""
        tried = []
        for idea in ideas:
            if idea not in self._taken:
                return self.fresh(idea)
            tried.append(idea)
        return self.fresh(tried[0])

    def like(self, text: str, case: Callable[[str], str] = str.lower) -> str:
        stem = identifier(text)
        return self.fresh(case(stem if stem[:1].isalpha() else f"x_{stem}".rstrip("_")))

    def for_rules(self, heads: Sequence[str], start: str) -> dict[str, str]:
        """A name for each head; the first is the start."""
        return {head: self.like(head) if at else self.fresh(start) for at, head in enumerate(heads)}


def identifier(text: str) -> str:
    """Its letters and digits, without accents, in lower case; empty if it has none."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[a-z0-9]+", plain.lower()))


class Layout:
    """Which rules get a line of their own, and which are written inside their one user."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.grouped = by_head(rules)
        self.inlined: set[str] = set()
        uses = Counter([*names_in(items_of(rules)), *(rule.head for rule in rules[:1])])
        order = reachable(
            list(self.grouped)[:1], lambda name: names_in(items_of(self.grouped.get(name, ())))
        )
        shapes: dict[str, tuple[int, int]] = {}
        for name in reversed(order):
            own = [self._inline(rule, shapes) for rule in self.grouped.get(name, ())]
            depth = 1 + max((depth for depth, _ in own), default=DEEPEST_GROUP)
            if is_group(name) and uses[name] == 1 and depth <= DEEPEST_GROUP:
                shapes[name] = depth, sum(expansions for _, expansions in own)
        self.shown = [name for name in self.grouped if name not in self.inlined]

    def _inline(self, rule: Rule, shapes: dict[str, tuple[int, int]]) -> tuple[int, int]:
        """Takes in the rule's groups if they fit. Gives its depth and number of expansions."""
        groups = {name: shapes[name] for name in names_in(rule.body) if name in shapes}
        for taken in (groups, {}):
            expansions = prod(_expansions(item, taken) for item in rule.body)
            if expansions <= MOST_EXPANSIONS:
                break
        self.inlined.update(taken)
        return max((depth for depth, _ in taken.values()), default=0), expansions

    def group(self, item: Item) -> list[Rule] | None:
        """The rules to write in the item's place, if any."""
        if isinstance(item.symbol, Nonterminal) and item.symbol.name in self.inlined:
            return self.grouped[item.symbol.name]
        return None


def _expansions(item: Item, groups: dict[str, tuple[int, int]]) -> int:
    name = item.symbol.name if isinstance(item.symbol, Nonterminal) and not item.repeat else None
    return (groups[name][1] if name in groups else 1) + bool(item.skip)


@dataclass(frozen=True)
class Notation:
    symbol: Callable[[Symbol], str]
    defines: str = ": "
    empty: str = ""
    enclosure: tuple[str, str] = ("", "")
    """What goes around a right-hand side that takes several lines."""
    ending: str = ""
    wraps: bool = True
    continuation: str = ""
    """What ends a line in the middle of an alternative."""

    def definitions(self, layout: Layout) -> list[str]:
        return [self._definition(name, layout) for name in layout.shown]

    def _definition(self, name: str, layout: Layout) -> str:
        head = self.symbol(Nonterminal(name)) + self.defines
        options = self._options(layout.grouped[name], layout)
        line = head + " | ".join(map(" ".join, options)) + self.ending
        if len(line) <= WIDTH or not self.wraps:
            return line.rstrip()
        before, after = self.enclosure
        indent = " " * min(len(head + before) - 2, 20)
        lines = [head + before + options[0][0]]
        for number, option in enumerate(options):
            packed = len(option) == len(options[number - 1]) == 1
            for at, piece in list(enumerate(option))[not number :]:
                if len(lines[-1]) + len(piece) < WIDTH - 4 and (packed or at):
                    lines[-1] += (" " if at else " | ") + piece
                else:
                    lines[-1] += self.continuation if at else ""
                    lines.append(indent + ("    " if at else "| ") + piece)
        return "\n".join(lines) + after + self.ending

    def _options(self, rules: list[Rule], layout: Layout) -> list[list[str]]:
        options = [[self._item(item, layout) for item in rule.body] for rule in rules if rule.body]
        if len(options) == len(rules):
            return options
        return [[_marked(options, "?")]] if options else [[self.empty]]

    def _item(self, item: Item, layout: Layout) -> str:
        mark = ("*" if item.repeat else "?") if item.skip else "+" if item.repeat else ""
        if group := layout.group(item):
            return _marked(self._options(group, layout), mark)
        return self.symbol(item.symbol) + mark


def _marked(options: list[list[str]], mark: str) -> str:
    text = " | ".join(map(" ".join, options))
    atomic = len(options[0]) == 1 and text[-1:] not in "?*+"
    return text + mark if len(options) == 1 and (atomic or not mark) else f"({text}){mark}"


def printed(rules: Sequence[Rule], words: bool, gaps: Gaps | None) -> str:
    """The grammar for people, as a Lark file. A comment, which we read back, has the boundaries."""
    if not rules:
        return "start: /[^\\s\\S]/  // This grammar accepts no text."
    if words:
        return f"{listing(_with_lark_names(rules), BETWEEN_WORDS)}  {WORDS_REMARK}"
    remark = f"  {BOUNDARY_REMARK}/{regex(gaps.word_chars)}/" if gaps and gaps.word_chars else ""
    return listing(_with_lark_names(rules), gaps) + remark


def _with_lark_names(rules: Sequence[Rule]) -> Sequence[Rule]:
    """Only names that Lark refuses are changed, and `start` if it is not the first."""
    used = dict.fromkeys([*(rule.head for rule in rules), *names_in(items_of(rules))])
    names = Names(used)
    changed = {n: "_" * is_group(n) + names.like(n) for n in used if not _LARK_NAME.fullmatch(n)}
    if "start" in used and rules[0].head != "start":
        changed |= {rules[0].head: "start", "start": names.fresh("content")}
    if not changed:
        return rules
    symbols: dict[Symbol, Symbol | None] = {
        Nonterminal(a): Nonterminal(b) for a, b in changed.items()
    }
    return [Rule(changed.get(r.head, r.head), r.body) for r in replaced(rules, symbols)]


def between_slashes(source: str) -> str:
    """Lark would take an escaped backslash before a quote for an escaped quote."""
    return "/" + re.sub(r'(?<=\\)"', r"\\x22", source) + "/"


def class_names(rules: Sequence[Rule]) -> dict[TokenClass, str]:
    names = Names()
    return {
        t: names.like(t.name, str.upper) for t in terminals_of(rules) if isinstance(t, TokenClass)
    }


def listing(
    rules: Sequence[Rule], gaps: Gaps | None, slashed: Callable[[str], str] = between_slashes
) -> str:
    classes = class_names(rules)

    def symbol(one: Symbol) -> str:
        if isinstance(one, Nonterminal):
            return "".join(map(escape, one.name))
        return quoted(one.text) if isinstance(one, Literal) else classes[one]

    lines = Notation(symbol, continuation=" \\").definitions(Layout(rules))
    lexical = [f"{name}: {slashed(regex(token.pattern))}" for token, name in classes.items()]
    lexical += [f"%ignore {slashed(regex(gaps.filler))}"] if gaps else []
    return "\n".join([*lines, "", *lexical]).rstrip()
