"""Runs the islands' tasks, counts their work, and teaches the mutation tree from their climbs."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from evogram.chart.packed import Array
from evogram.evolve.accounts import Accounts
from evogram.evolve.annealing.features import FEATURES, IMPROVED, WIDTH, WORK
from evogram.evolve.annealing.mutation import MUTATIONS
from evogram.evolve.control import ControlModule
from evogram.evolve.dataset import Batch
from evogram.evolve.island import Lineage, Report, Task
from evogram.evolve.preset import alternatives_of
from evogram.evolve.settings import Settings

FAILURES_THINNED = 3  # one in so many failed steps is remembered

Chore = Callable[[], None]
RunTasks = Callable[[Sequence[Task], Chore | None], list[Report]]
"""Also does a chore, on the first core that has no task left."""


class Islands:
    def __init__(self, settings: Settings, run: RunTasks, halt: Array) -> None:
        self._run, self._halt = run, halt
        self._alternatives = alternatives_of(settings, "mutation")
        self.control = ControlModule(FEATURES, 8000, 48, settings.classifier)
        self.accounts = Accounts()
        self.evaluations = self.overrides = 0

    def task(self, batch: Batch, lineage: Lineage, budget: float) -> Task:
        seed, tree = random.getrandbits(62), self.control.tree
        return Task(batch, lineage, seed, int(budget), self._halt, tree, self._alternatives)

    def run(self, tasks: Sequence[Task], chore: Chore | None = None) -> list[Report]:
        reports = self._run(tasks, chore)
        for report in reports:
            self.evaluations += report.evaluations
            self.overrides += report.overrides
            for mutation, yielded in zip(MUTATIONS, report.yields.tolist(), strict=True):
                self.accounts.add(mutation.name, *yielded)
        if self._alternatives > 1 and any(len(report.history) for report in reports):
            self._learn_from(np.concatenate([report.history for report in reports]))
        return reports

    def _learn_from(self, steps: Array) -> None:
        # A costly failure weighs more, so that promise also speaks of the time spent.
        improved, cost = steps[:, IMPROVED] > 0, steps[:, WORK] / steps[:, WORK].mean()
        kept = improved | (np.arange(len(steps)) % FAILURES_THINNED == 0)
        weights = np.where(improved, 1, np.sqrt(cost))
        self.control.observe(steps[kept, :WIDTH], improved[kept], weights[kept])
        if self.control.classifier is None:  # the first tree does not wait for a spare core
            self.control.retrain()
