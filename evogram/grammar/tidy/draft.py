"""A grammar being rewritten, in a form that is quick to compare and change.

Symbols are integers: terminals are negative, the start is 0. An item's code is its symbol times
four, plus `SKIP` and `REPEAT`. A rule is a `Shape` (its codes) with its `Odds`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple

from evogram.grammar.analysis.graphs import reachable
from evogram.grammar.analysis.plain import RAREST
from evogram.grammar.analysis.pruning import by_head, terminals_of
from evogram.grammar.regex import regex
from evogram.grammar.rules import Item, Literal, Nonterminal, Rule, Symbol, Terminal

SKIP, REPEAT = 1, 2
START = 0
ONCE = 0.0, 0.0
Shape = tuple[int, ...]
Chances = tuple[float, float]
"""An item's probabilities of being skipped and of repeating."""


class Odds(NamedTuple):
    weight: float
    chances: tuple[Chances, ...]


Alternatives = dict[Shape, Odds]


def code_of(symbol: int, chances: Chances = ONCE) -> int:
    return symbol << 2 | (SKIP if chances[0] else 0) | (REPEAT if chances[1] else 0)


def add(alternatives: Alternatives, shape: Shape, odds: Odds) -> None:
    """A rule that is there already gains the weight, and its items' chances are averaged."""
    if old := alternatives.get(shape):
        total = old.weight + odds.weight
        share = odds.weight / total
        pairs = zip(old.chances, odds.chances, strict=True)
        odds = Odds(total, tuple(_mixed(one, other, share) for one, other in pairs))
    alternatives[shape] = odds


def mean_count(chances: Chances) -> float:
    """How many times an item occurs, on average."""
    return (1 - chances[0]) / max(1 - chances[1], RAREST)


def repeating(skip: float, mean: float) -> Chances:
    """The chances of an item that repeats, and occurs so many times on average."""
    return skip, max(1 - (1 - skip) / max(mean, RAREST), RAREST)


def _mixed(one: Chances, other: Chances, share: float) -> Chances:
    if one == other:
        return one
    skip = one[0] + (other[0] - one[0]) * share
    mean = mean_count(one) + (mean_count(other) - mean_count(one)) * share
    return repeating(skip, mean) if one[1] else (skip, 0.0)


def gathered(rules: Iterable[tuple[Shape, Odds]]) -> Alternatives:
    """The rules without duplicates, their weights summing to one."""
    alternatives: Alternatives = {}
    for shape, odds in rules:
        add(alternatives, shape, odds)
    total = sum(odds.weight for odds in alternatives.values())
    if abs(total - 1) < RAREST:
        return alternatives
    return {shape: Odds(w / total, chances) for shape, (w, chances) in alternatives.items()}


def rule_of(items: Iterable[tuple[int, Chances]], weight: float) -> tuple[Shape, Odds]:
    shape, chances = tuple(zip(*items, strict=True)) or ((), ())
    return shape, Odds(weight, chances)


def either(one: float, other: float) -> float:
    """The probability that at least one of two independent things happens."""
    return one + other - one * other


class Draft:
    def __init__(self, rules: Sequence[Rule], kept_names: Set[str]) -> None:
        grouped = by_head(rules)
        found = sorted(terminals_of(rules), key=lambda t: (_content(t), repr(t)))
        distinct = {_content(terminal): terminal for terminal in reversed(found)}
        self.terminals: dict[int, Terminal] = {~i: t for i, t in enumerate(distinct.values())}
        ranks = {content: ~i for i, content in enumerate(distinct)}
        numbers: dict[Symbol, int] = {terminal: ranks[_content(terminal)] for terminal in found}
        numbers |= {Nonterminal(name): number for number, name in enumerate(grouped)}
        self.kept = {number: name for number, name in enumerate(grouped) if name in kept_names}
        self.heads: dict[int, Alternatives] = {
            head: gathered(_encoded(rule, numbers) for rule in own)
            for head, own in enumerate(grouped.values())
        }
        self._next = len(self.heads)

    def size(self) -> int:
        return sum(len(shape) + 1 for own in self.heads.values() for shape in own)

    def uses(self) -> Counter[int]:
        codes = Counter(chain.from_iterable(chain.from_iterable(self.heads.values())))
        uses: Counter[int] = Counter()
        for code, count in codes.items():
            uses[code >> 2] += count
        return uses

    def is_fixed(self, head: int) -> bool:
        """Whether it has to stay, with the language that it has."""
        return head == START or head in self.kept

    def children(self, head: int) -> list[int]:
        return [code >> 2 for shape in self.heads[head] for code in shape if code >= 0]

    def drop_unused(self) -> None:
        """Also puts the heads in the order in which a reader meets them."""
        self.heads = {head: self.heads[head] for head in reachable([START], self.children)}

    def item_for(
        self, rules: Iterable[tuple[Shape, Odds]], chances: Chances
    ) -> tuple[int, Chances]:
        """One item that means the rules, skipped and repeated with these chances."""
        alternatives = gathered(rules)
        (shape, odds), *others = alternatives.items()
        if not others and len(shape) == 1:
            return nested(shape[0], odds.chances[0], chances)
        self.heads[self._next] = alternatives
        self._next += 1
        return code_of(self._next - 1, chances), chances

    def rules(self, names: Mapping[int, str]) -> tuple[Rule, ...]:
        symbols: dict[int, Symbol] = {head: Nonterminal(name) for head, name in names.items()}
        symbols |= self.terminals
        once = {number: Item(symbol) for number, symbol in symbols.items()}

        def item(code: int, chances: Chances) -> Item:
            return (
                Item(symbols[code >> 2], *map(_rounded, chances)) if code & 3 else once[code >> 2]
            )

        return tuple(
            Rule(
                names[head],
                tuple(map(item, shape, odds.chances, strict=True)),
                _rounded(odds.weight),
            )
            for head, own in self.heads.items()
            for shape, odds in own.items()
        )


def nested(code: int, inner: Chances, outer: Chances) -> tuple[int, Chances]:
    """The item that means `code`, itself skipped and repeated with the outer chances."""
    skip, again = inner[0], outer[1]
    none = skip * (1 - again) / (1 - skip * again)
    chances = either(outer[0], none), either(inner[1], again * (1 - skip) / (1 - skip * again))
    return code_of(code >> 2, chances), chances


def _encoded(rule: Rule, numbers: Mapping[Symbol, int]) -> tuple[Shape, Odds]:
    most = 1 - RAREST
    chances = tuple(
        [
            (min(i.skip, most), min(i.repeat, most)) if i.skip or i.repeat else ONCE
            for i in rule.body
        ]
    )
    shape = tuple(map(code_of, [numbers[item.symbol] for item in rule.body], chances, strict=True))
    return shape, Odds(max(rule.weight, RAREST), chances)


def _content(terminal: Terminal) -> tuple[bool, str]:
    is_literal = isinstance(terminal, Literal)
    return is_literal, terminal.text if isinstance(terminal, Literal) else regex(terminal.pattern)


def _rounded(probability: float) -> float:
    """Hides the rounding errors that depend on the order of the incoming rules."""
    return float(f"{probability:.9g}")
