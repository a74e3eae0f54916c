"""Without an oracle: whether what the files never show is impossible, or only missing by chance."""

from collections import Counter
from math import lgamma, log

import numpy as np

from evogram.evolve.parts.guessing.merging import SlotClass
from evogram.evolve.parts.guessing.splitting import Conflict, Crossing
from evogram.evolve.parts.variants import Slot, Variants
from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import WORD

# In uses that would be expected, where there are none.
WORTH_A_VARIANT, MISSING_BY_CHANCE = 4.0, 1.0
HABIT = 0.05  # of a construct's mean uses: so many may be missing by habit alone
BURSTINESS = 0.5  # a power: authors repeat themselves, so a file's uses count for less than all
STYLE = 10  # times as common as in another slot, that a variant may be by mere taste


class Chance:
    """What would have been seen several times, and never is, is taken to be impossible."""

    def __init__(self, variants: Variants) -> None:
        self._variants = variants
        self._evidence: dict[Slot, float] = {}
        self._seen: dict[int, list[Counter[int]]] = {}

    def conflict(self, crossing: Crossing) -> Conflict | None:
        variants = self._variants
        size, files = crossing.counts.size, variants.trees.file[crossing.fillers]
        cells = files * size + crossing.rows * len(crossing.variants) + crossing.columns
        cells, uses = np.unique(cells, return_counts=True)
        counts = np.bincount(cells % size, uses**BURSTINESS, size).reshape(crossing.counts.shape)
        # With enough evidence, even a habit looks like a rule.
        least = max(WORTH_A_VARIANT, HABIT * len(variants.of) / len(variants.trees.constructs))
        expected, best = crossing._replace(counts=counts).expected, None
        for row, column in np.argwhere(expected >= 1):
            # The block of zeros around this one.
            rows = counts[:, counts[row] == 0].sum(1) == 0
            rows |= expected[:, column] >= least / 2
            columns = counts[rows].sum(0) == 0
            weight = expected[rows][:, columns].sum()
            if weight >= least and (not best or weight > best.weight):
                best = Conflict(weight, rows, columns)
        return best

    def admits(self, taker: SlotClass, giver: SlotClass) -> bool:
        """Only what the taker has been seen to take counts for it, not what it was allowed."""
        variants = self._variants
        forms = {variants.constructs[variant].body for variant in taker.files}
        surprise, total = 0.0, giver.files.total()
        for variant in giver.files:
            if variant not in taker.files and variants.constructs[variant].body in forms:
                return False  # the two variants were told apart for a reason
            able = (slot for slot in taker.slots if variants.may_hold(slot, variant))
            uses = sum(self._uses(slot) for slot in able)
            expected = uses * max(giver.files[variant], 1) / (total + uses)
            surprise += max(expected - STYLE * taker.files[variant], 0)
        return surprise < MISSING_BY_CHANCE

    def likeness(self, common: int, rare: int) -> float:
        """The bits saved by giving both one distribution for each of their features."""
        kinds = [self._variants.constructs[variant].own[0] for variant in (common, rare)]
        if is_keyword(kinds[0]) != is_keyword(kinds[1]) or WORD in kinds:
            return 0.0
        saved = 0.0
        features = self._features(common), self._features(rare)
        for ours, theirs in zip(*features, strict=True):
            both = ours + theirs
            saved += _bits(ours, len(both)) + _bits(theirs, len(both)) - _bits(both, len(both))
        return saved

    def _uses(self, slot: Slot) -> float:
        if slot not in self._evidence:
            variants = self._variants
            fillers = variants.fillers(*slot)
            pairs = variants.trees.file[fillers] * len(variants.members) + variants.of[fillers]
            self._evidence[slot] = (np.unique(pairs, return_counts=True)[1] ** BURSTINESS).sum()
        return self._evidence[slot]

    def _features(self, variant: int) -> list[Counter[int]]:
        """For its slot and for each of its fillers, the files that have each value."""
        if variant not in self._seen:
            variants = self._variants
            nodes, places = variants.members[variant], range(variants.arity(variant))
            fillers = (variants.of[variants.fillers(variant, place)] for place in places)
            self._seen[variant] = [
                Counter(np.unique([variants.trees.file[nodes], one], axis=1)[1].tolist())
                for one in (variants.slots_of(nodes), *fillers)
            ]
        return self._seen[variant]


def _bits(counts: Counter[int], kinds: int) -> float:
    """By the Chinese restaurant process, over a few more kinds than have been seen."""
    nats = lgamma(counts.total() + 2) - sum(lgamma(n) - log(kinds + 2) for n in counts.values())
    return nats / log(2)
