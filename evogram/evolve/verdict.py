"""Says whether a learned grammar generalises, or only memorises its examples."""

import numpy as np

from evogram.chart.packed import Rules, pack
from evogram.chart.scoring import score
from evogram.evolve.dataset import TrainingSet
from evogram.verdict import Verdict

GOOD, POOR = 0.8, 0.5  # of recall, and of precision
LEAST_JUDGED, MOST_JUDGED = 2, 2000
UNJUDGED = Verdict("uncertain", "there were too few examples to hold any out")
COUNTED = Verdict("uncertain", "a counted chain says what is likely, more than what is possible")


def by_held_out(
    checked: int, missed: int, precision: float | None, unchecked: int, unread: int
) -> Verdict:
    """`unchecked` files were held out too. The `unread` of them were not learned from either."""
    left = f" (the run ended before {unread:,} others were read)" if unread else ""
    if checked < LEAST_JUDGED:
        late = "there was no time to check the files that were held out"
        return Verdict("uncertain", (late if unchecked else UNJUDGED.reason) + left)
    reason = f"it accepted {checked - missed:,} of {checked:,} files that were held out{left}"
    return _weighed(1 - missed / checked, precision, reason)


def foreseen(rules: Rules, training: TrainingSet) -> float | None:
    """The share of the examples that could each be held out without the loss of a rule.

    Sentences are few and short, so holding any out of the search itself would cost too much.
    """
    valid = training.all_valid[:: len(training.all_valid) // MOST_JUDGED + 1]
    if len(valid) < LEAST_JUDGED:
        return None
    lattice, grammar = training.builder.lattice(), pack(rules)
    sentences = lattice.sentences.copy()
    sentences["weight"] = sentences["lines"]
    bits = score(grammar, lattice._replace(sentences=sentences), valid, partial=False).bits
    lone = np.count_nonzero((grammar.rules["tally"] == 1) & (grammar.rules["pinned"] == 0))
    lines = sentences["lines"][valid]
    return max(1 - float(lone + lines[np.isinf(bits)].sum()) / float(lines.sum()), 0.0)


def by_foresight(share: float | None, precision: float | None) -> Verdict:
    if share is None:
        return UNJUDGED
    reason = f"about {share:.0%} of the examples need only rules that other examples use too"
    return _weighed(share, precision, reason)


def _weighed(recall: float, precision: float | None, reason: str) -> Verdict:
    if precision is None:
        reason += "; no oracle has judged its samples, so it may be too wide"
    else:
        reason += f", and the oracle accepts {precision:.0%} of its samples"
    if recall < POOR:
        return Verdict("memorises", reason)
    is_good = recall >= GOOD and (precision is None or precision >= GOOD)
    return Verdict("generalises" if is_good else "uncertain", reason)
