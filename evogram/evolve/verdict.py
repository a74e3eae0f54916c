"""Says whether a learned grammar generalises, or only memorises its examples."""

from __future__ import annotations

from evogram.verdict import Verdict

GOOD, POOR = 0.8, 0.4  # of recall, and of precision
LEAST_JUDGED = 2
UNJUDGED = Verdict("uncertain", "there were too few examples to hold any out")


def by_held_out(checked: int, missed: int, precision: float | None, unread: int) -> Verdict:
    """`unread` examples were neither learned from nor checked."""
    if checked < LEAST_JUDGED:
        return UNJUDGED
    reason = f"it accepted {checked - missed:,} of {checked:,} files before it had seen them"
    if unread:
        reason += f" (the run ended before {unread:,} others were read)"
    return _weighed(1 - missed / checked, precision, reason)


def _weighed(recall: float, precision: float | None, reason: str) -> Verdict:
    if precision is None:
        reason += "; without an oracle, nothing shows if it is too wide"
    else:
        reason += f", and the oracle accepts {precision:.0%} of its samples"
    if recall < POOR:
        return Verdict("memorises", reason)
    return Verdict(
        "generalises"
        if min(recall, precision or recall) >= GOOD and precision != 0
        else "uncertain",
        reason,
    )
