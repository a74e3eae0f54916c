"""One island's work in one generation: a climb, as a pure task that can run anywhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from evogram.chart.layout import Lattice
from evogram.chart.packed import START, PlainRule, Array, Rules, empty, pack, unpack
from evogram.corpus.word_classes import word_classes
from evogram.evolve.climb.annealing import ADMIT, CLIMB, KICK, LIFT, Trail, run
from evogram.evolve.climb.features import WIDTH, Control
from evogram.evolve.climb.mutation import KINDS, LEXICAL_KINDS, MUTATIONS, WEIGHTS
from evogram.chart.scoring import parses
from evogram.evolve.climb.repair import ABSTRACT, IN_PLACE, LITERALS, NEW_CLASSES, VERBATIM, WIDE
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
from evogram.evolve.course import Lesson
from evogram.evolve.control import NO_TREE
from evogram.evolve.tuning import T

HISTORY_ROWS = 1500
FIRST_STAGE_TOKENS = 24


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
    seen_before: bool = False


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
    most_symbols: float = inf
    """A newcomer whose grammar outgrows this has lost its way."""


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
        room = 4 * size + 3 * min(lesson.tokens, 100_000) + 8000
        marks = np.zeros(len(lesson.lattice.sentences), MARKS)
        orders, ledger = np.zeros(1, ORDERS), np.zeros(1, LEDGER)
        orders["alternatives"], orders["thrift"] = task.alternatives, T.thrift
        batch = Batch(
            lesson.valid.copy(),
            lesson.invalid.copy(),
            lesson.surprise,
            marks,
            orders,
            ledger,
            task.halt,
        )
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
        self.favour(WEIGHTS)
        for name in (
            "rule_bits flag_bits first_bits head_bits reference_bits reuse_bits crowd twice".split()
        ):
            self.bench.draft.notes[name] = getattr(T, name)

    def favour(self, weights: Array) -> None:
        """Make the kinds of mutation so likely."""
        has_classes = self.task.lesson.lattice.terminals["classes"].any()
        weights = weights * (has_classes | (np.arange(KINDS) < KINDS - LEXICAL_KINDS))
        self.bench.draft.odds[:KINDS] = np.cumsum(weights) / weights.sum()

    @property
    def work(self) -> int:
        return int(self.bench.chart.info["work"][0])

    def show(self, valid: Array, thrift: float, wariness: float = T.wariness) -> None:
        """Let these sentences be the ones that count."""
        lesson, batch = self.task.lesson, self.bench.batch
        self.bench = self.bench._replace(batch=batch._replace(valid=valid.copy()))
        share = min(1.0, 2 * len(valid) / max(len(lesson.valid), 1))
        batch.orders["allowance"], batch.orders["thrift"] = int(lesson.allowance * share), thrift
        batch.orders["wariness"] = wariness
        self.trail.memo.fill(0)

    def _run(self, action: int, argument: int) -> float:
        packed = pack(
            self.rules,
            max([self.task.lesson.named, *(rule.head + 1 for rule in self.rules if rule.pinned)]),
        )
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
        for tried, style in enumerate((*styles, styles[0] & ~IN_PLACE, VERBATIM)):
            if tried >= len(styles) and best[0] < inf and not self.bench.batch.ledger["wrong"][0]:
                break
            marks[:] = before
            bits = self._run(ADMIT, style)
            if bits < best[0]:
                best, after = (bits, unpack(self.trail.best)), marks.copy()
            if not self.bench.batch.ledger["patched"][0]:
                break
        self.bits, self.rules = best
        marks[:] = after

    def climb(self, budget: int, temperature: float, patience: float = 1e9) -> float:
        """Returns the bits gained."""
        orders, before = self.bench.batch.orders, self.bits
        orders["budget"], orders["temperature"] = budget, temperature
        orders["patience"] = patience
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
    if not task.lineage.grown:
        if draw_habits(task.lineage.birth)["paired"] and not task.lineage.seen_before:
            task = replace(task, lesson=replace(task.lesson, lattice=task.lesson.paired))
        climber = Climber(task)
        return climber.report(_school(climber))
    climber = Climber(task)
    if task.kick:
        climber.disturb(KICK, task.kick)
    climber.admit(
        [IN_PLACE | NEW_CLASSES * int(climber.rng.integers(2)), IN_PLACE | WIDE | LITERALS, 0]
    )
    if task.budget and climber.bits < inf:
        climber.climb(task.budget, T.cold * (T.hot / T.cold) ** climber.rng.random())
    return climber.report(task.lineage)


def draw_habits(birth: int) -> dict:
    r = np.random.default_rng(birth)
    h = {k: v[r.integers(len(v))] for k, v in T.habits.items()}
    return h


def _school(climber: Climber) -> Lineage:
    """Show a newcomer half as much again each time that it stops improving."""
    lesson, lineage = climber.task.lesson, climber.task.lineage
    h = draw_habits(lineage.birth)
    thrift, lexical = h["thrift"], h["lexical"]
    if h["cluster"] and not lesson.named and not climber.rules:
        found = word_classes(lesson.words, h["cluster"], climber.rng)
        climber.rules = tuple(
            PlainRule(head, ((word, 0.0, 0.0),), 1.0, True)
            for head, words in enumerate(found, START + 1)
            for word in words
        )
    abstract = ABSTRACT if h["cluster"] or h["abstract"] else 0
    styles = [lexical | abstract | style for style in h["styles"]]
    off = {
        "chunk": ("name_repeat", "name_any"),
        "shift": ("absorb", "expel"),
        "loose": ("loosen", "make_list", "carve"),
        "wild": ("include", "merge_any", "adopt"),
        "spec": ("split", "unfold", "stratify", "narrow"),
        "ctx": ("align_contexts",),
        "dele": ("delete_rule", "delete_head"),
    }
    weights = np.array(
        [m.weight * np.prod([h[k] for k in off if m.name in off[k]]) for m in MUTATIONS]
    )
    pool = np.concatenate([lesson.valid, lesson.fragments[: None if h["parts"] else 0]])
    lengths = lesson.lattice.sentences["length"][pool]
    jitter = np.random.default_rng(lineage.birth).uniform(
        1 - h["jitter"], 1 + h["jitter"], len(lengths)
    )
    order = np.argsort(lengths * jitter, kind="stable")
    reach, order = np.cumsum(lengths[order]), pool[order]
    seen = lineage.seen or h["first"]
    while climber.work < climber.task.budget and not climber.task.halt[0]:
        count = int(np.searchsorted(reach, seen)) + 1
        last, fresh = count >= len(order), not any(not rule.pinned for rule in climber.rules)
        if not lesson.named and not fresh and (last or seen > h["unpin"]):
            climber.rules = tuple(rule._replace(pinned=False) for rule in climber.rules)
        climber.show(
            lesson.valid if last else order[:count],
            T.thrift if last else thrift,
            T.wariness if last else h["wary"],
        )
        climber.favour(
            weights
            * (
                np.arange(KINDS)
                < KINDS - LEXICAL_KINDS * (lexical == NEW_CLASSES and h["coarse"] and not last)
            )
        )
        climber.admit([lexical | abstract] if fresh and not lesson.named else styles)
        if climber.bits == inf:
            return replace(lineage, grown=True)
        if fresh and h["lift"]:
            climber.disturb(LIFT)
            climber.admit(styles)
        tokens = int(reach[min(count, len(order)) - 1])
        limit = climber.work + climber.task.budget
        gained = climber.climb(
            climber.task.budget, h["heat"], h["effort"] * (300 / max(tokens, 300)) ** 0.5
        )
        if climber.work >= limit and gained > T.gain + T.gain_share * climber.bits:
            return replace(lineage, seen=seen)
        if last and (lesson.named or not any(rule.pinned for rule in climber.rules)):
            return replace(lineage, grown=True)
        if last:
            continue
        if sum(len(rule.body) for rule in climber.rules) > climber.task.most_symbols:
            climber.bits = inf
            return replace(lineage, grown=True)
        ahead = order[count : int(np.searchsorted(reach, tokens * h["growth"])) + 2]
        failing = np.flatnonzero(~parses(pack(climber.rules), lesson.lattice, ahead))
        appetite = max(h["appetite"], len(failing) // 4)
        seen = int(
            reach[count + (failing[appetite - 1] if len(failing) > appetite else len(ahead) - 1)]
        )
    return replace(lineage, seen=seen)
