"""The probability of a text: of its best derivation, or summed over all of them.

An Earley parser over the trie, with one token of exact lookahead: right recursion is linear.
Rules are opened from their first symbol upwards, so nothing is predicted one rule at a time.
Costs are in bits. Shorter spans are settled first, and a span's cycles run until they converge.
"""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from math import inf, log2
from typing import Any, NamedTuple

from evogram.errors import EvogramError
from evogram.grammar.analysis.plain import MOST_ROUNDS, Plain
from evogram.grammar.parsing.tokens import Lattice
from evogram.grammar.parsing.weights import Path, Weights
from evogram.limits import MAX_PARSE_STEPS

NEGLIGIBLE_BITS = 40
ANYTHING = -1

Agenda = dict[int, dict[int, Path]]
"""By origin, then by trie node or, for a finished nonterminal, by its complement `~symbol`."""


class Leaf(NamedTuple):
    terminal: int | None
    start: int
    end: int


class Node(NamedTuple):
    symbol: int
    path: Path


class Chart:
    def __init__(self, weights: Weights, lattice: Lattice, fragments: int = 0) -> None:
        """With `fragments`, every named rule is tried everywhere, from so many origins at once."""
        self._weights, self._lattice, self._fragments = weights, lattice, fragments
        self._waiting: dict[int, dict[int, list[tuple[int, int, Path, int]]]] = {}
        """By position and nonterminal: an origin, the node after it, the path, and what follows."""
        self._follow: dict[int, dict[int, int]] = {}
        """By position: the nonterminals that may begin there, and what may follow each."""
        self._agendas: dict[int, Agenda] = {0: {}}
        self._positions = [0]
        self._steps = 0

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
            ahead = ANYTHING if self._fragments else self._lattice.ahead(position)
            spans = self._close(position, ahead)
            if self._steps > MAX_PARSE_STEPS:
                raise EvogramError(
                    f"the grammar reads this text in too many ways: by character {position:,}, "
                    f"comparing them was over the limit of {MAX_PARSE_STEPS:,} steps"
                )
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
            table[key] = _either(old[0], path[0]), None, None
            return path[0] < old[0] + NEGLIGIBLE_BITS
        if old is not None and old[0] <= path[0]:
            return False
        table[key] = path
        return True

    def _close(self, position: int, ahead: int) -> Agenda:
        agenda = self._agendas.pop(position)
        spans: Agenda = {}
        origins = [-origin for origin in agenda]
        heapify(origins)
        summing = self._weights.summing
        while origins:
            origin = -heappop(origins)
            if self._fragments and min(len(spans), len(origins)) > self._fragments // 2:
                continue  # the latest and the earliest origins are kept
            spans[origin] = self._settle(origin, agenda.pop(origin), ahead)
            waiting = self._waiting[origin]
            for key, path in spans[origin].items():
                if ~key not in waiting:
                    continue
                bits, child = path[0], Node(~key, path)
                self._steps += len(waiting[~key])
                for earlier, node, before, follow in waiting[~key]:
                    if not follow & ahead:
                        continue
                    if (table := agenda.get(earlier)) is None:
                        table = agenda[earlier] = {}
                        heappush(origins, -earlier)
                    old, cost = table.get(node), before[0] + bits  # `_offer`, for the hottest loop
                    if old is None or (cost < old[0] and not summing):
                        table[node] = cost, before, child
                    elif summing:
                        table[node] = _either(old[0], cost), None, None
        return spans

    def _settle(self, origin: int, pending: dict[int, Path], ahead: int) -> dict[int, Path]:
        """Everything over one span that follows from `pending` without reading more."""
        weights, trie, offer = self._weights, self._weights.trie, self._offer
        follow = self._follow[origin]
        settled: dict[int, Path] = {}
        for _ in range(MOST_ROUNDS + weights.plain.size):
            batch, pending = pending, {}
            for key, path in batch.items():
                if not offer(settled, key, path):
                    continue
                if key < 0:
                    self._open(origin, ~key, path[0], Node(~key, path), pending, ahead, True)
                    continue
                if key in trie.ending and follow[trie.head[key]] & ahead:
                    offer(pending, ~trie.head[key], (path[0] + trie.ending[key], *path[1:]))
                for symbol, node in trie.skips.get(key, ()):
                    offer(pending, node, (path[0] + weights.vanishing[symbol], path, symbol))
            if not pending:
                break
        for key, path in list(settled.items()):
            if key < 0:
                self._open(origin, ~key, path[0], Node(~key, path), settled, ahead, False)
        return settled

    def _open(
        self,
        origin: int,
        symbol: int,
        bits: float,
        child: Leaf | Node,
        into: dict[int, Path],
        ahead: int,
        lively: bool,
    ) -> None:
        """Begins rules with a symbol: the `lively` ones, which can go on at once, or the others."""
        follow = self._follow[origin]
        for head, node, needed, vanished_bits, before in self._weights.openings(symbol)[lively]:
            if needed & ahead and head in follow:
                self._offer(into, node, (vanished_bits + bits, before, child))

    def _scan(self, position: int, spans: Agenda, ahead: int) -> None:
        trie = self._weights.trie
        items = [
            (origin, node, path)
            for origin, span in spans.items()
            for node, path in span.items()
            if node >= 0 and trie.next_terminals(node) & ahead
        ]
        expected = self._predict(position, items, ahead)
        follow = [ANYTHING] * trie.plain.start if self._fragments else trie.plain.follow
        for terminal, start, end, bits in self._lattice.tokens(position, expected, follow):
            agenda, leaf = self.visit(end), Leaf(terminal, start, end)
            opened: dict[int, Path] = agenda.get(position, {})
            for lively in (True, False):
                self._open(position, terminal, bits, leaf, opened, ANYTHING, lively)
            if opened:
                agenda[position] = opened
            for origin, node, path in items:
                if (after := trie.edges[node].get(terminal)) is not None:
                    self._offer(agenda.setdefault(origin, {}), after, (path[0] + bits, path, leaf))

    def _predict(self, position: int, items: list[tuple[int, int, Path]], ahead: int) -> int:
        """Notes what waits at the position, and gives the terminals that it can use."""
        weights, trie, plain = self._weights, self._weights.trie, self._weights.plain
        waiting: dict[int, list[tuple[int, int, Path, int]]] = {}
        goals = {plain.start: plain.end} if position == 0 else {}
        expected = plain.first[plain.start] if position == 0 else 0
        for origin, node, path in items:
            expected |= trie.next_terminals(node)
            for symbol, target in trie.awaited(node):
                if plain.first[symbol] & ahead:
                    follow = trie.next_terminals(target)
                    if weights.can_end(target):
                        follow |= self._follow[origin][trie.head[target]]
                    waiting.setdefault(symbol, []).append((origin, target, path, follow))
                    goals[symbol] = goals.get(symbol, 0) | follow
        self._waiting[position] = waiting
        if self._fragments:
            goals |= weights.fragment_goals
            expected |= weights.fragment_starts
        self._follow[position] = weights.wanted(goals)
        return expected


def children_of(parent: Node | int, plain: Plain) -> list[Any]:
    """Last child first."""
    if not isinstance(parent, Node):
        return list(reversed(plain.vanishing[parent][1]))
    children = []
    path: Path | None = parent.path
    while path is not None and path[2] is not None:
        children.append(path[2])
        path = path[1]
    return children


def _either(bits: float, other: float) -> float:
    """The bits of the sum of two probabilities."""
    if bits < other:
        return bits - log2(1 + 2.0 ** (bits - other))
    return other - log2(1 + 2.0 ** (other - bits))
