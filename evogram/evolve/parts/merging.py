"""Gathers the slots into classes, which become the nonterminals.

A slot shows only some of what it may take. Joining it to others is how the grammar generalises. An
operand's slot is never asked to take an operator that its own outranks: that text has another tree.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import log2
from typing import Protocol

import numpy as np

from evogram.chart.packed import NONE
from evogram.evolve.parts.splitting import Slot, Variants
from evogram.lexical.documents.scanner import TAIL

LEAST_OVERLAP = 0.3
MOST_TRIED, LIKELIEST = 5, 2  # classes, for one slot
ROUNDS = 2
USUAL_FILES = 4


@dataclass(eq=False)
class SlotClass:
    slots: list[Slot]
    counts: Counter[int]
    """By variant, its uses in these slots; 0 for one that is only allowed."""
    files: Counter[int]
    """By variant, the files that have it there: uses within one file are no new evidence."""
    empty: int = NONE
    """The variant with no tokens. That two slots may be empty does not make them alike."""

    def share(self, other: SlotClass) -> float:
        """Of its evidence, what the other allows too."""
        evidence = [(v, n) for v, n in self.files.items() if v != self.empty]
        return sum(n for v, n in evidence if v in other.counts) / (sum(n for _, n in evidence) or 1)

    def recount(self, singles: Sequence[SlotClass]) -> None:
        self.counts, self.files = Counter(dict.fromkeys(self.counts, 0)), Counter()
        for single in singles:
            self.counts.update(single.counts)
            self.files.update(single.files)


class Referee(Protocol):
    @property
    def has_oracle(self) -> bool: ...

    def admits(
        self, variants: Variants, taker: SlotClass, giver: SlotClass, offered: Sequence[int]
    ) -> bool:
        """Whether these variants of the giver's may all stand in the taker's slots."""


def single_slots(variants: Variants) -> dict[Slot, SlotClass]:
    singles = {}
    local = {v for v in range(len(variants.members)) if _is_accident(variants, v)}
    for variant in range(len(variants.members)):
        for place in range(variants.arity(variant)):
            fillers = variants.usual_fillers(variant, place)
            kinds, files = variants.of[fillers].tolist(), variants.trees.file[fillers].tolist()
            in_files = Counter(kind for kind, _ in sorted(set(zip(kinds, files, strict=True))))
            counts = Counter(kinds)
            for kind in local.intersection(counts):
                del counts[kind], in_files[kind]
            singles[variant, place] = SlotClass(
                [(variant, place)], counts, in_files, variants.empty
            )
    return singles


def _is_accident(variants: Variants, variant: int) -> bool:
    """Free text, and operands side by side in a rare way, would pass anywhere. They stay put."""
    files = len(np.unique(variants.trees.file[variants.members[variant]]))
    construct = variants.constructs[variant]
    is_rare = files < min(USUAL_FILES, variants.trees.file[-1])
    return TAIL in construct.own or (construct.gap is not None and is_rare)


def merge(variants: Variants, classes: list[SlotClass], referee: Referee) -> Iterator[None]:
    """The classes are changed in place, and only ever come to allow more."""

    def admits(taker: SlotClass, giver: SlotClass, offered: Sequence[int] = ()) -> bool:
        known = taker.counts if referee.has_oracle else ()
        offered = offered or [v for v, _ in giver.counts.most_common() if v not in known]
        return not offered or referee.admits(variants, taker, giver, offered)

    def candidates(one: SlotClass, others: Sequence[SlotClass]) -> list[SlotClass]:
        return (_widest if referee.has_oracle else _likeliest)(one, others)

    for _ in range(ROUNDS):
        yield from _join(classes, admits, candidates)
        if not referee.has_oracle:  # bolder guesses cost far more precision than they gain recall
            continue
        for giver in classes:  # what is rare has been seen in only one of the classes that take it
            yield
            for taker in classes:
                if len(taker.counts) > 2 and giver.share(taker) > 0.5 < taker.share(giver):
                    for variant in [v for v in giver.files if v not in taker.counts]:
                        if admits(taker, giver, [variant]) and referee.has_oracle:
                            taker.counts[variant] = 0
        yield from _join(classes, admits, candidates)
        for taker in classes:
            yield
            for giver in candidates(taker, classes):
                if admits(taker, giver) and referee.has_oracle:
                    taker.counts.update(dict.fromkeys(giver.counts, 0))
    yield from _join(classes, admits, candidates)


def _join(
    classes: list[SlotClass],
    admits: Callable[[SlotClass, SlotClass], bool],
    candidates: Callable[[SlotClass, Sequence[SlotClass]], list[SlotClass]],
) -> Iterator[None]:
    classes.sort(key=lambda one: (-len(one.counts), -one.counts.total()))
    kept: list[SlotClass] = []
    for one in list(classes):
        yield
        for other in candidates(one, kept):
            if admits(one, other) and admits(other, one):
                other.slots += one.slots
                other.counts.update(one.counts)
                other.files.update(one.files)
                classes.remove(one)
                break
        else:
            kept.append(one)


def _likeliest(one: SlotClass, classes: Sequence[SlotClass]) -> list[SlotClass]:
    """Those that would most likely have given what it has. No oracle will stop a bolder guess."""

    def bits(other: SlotClass) -> float:
        total = other.files.total() + 1
        return -sum(n * log2((other.files[v] + 0.1) / total) for v, n in one.files.items())

    near = [other for other in classes if other is not one and one.share(other) >= LEAST_OVERLAP]
    return sorted(near, key=lambda other: bits(other) - log2(len(other.slots)))[:LIKELIEST]


def _widest(one: SlotClass, classes: Sequence[SlotClass]) -> list[SlotClass]:
    """The widest of those that have much of what it has, and one that has just the same."""
    near = [other for other in classes if other is not one and one.share(other) >= LEAST_OVERLAP]
    near.sort(key=lambda other: -len(other.counts) * one.share(other) * (0.1 + other.share(one)))
    same = [other for other in near[MOST_TRIED:] if other.counts.keys() == one.counts.keys()]
    return near[:MOST_TRIED] + same[:1]
