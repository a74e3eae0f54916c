"""From the syntax trees of a Lark file to rules, token classes and gaps."""

import re
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from typing import Any

from lark import Tree
from lark.exceptions import GrammarError, UnexpectedInput
from lark.lexer import PatternStr
from lark.load_grammar import GrammarBuilder, PrepareLiterals, TerminalTreeToPattern

from evogram.grammar.analysis.graphs import reachable
from evogram.grammar.analysis.plain import RAREST
from evogram.grammar.analysis.pruning import items_of, names_in, replaced, terminals_of
from evogram.grammar.line_comments import COMMENTED, after_comments, alternatives, line_ends
from evogram.grammar.notation import BOUNDARY_REMARK, WORDS_REMARK, Names
from evogram.grammar.patterns import (
    NOTHING,
    SPACE,
    Chars,
    Concat,
    Pattern,
    Repeat,
    check_size,
    choice,
    first_chars,
    last_chars,
)
from evogram.grammar.regex_reader import read_regex
from evogram.grammar.rules import (
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    Symbol,
    Terminal,
    TokenClass,
    pattern_of,
)

EVEN = 0.5
MOST_COPIES = 1000
_MARKS = {"?": (EVEN, 0.0), "*": (EVEN, EVEN), "+": (0.0, EVEN)}
_REMARK = re.compile(rf"^%ignore .*  (?:{WORDS_REMARK}|{BOUNDARY_REMARK}/(.*)/)\s*$", re.MULTILINE)
_WORD_JOINTS = frozenset(["aa", "a0", "0a", "00"])


class Unsupported(Exception):
    """A cause, and the name of the definition in which it lies."""

    def __init__(self, name: str, cause: str) -> None:
        self.name, self.cause = name, cause


def _word_chars(source: str | None) -> Chars:
    """From the remark with which a grammar is printed."""
    try:
        return ~SPACE if source is None else first_chars(read_regex(source)[0])
    except ValueError as error:
        raise Unsupported("ignore", f"ignore: {error}") from None


class _Builder(GrammarBuilder):
    def validate(self) -> None:
        """Lark's own check refuses the undefined rules of a partial grammar."""


class LarkRules:
    def __init__(self, text: str, source: str) -> None:
        builder = _Builder()
        try:
            builder.load_grammar(text, source)
        except TypeError as error:  # Lark can fail while it words the message for a syntax error
            chain = reachable([error.__context__], lambda e: [e.__context__] if e else [])
            line = [e.line for e in chain if isinstance(e, UnexpectedInput)][-1]
            raise GrammarError(f"Unexpected input at line {line}") from None
        grammar = builder.build()
        self._definitions = {
            str(name): (params, tree) for name, params, tree, _ in grammar.rule_defs
        }
        self._terminal_trees = {str(name): tree for name, (tree, _) in grammar.term_defs}
        self._ignored = grammar.ignore
        self._terminals: dict[object, Terminal] = {}
        self._boundaries: dict[Chars, str] = {}
        self._names = Names(self._definitions)
        self._groups: list[Rule] = []
        self._head = "start"
        self._comments = [pattern for pattern in self._all_ignored() if line_ends(pattern)]
        self._own = re.findall(r"^\s*[?!]*(\w+)(?:\.-?\d+)?\s*:", text, re.MULTILINE)
        self._mentions = Counter(re.findall(r"\w+", re.sub(r"(?m)^\s*//.*", "", text)))
        if remark := _REMARK.search(text):
            self._boundaries[_word_chars(remark[1])] = "ignore"

    def rules(self, complete: bool) -> tuple[Rule, ...]:
        """The start is the rule named `start`, or else the first that is not imported."""
        if not self._definitions:
            raise Unsupported("start", "it defines no rule")
        rules: list[Rule] = []
        for name in sorted(self._definitions, key=lambda n: (n != "start", n not in self._own)):
            self._head = name
            parameters, tree = self._definitions[name]
            if parameters or tree is None:
                raise Unsupported(name, f"{name}: templates and %declare are not supported")
            rules += [Rule(name, body) for body in self._bodies(tree)]
        rules += self._groups
        defined = {rule.head for rule in rules}
        undefined = [name for name in names_in(items_of(rules)) if name not in defined]
        if undefined and complete:
            raise Unsupported(undefined[0], f"the rule {undefined[0]} is used but not defined")
        rules = self._commented(rules)
        if self._comments:  # on the last line, a comment needs no line end
            last = Item(TokenClass("LAST_COMMENT", choice(self._comments)), skip=1 - RAREST)
            rules.insert(
                0, Rule(self._names.fresh(COMMENTED), (Item(Nonterminal(rules[0].head)), last))
            )
        return tuple(rules)

    def spare(self) -> list[Rule]:
        """The terminals that nothing uses, as the alternatives of a rule that nothing uses."""
        head, rules = self._names.fresh("_declared"), []
        for name in self._terminal_trees:
            if self._mentions[name] == 1:
                with suppress(Unsupported):
                    rules.append(Rule(head, (Item(self._named(name)),)))
        return rules

    def spacing(self, words: bool | None) -> tuple[bool, Gaps | None]:
        """A `Grammar`'s `words` and `gaps`. Call it after `rules`."""
        boundaries = dict(self._boundaries)
        fillers = [
            after_comments(p, self._comments) for p in self._all_ignored() if not line_ends(p)
        ]
        if words or (words is None and fillers == [SPACE] and list(boundaries) == [~SPACE]):
            return True, None
        if len(boundaries) > 1:
            name = list(boundaries.values())[-1]
            cause = "look-aheads are read as word boundaries, and so must be alike"
            raise Unsupported(name, f"{name}: {cause}")
        if not first_chars(filler := choice(fillers)) and not boundaries:
            return False, None
        return False, Gaps(filler, next(iter(boundaries), NOTHING), _WORD_JOINTS)

    def _all_ignored(self) -> list[Pattern]:
        patterns = [pattern_of(self._named(name)) for name in self._ignored]
        once = [p.part if isinstance(p, Repeat) and p.least <= 1 else p for p in patterns]
        return [one for pattern in once for one in alternatives(pattern)]

    def _commented(self, rules: list[Rule]) -> list[Rule]:
        """Lark's greedy match takes all of a comment's line, so a line end must follow it."""
        changes: dict[Symbol, Symbol | None] = {}
        for terminal in terminals_of(rules) if self._comments else ():
            own = pattern_of(terminal)
            if (wider := after_comments(own, self._comments)) != own:
                name = terminal.name if isinstance(terminal, TokenClass) else "LINE_END"
                changes[terminal] = TokenClass(name, wider)
        return list(replaced(rules, changes))

    def _bodies(self, tree: Tree[Any]) -> list[tuple[Item, ...]]:
        bodies = []
        for option in (o.children[0] if o.data == "alias" else o for o in tree.children):
            if option.data == "expansions":  # from %extend
                bodies += self._bodies(option)
            else:
                bodies.append(tuple(i for node in option.children for i in self._items(node)))
        return bodies

    def _items(self, node: Any) -> tuple[Item, ...]:
        match node.data, node.children:
            case "expansions", _:
                bodies = self._bodies(node)
                return bodies[0] if len(bodies) == 1 else (self._group(bodies),)
            case "maybe", [inner]:
                return (self._marked(self._items(inner), "?"),)
            case "expr", [inner, mark]:
                return (self._marked(self._items(inner), mark),)
            case "expr", [inner, _, *counts]:
                least, most, items = int(counts[0]), int(counts[-1]), self._items(inner)
                if not 0 <= least <= most <= MOST_COPIES:
                    cause = f"a count after ~ must be from 0 to {MOST_COPIES}, the lower first"
                    raise Unsupported(self._head, f"{self._head}: {cause}")
                once = items if len(items) <= 1 else (self._group([items]),)
                return once * least + (self._marked(once, "?"),) * (most - least)
            case "value", [Tree(data="literal" | "range") as inner]:
                key = tuple(map(str, inner.children))
                if key not in self._terminals:
                    self._terminals[key] = self._terminal(self._head, "TOKEN", node)
                return (Item(self._terminals[key]),)
            case "value", [symbol] if not isinstance(symbol, Tree):
                name = str(symbol.name)
                return (Item(self._named(name) if symbol.is_term else Nonterminal(name)),)
        raise Unsupported(self._head, f"{self._head}: templates are not supported")

    def _marked(self, items: tuple[Item, ...], mark: str) -> Item:
        plain = len(items) == 1 and items[0] == Item(items[0].symbol)
        return Item((items[0] if plain else self._group([items])).symbol, *_MARKS[mark])

    def _group(self, bodies: list[tuple[Item, ...]]) -> Item:
        name = self._names.fresh(f"_{self._head.lstrip('_')}_part")
        self._groups += [Rule(name, body) for body in bodies]
        return Item(Nonterminal(name))

    def _named(self, name: str) -> Terminal:
        if name not in self._terminals:
            if self._terminal_trees.get(name) is None:
                raise Unsupported(name, f"the terminal {name} is used but not defined")
            place = "ignore" if name.startswith("__IGNORE") else name
            self._terminals[name] = self._terminal(place, name, self._terminal_trees[name])
        return self._terminals[name]

    def _terminal(self, place: str, name: str, tree: Tree[Any]) -> Terminal:
        found = TerminalTreeToPattern().transform(PrepareLiterals().transform(deepcopy(tree)))
        if isinstance(found, PatternStr) and not found.flags:
            return Literal(found.value)
        try:
            pattern, barred = read_regex(found.to_regexp())
            check_size(pattern)
        except (ValueError, OverflowError) as error:
            raise Unsupported(place, f"{place}: {error}") from None
        if barred and not last_chars(pattern) & barred:
            raise Unsupported(place, f"{place}: look-aheads are read only as word boundaries")
        if barred:
            self._boundaries.setdefault(barred, place)
        parts = pattern.parts if isinstance(pattern, Concat) else (pattern,)
        members = [part for part in parts if isinstance(part, Chars) and len(part) == 1]
        if parts and len(members) == len(parts):
            return Literal("".join(char for part in members for char in part))
        return TokenClass(name, pattern)
