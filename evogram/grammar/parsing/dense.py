"""Earley's recogniser with each item's origins as one bit mask, for very ambiguous grammars.

`Recogniser` is linear wherever stacks can be shared. Where they cannot, this one takes a
quadratic number of steps, each on all origins at once. It is made anew for each text.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from evogram.grammar.matching import bits_of
from evogram.grammar.parsing.trie import Trie

Origins = dict[int, int]
"""Masks of origins, by trie node or by nonterminal."""


@dataclass(eq=False, slots=True)
class DenseColumn:
    items: Origins
    expected: int
    shifts: dict[int, DenseColumn] = field(default_factory=dict)


class _Callers(NamedTuple):
    """What reading a nonterminal from some origin leads to."""

    waiting: Origins
    finished: Origins


class DenseRecogniser:
    def __init__(self, trie: Trie) -> None:
        self._trie, self._plain = trie, trie.plain
        self._callers: list[dict[int, _Callers]] = []
        self._wanted: Origins = defaultdict(int)
        start = self._plain.start
        self._root = trie.roots[start]
        """As an item with no origins, it marks the columns before the first token."""
        empty = self._plain.end if start in self._plain.vanishing else 0
        self._initial = DenseColumn({self._root: 0}, self._plain.first[start] | empty)
        self._at_start = 0
        """The origins at which no token has been read."""

    def begin(self) -> DenseColumn:
        return self._initial

    def shift(self, column: DenseColumn, terminals: int) -> DenseColumn:
        after = _Callers(defaultdict(int), defaultdict(int))
        self._predict(column, terminals)
        for terminal in bits_of(terminals):
            self._open(terminal, 1 << len(self._callers) - 1, after)
            for node, origins in column.items.items():
                if terminal in self._trie.edges[node]:
                    self._reach(self._trie.edges[node][terminal], origins, after)
        self._complete(after)
        ends = after.finished[self._plain.start] & self._at_start
        expected = self._plain.end if ends else 0
        for node in after.waiting:
            expected |= self._trie.next_terminals(node)
        return DenseColumn(after.waiting, expected)

    def merge(self, one: DenseColumn, other: DenseColumn) -> DenseColumn:
        items = one.items | {n: m | one.items.get(n, 0) for n, m in other.items.items()}
        return DenseColumn(items, one.expected | other.expected)

    def _predict(self, column: DenseColumn, terminals: int) -> None:
        """Makes the column a new origin."""
        trie, first, here = self._trie, self._plain.first, 1 << len(self._callers)
        callers: dict[int, _Callers] = defaultdict(
            lambda: _Callers(defaultdict(int), defaultdict(int))
        )
        for node, origins in column.items.items():
            for symbol, target in trie.awaited(node):
                if first[symbol] & terminals:
                    self._reach(target, origins, callers[symbol])
        goals = list(callers)
        if self._root in column.items:
            goals.append(self._plain.start)
            self._at_start |= here
        for head in frozenset().union(*map(trie.left_corners, goals)):
            self._wanted[head] |= here
        self._callers.append(callers)

    def _reach(self, reached: int, origins: int, into: _Callers) -> None:
        trie = self._trie
        for node in trie.skipping(reached) if reached in trie.skips else (reached,):
            if trie.edges[node]:
                into.waiting[node] |= origins
            if node in trie.ending:
                into.finished[trie.head[node]] |= origins

    def _open(self, symbol: int, origins: int, into: _Callers) -> None:
        for head, node, _ in self._trie.openings.get(symbol, ()):
            if wanted := origins & self._wanted[head]:
                self._reach(node, wanted, into)

    def _complete(self, column: _Callers) -> None:
        waiting, finished = column
        handled: Origins = defaultdict(int)
        while fresh := [(h, new) for h, mask in finished.items() if (new := mask & ~handled[h])]:
            for head, origins in fresh:
                handled[head] |= origins
                self._open(head, origins, column)
                for origin in bits_of(origins):
                    if callers := self._callers[origin].get(head):
                        for node, mask in callers.waiting.items():
                            waiting[node] |= mask
                        for parent, mask in callers.finished.items():
                            finished[parent] |= mask
