"""What the chart needs to know of a grammar besides its trie, worked out when first asked for."""

from collections import defaultdict
from functools import cache, cached_property, lru_cache, reduce
from math import log2
from operator import or_
from typing import Any

from evogram.grammar.analysis.graphs import spread
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.rules import is_group

Path = tuple[float, Any, Any]
"""Bits, the path before the last child (or None), and that child.

A child is a `Leaf`, a `Node`, or the number of a symbol that matched nothing.
"""
WeightedOpening = tuple[int, int, int, float, Path | None]
"""A head, a node, the terminals that may come next, and the bits and path of what vanished."""


class Weights:
    def __init__(self, trie: Trie, summing: bool) -> None:
        self.trie, self.plain, self.summing = trie, trie.plain, summing
        self.can_end = cache(self._can_end)
        self.openings = cache(self._openings)
        self._passes_on = cache(self._passing_on)
        self._follows = lru_cache(4096)(self._following)
        self.fragment_goals = {s: -1 for s, name in self.plain.names.items() if not is_group(name)}
        """The nonterminals that can be fragments, each followed by anything."""
        self.fragment_starts = reduce(or_, (self.plain.first[s] for s in self.fragment_goals), 0)

    @cached_property
    def vanishing(self) -> dict[int, float]:
        """The bits with which a symbol matches nothing."""
        best = {symbol: bits for symbol, (bits, _) in self.plain.vanishing.items()}
        total = self.plain.vanishing_odds if self.summing else {}
        return best | {symbol: -log2(chance) for symbol, chance in total.items() if chance}

    def wanted(self, goals: dict[int, int]) -> dict[int, int]:
        """From what may follow each goal, the same for all that can begin where they do."""
        return self._follows(tuple(goals.items()))

    def _following(self, goals: tuple[tuple[int, int], ...]) -> dict[int, int]:
        heads = frozenset().union(*(self.trie.left_corners(goal) for goal, _ in goals))
        masks = dict.fromkeys(heads, 0) | dict(goals)
        flows: dict[int, list[int]] = defaultdict(list)
        for symbol in heads:
            for head, (mask, ends) in self._passes_on(symbol).items():
                if head in heads:
                    masks[symbol] |= mask
                    flows[head] += [symbol] * ends
        return spread(masks, flows)

    def _passing_on(self, symbol: int) -> dict[int, tuple[int, bool]]:
        """By the heads that it opens: what follows it in their rules, and whether nothing need."""
        found: dict[int, tuple[int, bool]] = {}
        for head, node, _ in self.trie.openings.get(symbol, ()):
            mask, ends = found.get(head, (0, False))
            found[head] = mask | self.trie.next_terminals(node), ends or self.can_end(node)
        return found

    def _can_end(self, node: int) -> bool:
        return any(reached in self.trie.ending for reached in self.trie.skipping(node))

    def _openings(self, symbol: int) -> tuple[list[WeightedOpening], list[WeightedOpening]]:
        """Those that must read more, and those that can end or skip at once."""
        trie = self.trie
        found: tuple[list[WeightedOpening], list[WeightedOpening]] = [], []
        for head, node, vanished in trie.openings.get(symbol, ()):
            bits = 0.0
            path: Path | None = None
            for absent in vanished:
                bits += self.vanishing[absent]
                path = bits, path, absent
            needed = trie.next_terminals(node) | (self.plain.follow[head] * self.can_end(node))
            lively = node in trie.ending or node in trie.skips
            found[lively].append((head, node, needed, bits, path))
        return found
