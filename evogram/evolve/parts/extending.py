"""Gives the nodes of further files the variants that need the fewest new uses of slots."""

from collections.abc import Container, Mapping, Sequence
from functools import cache

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.splitting import Slot, Variants

Costs = tuple[tuple[int, int], ...]
"""A subtree's best variants, each behind what it costs beyond the cheapest."""
KEPT = 12
NEW_USE = 10  # times as costly as one that is allowed but that no file has made


def best_variants(
    variants: Variants,
    takes: Mapping[Slot, Container[int]],
    options: Sequence[Sequence[int]],
    first: int,
) -> Array:
    """For the nodes from `first` on. `options` are each construct's variants."""
    trees = variants.trees

    @cache
    def seen_in(slot: Slot) -> set[int]:
        return set(variants.of[variants.fillers(*slot)].tolist())

    @cache
    def filler(slot: Slot, costs: Costs) -> tuple[int, int]:
        taken, seen = takes.get(slot, ()), seen_in(slot)
        priced = ((cost + (v not in seen) + NEW_USE * (v not in taken), v) for cost, v in costs)
        return min(priced, key=lambda one: one[0])

    @cache
    def costs_of(construct: int, below: tuple[Costs, ...]) -> Costs:
        found = [
            (sum(filler((v, place), costs)[0] for place, costs in enumerate(below)), v)
            for v in options[construct]
        ]
        found.sort(key=lambda one: (one[0], -len(variants.members[one[1]])))
        return tuple((cost - found[0][0], variant) for cost, variant in found[:KEPT])

    children = [[c - first for c in row if c != NONE] for row in trees.children[first:].tolist()]
    costs: list[Costs] = [()] * len(children)
    for node, construct in reversed(list(enumerate(trees.construct[first:].tolist()))):
        costs[node] = costs_of(construct, tuple(costs[child] for child in children[node]))
    chosen = [own[0][1] for own in costs]
    for node, below in enumerate(children):
        for place, child in enumerate(below):
            chosen[child] = filler((chosen[node], place), costs[child])[1]
    return np.array(chosen, np.int64)
