"""Cross-validation: learn from most of a sample, and try the result on the rest."""

import math
from collections.abc import Callable

import numpy as np

from evogram.dfa.engine.graph import Graph, verdicts
from evogram.dfa.engine.outputs import by_steps, with_outputs
from evogram.dfa.engine.strings import Strings

FOLDS = 5
ENOUGH_TESTS = 400
MOST_TRIED = 10_000


def part_to_try(strings: Strings) -> Strings:
    if strings.size <= MOST_TRIED:
        return strings
    return strings.subset(np.random.default_rng(0).permutation(strings.size) < MOST_TRIED)


def held_out_accuracy(
    strings: Strings, learn: Callable[[Strings], Graph], enough: int = ENOUGH_TESTS
) -> float:
    """Both labels count alike. An input/output trace is right if every output is."""
    strings = part_to_try(strings)
    fold = np.random.default_rng(0).permutation(strings.size) % FOLDS
    folds = min(FOLDS, math.ceil(enough * FOLDS / strings.size))
    tested = by_steps(strings) if len(strings.outputs) else strings
    accepted = np.zeros(strings.size, np.bool_)
    for held in range(folds):
        graph = learn(shown := strings.subset(fold != held))
        if len(shown.outputs):
            graph = with_outputs(graph, shown)
        accepted[fold == held] = verdicts(graph, tested)[fold == held]
    valid = strings.accepted > strings.rejected
    sides = [(accepted == valid)[(fold < folds) & (valid == side)] for side in (True, False)]
    return float(np.mean([right.mean() for right in sides if len(right)]))
