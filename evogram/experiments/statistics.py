"""Means with confidence intervals, a paired test with its effect size, and Holm's correction."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
MOST_EXACT = 200


class Estimate(NamedTuple):
    mean: float
    low: float | None
    high: float | None


def estimate_mean(values: Sequence[float], least: float = -inf, most: float = inf) -> Estimate:
    """Student's interval, cut to what the values can be; none for a single value."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean, None, None)
    margin = float(margins(np.array(values)))
    return Estimate(mean, max(mean - margin, least), min(mean + margin, most))


def margins(samples: np.ndarray) -> np.ndarray:
    """Half the width of Student's interval, for each column."""
    count = len(samples)
    quantile = stats.t.ppf((1 + CONFIDENCE) / 2, count - 1)
    return np.asarray(quantile * samples.std(axis=0, ddof=1) / np.sqrt(count))


def estimate_rate(outcomes: Sequence[float]) -> Estimate:
    """Wilson's interval, which stays honest when every outcome is the same."""
    count, rate, z = len(outcomes), float(np.mean(outcomes)), stats.norm.ppf((1 + CONFIDENCE) / 2)
    centre = (rate * count + z * z / 2) / (count + z * z)
    margin = z * sqrt(rate * (1 - rate) * count + z * z / 4) / (count + z * z)
    return Estimate(rate, max(float(centre - margin), 0), min(float(centre + margin), 1))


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


def effect_size(differences: Sequence[float]) -> float:
    """The rank-biserial correlation: 1 if every pair is higher, -1 if every pair is lower."""
    untied = np.array([difference for difference in differences if difference])
    ranks = stats.rankdata(abs(untied))
    return float(ranks @ np.sign(untied) / ranks.sum()) if len(untied) else 0.0


def holm(chances: Sequence[float]) -> list[float]:
    """The p-values, corrected for being so many."""
    order = np.argsort(chances, kind="stable")
    raised = np.maximum.accumulate(np.take(chances, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(raised, 1)[np.argsort(order)]]
