"""Rule bodies as prefix tries, so that rules which begin alike are parsed as one."""

from collections import defaultdict
from functools import cache
from math import log2
from typing import NamedTuple

from evogram.grammar.analysis.graphs import reachable
from evogram.grammar.analysis.plain import Plain


class Opening(NamedTuple):
    """A way to begin a rule of `head`: its `vanished` symbols match nothing, then one matches."""

    head: int
    node: int
    vanished: tuple[int, ...]


class Trie:
    """One trie for each head. A node is a place in all the rules that share a prefix."""

    def __init__(self, plain: Plain) -> None:
        self.plain = plain
        self.edges: list[dict[int, int]] = []
        self.head: list[int] = []
        self.roots: dict[int, int] = {}
        self.ending: dict[int, float] = {}
        """The bits of the rule that ends at a node."""
        self.skips: dict[int, list[tuple[int, int]]] = {}
        """The edges of a node whose symbols can match nothing."""
        self.openings: dict[int, list[Opening]] = defaultdict(list)
        """By the first symbol that matches something."""
        self._openers: dict[int, set[int]] = defaultdict(set)
        self._corners: dict[int, frozenset[int]] = {}
        self.awaited = cache(self._awaited)
        self.next_terminals = cache(self._next_terminals)
        for head, productions in enumerate(plain.alternatives):
            if productions:
                root = self.roots[head] = self._node(head)
                for _, body, probability in productions:
                    self.ending[self._insert(root, body)] = -log2(probability)
                self._open(root)

    def left_corners(self, goal: int) -> frozenset[int]:
        """The nonterminals that can begin where `goal` does, itself included."""
        if goal not in self._corners:
            self._corners[goal] = frozenset(reachable([goal], self._openers.__getitem__))
        return self._corners[goal]

    def _awaited(self, node: int) -> list[tuple[int, int]]:
        """The edges of a node that read a nonterminal."""
        return [edge for edge in self.edges[node].items() if edge[0] >= self.plain.start]

    def _next_terminals(self, node: int) -> int:
        """What the rest of a rule can begin with."""
        mask = 0
        for reached in self.skipping(node):
            for symbol in self.edges[reached]:
                mask |= self.plain.first[symbol]
        return mask

    def skipping(self, node: int) -> list[int]:
        """The node, and those reached from it without reading anything."""
        nodes = [node]
        for here in nodes:
            nodes += [target for _, target in self.skips.get(here, ())]
        return nodes

    def _node(self, head: int) -> int:
        self.edges.append({})
        self.head.append(head)
        return len(self.head) - 1

    def _insert(self, node: int, body: tuple[int, ...]) -> int:
        for symbol in body:
            edges = self.edges[node]
            if symbol not in edges:
                edges[symbol] = self._node(self.head[node])
                if symbol in self.plain.vanishing:
                    self.skips.setdefault(node, []).append((symbol, edges[symbol]))
            node = edges[symbol]
        return node

    def _open(self, root: int) -> None:
        head = self.head[root]
        places: list[tuple[int, tuple[int, ...]]] = [(root, ())]
        for node, vanished in places:
            for symbol, target in self.edges[node].items():
                self.openings[symbol].append(Opening(head, target, vanished))
                if symbol >= self.plain.start:
                    self._openers[head].add(symbol)
            places += [(target, (*vanished, symbol)) for symbol, target in self.skips.get(node, ())]
