"""Means with confidence intervals, and a paired test."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    low: float | None
    high: float | None


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Student's interval; none for a single value."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean, None, None)
    margin = float(margins(np.array(values)))
    return Estimate(mean, mean - margin, mean + margin)


def margins(samples: np.ndarray) -> np.ndarray:
    """Half the width of Student's interval, for each column."""
    count = len(samples)
    quantile = stats.t.ppf((1 + CONFIDENCE) / 2, count - 1)
    return np.asarray(quantile * samples.std(axis=0, ddof=1) / np.sqrt(count))


def estimate_rate(outcomes: Sequence[float]) -> Estimate:
    """Wilson's interval, which stays honest when every outcome is the same."""
    successes = sum(map(bool, outcomes))
    low, high = stats.binomtest(successes, len(outcomes)).proportion_ci(CONFIDENCE, "wilson")
    return Estimate(successes / len(outcomes), float(low), float(high))


def paired_test(differences: Sequence[float]) -> float | None:
    """The two-sided p of Wilcoxon's signed-rank test; of the sign test where it is the same."""
    if len(differences) < 2:
        return None
    untied = [difference for difference in differences if difference]
    if not untied:
        return 1.0
    if len(set(map(abs, untied))) == 1:
        return float(stats.binomtest(sum(d > 0 for d in untied), len(untied)).pvalue)
    # Left to choose, scipy enumerates every permutation of a small sample that has ties.
    exact = len(untied) <= 50
    return float(stats.wilcoxon(untied, method="exact" if exact else "approx").pvalue)
