"""One island's work in one generation, as a pure task that can run anywhere."""

from dataclasses import dataclass, replace
from math import inf, sqrt
from typing import NamedTuple

from evogram.chart.packed import Array, Rules
from evogram.evolve.annealing.climb import KICK
from evogram.evolve.annealing.repair import ABSTRACT, IN_PLACE, LITERALS, NEW_CLASSES, WIDE
from evogram.evolve.climber import Climber, bulk
from evogram.evolve.curriculum import follow_curriculum
from evogram.evolve.dataset import Batch
from evogram.evolve.restarts import Strategy

COLDEST, HOTTEST = 1.7, 13.0  # in bits of grammar
REHEATED = 0.2, 1.2  # the range of temperatures, in square roots of the evidence


class Lineage(NamedTuple):
    """A grammar, and how far it has come."""

    rules: Rules
    birth: int = 0
    """Seeds a restart's strategy."""
    seen: int | None = None
    """The tokens that a restart is to see next; None once it has seen all."""
    returning: bool = False
    """A restart that began from a member of the population."""


@dataclass(frozen=True)
class Task:
    batch: Batch
    lineage: Lineage
    seed: int
    budget: int
    """Steps of work. With none, the grammar is only repaired and measured."""
    halt: Array
    tree: Array
    alternatives: int = 1
    kick: int = 0
    """Blind mutations before the climb."""
    most_size: float = inf
    """A restart whose grammar outgrows this has lost its way."""
    reheats: bool = False
    """It is hot enough to undo structure that much of the evidence has settled into."""


class Report(NamedTuple):
    lineage: Lineage
    bits: float
    evaluations: int
    overrides: int
    history: Array
    yields: Array


def develop(task: Task) -> Report:
    """Climb until the task's budget is spent, or a restart has lost its way."""
    batch, lineage, seen = task.batch, task.lineage, task.lineage.seen
    strategy, is_new = Strategy.of(lineage.birth), seen is not None and not lineage.returning
    strategy = replace(strategy, blurs=strategy.blurs and is_new and batch.guesses_keywords)
    if is_new and strategy.paired:
        batch = replace(batch, lattice=batch.paired)
    climber = Climber(batch, lineage.rules, task.seed, task.halt)
    climber.heed(task.tree, task.alternatives)
    if seen is None:
        _admit_whole(climber, task.kick)
    else:
        seen = follow_curriculum(
            climber, strategy, lineage.birth, seen, task.budget, task.most_size
        )
    if seen is None and climber.bits < inf:
        # A finished restart spends what is left, or its core would idle until the others are done.
        left = task.budget - (0 if lineage.seen is None else climber.work)
        if left > 0:
            (_reheat if task.reheats else _anneal)(climber, left)
    lineage = lineage._replace(rules=climber.rules, seen=seen)
    return Report(
        lineage,
        climber.bits,
        climber.evaluations,
        climber.overrides,
        climber.history,
        climber.yields,
    )


def _admit_whole(climber: Climber, kick: int) -> None:
    climber.show(climber.batch.valid, climber.batch.prior_weight, excuse=True)
    if kick:
        climber.disturb(KICK, kick)
    climber.admit([IN_PLACE | NEW_CLASSES, IN_PLACE | WIDE | ABSTRACT, IN_PLACE | LITERALS])


def _anneal(climber: Climber, budget: int) -> None:
    # Heat disturbs all parts at once, so a large grammar would never be at its best in all.
    heat = COLDEST * (HOTTEST / COLDEST) ** (climber.rng.random() / bulk(climber.rules))
    climber.climb(budget, heat * climber.batch.prior_weight)


def _reheat(climber: Climber, budget: int) -> None:
    """The more evidence, the more bits lie between one structure and another."""
    low, high = REHEATED
    heat = sqrt(climber.batch.evidence) * low * (high / low) ** climber.rng.random()
    climber.anneal(budget, heat / bulk(climber.rules), COLDEST)
