"""Means with confidence intervals, and a paired test."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
MOST_EXACT = 200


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
    """The two-sided p of Wilcoxon's signed-rank test, exact also where ranks are tied."""
    if len(differences) < 2:
        return None
    untied = np.array([difference for difference in differences if difference])
    if len(untied) > MOST_EXACT:
        return float(stats.wilcoxon(untied, method="approx").pvalue)
    ranks = (2 * stats.rankdata(abs(untied))).astype(int)  # doubled, as tied ranks are halves
    chances = np.ones(1)  # of each sum of the positive differences' ranks
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(ranks[untied > 0].sum(), ranks[untied < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))
