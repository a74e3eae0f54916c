"""What each slot takes: the stages from a treebank to rules, and taking in further files."""

from collections import Counter
from collections.abc import Iterator, Mapping

from evogram.chart.packed import NONE
from evogram.evolve.parts.extending import best_variants
from evogram.evolve.parts.merging import SlotClass, merge, single_slots
from evogram.evolve.parts.referees import Referee
from evogram.evolve.parts.splitting import Variants, split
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
        variants.promised = {
            slot: {v for v in taken if variants.may_hold(slot, v)} for slot, taken in takes.items()
        }
        variants.assign(best_variants(variants, variants.promised, variants.adopt(trees), first))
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
