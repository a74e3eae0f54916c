"""Gaps and word boundaries written into the rules, for formats that know only characters.

A gap goes between each two neighbours in a rule, and is required where a word character meets
another. So every symbol is taken without the empty text, and where its first or last character
may or may not be a word character, and that matters, it is split into variants by these edges.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby, pairwise
from math import prod

from evogram.grammar.analysis.graphs import spread
from evogram.grammar.analysis.plain import RAREST, Plain
from evogram.grammar.analysis.pruning import by_head, names_in, pruned
from evogram.grammar.notation import Names
from evogram.grammar.patterns import (
    ANY,
    ending_with,
    first_chars,
    last_chars,
    repeat,
    starting_with,
)
from evogram.grammar.rules import (
    BETWEEN_WORDS,
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    TokenClass,
    pattern_of,
)
from evogram.grammar.tidy import compacted

WORD, MARK, EITHER = 1, 2, 3
"""The kinds of character at the edge of a text, as bits."""
_SUFFIXES = {WORD: "word", MARK: "mark"}
SPARE_GAP = 0.1
"""The probability of a gap where none is needed."""
MOST_ROUNDS = 200
ONE_SPACE = Literal(" ")

Variant = tuple[int, int, int]
"""A symbol, and the kinds that its first and its last character may be of."""


class Spacing(Enum):
    """What may stand around words. Tools that generate texts would use all that is allowed."""

    FREE = auto()
    PLAIN = auto()
    """One space between two words."""
    PADDED = auto()
    """That, and perhaps one at either end."""


def gapless(
    rules: Sequence[Rule], gaps: Gaps | None, spacing: Spacing = Spacing.FREE
) -> tuple[Rule, ...]:
    """The same language as a plain grammar of characters. The rules must be pruned."""
    if gaps is None or not rules:
        return tuple(rules)
    return compacted(_normalised(pruned(_Writer(Plain(rules), gaps, spacing).rules())))


class _Writer:
    def __init__(self, plain: Plain, gaps: Gaps, spacing: Spacing) -> None:
        self._plain, self._names = plain, Names()
        self._sets = {WORD: gaps.word_chars, MARK: ~gaps.word_chars, EITHER: ANY}
        spacing = spacing if gaps == BETWEEN_WORDS else Spacing.FREE
        free = TokenClass("WS", repeat(starting_with(gaps.filler, ANY), 1, None))
        gap = free if spacing is Spacing.FREE else ONE_SPACE
        self._needed, self._spare = Item(gap), Item(gap, skip=1 - SPARE_GAP)
        self._margin = () if spacing is Spacing.PLAIN else (self._spare,)
        self._bodies: dict[int, list[tuple[tuple[int, ...], float]]] = defaultdict(list)
        """Only literals, or at most two symbols: the rest of a body is a symbol of its own."""
        self._vanishing = dict(plain.vanishing_odds)
        self._size = plain.size
        self._literals = {s for s, t in enumerate(plain.terminals) if isinstance(t, Literal)}
        for head, body, probability in plain.productions:
            self._bodies[head].append((self._shortened(body), probability))
        self._firsts, self._lasts = self._edges(self._size, 1), self._edges(self._size, -1)
        self._items: dict[Variant, Item] = {}
        self._pending: list[tuple[str, Variant]] = []

    def _shortened(self, body: tuple[int, ...]) -> tuple[int, ...]:
        if all(map(self._literals.__contains__, body)):
            return body
        parts: list[int] = []
        for literal, group in groupby(body, self._literals.__contains__):
            run = tuple(group)
            parts += [self._symbol_for(run)] if literal and len(run) > 1 else run
        while len(parts) > 2:
            parts[-2:] = [self._symbol_for(tuple(parts[-2:]))]
        return tuple(parts)

    def _symbol_for(self, body: tuple[int, ...]) -> int:
        self._bodies[self._size].append((body, 1.0))
        if all(symbol in self._vanishing for symbol in body):
            self._vanishing[self._size] = prod(self._vanishing[symbol] for symbol in body)
        self._size += 1
        return self._size - 1

    def _edges(self, size: int, direction: int) -> list[int]:
        outermost = first_chars if direction == 1 else last_chars
        kinds, flows = [0] * size, defaultdict(set)
        for symbol, terminal in enumerate(self._plain.terminals):
            edge = outermost(pattern_of(terminal))
            kinds[symbol] = sum(kind for kind in (WORD, MARK) if edge & self._sets[kind])
        for head, bodies in self._bodies.items():
            for body, _ in bodies:
                for symbol in body[::direction]:
                    flows[symbol].add(head)
                    if symbol not in self._vanishing:
                        break
        return spread(kinds, flows)

    def rules(self) -> list[Rule]:
        top, start, gap = self._names.fresh("start"), self._plain.start, self._margin
        rules = [Rule(top, gap, self._vanishing[start])] if start in self._vanishing else []
        if whole := self._item(start, EITHER, EITHER):
            rules.append(Rule(top, (*gap, whole, *gap), 1.0))
        for name, (head, first, last) in self._pending:
            for body, probability in self._bodies[head]:
                for items, weight in self._written(body, first, last):
                    if all(items):
                        rules.append(Rule(name, tuple(filter(None, items)), probability * weight))
        unions = {name: own for name, variant in self._pending if (own := self._halves(*variant))}
        return [rule for rule in rules if rule.head not in unions] + [
            Rule(name, (half,)) for name, halves in unions.items() for half in halves
        ]

    def _halves(self, symbol: int, first: int, last: int) -> list[Item]:
        """Two variants that are needed anyway, and together are this one."""
        for halves in (
            [(symbol, first, kind) for kind in (WORD, MARK) if last == EITHER],
            [(symbol, kind, last) for kind in (WORD, MARK) if first == EITHER],
        ):
            if halves and all(half in self._items for half in halves):
                return [self._items[half] for half in halves]
        return []

    def _written(
        self, body: tuple[int, ...], first: int, last: int
    ) -> Iterator[tuple[list[Item | None], float]]:
        if len(body) == 1:
            yield [self._item(body[0], first, last)], 1.0
        if len(body) > 2:
            items = [self._item(body[0], first, EITHER)]
            for left, right in pairwise(body):
                touch = self._lasts[left] == self._firsts[right] == WORD
                items += [self._needed if touch else self._spare, self._item(right, EITHER, EITHER)]
            yield [*items[:-1], self._item(body[-1], EITHER, last)], 1.0
        if len(body) != 2:
            return
        left, right = body
        for alone, other in ((left, right), (right, left)):
            if other in self._vanishing:
                yield [self._item(alone, first, last)], self._vanishing[other]
        meetings = [(MARK, EITHER), (WORD, MARK), (WORD, WORD)]
        if not self._firsts[right] & WORD:
            meetings = [(EITHER, EITHER)]
        for before, after in meetings:
            if before & self._lasts[left] and after & self._firsts[right]:
                gap = self._needed if before == after == WORD else self._spare
                yield [self._item(left, first, before), gap, self._item(right, after, last)], 1.0

    def _item(self, symbol: int, first: int, last: int) -> Item | None:
        """None if the symbol has no such text."""
        first, last = first & self._firsts[symbol], last & self._lasts[symbol]
        if not first or not last:
            return None
        first = EITHER if first == self._firsts[symbol] else first
        last = EITHER if last == self._lasts[symbol] else last
        if (variant := (symbol, first, last)) not in self._items:
            self._items[variant] = Item(self._variant(*variant))
        return self._items[variant]

    def _variant(self, symbol: int, first: int, last: int) -> Nonterminal | Literal | TokenClass:
        suffix = "".join(
            f"_{side}_{_SUFFIXES[kind]}"
            for side, kind in (("from", first), ("to", last))
            if kind != EITHER
        )
        if symbol < self._plain.start:
            terminal = self._plain.terminals[symbol]
            if isinstance(terminal, Literal) or not suffix:
                return terminal
            pattern = starting_with(terminal.pattern, self._sets[first])
            return TokenClass(terminal.name + suffix, ending_with(pattern, self._sets[last]))
        stem = self._plain.names.get(symbol, "_")
        if stem == "start":
            recursive = any(symbol in body for _, body, _ in self._plain.productions)
            stem = "content" if recursive else "_content"
        name = self._names.fresh(stem + suffix)
        self._pending.append((name, (symbol, first, last)))
        return Nonterminal(name)


def _normalised(rules: Sequence[Rule]) -> list[Rule]:
    """Makes weights into probabilities again: a variant has only a share of its symbol's texts."""
    grouped = by_head(rules)
    terms = {head: [(r.weight, names_in(r.body)) for r in own] for head, own in grouped.items()}
    shares = dict.fromkeys(grouped, 0.0)
    for _ in range(MOST_ROUNDS):
        change = 0.0
        for head in reversed(grouped):
            share = sum(weight * prod(shares[n] for n in names) for weight, names in terms[head])
            change, shares[head] = max(change, share - shares[head]), min(share, 1.0)
        if change < 1e-6:
            break
    return [
        Rule(r.head, r.body, r.weight * prod(max(shares[n], RAREST) for n in names_in(r.body)))
        for r in rules
    ]
