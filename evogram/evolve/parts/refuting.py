"""Asks the oracle about whole derivations, and takes back the choice that spoils each invalid one.

Slots were widened one at a time, so two widenings that are each right can be wrong together.
"""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from evogram.evolve.parts.inquiry import Swap
from evogram.evolve.parts.merging import SlotClass
from evogram.evolve.parts.splitting import Slot, Variants
from evogram.evolve.parts.treebank import ROOT

NODES = 120  # of a derivation; past them, slots are filled from the files
WINDOW, TOLERATED = 300, 3  # it ends when so many derivations in a row have so few faults
MOST_DERIVATIONS = 4000
PLAIN: Slot = -1, -1
"""Marks a node that does not matter to a fault."""
RARE_SHARE, UNUSED_SHARE = 0.1, 0.15


@dataclass(eq=False)
class Derivation:
    slot: Slot
    variant: int
    parts: list[str | Derivation]
    """Text, and what is derived in between. One that is taken from a file has only text."""

    @property
    def children(self) -> list[Derivation]:
        return [part for part in self.parts if isinstance(part, Derivation)]

    def walk(self) -> Iterator[Derivation]:
        """Top down. A node may be changed before its children are read."""
        todo = [self]
        while todo:
            yield (node := todo.pop())
            todo += node.children

    def pieces(self) -> Iterator[str]:
        todo: list[str | Derivation] = [self]
        while todo:
            part = todo.pop()
            if isinstance(part, str):
                yield part
            else:
                todo += reversed(part.parts)


class Refuter:
    """`spelling` gives a variant's tokens as a sample would have them, with "" for each slot."""

    def __init__(
        self,
        variants: Variants,
        classes: Sequence[SlotClass],
        swap: Swap,
        text_of: Callable[[int], str],
        spelling: Callable[[int, random.Random], list[str]],
    ) -> None:
        self._variants, self._swap, self._text_of, self._spelling = (
            variants,
            swap,
            text_of,
            spelling,
        )
        self._classes = {slot: one for one in classes for slot in one.slots}
        self._rng = random.Random(0)
        self._choices: dict[Slot, tuple[list[int], list[float]]] = {}
        self._plainest: dict[Slot, int] = {}

    def refute(self) -> Iterator[None]:
        root, faults = (self._variants.constructs.index(ROOT), 0), [0] * TOLERATED
        for drawn in range(MOST_DERIVATIONS):
            yield
            if drawn > faults[-TOLERATED] + WINDOW:
                return
            if not self._is_valid(derivation := self._derived(root)):
                faults += [drawn] * self._take_back(self._shrunk(derivation))

    def _derived(self, slot: Slot) -> Derivation:
        whole = Derivation(slot, 0, [])
        waiting = [whole]
        for count in range(NODES):
            if count == len(waiting):
                break
            node = waiting[count]
            options, bounds = self._options(node.slot)
            node.variant = options[bisect(bounds, self._rng.random() * bounds[-1])]
            places = iter(range(self._variants.arity(node.variant)))
            node.parts = [
                text or Derivation((node.variant, next(places)), 0, [])
                for text in self._spelling(node.variant, self._rng)
            ]
            waiting += node.children
        for node in waiting[NODES:]:
            self._make_plain(node)
        return whole

    def _options(self, slot: Slot) -> tuple[list[int], list[float]]:
        if slot not in self._choices:
            variants, counts = self._variants, self._classes[slot].counts
            own = variants.of[variants.usual_fillers(*slot)].tolist()
            weights: dict[int, float] = {v: own.count(v) for v in set(own) - variants.barred[slot]}
            # Pruning may let any variant take over the uses of its construct.
            uses: Counter[object] = Counter()
            for variant, count in counts.items():
                uses[variants.constructs[variant].body] += count
            least = UNUSED_SHARE * counts.total() / len(counts or [0])
            weights |= {
                v: n + least + UNUSED_SHARE * uses[variants.constructs[v].body]
                for v, n in counts.items()
                if variants.may_hold(slot, v)
            }
            weights = dict(sorted(weights.items())) or {own[0]: 1}
            self._choices[slot] = list(weights), list(accumulate(weights.values()))
        return self._choices[slot]

    def _host(self, slot: Slot) -> int:
        """The shortest filler of a slot, among those of its commonest variant."""
        if slot not in self._plainest:
            variants, trees = self._variants, self._variants.trees
            fillers = variants.usual_fillers(*slot)
            kinds = variants.of[fillers].tolist()
            fillers = fillers[variants.of[fillers] == max(set(kinds), key=kinds.count)]
            self._plainest[slot] = int(fillers[(trees.end - trees.start)[fillers].argmin()])
        return self._plainest[slot]

    def _make_plain(self, node: Derivation) -> None:
        host = self._host(node.slot)
        node.variant, node.parts = int(self._variants.of[host]), [self._text_of(host)]

    def _is_valid(self, node: Derivation, slot: Slot | None = None) -> bool:
        host = self._variants.trees.span(self._host(slot or node.slot))
        return self._swap(host, list(node.pieces()))

    def _shrunk(self, faulty: Derivation) -> Derivation:
        """The lowest part that is invalid by itself, with all that does not matter made plain."""
        while lower := next(
            (c for c in faulty.children if c.children and not self._is_valid(c)), None
        ):
            faulty = lower
        for node in faulty.walk():
            if node is not faulty:
                before = node.variant, node.parts
                self._make_plain(node)
                if self._is_valid(faulty):
                    node.variant, node.parts = before
                else:
                    node.slot = PLAIN
        return faulty

    def _take_back(self, faulty: Derivation) -> bool:
        """Bar the choice that the files bear out least. Says whether there was one to bar."""
        variants = self._variants

        def support(node: Derivation) -> tuple[float, int]:
            own = variants.of[variants.usual_fillers(*node.slot)]
            return float((own == node.variant).mean()), -len(own)

        suspects = [node for node in faulty.walk() if node.slot != PLAIN]
        blamed = min(suspects, key=support)
        if support(blamed)[0] > RARE_SHARE or blamed.variant in variants.barred[blamed.slot]:
            return False
        slots = [blamed.slot]
        if blamed is faulty:  # the slots of its class are likely to have the same fault
            others = (
                s for s in self._classes[blamed.slot].slots if variants.may_hold(s, blamed.variant)
            )
            slots += [
                s
                for s in others
                if not self._is_valid(faulty, s) and not self._has(s, blamed.variant)
            ]
        # A slot that has its own variant of the construct is likely to refuse the others as well.
        body, counts = variants.constructs[blamed.variant].body, self._classes[blamed.slot].counts
        kin = [v for v in counts if variants.constructs[v].body == body and v != blamed.variant]
        if any(self._has(blamed.slot, variant) for variant in kin):
            variants.barred[blamed.slot].update(v for v in kin if not self._has(blamed.slot, v))
        for slot in slots:
            variants.bar(slot, blamed.variant)
            self._choices.pop(slot, None)
            self._plainest.pop(slot, None)
        return True

    def _has(self, slot: Slot, variant: int) -> bool:
        return variant in self._variants.of[self._variants.fillers(*slot)]
