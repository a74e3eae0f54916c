"""Without an oracle: whether what the files never show is impossible, or only missing by chance."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from math import lgamma, log

import numpy as np

from evogram.evolve.parts.merging import SlotClass
from evogram.evolve.parts.splitting import Conflict, Crossing, Slot, Variants
from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import WORD

E = lambda k, d: float(os.environ.get(k, d))
SURPRISING = E("SUR", 6.0)  # files in which something would be expected, though it is in none
SURP2 = E("SUR2", 4.0)
TIE = E("TIE", 0)


class Chance:
    """What would have been seen in several files, and is in none, is taken to be impossible."""

    def __init__(self) -> None:
        self._evidence: dict[Slot, int] = {}
        self._seen: dict[int, list[Counter[int]]] = {}

    def conflict(self, variants: Variants, crossing: Crossing) -> Conflict | None:
        files = variants.trees.file[crossing.fillers]
        rows, columns, _ = np.unique([crossing.rows, crossing.columns, files], axis=1)
        counts = np.zeros_like(crossing.counts)
        np.add.at(counts, (rows, columns), 1)
        expected, best = crossing._replace(counts=counts).expected, None
        for row, column in np.argwhere(expected >= min(SURPRISING / 3, expected.max() + 1)):
            # The block of zeros around this one. Rare rows go where they are likelier.
            unseen = counts[row] == 0
            alike = counts[:, unseen].sum(1) == 0
            alike |= (counts[:, column] == 0) & (expected[:, column] >= SURPRISING / 2)
            empty = counts[alike].sum(0) == 0
            weight = expected[alike][:, empty].sum()
            if weight >= SURPRISING and (not best or weight > best.weight):
                best = Conflict(weight, alike, empty)
        return best

    def admits(
        self, variants: Variants, taker: SlotClass, giver: SlotClass, offered: Sequence[int]
    ) -> bool:
        expected = 0.0
        for variant in offered:
            uses = sum(
                self._files_with(variants, s) for s in taker.slots if variants.may_hold(s, variant)
            )
            expected += uses * giver.files[variant] / (giver.files.total() + uses)
        return expected < SURP2

    def likeness(self, variants: Variants, common: int, rare: int) -> float:
        """The bits saved by giving both one distribution for each of their features."""
        kinds = [variants.constructs[variant].own[0] for variant in (common, rare)]
        if is_keyword(kinds[0]) != is_keyword(kinds[1]) or WORD in kinds:
            return 0.0
        saved = 0.0
        for ours, theirs in zip(
            *(self._features(variants, v) for v in (common, rare)), strict=True
        ):
            both = ours + theirs
            saved += _bits(ours, len(both)) + _bits(theirs, len(both)) - _bits(both, len(both))
        return saved - TIE

    def _files_with(self, variants: Variants, slot: Slot) -> int:
        if slot not in self._evidence:
            fillers = variants.fillers(*slot)
            pairs = variants.trees.file[fillers] * len(variants.members) + variants.of[fillers]
            self._evidence[slot] = len(np.unique(pairs))
        return self._evidence[slot]

    def _features(self, variants: Variants, variant: int) -> list[Counter[int]]:
        if variant not in self._seen:
            nodes = variants.members[variant]
            columns = [
                variants.of[variants.fillers(variant, p)] for p in range(variants.arity(variant))
            ]
            self._seen[variant] = [
                Counter(np.unique([variants.trees.file[nodes], one], axis=1)[1].tolist())
                for one in (variants.slots_of(nodes), *columns)
            ]
        return self._seen[variant]


def _bits(counts: Counter[int], kinds: int) -> float:
    """By the Chinese restaurant process, over a few times as many kinds as have been seen."""
    nats = lgamma(counts.total() + 2) - sum(
        lgamma(n) - log(2 / (2 * kinds + 4)) for n in counts.values()
    )
    return nats / log(2)
