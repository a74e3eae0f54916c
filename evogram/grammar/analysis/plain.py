"""A grammar as plain probabilistic BNF over integers, which parsing and sampling work on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import log2, prod
from typing import NamedTuple

from evogram.grammar.analysis.graphs import cheapest, spread
from evogram.grammar.analysis.pruning import by_head, terminals_of
from evogram.grammar.rules import Item, Nonterminal, Rule, Symbol

RAREST = 1e-12
"""A rule with no weight is still part of the language."""
MOST_ROUNDS = 10_000
"""Bounds an iteration to a fixed point of probabilities."""


class Production(NamedTuple):
    head: int
    body: tuple[int, ...]
    probability: float


class Plain:
    """Symbols are numbered: the terminals, the named rules from `start` on, then the helpers.

    A helper stands for one `x?`, `x+` or `x*`. Sets of terminals are bit masks, in which the bit
    `end` stands for the end of the text. The rules must be pruned.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        grouped = by_head(rules)
        self.terminals = terminals_of(rules)
        self.start = len(self.terminals)
        self.end = 1 << self.start
        self.names = dict(enumerate(grouped, self.start))
        self.helpers: dict[Item, int] = {}
        self.productions: list[Production] = []
        symbols: list[Symbol] = [*self.terminals, *map(Nonterminal, grouped)]
        self._numbers = {symbol: number for number, symbol in enumerate(symbols)}
        for head, own in enumerate(grouped.values(), self.start):
            weights: dict[tuple[int, ...], float] = defaultdict(float)
            for rule in own:
                weights[tuple(map(self.number, rule.body))] += max(rule.weight, RAREST)
            total = sum(weights.values())
            self.productions += [Production(head, body, w / total) for body, w in weights.items()]
        self.size = max(len(symbols) + len(self.helpers), self.start + 1)

    def number(self, item: Item) -> int:
        if not item.skip and not item.repeat:
            return self._numbers[item.symbol]
        if item not in self.helpers:
            inner = self.number(Item(item.symbol, repeat=item.repeat if item.skip else 0.0))
            helper = self.helpers[item] = len(self._numbers) + len(self.helpers)
            chance = min(max(item.skip or item.repeat, RAREST), 1 - RAREST)
            self.productions.append(Production(helper, (inner,), 1 - chance))
            self.productions.append(
                Production(helper, () if item.skip else (helper, inner), chance)
            )
        return self.helpers[item]

    @cached_property
    def alternatives(self) -> list[list[Production]]:
        grouped: list[list[Production]] = [[] for _ in range(self.size)]
        for production in self.productions:
            grouped[production.head].append(production)
        return grouped

    @cached_property
    def vanishing(self) -> dict[int, tuple[float, tuple[int, ...]]]:
        """For each symbol that derives the empty text, the bits and first body of the best way."""
        rules = [
            (head, body, -log2(probability))
            for head, body, probability in self.productions
            if min(body, default=self.start) >= self.start
        ]
        return {head: (bits, rules[index][1]) for head, (bits, index) in cheapest(rules).items()}

    @cached_property
    def vanishing_odds(self) -> dict[int, float]:
        """The probability that such a symbol derives the empty text, in whatever way."""
        total = {symbol: 2**-bits for symbol, (bits, _) in self.vanishing.items()}
        rules = {
            symbol: [rule for rule in self.alternatives[symbol] if total.keys() >= {*rule.body}]
            for symbol in total
        }
        for _ in range(MOST_ROUNDS):
            before = dict(total)
            for symbol, own in rules.items():
                total[symbol] = min(sum(p * prod(map(total.__getitem__, b)) for _, b, p in own), 1)
            if total == before:
                break
        return total

    def leading(self, body: Sequence[int]) -> Iterator[int]:
        """The symbols of a body that can give it its first token."""
        for symbol in body:
            yield symbol
            if symbol not in self.vanishing:
                return

    @cached_property
    def first(self) -> list[int]:
        """The terminals that each symbol can begin with."""
        return self._outermost(1)

    @cached_property
    def last(self) -> list[int]:
        return self._outermost(-1)

    def _outermost(self, direction: int) -> list[int]:
        flows = defaultdict(set)
        for head, body, _ in self.productions:
            for symbol in self.leading(body[::direction]):
                flows[symbol].add(head)
        return spread([1 << s if s < self.start else 0 for s in range(self.size)], flows)

    @cached_property
    def follow(self) -> list[int]:
        """The terminals that can come right after each symbol."""
        masks = [0] * self.size
        flows: dict[int, set[int]] = defaultdict(set)
        masks[self.start] = self.end
        for head, body, _ in self.productions:
            after = 0
            for symbol in reversed(body):
                masks[symbol] |= after
                after = self.first[symbol] | (after if symbol in self.vanishing else 0)
            flows[head].update(self.leading(body[::-1]))
        return spread(masks, flows)
