"""Splits each construct into variants, within which a slot takes the same whatever is around it.

A node's features are the slot that it fills and the variant in each of its own slots. Where two of
them exclude each other, the nodes are parted: a list of names is not a list of expressions.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.treebank import ROOT
from evogram.evolve.parts.variants import Variants
from evogram.grammar.indentation import DEDENT

ROWS_FIRST = 2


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
        """For each pair of values that never meet, how often they would if independent."""
        chance = np.outer(self.counts.sum(1), self.counts.sum(0)) / self.counts.sum()
        return np.where(self.counts == 0, chance, 0)


class Conflict(NamedTuple):
    """Rows and columns, as masks, that exclude each other."""

    weight: float
    rows: Array
    columns: Array


Judge = Callable[[Crossing], Conflict | None]
"""Finds the rows that exclude a column, if that is worth a variant of its own."""


def split(variants: Variants, judge: Judge) -> Iterator[None]:
    trees = variants.trees
    _part_blocks(variants)
    _part_top(variants)
    waiting = deque(_outermost_first(variants))
    while waiting:
        yield
        variant = waiting.popleft()
        if variants.constructs[variant] == ROOT or not variants.arity(variant):
            continue
        nodes = variants.members[variant]
        if (leaving := _leaving(variants, variant, judge)) is None:
            continue
        new = variants.part(variant, leaving)
        below = trees.children[nodes, : variants.arity(variant)]
        affected = [variant, new, *np.unique(variants.of[below]).tolist()]
        affected += np.unique(variants.of[trees.parent[nodes]]).tolist()
        waiting.extend(one for one in dict.fromkeys(affected) if one not in waiting)


def _part_blocks(variants: Variants) -> None:
    """An indented block goes by its keyword, as one does that keywords enclose."""
    trees = variants.trees
    for variant, construct in enumerate(list(variants.constructs)):
        if construct.has_left and construct.own[-1:] == (DEDENT,):
            for header in np.unique(trees.construct[variants.fillers(variant, 0)])[1:]:
                variants.part(variant, trees.construct[variants.fillers(variant, 0)] == header)


def _part_top(variants: Variants) -> None:
    """The list that a file is seldom has the items of any other, though it has few to show that."""
    trees = variants.trees
    is_joint = np.array([one.gap is not None for one in variants.constructs])[variants.of]
    is_top = (trees.parent == NONE).tolist()
    for node in np.flatnonzero(is_joint).tolist():
        is_top[node] = is_top[trees.parent[node]]
    tops = np.array(is_top)
    for variant, nodes in enumerate(list(variants.members)):
        if (leaving := tops[nodes]).any() and not leaving.all():
            variants.part(variant, leaving)


def _outermost_first(variants: Variants) -> list[int]:
    sizes = variants.trees.end - variants.trees.start
    return sorted(range(len(variants.members)), key=lambda v: -sizes[variants.members[v]].mean())


def _leaving(variants: Variants, variant: int, judge: Judge) -> Array | None:
    """The nodes to part from the rest, for the weightiest of the nearest conflicts."""
    for distance, comparisons in enumerate(_comparisons(variants, variant)):
        crossings = (_crossing(variants, *pair) for pair in comparisons)
        judged = ((judge(c), c) for c in crossings if not c.counts.all())
        if found := [(conflict, crossing) for conflict, crossing in judged if conflict]:
            conflict, crossing = max(found, key=lambda pair: pair[0].weight)
            masks = conflict.rows[crossing.rows], conflict.columns[crossing.columns]
            if distance == 0:
                masks = _with_chains(variants, variants.members[variant], *masks)
            # Parting few nodes leaves the usual case in one piece; parting rows leaves no strays.
            by_row, by_column = (min(mask.sum(), (~mask).sum()) for mask in masks)
            return masks[int(by_row > ROWS_FIRST * by_column)]
    return None


def _comparisons(variants: Variants, variant: int) -> Iterator[list[tuple[Array, Array]]]:
    """Features to set against the fillers of a slot: parent, siblings, grandparent, uncle."""
    nodes, trees = variants.members[variant], variants.trees
    fillers = [variants.fillers(variant, place) for place in range(variants.arity(variant))]
    yield [(variants.slots_of(nodes), one) for one in fillers]
    yield [(variants.of[first], second) for first, second in combinations(fillers, 2)]
    parents = trees.parent[nodes]
    yield [(variants.slots_of(parents), one) for one in fillers]
    last = (trees.children[parents] != NONE).sum(1) - 1
    uncles = trees.children[parents, np.where(trees.place[nodes] == 0, last, 0)]
    yield [(np.where(uncles == nodes, NONE, variants.of[uncles]), one) for one in fillers]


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
