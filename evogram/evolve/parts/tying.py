"""Ties the tokens that stand for each other, such as the binary operators, to one construct.

What is learned of any then holds for all, however rare.
"""

from collections.abc import Callable, Iterator

import numpy as np

from evogram.chart.packed import NONE
from evogram.evolve.parts.precedence import ATOM
from evogram.evolve.parts.variants import Variants
from evogram.lexical.documents.scanner import LINE_END, TAIL, TEXT
from evogram.lexical.documents.units import SLOT

UNTIED = {SLOT, ",", ";", LINE_END, TAIL, TEXT}
"""Separators, and free text, which passes for anything."""


def tie(
    variants: Variants, likeness: Callable[[int, int], float], ties: dict[int, int]
) -> Iterator[None]:
    """Fill in each tied construct's leader, which is the commonest, by the parser's numbers."""
    single = [
        v
        for v, one in enumerate(variants.constructs)
        if len(one.own) == 1 and one.own[0] not in UNTIED
    ]
    tails = [variants.members[v] for v, one in enumerate(variants.constructs) if TAIL in one.own]
    for nodes in tails:  # nor is what announces free text like any other token
        beside = np.concatenate([variants.trees.parent[nodes], variants.trees.children[nodes, 0]])
        announcing = set(variants.of[beside[beside != NONE]].tolist())
        single = [variant for variant in single if variant not in announcing]
    leaders: list[int] = []
    seen: set[int] = set()
    for variant in sorted(single, key=lambda v: -len(variants.members[v])):
        own = variants.constructs[variant]
        yield
        if own.number in seen:
            continue
        seen.add(own.number)
        rivals = [v for v in leaders if variants.constructs[v].role == own.role]
        if own.role == ATOM:  # a lenient parser takes most keywords for names
            slots = variants.slots_of(variants.members[variant])
            shared = {v: np.isin(slots, variants.slots_of(variants.members[v])) for v in rivals}
            rivals = [v for v in rivals if shared[v].mean() > 0.5]
        alike = {rival: likeness(rival, variant) for rival in rivals}
        if max(alike.values(), default=0) > 0:
            leader = variants.constructs[max(alike, key=alike.__getitem__)].number
            ties[leader] = ties[own.number] = leader
        else:
            leaders.append(variant)
