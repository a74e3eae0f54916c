"""Gathers the slots into classes, which become the nonterminals.

A slot shows only some of what it may take. Joining it to others is how the grammar generalises. An
operand's slot is never asked to take an operator that its own outranks: that text has another tree.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import log2

import numpy as np

from evogram.chart.packed import NONE
from evogram.evolve.parts.variants import Slot, Variants
from evogram.lexical.documents.scanner import TAIL

LEAST_OVERLAP = 0.3
LIKELIEST = 2  # classes that are tried for one slot
ROUNDS = 3
USUAL_FILES = 4


@dataclass(eq=False)
class SlotClass:
    slots: list[Slot]
    counts: Counter[int]
    """By variant, its uses in these slots."""
    files: Counter[int]
    """By variant, the files that have it there: uses within one file are no new evidence."""
    empty: int = NONE
    """The variant with no tokens. That two slots may be empty does not make them alike."""

    def share(self, other: SlotClass) -> float:
        """Of its evidence, what the other allows too."""
        evidence = [(v, n) for v, n in self.files.items() if v != self.empty]
        return sum(n for v, n in evidence if v in other.counts) / (sum(n for _, n in evidence) or 1)


def single_slots(variants: Variants) -> list[SlotClass]:
    singles = []
    local = {v for v in range(len(variants.members)) if _is_accident(variants, v)}
    for variant in range(len(variants.members)):
        for place in range(variants.arity(variant)):
            fillers = variants.fillers(variant, place)
            kinds, files = variants.of[fillers].tolist(), variants.trees.file[fillers].tolist()
            in_files = Counter(kind for kind, _ in sorted(set(zip(kinds, files, strict=True))))
            counts = Counter(kinds)
            for kind in local.intersection(counts):
                del counts[kind], in_files[kind]
            singles.append(SlotClass([(variant, place)], counts, in_files, variants.empty))
    return singles


def _is_accident(variants: Variants, variant: int) -> bool:
    """Free text, and operands side by side in a rare way, would pass anywhere. They stay put."""
    files = len(np.unique(variants.trees.file[variants.members[variant]]))
    construct = variants.constructs[variant]
    is_rare = files < min(USUAL_FILES, variants.trees.file[-1])
    return TAIL in construct.own or (construct.gap is not None and is_rare)


def merge(
    classes: list[SlotClass], admits: Callable[[SlotClass, SlotClass], bool]
) -> Iterator[None]:
    """In place. `admits` says whether the first class may take all that the second has."""
    for _ in range(ROUNDS):
        yield from _join(classes, admits)


def _join(
    classes: list[SlotClass], admits: Callable[[SlotClass, SlotClass], bool]
) -> Iterator[None]:
    classes.sort(key=lambda one: (-len(one.counts), -one.counts.total()))
    kept: list[SlotClass] = []
    for one in list(classes):
        yield
        for other in _likeliest(one, kept):
            if admits(one, other) and admits(other, one):
                other.slots += one.slots
                other.counts.update(one.counts)
                other.files.update(one.files)
                classes.remove(one)
                break
        else:
            kept.append(one)


def _likeliest(one: SlotClass, classes: Sequence[SlotClass]) -> list[SlotClass]:
    """Those that would most likely have given what it has."""

    def bits(other: SlotClass) -> float:
        total = other.files.total() + 1
        return -sum(n * log2((other.files[v] + 0.1) / total) for v, n in one.files.items())

    near = [other for other in classes if other is not one and one.share(other) >= LEAST_OVERLAP]
    return sorted(near, key=lambda other: bits(other) - log2(len(other.slots)))[:LIKELIEST]
