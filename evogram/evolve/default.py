"""The default preset: a small population, restarts that learn parts, climbs for the fittest."""

import random
from dataclasses import asdict, replace
from functools import partial
from itertools import cycle, islice
from math import inf
from typing import Any

import numpy as np
from deap import base, tools

from evogram.chart.packed import Array, Rules
from evogram.evolve.accounts import LEAST_GAIN, Accounts
from evogram.evolve.climber import bulk, size_of
from evogram.evolve.crossover import aligned, cross
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.fitness import Candidate, estimate, judged, repaired_bits
from evogram.evolve.genome import Genome, from_rules, rules_from_json
from evogram.evolve.island import Lineage, Report, Task
from evogram.evolve.islands import Islands, RunTasks
from evogram.evolve.looseness import is_loose
from evogram.evolve.operators import Operators, kick
from evogram.evolve.preset import Chooser, Interrupted, alternatives_of, toolbox_of
from evogram.evolve.restarts import (
    STRATEGIES,
    WHOLE_SENTENCES,
    WORD_BY_WORD,
    birth_for,
    strategy_of,
)
from evogram.evolve.settings import Settings
from evogram.evolve.stopping import SAME, Stall, is_progress
from evogram.evolve.sublanguages import Part, cut, graft
from evogram.evolve.survival import fittest, shape
from evogram.oracle.teacher import Teacher

RETURNING = 0.4  # of restarts, the share that begin from a member of the population
BUDGET, BUDGET_PER_TOKEN = 6_000_000, 20_000  # steps of work for an island in a generation
FULL_LENGTH_FROM = 5  # earlier generations are shorter, so that the control module learns early
BUSY_SHARE = 3  # budgets for the best grammar, while it has much to gain
SHARE_BY_BULK = 1.5  # a power: a large grammar has more to try, and each try costs more
RESTLESS_BULK = 2  # from which a grammar gains all the time, and is questioned all the same
PARTED_BULK = 1.5  # from which it is learned in parts
SYMBOLS_A_BUDGET, TOKENS_A_BUDGET = 30, 250  # of a part: few of either leave little to gain
MOST_ANEW, ROUNDS = 4500, 2
SKETCH_SHARE = 4  # budgets for each climb from the teacher's sketch
STILL_GAINING = 40  # bits in a generation
EARLY = 8  # generations, in each of which the trees are retrained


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
        self._teacher, self._halt, self._used = teacher, halt, settings.used()
        self._operators = Operators(settings, training.lexicon)
        self._chooser = Chooser(training.lexicon, settings)
        self._islands = Islands(settings, run, halt)
        self.trees = {"mutation": self._islands.control, "crossover": self._chooser.control}
        self._batch, self._climbing = training.batch(), max(settings.islands // 2, 2)
        self._restarts: list[Lineage] = []
        self._stall = Stall()
        self.offspring: list[Genome] = []

    @property
    def evaluations(self) -> int:
        return self._islands.evaluations

    @property
    def overrides(self) -> int:
        return self._islands.overrides

    @property
    def accounts(self) -> Accounts:
        return self._islands.accounts

    def refresh(self, population: list[Genome], generation: int) -> list[Genome]:
        full = min(BUDGET, BUDGET_PER_TOKEN * (self._batch.tokens + 10))
        self._budget = full >> max(FULL_LENGTH_FROM - generation, 0)
        self._generation, self._islands.overrides = generation, 0
        self._taught = self._teach(population)
        if self._taught:
            climbs = [(one, self._task(one.rules, 0)) for one in population]
            if self._teacher and self._teacher.sketch and not self._pinned:
                sketch = from_rules(self._teacher.sketch).made_by("sketch", None)
                climbs += [(sketch, self._task(sketch.rules, SKETCH_SHARE)) for _ in range(2)]
            reports = self._islands.run([task for _, task in climbs])
            measured = map(self._judged, (genome for genome, _ in climbs), reports, strict=False)
            population = fittest([one for one in measured if one], self._used["population"])
            self._batch = replace(self._batch, fresh=self._batch.fresh[:0])
        self._population = population
        return population

    def toolbox(self, generation: int) -> base.Toolbox:
        return toolbox_of(
            restart=self._restart,
            select=self._select,
            mate=self._mate,
            mutate=self._mutate,
            evaluate=self._evaluate,
            improve=self._improve,
            survive=self._survive,
        )

    def _teach(self, population: list[Genome]) -> bool:
        """Add the examples that the best grammar gets wrong. Says whether there were any."""
        best = population[0].rules if population else None
        taught = best is not None and self._training.review(best, self._generation)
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

    def _is_parted(self, rules: Rules) -> bool:
        """A part cannot tell what the whole accepts, so invalid examples keep a grammar whole.

        One that is large only by listing its examples is lost, and needs restarts instead.
        """
        reused = tuple(rule for rule in rules if rule.uses > 1)
        return bulk(reused) >= PARTED_BULK and not (self._teacher or self._training.invalid)

    def _restart(self, population: list[Genome]) -> list[Genome]:
        """Learn parts of a large best grammar anew, and graft them.

        The first genome has every graft that pays. The others have one each that does not as a
        whole, and serve as donors. Restarts on whole sentences run beside the climbs.
        """
        is_parted = population and self._is_parted(population[0].rules)
        if not is_parted or random.random() >= self._used["crossover_rate"]:
            return []
        best, named, donors = population[0], self._batch.named, []
        joined, bits = best.rules, repaired_bits(best.rules, self._batch)
        for _ in range(ROUNDS):
            rules, parts = cut(joined, self._batch, self._climbing)
            reports = self._islands.run([self._part_task(part) for part in parts])
            for part, report in zip(parts, reports, strict=True):
                is_learned = report.lineage.seen is None and report.bits < inf
                trial = graft(rules, part, report.lineage.rules, named) if is_learned else None
                gain = bits - repaired_bits(trial, self._batch) if trial else -inf
                self.accounts.add("part", 1, gain > SAME, max(gain, 0))
                if trial and gain > SAME:
                    joined, rules, bits = trial, trial, bits - gain
                elif trial and gain < -SAME:
                    donors.append(from_rules(trial))
        return [from_rules(joined).made_by("graft", best), *donors]

    def _part_task(self, part: Part) -> Task:
        """The fewer its sentences, the likelier a part is learned from nothing."""
        share = min(size_of(part.rules) / SYMBOLS_A_BUDGET, part.batch.tokens / TOKENS_A_BUDGET)
        task = self._task(part.rules, share)
        if part.batch.tokens < random.random() * MOST_ANEW:
            task = replace(task, lineage=Lineage((), birth_for(WHOLE_SENTENCES), seen=0))
        return replace(task, batch=part.batch, is_part=True)

    def _select(self, population: list[Genome]) -> list[Genome]:
        """With the best itself, they are as many as the population is to be."""
        return (
            self._operators.select(population, self._used["population"] - 1) if population else []
        )

    def _mate(self, parents: list[Genome], restarts: list[Genome]) -> list[Genome]:
        offspring, donors = restarts[:1], restarts[1:]
        for parent in parents if self._used["crossover_rate"] else ():
            recipient = self._population[0] if donors else parent
            others = [one for one in self._population if one is not recipient]
            if donors or others:
                donor = donors.pop() if donors else random.choice(others)
                donor = aligned(donor, recipient, self._batch.named)
                brood, overridden = self._chooser.choose(
                    partial(self._crossed, recipient, donor),
                    alternatives_of(self._settings, "crossover"),
                )
                offspring += brood
                self._islands.overrides += overridden
        return offspring

    def _crossed(self, recipient: Genome, donor: Genome) -> list[Genome]:
        child = self._operators.vary("crossover", cross, recipient, donor)[0]
        if random.random() < self._used["mutation_rate"]:
            (child,) = self._operators.vary("mutation", kick, child)
        return [child.made_by("crossover", recipient)]

    def _mutate(self, parents: list[Genome]) -> list[Genome]:
        """One for each place: on an island, or in a population that the islands cannot fill."""
        vacant = self._used["population"] - len(self._population) - self._settings.islands
        return [
            self._operators.vary("mutation", kick, parent)[0].made_by("mutation", parent)
            for parent in islice(cycle(parents), self._climbing - 1 + max(vacant, 0))
        ]

    def _evaluate(self, genome: Genome) -> None:
        if self._halt[0]:
            raise Interrupted
        bits, genome.maxparse = estimate(genome.rules, self._batch, self._settings.maxparse)
        genome.fitness.values = (bits,)
        self._islands.evaluations += 1

    def _improve(self, population: list[Genome], offspring: list[Genome]) -> list[Genome]:
        """The best climbs on. So do the fittest offspring, and the restarts on whole sentences."""
        self.offspring = offspring
        climbs = self._climbs(population[0], offspring) if population else []
        restarts = self._restart_tasks(population, min(len(climbs), self._climbing))
        is_due = self._generation <= EARLY or self._generation % self._used["retrain_every"] == 0
        tasks = [task for _, task in climbs] + restarts
        reports = self._islands.run(tasks, self._retrain if is_due else None)
        improved = list(map(self._judged, (genome for genome, _ in climbs), reports, strict=False))
        self._learn_from([genome for genome, _ in climbs], improved)
        self._restarts = [report.lineage for report in reports if report.lineage.seen is not None]
        self._finished = [one for one in reports[len(climbs) :] if one.lineage.seen is None]
        for report in self._finished:
            improved.append(genome := self._judged(Genome(()), report))
            gain = max(population[0].cost - genome.cost, 0) if population and genome else 0
            self.accounts.add("restart", 1, gain > 0, gain)
        if not offspring:  # until there is a population, the restarts are all there is
            self.offspring = [from_rules(task.lineage.rules) for task in restarts[:1]]
            self._evaluate(self.offspring[0])
        return [genome for genome in improved if genome]

    def _climbs(self, best: Genome, offspring: list[Genome]) -> list[tuple[Genome, Task]]:
        """Each mutant's place may go to the fittest child that is new."""
        known = set(map(shape, self._population))
        children = [g for g in offspring if g.operator == "crossover" and shape(g) not in known]
        children = tools.selBest(children, len(children))
        climbs = [self._leading_climb(best, offspring)]
        for mutant in (genome for genome in offspring if genome.operator == "mutation"):
            is_crossed = children and random.random() < self._used["crossover_rate"]
            genome = children.pop(0) if is_crossed else mutant
            task = self._task(genome.rules, len(climbs) < self._climbing)
            climbs.append((genome, replace(task, kick=genome.kicks)))
        return climbs

    def _leading_climb(self, best: Genome, offspring: list[Genome]) -> tuple[Genome, Task]:
        is_grafted = offspring[0].operator == "graft"
        genome = offspring[0] if is_grafted else Genome(best).made_by("climb", best)
        is_busy = self._taught or self._stall.gaining or self._is_parted(best.rules)
        share = BUSY_SHARE * bulk(best.rules) ** SHARE_BY_BULK if is_busy else 1
        return genome, self._task(genome.rules, share)

    def _restart_tasks(self, population: list[Genome], taken: int) -> list[Task]:
        restarts = sorted(self._restarts, key=lambda one: -(one.seen or 0))
        room, budget = max(self._settings.islands - taken, 1), self._budget
        if self._is_parted(self.champion(population[0] if population else None)):
            room = 1
            if not population:  # one strategy suits a large language, and gets the work of all
                restarts = [one for one in restarts if strategy_of(one.birth) is WORD_BY_WORD]
                budget *= self._settings.islands
        restarts = restarts[:room]
        while len(restarts) < room:
            restarts.append(self._new_restart(population, len(restarts)))
        most_size = 1.5 * size_of(population[0].rules) + 40 if population else inf
        tasks = (self._islands.task(self._batch, one, budget) for one in restarts)
        return [replace(task, most_size=most_size) for task in tasks]

    def _new_restart(self, population: list[Genome], place: int) -> Lineage:
        """It starts from nothing, or from what a member needs for the easier sentences."""
        strategy = random.choice(STRATEGIES) if population else STRATEGIES[place % len(STRATEGIES)]
        if not population or random.random() >= RETURNING:
            return Lineage(self._pinned, birth_for(strategy), seen=0)
        (member,) = self._operators.select(population, 1)
        seen = int(self._batch.tokens * random.uniform(0.15, 0.6) ** 2) + 1
        return Lineage(member.rules, birth_for(strategy), seen, returning=True)

    def _task(self, rules: Rules, share: float) -> Task:
        return self._islands.task(self._batch, Lineage(rules), share * self._budget)

    def _judged(self, source: Genome, report: Report) -> Genome | None:
        """What a task has made of a genome, with its fitness; nothing if it is lost."""
        if report.bits == inf:
            if source.parent:
                self.accounts.add(source.operator, 1, 0, 0)
            return None
        genome = from_rules(report.lineage.rules, report.bits)
        genome.made_by(source.operator, source.parent).ancestry = source.ancestry
        if plugin := self._settings.evaluate:
            candidate = Candidate(
                genome.rules, self._batch, self._training.lexicon, bits=report.bits
            )
            genome.fitness.values = (judged(plugin, candidate),)
        self.accounts.settle(genome, self._generation)
        return genome

    def _learn_from(self, offspring: list[Genome], improved: list[Genome | None]) -> None:
        """A child is positive if it beats its parent, once it has been repaired and has climbed."""
        crossed = [
            (child, bool(after and after.cost < child.parent.cost - SAME))
            for child, after in zip(offspring, improved, strict=True)
            if child.parent and child.operator in ("crossover", "graft")
        ]
        if crossed and alternatives_of(self._settings, "crossover") > 1:
            children, gained = zip(*crossed, strict=True)
            self._chooser.control.observe(self._chooser.vectors(children), np.array(gained))

    def _retrain(self) -> None:
        for control in self.trees.values():
            control.retrain()

    def _survive(self, population: list[Genome], improved: list[Genome]) -> list[Genome]:
        leader, lexicon = population[0] if population else None, self._training.lexicon
        # The best's own climb takes its place, lest its near-copies crowd out all others.
        heir = next((one for one in improved if one.operator in ("climb", "graft")), None)
        is_replaced = leader and heir and heir.cost <= leader.cost + LEAST_GAIN
        population = fittest(population[bool(is_replaced) :] + improved, self._used["population"])
        if not population:
            self._stall = Stall(self._generation)
            return population
        best = population[0]
        gaining = leader is None or best.bits < leader.bits - STILL_GAINING
        if self._taught or gaining or (leader and is_progress(leader, best, lexicon)):
            self._stall = Stall(self._generation)
        self._stall.gaining = gaining
        for report in self._finished:
            self._stall.count(report, best, lexicon)
        return population

    def champion(self, best: Genome | None) -> Rules:
        if best is not None:
            return best.rules
        furthest = max(self._restarts, key=lambda one: one.seen or 0, default=Lineage(self._pinned))
        return furthest.rules

    def is_done(self, best: Genome | None, generation: int) -> bool:
        training, is_final = self._training, partial(self._stall.is_final, generation)
        if best is None or (self._teacher and not self._teacher.is_satisfied):
            return False
        if not is_final(is_wary=training.allowance > 0):
            return False
        may_be_lost = not (training.invalid or self._batch.guesses_keywords)
        return is_final(is_wary=True) or not (may_be_lost and is_loose(best.rules, training))

    def state(self) -> dict[str, Any]:
        return {
            "control": [control.state() for control in self.trees.values()],
            "nursery": list(self._restarts),
            "stall": asdict(self._stall),
            "evaluations": self.evaluations,
        }

    def restore(self, state: dict[str, Any]) -> None:
        for control, stored in zip(self.trees.values(), state["control"], strict=True):
            control.restore(stored)
        self._restarts = [
            Lineage(rules_from_json(rules), *rest) for rules, *rest in state["nursery"]
        ]
        stall, self._islands.evaluations = state["stall"], state["evaluations"]
        self._stall = Stall(stall["since"], stall.get("votes", 0), stall["gaining"])
