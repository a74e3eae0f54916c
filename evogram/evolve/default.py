"""The default preset: a small population, frequent newcomers, and a climb for the best offspring."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import partial
from math import inf, log2
from typing import Any

import numpy as np
from deap import tools

from evogram.chart.packed import Array, Rules, pack
from evogram.chart.scoring import score
from evogram.evolve.climb.features import FEATURES, IMPROVED, WIDTH, WORK
from evogram.evolve.control import ControlModule
from evogram.evolve.course import Course
from evogram.evolve.crossover import aligned, cross
from evogram.evolve.genome import Genome, from_rules, rules_from_json
from evogram.evolve.island import Lineage, Report, Task
from evogram.evolve.preset import Chooser, Interrupted, seed_for_task
from evogram.evolve.settings import Settings
from evogram.evolve.tuning import T
from evogram.oracle.teacher import Teacher

POPULATION = 6
BROOD = 6  # offspring scored in a generation
SCORED_TOKENS = 500  # of the batch, on which they are
SAME = 0.5  # bits within which two grammars count as one

RunTasks = Callable[[Sequence[Task]], list[Report]]


class DefaultPreset:
    def __init__(
        self,
        course: Course,
        settings: Settings,
        pinned: Rules,
        teacher: Teacher | None,
        run: RunTasks,
        halt: Array,
    ) -> None:
        self._course, self._settings, self._pinned = course, settings, pinned
        self._teacher, self._run, self._halt = teacher, run, halt
        words = [
            word
            for word, _ in sorted(course.lexicon.frequency.items(), key=lambda w: (-w[1], w[0]))
        ]
        self._chooser = Chooser([course.lexicon.literal(word) for word in words], words, True)
        self._alternatives = (settings.alternatives or T.alternatives) if settings.control else 1
        self.control = ControlModule(FEATURES, T.memory, T.leaves)
        self._lesson = course.lesson()
        self._nursery: list[Lineage] = []
        self.evaluations = self.overrides = 0
        self._improved = self._graduates = self._confirmed = 0

    def vary(self, population: list[Genome]) -> list[Genome]:
        self.overrides, offspring = 0, []
        for _ in range(BROOD if len(population) > 1 else 0):
            (recipient,) = tools.selTournament(population, 1, 3)
            (donor,) = tools.selRandom([other for other in population if other is not recipient], 1)
            operation = partial(cross, recipient, aligned(donor, recipient, self._lesson.named))
            brood, overridden = self._chooser.choose(operation, self._alternatives)
            offspring += [child for child in brood if _shape(child) != _shape(recipient)]
            self.overrides += overridden
        return offspring

    def score(self, offspring: list[Genome]) -> None:
        """Bits on a sample: a best parse's cost, or a charge that grows with LENGTH/MAXPARSE - 1."""
        lesson = self._lesson
        sample = lesson.valid[:: lesson.tokens // SCORED_TOKENS + 1]
        sentences = lesson.lattice.sentences[sample]
        token_bits = log2(len(self._course.lexicon.frequency) + 1)
        for genome in offspring:
            if self._halt[0]:
                raise Interrupted
            scores = score(pack(genome.rules), lesson.lattice, sample, self._settings.maxparse)
            charge = (
                token_bits * scores.maxparse * (1 + 2 * (sentences["length"] / scores.maxparse - 1))
            )
            genome.maxparse = scores.fitness
            bits = np.where(np.isfinite(scores.bits), scores.bits, charge)
            genome.fitness.values = (float(sentences["weight"] @ bits),)

    def survive(
        self, population: list[Genome], offspring: list[Genome], generation: int
    ) -> list[Genome]:
        taught = self._teach(population, generation)
        if taught:
            population = self._reassessed(population)
        best = population[0].cost if population else inf
        tasks = self._tasks(population, offspring)
        reports = self._run(tasks)
        grown = [report.lineage for report in reports if report.lineage.grown]
        graduates = [
            r.lineage
            for t, r in zip(tasks, reports, strict=True)
            if r.lineage.grown and not t.lineage.grown
        ]
        self._nursery = [report.lineage for report in reports if not report.lineage.grown]
        # The best's own climb takes its place, lest its near-copies crowd out all others.
        rivals = population[1:] if population and reports[0].lineage.bits <= best else population
        population = self._fittest(rivals + [from_rules(one.rules, one.bits) for one in grown])
        self._graduates += len(graduates)
        if population and (taught or population[0].cost < best - SAME):
            self._improved, self._graduates, self._confirmed = generation, 0, 0
        self._confirmed += sum(
            one.bits < population[0].cost + SAME for one in graduates if population
        )
        self._learn_from(offspring, reports, generation)
        return population

    def _teach(self, population: list[Genome], generation: int) -> bool:
        """Add the examples that the best grammar gets wrong. Says whether there were any."""
        best = population[0].rules if population else None
        taught = best is not None and self._course.review(best, generation)
        if self._teacher:
            examples = self._teacher.teach(best)
            if self._halt[0]:
                raise Interrupted
            self._course.add(examples)
            taught |= bool(examples)
        if taught:
            self._lesson = self._course.lesson()
        return taught

    def _reassessed(self, population: list[Genome]) -> list[Genome]:
        reports = self._run([self._task(Lineage(genome.rules), 0) for genome in population])
        self.evaluations += sum(report.evaluations for report in reports)
        return self._fittest([from_rules(r.lineage.rules, r.lineage.bits) for r in reports])

    def _tasks(self, population: list[Genome], offspring: list[Genome]) -> list[Task]:
        """The best climbs on; so do the best offspring, or mutants; newcomers get the other islands."""
        budget = int(min(T.budget, 20_000 * self._lesson.tokens + 200_000))
        tasks = [self._task(Lineage(best.rules), budget) for best in population[:1]]
        chosen = tools.selBest(offspring, len(offspring))
        while population and len(tasks) < max(self._settings.islands // 2, 2):
            if chosen and random.random() < T.cross:
                tasks.append(self._task(Lineage(chosen.pop(0).rules), budget))
            else:
                (parent,) = tools.selTournament(population, 1, 2)
                tasks.append(self._task(Lineage(parent.rules), budget, random.randint(1, T.kick)))
        room = max(self._settings.islands - len(tasks), 1)
        nursery = sorted(self._nursery, key=lambda one: -one.seen)[:room]
        while len(nursery) < room:
            nursery.append(self._newcomer(population))
        size = sum(len(rule.body) for rule in population[0].rules) if population else inf
        return tasks + [
            replace(self._task(one, budget), most_symbols=1.5 * size + 30) for one in nursery
        ]

    def _newcomer(self, population: list[Genome]) -> Lineage:
        """It starts from nothing, or from what an adult needs for the shorter sentences."""
        if not population or random.random() >= T.reschool:
            return Lineage(self._pinned, birth=seed_for_task(), grown=False)
        (adult,) = tools.selTournament(population, 1, 2)
        seen = int(self._lesson.tokens * random.uniform(0.15, 0.6) ** 2) + 1
        return Lineage(adult.rules, birth=seed_for_task(), seen=seen, grown=False, seen_before=True)

    def _task(self, lineage: Lineage, budget: int, kick: int = 0) -> Task:
        tree, alternatives = self.control.tree, self._alternatives
        return Task(
            self._lesson, lineage, seed_for_task(), budget, self._halt, kick, tree, alternatives
        )

    def _fittest(self, genomes: list[Genome]) -> list[Genome]:
        kept: list[Genome] = []
        for genome in tools.selBest(genomes, len(genomes)):
            if genome.cost < inf and (not kept or genome.cost > kept[-1].cost + SAME):
                kept.append(genome)
        return kept[: self._settings.population or POPULATION]

    def _learn_from(self, offspring: list[Genome], reports: list[Report], generation: int) -> None:
        self.evaluations += len(offspring) + sum(report.evaluations for report in reports)
        self.overrides += sum(report.overrides for report in reports)
        if not self._settings.control:
            return
        steps = np.concatenate([report.history for report in reports])
        if len(steps):
            # A failure counts by its work, so that promise means improvements for the time spent.
            weights = np.where(
                steps[:, IMPROVED] > 0, 1, (steps[:, WORK] / steps[:, WORK].mean()) ** T.power
            )
            kept = (steps[:, IMPROVED] > 0) | (np.arange(len(steps)) % T.thin == 0)
            self.control.observe(steps[kept, :WIDTH], steps[kept, IMPROVED], weights[kept])
        if offspring:
            fitness = np.array([genome.maxparse for genome in offspring])
            self._chooser.control.observe(
                self._chooser.vectors(offspring), fitness <= fitness.mean()
            )
        if generation < 4 or generation % 4 == 0:
            self.control.retrain()
            self._chooser.control.retrain()

    def champion(self, best: Genome | None) -> Rules:
        if best is not None:
            return best.rules
        return max(self._nursery, key=lambda one: one.seen).rules if self._nursery else self._pinned

    def is_done(self, best: Genome | None, generation: int) -> bool:
        if best is None or (self._teacher and not self._teacher.is_satisfied):
            return False
        idle = generation - self._improved
        if idle >= 2 and self._confirmed >= T.confirm:  # others found the same grammar on their own
            return True
        return idle >= max(T.patience, self._improved) and self._graduates >= T.graduates

    def state(self) -> dict[str, Any]:
        return {
            "control": [self.control.state(), self._chooser.control.state()],
            "nursery": [astuple(replace(one, bits=0.0)) for one in self._nursery],
            "counts": [self.evaluations, self._improved, self._graduates, self._confirmed],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.control.restore(state["control"][0])
        self._chooser.control.restore(state["control"][1])
        self._nursery = [
            Lineage(rules_from_json(rules), *rest) for rules, *rest in state["nursery"]
        ]
        self.evaluations, self._improved, self._graduates, self._confirmed = state["counts"]
        self._lesson = self._course.lesson()


def _shape(genome: Genome) -> set[tuple[int, tuple[int, ...]]]:
    return {(rule.head, tuple(symbol for symbol, _, _ in rule.body)) for rule in genome.rules}
