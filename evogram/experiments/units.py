"""What a metric's values can be, and when two runs' values are in the same unit."""

import re
from math import inf

from evogram.tracking.reading import Recorded

SHARE = re.compile(
    r"solved|generalises|.*(f1|recall|precision|rejection|accuracy|balanced|bcr|coverage)"
)
SIGNED = ("score",)
DECIDE_THE_UNIT = {"best_fitness": ("preset", "method", "evaluate"), "score": ("method",)}
"""The paper's preset has MAXPARSE for its fitness, ours has bits, and a chain has other bits."""


def bounds(metric: str, values: list[float]) -> tuple[float, float]:
    if SHARE.fullmatch(metric):
        return 0, 1
    return (-inf if metric in SIGNED or min(values) < 0 else 0), inf


def unit(run: Recorded, metric: str) -> str:
    """Equal for runs whose values may be averaged, or tested against each other."""
    known = {"method": "evolution", **run.tags, **run.params}
    names = DECIDE_THE_UNIT.get(metric, ("task",) if metric in ("size", "evaluations") else ())
    return " ".join(f"{name}={known[name]}" for name in names if name in known)
