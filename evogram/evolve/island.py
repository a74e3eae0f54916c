"""One island's work in one generation: a climb, as a pure task that can run anywhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from evogram.chart.layout import Lattice
from evogram.chart.packed import Array, Rules, empty, pack, unpack
from evogram.evolve.climb.annealing import ADMIT, CLIMB, KICK, LIFT, Trail, run
from evogram.evolve.climb.features import WIDTH, Control
from evogram.evolve.climb.repair import IN_PLACE, LITERALS, NEW_CLASSES, VERBATIM, WIDE
from evogram.evolve.climb.workspace import (
    CENSUS,
    LEDGER,
    MARKS,
    MEMO,
    MEMO_SIZE,
    ORDERS,
    Batch,
    new_bench,
)
from evogram.evolve.control import NO_TREE
from evogram.evolve.tuning import T

HISTORY_ROWS = 1500
FIRST_STAGE_TOKENS = 24


@dataclass(frozen=True)
class Lesson:
    """The examples that count in a generation, by their numbers in the lattice."""

    lattice: Lattice
    valid: Array
    invalid: Array
    allowance: int
    """Lines that may be set aside as mistakes."""
    named: int
    """The nonterminals below this one are the user's."""

    @property
    def tokens(self) -> int:
        return int(self.lattice.sentences["length"][self.valid].sum())


@dataclass(frozen=True)
class Lineage:
    """A grammar, and how far it has come. A newcomer sees the shortest sentences first."""

    rules: Rules
    bits: float = inf
    birth: int = 0
    """Seeds a newcomer's habits: its order of sentences, its thrift, its style of repair."""
    seen: int = 0
    """Tokens that a newcomer has seen."""
    grown: bool = True


@dataclass(frozen=True)
class Task:
    lesson: Lesson
    lineage: Lineage
    seed: int
    budget: int
    halt: Array
    kick: int = 0
    tree: Array | None = None
    alternatives: int = 1


@dataclass(frozen=True)
class Report:
    lineage: Lineage
    evaluations: int
    overrides: int
    history: Array
    wrong: int
    """Invalid examples that it accepts."""
    aside: tuple[int, ...]


class Climber:
    """Drives the compiled climb on one task."""

    def __init__(self, task: Task) -> None:
        lesson, self.task = task.lesson, task
        self.rng = np.random.default_rng(task.seed)
        size = sum(len(rule.body) + 1 for rule in task.lineage.rules)
        room = 4 * size + 3 * min(lesson.tokens, 100_000) + 2000
        marks = np.zeros(len(lesson.lattice.sentences), MARKS)
        orders, ledger = np.zeros(1, ORDERS), np.zeros(1, LEDGER)
        orders["alternatives"], orders["thrift"] = task.alternatives, T.thrift
        batch = Batch(lesson.valid.copy(), lesson.invalid.copy(), marks, orders, ledger, task.halt)
        self.bench = new_bench(lesson.lattice, batch, room, task.seed)
        memo, census = np.zeros(MEMO_SIZE, MEMO), np.zeros(len(lesson.lattice.terminals), CENSUS)
        self.trail = Trail(empty(room), empty(room), empty(room), memo, census)
        self.control = Control(
            NO_TREE if task.tree is None else task.tree,
            np.zeros((3, WIDTH), np.float32),
            np.zeros((HISTORY_ROWS, WIDTH + 2), np.float32),
        )
        self.rules, self.bits = task.lineage.rules, inf
        self.show(lesson.valid, T.thrift)

    @property
    def work(self) -> int:
        return int(self.bench.chart.info["work"][0])

    def show(self, valid: Array, thrift: float) -> None:
        """Let these sentences be the ones that count."""
        lesson, batch = self.task.lesson, self.bench.batch
        self.bench = self.bench._replace(batch=batch._replace(valid=valid.copy()))
        share = min(1.0, 2 * len(valid) / max(len(lesson.valid), 1))
        batch.orders["allowance"], batch.orders["thrift"] = int(lesson.allowance * share), thrift
        self.trail.memo.fill(0)

    def _run(self, action: int, argument: int) -> float:
        packed = pack(self.rules, self.task.lesson.named)
        for source, target in zip(packed, self.trail.current, strict=True):
            target[: len(source)] = source
        return run(self.bench, self.trail, self.control, action, argument)

    def disturb(self, action: int, steps: int = 0) -> None:
        self._run(action, steps)
        self.rules = unpack(self.trail.current)

    def admit(self, styles: Sequence[int]) -> None:
        """Repair the grammar for every sentence, in whichever style gives the fewest bits."""
        marks, best = self.bench.batch.marks, (inf, self.rules)
        if self.bench.batch.orders["allowance"][0]:
            marks["was_aside"] |= self.rng.random() < T.excuse
        before = after = marks.copy()
        for style in (*styles, VERBATIM):
            if style == VERBATIM and best[0] < inf and not self.bench.batch.ledger["wrong"][0]:
                break
            marks[:] = before
            bits = self._run(ADMIT, style)
            if bits < best[0]:
                best, after = (bits, unpack(self.trail.best)), marks.copy()
            if not self.bench.batch.ledger["patched"][0]:
                break
        self.bits, self.rules = best
        marks[:] = after

    def climb(self, budget: int, temperature: float) -> float:
        """Returns the bits gained."""
        orders, before = self.bench.batch.orders, self.bits
        orders["budget"], orders["temperature"] = budget, temperature
        bits = self._run(CLIMB, IN_PLACE)
        if bits < self.bits:
            self.bits, self.rules = bits, unpack(self.trail.best)
        return before - self.bits if before < inf else 0.0

    def report(self, lineage: Lineage) -> Report:
        ledger, marks = self.bench.batch.ledger[0], self.bench.batch.marks
        return Report(
            replace(lineage, rules=self.rules, bits=self.bits),
            int(ledger["evaluations"]),
            int(ledger["overrides"]),
            self.control.history[: ledger["recorded"]],
            int(ledger["wrong"]),
            tuple(np.flatnonzero(marks["was_aside"]).tolist()),
        )


def develop(task: Task) -> Report:
    """Climb until the task's budget is spent, or a newcomer has grown up."""
    climber = Climber(task)
    if not task.lineage.grown:
        return climber.report(_school(climber))
    if task.kick:
        climber.disturb(KICK, task.kick)
    climber.admit(
        [IN_PLACE | NEW_CLASSES * int(climber.rng.integers(2)), IN_PLACE | WIDE | LITERALS, 0]
    )
    if task.budget and climber.bits < inf:
        climber.climb(task.budget, climber.rng.uniform(T.cold, T.hot))
    return climber.report(task.lineage)


def _school(climber: Climber) -> Lineage:
    """Show a newcomer half as much again each time that it stops improving."""
    lesson, lineage = climber.task.lesson, climber.task.lineage
    habits = np.random.default_rng(lineage.birth)
    thrift = T.thrift * habits.uniform(T.thrift_low, 1.0)
    lexical = int(habits.choice([0, NEW_CLASSES, NEW_CLASSES, LITERALS]))
    styles = (
        [lexical | IN_PLACE | WIDE * int(habits.integers(2))]
        if habits.random() < T.in_place
        else []
    )
    styles = styles if styles and habits.random() < T.only else [*styles, lexical]
    lifts, growth = habits.random() < T.lift, habits.uniform(T.growth_low, T.growth_high)
    first = int(FIRST_STAGE_TOKENS * habits.uniform(1, T.first))
    lengths = lesson.lattice.sentences["length"][lesson.valid]
    order = np.argsort(lengths * habits.uniform(0.75, 1.25, len(lengths)), kind="stable")
    reach = np.cumsum(lengths[order])
    seen = lineage.seen or first
    while climber.work < climber.task.budget and not climber.task.halt[0]:
        count = int(np.searchsorted(reach, seen)) + 1
        last, fresh = count >= len(order), not any(not rule.pinned for rule in climber.rules)
        climber.show(lesson.valid[order[:count]], T.thrift if last else thrift)
        climber.admit([lexical] if fresh and not lesson.named else styles)
        if climber.bits == inf:
            return replace(lineage, grown=True)
        if fresh and lifts:
            climber.disturb(LIFT)
            climber.admit(styles)
        gained, tokens = inf, int(reach[min(count, len(order)) - 1])
        while gained > T.gain + T.gain_share * climber.bits:
            if climber.work >= climber.task.budget:
                return replace(lineage, seen=seen)
            size = sum(len(rule.body) + 1 for rule in climber.rules)
            budget = int(size * (T.slice_base + T.slice_token * tokens + T.slice_size * size))
            gained = climber.climb(min(budget, climber.task.budget), T.school_heat)
        if last:
            return replace(lineage, grown=True)
        seen = int(tokens * growth)
    return replace(lineage, seen=seen)
