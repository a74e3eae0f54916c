"""The default preset: a small population, frequent restarts, and climbs for the fittest."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from math import inf, log2
from typing import Any

import numpy as np
from deap import base, tools

from evogram.chart.packed import Array, Rules, pack
from evogram.chart.scoring import score
from evogram.evolve.annealing.features import FEATURES, IMPROVED, WIDTH, WORK
from evogram.evolve.chain.need import is_loose
from evogram.evolve.climber import bulk, size_of
from evogram.evolve.control import ControlModule
from evogram.evolve.crossover import aligned, cross
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.genome import Genome, from_rules, rules_from_json
from evogram.evolve.island import Lineage, Report, Task
from evogram.evolve.preset import Chooser, Interrupted, toolbox_of
from evogram.evolve.settings import Settings
from evogram.evolve.stopping import SAME, WARY_OF_CATCH_ALL, WARY_OF_NOISE, Stall, is_progress
from evogram.oracle.teacher import Teacher

POPULATION, ALTERNATIVES = 6, 8
MOST_KIN = 2  # in the population, so that crossover has unlike grammars to mix
BROOD = 5  # offspring scored in a generation
SCORED_TOKENS, LONGEST_SCORED = 400, 60  # of the batch, on which they are
CROSSED, MOST_KICKS = 0.5, 4  # how often an island takes an offspring, and else a mutant
RETURNING = 0.4  # of restarts, the share that begin from a member of the population
BUDGET, BUDGET_PER_TOKEN = 6_000_000, 20_000  # steps of work for an island in a generation
FULL_LENGTH_FROM = 5  # earlier generations are shorter, so that the control module learns early
BUSY_SHARE = 3  # budgets for the best grammar, while it has much to gain
SHARE_BY_BULK = 1.5  # a power: a large grammar has more to try, and each try costs more
RESTLESS_BULK = 2  # from which a grammar gains all the time, and is questioned all the same
SKETCH_SHARE = 4  # budgets for each climb from the teacher's sketch
STILL_GAINING = 40  # bits in a generation
FAILURES_THINNED = 3  # one in so many failed steps is remembered
EARLY, RETRAINED_EVERY = 8, 4  # generations: the trees are retrained in each early one, then less

Chore = Callable[[], None]
RunTasks = Callable[[Sequence[Task], Chore | None], list[Report]]
"""Also does a chore, on the first core that has no task left."""


class DefaultPreset:
    def __init__(
        self,
        training: TrainingSet,
        settings: Settings,
        pinned: Rules,
        teacher: Teacher | None,
        run: RunTasks,
        halt: Array,
    ) -> None:
        self._training, self._settings, self._pinned = training, settings, pinned
        self._teacher, self._run, self._halt = teacher, run, halt
        self._chooser = Chooser(training.lexicon, extended=True)
        self._alternatives = (settings.alternatives or ALTERNATIVES) if settings.control else 1
        self.control = ControlModule(FEATURES, memory=8000, leaves=48)
        self._batch = training.batch()
        self._restarts: list[Lineage] = []
        self._stall = Stall()
        self.offspring: list[Genome] = []
        self.evaluations = self.overrides = 0

    def toolbox(self, generation: int) -> base.Toolbox:
        self.overrides = 0
        return toolbox_of(
            restart=lambda population: self._restarts or [Lineage(self._pinned)],
            select=list,
            mate=self._mate,
            mutate=lambda parents: [],
            evaluate=self._evaluate,
            improve=partial(self._improve, generation),
            survive=lambda population, improved: improved,
        )

    def _mate(self, population: list[Genome], restarts: list[Lineage]) -> list[Genome]:
        """Until there are two grammars to cross, the restarts are the only offspring."""
        offspring = []
        if len(population) < 2:
            return [from_rules(one.rules) for one in restarts]
        for _ in range(BROOD):
            (recipient,) = tools.selTournament(population, 1, 3)
            (donor,) = tools.selRandom([other for other in population if other is not recipient], 1)
            operation = partial(cross, recipient, aligned(donor, recipient, self._batch.named))
            brood, overridden = self._chooser.choose(operation, self._alternatives)
            offspring += brood
            self.overrides += overridden
        return offspring

    def _evaluate(self, genome: Genome) -> None:
        """Bits on a sample: the best parse's, or a charge that grows with LENGTH/MAXPARSE - 1."""
        lattice, valid = self._batch.lattice, self._batch.valid
        lengths = lattice.sentences["length"][valid]
        short = lengths <= max(LONGEST_SCORED, lengths.min())
        sample = valid[short][:: lengths[short].sum() // SCORED_TOKENS + 1]
        sentences = lattice.sentences[sample]
        token_bits = log2(len(self._training.lexicon.frequency) + 1)
        if self._halt[0]:
            raise Interrupted
        scores = score(pack(genome.rules), lattice, sample, self._settings.maxparse)
        shortfall = sentences["length"] / scores.maxparse - 1
        charge = token_bits * scores.maxparse * (1 + 2 * shortfall)
        bits = np.where(np.isfinite(scores.bits), scores.bits, charge)
        genome.maxparse, genome.fitness.values = scores.fitness, (sentences["weight"] @ bits,)

    def _improve(
        self, generation: int, population: list[Genome], offspring: list[Genome]
    ) -> list[Genome]:
        self.offspring = offspring
        full = min(BUDGET, BUDGET_PER_TOKEN * (self._batch.tokens + 10))
        self._budget = full >> max(FULL_LENGTH_FROM - generation, 0)
        crossed = offspring if len(population) > 1 else []
        if taught := self._teach(population, generation):
            tasks = [self._task(Lineage(one.rules), 0) for one in population]
            if self._teacher and self._teacher.sketch and not self._pinned:
                tasks += [self._task(Lineage(self._teacher.sketch), SKETCH_SHARE) for _ in range(2)]
            population = self._fittest([], self._ran(tasks))
            self._batch = replace(self._batch, fresh=self._batch.fresh[:0])
        best = population[0].cost if population else inf
        leader = population[0] if population else None
        climbs = self._climbing_tasks(population, crossed, taught or self._stall.gaining)
        is_due = generation <= EARLY or generation % RETRAINED_EVERY == 0
        chore = self._retrain if is_due and self._settings.control else None
        reports = self._ran(climbs + self._restart_tasks(population, len(climbs)), chore)
        # The best's own climb takes its place, lest its near-copies crowd out all others.
        rivals = population[1:] if population and reports[0].bits <= best + 1e-6 else population
        population = self._fittest(rivals, reports)
        self._restarts = [report.lineage for report in reports if report.lineage.seen is not None]
        gaining = bool(population) and population[0].cost < best - STILL_GAINING
        lexicon = self._training.lexicon
        if taught or gaining or leader is None or is_progress(leader, population[0], lexicon):
            self._stall = Stall(generation)
        self._stall.gaining = gaining
        for report in reports[len(climbs) :]:
            if report.lineage.seen is None and population:
                self._stall.count(report, population[0], lexicon)
        self.evaluations += len(offspring)
        if self._settings.control:
            self._learn_from(crossed, reports)
        return population

    def _teach(self, population: list[Genome], generation: int) -> bool:
        """Add the examples that the best grammar gets wrong. Says whether there were any."""
        best = population[0].rules if population else None
        taught = best is not None and self._training.review(best, generation)
        if self._teacher:
            is_early = best is not None and self._stall.gaining and bulk(best) < RESTLESS_BULK
            examples = self._teacher.teach(None if is_early else best)
            if self._halt[0]:
                raise Interrupted
            self._training.add(examples)
            taught |= bool(examples)
        if taught:
            self._batch = self._training.batch(known=len(self._batch.valid))
        return taught

    def _climbing_tasks(
        self, population: list[Genome], offspring: list[Genome], busy: bool
    ) -> list[Task]:
        """The best climbs on. So do the fittest offspring that are new, or else mutants."""
        known = [_shape(genome) for genome in population]
        novel = [genome for genome in offspring if _shape(genome) not in known]
        chosen = tools.selBest(novel, len(novel))
        tasks = [self._task(Lineage(best.rules), _share(best, busy)) for best in population[:1]]
        while population and len(tasks) < max(self._settings.islands // 2, 2):
            if chosen and random.random() < CROSSED:
                tasks.append(self._task(Lineage(chosen.pop(0).rules)))
            else:
                (parent,) = tools.selTournament(population, 1, 2)
                tasks.append(
                    replace(self._task(Lineage(parent.rules)), kick=random.randint(1, MOST_KICKS))
                )
        return tasks

    def _restart_tasks(self, population: list[Genome], taken: int) -> list[Task]:
        room = max(self._settings.islands - taken, 1)
        restarts = sorted(self._restarts, key=lambda one: -(one.seen or 0))[:room]
        restarts += [self._restart(population) for _ in range(room - len(restarts))]
        most_size = 1.5 * size_of(population[0].rules) + 40 if population else inf
        return [replace(self._task(one), most_size=most_size) for one in restarts]

    def _restart(self, population: list[Genome]) -> Lineage:
        """It starts from nothing, or from what a member needs for the shorter sentences."""
        if not population or random.random() >= RETURNING:
            return Lineage(self._pinned, random.getrandbits(32), seen=0)
        (member,) = tools.selTournament(population, 1, 2)
        seen = int(self._batch.tokens * random.uniform(0.15, 0.6) ** 2) + 1
        return Lineage(member.rules, random.getrandbits(32), seen, returning=True)

    def _task(self, lineage: Lineage, share: float = 1) -> Task:
        budget = int(share * self._budget)
        seed, tree = random.getrandbits(62), self.control.tree
        return Task(self._batch, lineage, seed, budget, self._halt, tree, self._alternatives)

    def _ran(self, tasks: list[Task], chore: Chore | None = None) -> list[Report]:
        reports = self._run(tasks, chore)
        self.evaluations += sum(report.evaluations for report in reports)
        self.overrides += sum(report.overrides for report in reports)
        return reports

    def _fittest(self, genomes: list[Genome], reports: list[Report]) -> list[Genome]:
        grown = [report for report in reports if report.lineage.seen is None and report.bits < inf]
        genomes = genomes + [from_rules(report.lineage.rules, report.bits) for report in grown]
        kept: list[Genome] = []
        for genome in tools.selBest(genomes, len(genomes)):
            kin = sum(_are_kin(genome, other) for other in kept)
            if not kept or (genome.cost > kept[-1].cost + SAME and kin < MOST_KIN):
                kept.append(genome)
        return kept[: self._settings.population or POPULATION]

    def _learn_from(self, offspring: list[Genome], reports: list[Report]) -> None:
        steps = np.concatenate([report.history for report in reports])
        if len(steps):
            # A costly failure weighs more, so that promise also speaks of the time spent.
            improved, cost = steps[:, IMPROVED] > 0, steps[:, WORK] / steps[:, WORK].mean()
            kept = improved | (np.arange(len(steps)) % FAILURES_THINNED == 0)
            weights = np.where(improved, 1, np.sqrt(cost))
            self.control.observe(steps[kept, :WIDTH], improved[kept], weights[kept])
        if offspring:
            fitness = np.array([genome.maxparse for genome in offspring])
            self._chooser.observe(offspring, fitness)
        if self.control.classifier is None:  # the first tree does not wait for a spare core
            self._retrain()

    def _retrain(self) -> None:
        self.control.retrain()
        self._chooser.control.retrain()

    def champion(self, best: Genome | None) -> Rules:
        if best is not None:
            return best.rules
        furthest = max(self._restarts, key=lambda one: one.seen or 0, default=Lineage(self._pinned))
        return tuple(
            rule._replace(pinned=rule.pinned and bool(self._pinned)) for rule in furthest.rules
        )

    def is_done(self, best: Genome | None, generation: int) -> bool:
        training, is_final = self._training, partial(self._stall.is_final, generation)
        if best is None or (self._teacher and not self._teacher.is_satisfied):
            return False
        if not is_final(WARY_OF_NOISE if training.allowance else 1):
            return False
        may_be_lost = not (training.invalid or self._batch.guesses_keywords)
        return is_final(WARY_OF_CATCH_ALL) or not (may_be_lost and is_loose(best.rules, training))

    def state(self) -> dict[str, Any]:
        return {
            "control": [self.control.state(), self._chooser.control.state()],
            "nursery": list(self._restarts),
            "stall": asdict(self._stall),
            "evaluations": self.evaluations,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.control.restore(state["control"][0])
        self._chooser.control.restore(state["control"][1])
        self._restarts = [
            Lineage(rules_from_json(rules), *rest) for rules, *rest in state["nursery"]
        ]
        self._stall, self.evaluations = Stall(**state["stall"]), state["evaluations"]


def _share(best: Genome, busy: bool) -> float:
    return BUSY_SHARE * float(bulk(best.rules) ** SHARE_BY_BULK) if busy else 1


def _shape(genome: Genome) -> set[tuple[int, tuple[int, ...]]]:
    return {(rule.head, tuple(symbol for symbol, _, _ in rule.body)) for rule in genome.rules}


def _are_kin(first: Genome, second: Genome) -> bool:
    """Only relatives number their nonterminals alike, and so share many rules."""
    mine, theirs = _shape(first), _shape(second)
    return 3 * len(mine & theirs) > len(mine | theirs)
