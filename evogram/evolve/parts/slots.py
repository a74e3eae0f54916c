"""What each slot takes: the stages from a treebank to rules, and taking in further files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evogram.chart.packed import NONE
from evogram.evolve.parts.merging import SlotClass, merge, single_slots
from evogram.evolve.parts.referees import Referee
from evogram.evolve.parts.splitting import Slot, Variants, split
from evogram.evolve.parts.treebank import Treebank
from evogram.evolve.parts.writing import Draft, Findings, drafted
from evogram.grammar.rules import Terminal


class Slots:
    """Its stages are generators that may be left at any step: the draft always fits the trees."""

    def __init__(self, trees: Treebank, referee: Referee) -> None:
        self.variants, self._referee = Variants(trees), referee
        self.classes: list[SlotClass] = []

    def split(self) -> Iterator[None]:
        return split(self.variants, self._referee)

    def merge(self) -> Iterator[None]:
        self._count()
        return merge(self.variants, self.classes, self._referee)

    def refute(self, terminals: Mapping[str, Terminal]) -> Iterator[None]:
        return self._referee.refute(self.variants, self.classes, terminals)

    def draft(self) -> Draft:
        variants, referee = self.variants, self._referee
        self._count()
        everyone = range(len(variants.members))
        broken = {v for v in everyone if referee.needs_line_end(variants, v)}
        volatile = {v for v in everyone if referee.is_volatile(variants, v)}
        return drafted(
            variants, self.classes, Findings(broken, volatile, referee.operators(variants))
        )

    def extend(self, trees: Treebank) -> None:
        """Go on to a treebank with further files, whose nodes take the variants that fit best."""
        variants, first = self.variants, len(self.variants.of)
        takes = {slot: one.counts for one in self.classes for slot in one.slots}
        options = variants.adopt(trees)
        # By node and variant: the new uses of slots that it takes, and its children's variants.
        best: dict[int, dict[int, tuple[int, list[int]]]] = {}
        for node in range(len(trees.parent) - 1, first - 1, -1):
            children = [child for child in trees.children[node].tolist() if child != NONE]
            best[node] = {
                variant: _filled(variants, takes, variant, [best[child] for child in children])
                for variant in options[trees.construct[node]]
            }
        chosen = np.zeros(len(best), np.int64)
        for node in range(first, len(trees.parent)):
            if trees.parent[node] == NONE:
                chosen[node - first] = next(iter(best[node]))
            below = best[node][chosen[node - first]][1]
            chosen[trees.children[node, : len(below)] - first] = below
        variants.assign(chosen)
        # A use that is new counts for its whole class only if the referee agrees.
        classes = {slot: one for one in self.classes for slot in one.slots}
        for node in range(first, len(trees.parent)):
            variant, parent = int(variants.of[node]), trees.parent[node]
            taker = (
                classes.get((variants.of[parent], trees.place[node])) if parent != NONE else None
            )
            if taker and variant not in taker.counts:
                giver = SlotClass([], Counter([variant]), Counter([variant]))
                variants.odd[node] = not self._referee.admits(variants, taker, giver, [variant])

    def _count(self) -> None:
        """Bring the classes up to date with the trees; a slot that has none gets its own."""
        singles = single_slots(self.variants)
        for one in self.classes:
            one.recount([singles.pop(slot) for slot in one.slots])
        self.classes += singles.values()


def _filled(
    variants: Variants,
    takes: Mapping[Slot, Mapping[int, int]],
    variant: int,
    children: Sequence[Mapping[int, tuple[int, list[int]]]],
) -> tuple[int, list[int]]:
    total, chosen = 0, []
    for place, options in enumerate(children):
        taken = takes.get((variant, place), {})
        cost, _, child = min(
            (below + (v not in taken), -len(variants.members[v]), v)
            for v, (below, _) in options.items()
        )
        total += cost
        chosen.append(child)
    return total, chosen
