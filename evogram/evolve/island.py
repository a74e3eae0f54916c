"""One island's work in one generation, as a pure task that can run anywhere."""

from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from evogram.chart.packed import Array, Rules
from evogram.evolve.annealing.climb import KICK
from evogram.evolve.annealing.repair import (
    ABSTRACT,
    AMENDING,
    IN_PLACE,
    LITERALS,
    NEW_CLASSES,
    WIDE,
)
from evogram.evolve.climber import Climber, bulk
from evogram.evolve.curriculum import follow_curriculum
from evogram.evolve.dataset import Batch
from evogram.evolve.restarts import strategy_of

COLDEST, HOTTEST = 1.7, 13.0  # in bits of grammar
OVERTIME = 2  # budgets, for a part to get through its curriculum


class Lineage(NamedTuple):
    """A grammar, and how far it has come."""

    rules: Rules
    birth: int = 0
    """A restart's seed, which names its strategy."""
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
    is_part: bool = False
    """It has no later generation to go on in."""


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
    if seen is not None and not (lineage.returning or strategy_of(lineage.birth).by_words):
        batch = replace(batch, lattice=batch.paired)
    climber = Climber(batch, lineage.rules, task.seed, task.halt)
    climber.heed(task.tree, task.alternatives)
    if seen is None:
        _admit_whole(climber, task.kick)
    else:
        budget = task.budget * (OVERTIME if task.is_part else 1)
        seen = follow_curriculum(climber, lineage.birth, seen, budget, task.most_size)
    if seen is None and climber.bits < inf:
        # A finished restart spends what is left, or its core would idle until the others are done.
        left = task.budget - (0 if lineage.seen is None else climber.work)
        if left > 0:
            _anneal(climber, left)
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
    styles = AMENDING | NEW_CLASSES, WIDE | ABSTRACT, LITERALS
    climber.admit([IN_PLACE | style for style in styles])


def _anneal(climber: Climber, budget: int) -> None:
    """A large grammar has much evidence, so more bits lie between one structure and the next."""
    heat = COLDEST * (HOTTEST / COLDEST) ** (climber.rng.random() ** (1 / bulk(climber.rules)))
    climber.climb(budget, heat * climber.batch.prior_weight)
