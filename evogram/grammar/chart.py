"""The probability of a text: of its best derivation, or summed over all of them.

An Earley parser over the trie, with one token of lookahead, which keeps right recursion linear.
Rules are opened from their first symbol upwards, so nothing is predicted one rule at a time.
Costs are in bits. Shorter spans are settled first, and a span's cycles run until they converge.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from heapq import heapify, heappop, heappush
from math import inf, log2
from typing import Any, NamedTuple

from evogram.grammar.plain import MOST_ROUNDS
from evogram.grammar.tokens import Lattice
from evogram.grammar.trie import Trie

NEGLIGIBLE_BITS = 40

Path = tuple[float, Any, Any]
"""Bits, the path before the last child (or None), and that child.

A child is a `Leaf`, a `Node`, or the number of a symbol that matched nothing.
"""
Agenda = dict[int, dict[int, Path]]
"""By origin, then by trie node or, for a finished nonterminal, by its complement `~symbol`."""


class Leaf(NamedTuple):
    terminal: int | None
    start: int
    end: int


class Node(NamedTuple):
    symbol: int
    path: Path


class Weights:
    """What the chart needs of a grammar, besides its trie."""

    def __init__(self, trie: Trie, summing: bool) -> None:
        self.trie, self.plain, self.summing = trie, trie.plain, summing
        self.viable = cache(self._viable)
        self.awaited = cache(self._awaited)
        self.openings = cache(self._openings)
        self.wanted = cache(self._wanted)

    @cached_property
    def vanishing(self) -> dict[int, float]:
        """The bits with which a symbol matches nothing."""
        best = {symbol: bits for symbol, (bits, _) in self.plain.vanishing.items()}
        total = self.plain.vanishing_odds if self.summing else {}
        return best | {symbol: -log2(chance) for symbol, chance in total.items() if chance}

    def _viable(self, node: int) -> int:
        """The terminals that can come next at a node."""
        trie, mask = self.trie, 0
        for reached in trie.skipping(node):
            mask |= self.plain.follow[trie.head[node]] if reached in trie.ending else 0
            for symbol in trie.edges[reached]:
                mask |= self.plain.first[symbol]
        return mask

    def _awaited(self, node: int) -> list[tuple[int, int]]:
        return [edge for edge in self.trie.edges[node].items() if edge[0] >= self.plain.start]

    def _openings(self, symbol: int) -> list[tuple[int, int, float, Path | None]]:
        found = []
        for head, node, vanished in self.trie.openings.get(symbol, ()):
            bits, path = 0.0, None
            for absent in vanished:
                bits += self.vanishing[absent]
                path = bits, path, absent
            found.append((head, node, bits, path))
        return found

    def _wanted(self, goals: frozenset[int]) -> frozenset[int]:
        return frozenset().union(*map(self.trie.left_corners, goals))


class Chart:
    """One text. With `anywhere`, every nonterminal is looked for at every position."""

    def __init__(self, weights: Weights, lattice: Lattice, anywhere: int = 0) -> None:
        """`anywhere` is the most characters that such a nonterminal may span."""
        self._weights, self._lattice, self._anywhere = weights, lattice, anywhere
        self._waiting: dict[int, dict[int, list[tuple[int, int, Path]]]] = {}
        self._wanted: dict[int, frozenset[int]] = {}
        self._agendas: dict[int, Agenda] = {0: {}}
        self._positions = [0]

    def whole(self) -> Path:
        """The path whose only child is the start symbol over all the text; infinite if none."""
        plain = self._weights.plain
        best: dict[int, Path] = {}
        for position, spans in self.columns():
            if self._lattice.ahead(position) & plain.end:
                if path := spans.get(0, {}).get(~plain.start):
                    self._offer(best, 0, (path[0], None, Node(plain.start, path)))
                elif position == 0 and plain.start in plain.vanishing:
                    self._offer(best, 0, (self._weights.vanishing[plain.start], None, plain.start))
        return best.get(0, (inf, None, None))

    def columns(self) -> Iterator[tuple[int, Agenda]]:
        """Each position that a token ends at, in order, with all that ends there."""
        while self._positions:
            position = heappop(self._positions)
            ahead = -1 if self._anywhere else self._lattice.ahead(position)
            spans = self._close(position, ahead)
            self._scan(position, spans, ahead)
            yield position, spans

    def visit(self, position: int) -> Agenda:
        if position not in self._agendas:
            self._agendas[position] = {}
            heappush(self._positions, position)
        return self._agendas[position]

    def _offer(self, table: dict[int, Path], key: int, path: Path) -> bool:
        """Records one more way to reach `key`, and says whether that changed anything."""
        old = table.get(key)
        if old is not None and self._weights.summing:
            low, high = (old[0], path[0]) if old[0] < path[0] else (path[0], old[0])
            table[key] = low - log2(1 + 2 ** (low - high)), None, None
            return path[0] < old[0] + NEGLIGIBLE_BITS
        if old is not None and old[0] <= path[0]:
            return False
        table[key] = path
        return True

    def _close(self, position: int, ahead: int) -> Agenda:
        agenda, spans = self._agendas.pop(position), {}
        origins = [-origin for origin in agenda]
        heapify(origins)
        viable, offer = self._weights.viable, self._offer
        while origins:
            origin = -heappop(origins)
            if self._anywhere and position - origin > self._anywhere:
                break
            spans[origin] = self._settle(origin, agenda.pop(origin), ahead)
            for key, path in spans[origin].items():
                if key >= 0 or ~key not in self._waiting[origin]:
                    continue
                bits, child = path[0], Node(~key, path)
                for earlier, node, before in self._waiting[origin][~key]:
                    if viable(node) & ahead:
                        if earlier not in agenda:
                            agenda[earlier] = {}
                            heappush(origins, -earlier)
                        offer(agenda[earlier], node, (before[0] + bits, before, child))
        return spans

    def _settle(self, origin: int, pending: dict[int, Path], ahead: int) -> dict[int, Path]:
        """Everything over one span that follows from `pending` without reading more."""
        weights, trie, offer = self._weights, self._weights.trie, self._offer
        settled: dict[int, Path] = {}
        for _ in range(MOST_ROUNDS + weights.plain.size):
            batch, pending = pending, {}
            for key, path in batch.items():
                if not offer(settled, key, path):
                    continue
                if key < 0:
                    self._open(origin, ~key, path[0], Node(~key, path), pending, ahead)
                    continue
                if key in trie.ending and weights.plain.follow[trie.head[key]] & ahead:
                    offer(pending, ~trie.head[key], (path[0] + trie.ending[key], *path[1:]))
                for symbol, node in trie.skips.get(key, ()):
                    offer(pending, node, (path[0] + weights.vanishing[symbol], path, symbol))
            if not pending:
                break
        return settled

    def _open(
        self, origin: int, symbol: int, bits: float, child: Any, into: dict[int, Path], ahead: int
    ) -> None:
        wanted, viable = self._wanted[origin], self._weights.viable
        for head, node, vanished_bits, before in self._weights.openings(symbol):
            if head in wanted and viable(node) & ahead:
                self._offer(into, node, (vanished_bits + bits, before, child))

    def _scan(self, position: int, spans: Agenda, ahead: int) -> None:
        weights, plain = self._weights, self._weights.plain
        items = [(o, k, path) for o, span in spans.items() for k, path in span.items() if k >= 0]
        waiting = self._waiting[position] = defaultdict(list)
        expected = plain.first[plain.start] if position == 0 else 0
        for origin, node, path in items:
            expected |= weights.viable(node)
            for symbol, target in weights.awaited(node):
                if plain.first[symbol] & ahead:
                    waiting[symbol].append((origin, target, path))
        goals = plain.names if self._anywhere else waiting if position else [plain.start]
        self._wanted[position] = weights.wanted(frozenset(goals))
        for terminal, start, end, bits in self._lattice.tokens(
            position, -1 if self._anywhere else expected
        ):
            agenda, leaf = self.visit(end), Leaf(terminal, start, end)
            self._open(position, terminal, bits, leaf, agenda.setdefault(position, {}), -1)
            for origin, node, path in items:
                if (after := weights.trie.edges[node].get(terminal)) is not None:
                    self._offer(agenda.setdefault(origin, {}), after, (path[0] + bits, path, leaf))
