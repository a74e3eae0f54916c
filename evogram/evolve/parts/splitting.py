"""Splits each construct into variants, within which a slot takes the same whatever is around it.

A node's features are the slot that it fills and the variant in each of its own slots. Where two of
them exclude each other, the nodes are parted: a list of names is not a list of expressions.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.treebank import EMPTY, ROOT, Span, Treebank
from evogram.lexical.documents.nesting import SLOT

Slot = tuple[int, int]
"""A variant, and a place in it."""

import os
UNCLE=int(os.environ.get("UNCLE",1))
ODD_FILES, ODD_SHARE = int(os.environ.get("OF",2)), float(os.environ.get("OS",0.05))


class Variants:
    def __init__(self, trees: Treebank) -> None:
        self.trees = trees
        constructs, self.of = np.unique(trees.construct, return_inverse=True)
        self.members = _grouped(self.of)
        self.odd = np.zeros(len(self.of), bool)
        """Nodes that fill their slot in a way too rare to be worth a variant, and wrong elsewhere."""
        self.constructs = [trees.constructs[number] for number in constructs]

    @property
    def empty(self) -> int:
        return self.constructs.index(EMPTY) if EMPTY in self.constructs else NONE

    def arity(self, variant: int) -> int:
        return self.constructs[variant].body.count(SLOT)

    def may_hold(self, slot: Slot, variant: int) -> bool:
        return not self.constructs[slot[0]].outranks(slot[1], self.constructs[variant])

    def own_tokens(self, node: int) -> Span:
        """Where the token is of a node that has one, and no bracket."""
        trees, has_left = self.trees, self.constructs[self.of[node]].has_left
        start = trees.end[trees.children[node, 0]] if has_left else trees.start[node]
        return trees.file[node], start, start + 1

    def fillers(self, variant: int, place: int) -> Array:
        """The nodes in one of a variant's slots."""
        return self.trees.children[self.members[variant], place]

    def usual_fillers(self, variant: int, place: int) -> Array:
        fillers = self.fillers(variant, place)
        return fillers if self.odd[fillers].all() else fillers[~self.odd[fillers]]

    def slots_of(self, nodes: Array) -> Array:
        trees = self.trees
        return np.asarray(
            self.of[trees.parent[nodes]] * trees.children.shape[1] + trees.place[nodes]
        )

    def adopt(self, trees: Treebank) -> list[list[int]]:
        """Go on to a treebank that begins with these trees. Returns each construct's variants."""
        self.trees = trees
        for number in np.unique(trees.construct[len(self.of) :]):
            if trees.constructs[number] not in self.constructs:
                self.constructs.append(trees.constructs[number])
                self.members.append(np.zeros(0, np.int64))
        return [[v for v, own in enumerate(self.constructs) if own == c] for c in trees.constructs]

    def assign(self, variants: Array) -> None:
        """Those of the nodes that have none yet."""
        self.of = np.concatenate([self.of, variants])
        self.odd = np.concatenate([self.odd, np.zeros(len(variants), bool)])
        self.members = _grouped(self.of)

    def part(self, variant: int, leaving: Array) -> int:
        nodes = self.members[variant]
        self.of[nodes[leaving]] = len(self.members)
        self.members[variant] = nodes[~leaving]
        self.members.append(nodes[leaving])
        self.constructs.append(self.constructs[variant])
        return len(self.members) - 1


def _grouped(labels: Array) -> list[Array]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


class Crossing(NamedTuple):
    """Two features of a variant's nodes. The second is always one of their slots."""

    rows: Array
    columns: Array
    """By node, the feature's value as an index."""
    fillers: Array
    """By node, what is in that slot."""
    variants: Array
    """By column."""
    counts: Array

    @property
    def expected(self) -> Array:
        """For each pair of values that never meet, how often they would if they were independent."""
        chance = np.outer(self.counts.sum(1), self.counts.sum(0)) / self.counts.sum()
        return np.where(self.counts == 0, chance, 0)


class Conflict(NamedTuple):
    """Rows and columns, as masks, that exclude each other."""

    weight: float
    rows: Array
    columns: Array


class Referee(Protocol):
    def conflict(self, variants: Variants, crossing: Crossing) -> Conflict | None:
        """The rows that exclude a column, if that is worth a variant of its own."""


def split(variants: Variants, referee: Referee) -> Iterator[None]:
    trees = variants.trees
    waiting = deque(_outermost_first(variants))
    while waiting:
        yield
        variant = waiting.popleft()
        if variants.constructs[variant] == ROOT or not variants.arity(variant):
            continue
        nodes = variants.members[variant]
        if not (parting := _parting(variants, variant, referee)):
            continue
        leaving, causes = parting
        if len(np.unique(trees.file[causes])) <= ODD_FILES and len(causes) < ODD_SHARE * len(nodes):
            variants.odd[causes] = True
            waiting.appendleft(variant)
            continue
        new = variants.part(variant, leaving)
        below = trees.children[nodes, : variants.arity(variant)]
        affected = [variant, new, *np.unique(variants.of[below]).tolist()]
        affected += np.unique(variants.of[trees.parent[nodes]]).tolist()
        waiting.extend(one for one in dict.fromkeys(affected) if one not in waiting)


def _outermost_first(variants: Variants) -> list[int]:
    sizes = variants.trees.end - variants.trees.start
    return sorted(range(len(variants.members)), key=lambda v: -sizes[variants.members[v]].mean())


def _parting(variants: Variants, variant: int, referee: Referee) -> tuple[Array, Array] | None:
    """For the weightiest conflict: which nodes to part from the rest, and those that cause it."""
    nodes = variants.members[variant]
    for comparisons in _comparisons(variants, variant):
        found = []
        for others, feature, fillers in comparisons:
            usual = ~(variants.odd[others] | variants.odd[fillers])
            if not usual.any():
                continue
            crossing = _crossing(variants, feature[usual], fillers[usual])
            if not crossing.counts.all() and (conflict := referee.conflict(variants, crossing)):
                masks = np.zeros((2, len(nodes)), bool)
                masks[:, usual] = conflict.rows[crossing.rows], conflict.columns[crossing.columns]
                found.append((conflict.weight, others, fillers, *masks))
        if found:
            _, others, fillers, by_row, by_column = max(found, key=lambda one: one[0])
            causes = min(others[by_row], fillers[by_column], key=len)
            if others is nodes:
                by_row, by_column = _with_chains(variants, nodes, by_row, by_column)
            # Whichever parts fewer nodes leaves the rest, the usual case, in one piece.
            return min(by_row, by_column, key=lambda mask: min(mask.sum(), (~mask).sum())), causes
    return None


def _comparisons(variants: Variants, variant: int) -> Iterator[list[tuple[Array, Array, Array]]]:
    """Nodes, their feature, and the fillers to set against it: from the nearest to the furthest."""
    nodes, trees = variants.members[variant], variants.trees
    fillers = [variants.fillers(variant, place) for place in range(variants.arity(variant))]
    yield [(nodes, variants.slots_of(nodes), one) for one in fillers]
    yield [(first, variants.of[first], second) for first, second in combinations(fillers, 2)]
    parents = trees.parent[nodes]
    yield [(parents, variants.slots_of(parents), one) for one in fillers]
    if UNCLE:
        last = (trees.children[parents] != NONE).sum(1) - 1
        uncles = trees.children[parents, np.where(trees.place[nodes] == 0, last, 0)]
        feature = np.where(uncles == nodes, NONE, variants.of[uncles])
        yield [(uncles, feature, one) for one in fillers]


def _crossing(variants: Variants, feature: Array, fillers: Array) -> Crossing:
    rows = np.unique(feature, return_inverse=True)[1]
    kinds, columns = np.unique(variants.of[fillers], return_inverse=True)
    counts = np.zeros((rows.max() + 1, len(kinds)))
    np.add.at(counts, (rows, columns), 1)
    return Crossing(rows, columns, fillers, kinds, counts)


def _with_chains(
    variants: Variants, nodes: Array, by_row: Array, by_column: Array
) -> tuple[Array, Array]:
    """A list stays in one piece, unless it is its last node and the others that differ."""
    parents = variants.trees.parent[nodes]
    is_inner = variants.of[parents] == variants.of[nodes[0]]
    if by_row[is_inner].any():
        return by_row, by_column
    top = np.where(is_inner, np.searchsorted(nodes, parents), np.arange(len(nodes)))
    while (top != top[top]).any():
        top = top[top]
    chains = by_row[top], np.isin(top, top[by_column])
    return (by_row if chains[0].all() else chains[0]), (by_column if chains[1].all() else chains[1])
