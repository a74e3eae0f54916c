"""The `paper` preset: Korkmaz and Üçoluk's genetic programming, with their parameters."""

import random
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from deap import base, gp

from evogram.chart.layout import new_chart
from evogram.chart.packed import START, Rules, pack
from evogram.chart.scoring import score
from evogram.evolve.accounts import Accounts
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.fitness import Candidate, judged
from evogram.evolve.genome import Genome, Node
from evogram.evolve.operators import Operators, Variation
from evogram.evolve.preset import Chooser, Draw, Interrupted, alternatives_of, toolbox_of
from evogram.evolve.settings import Settings

AT_FUNCTION_POINT = 1 / 8  # of the crossovers; the others are at any point
# The paper leaves these open.
NONTERMINALS, MOST_CHILDREN, PATIENCE = 4, 3, 150


class PaperPreset:
    def __init__(
        self, training: TrainingSet, settings: Settings, is_over: Callable[[], bool]
    ) -> None:
        self._batch, self._settings, self._is_over = training.batch(), settings, is_over
        self._lexicon, self._used = training.lexicon, settings.used()
        self._terminals = [self._lexicon.literal(word) for word in sorted(self._lexicon.frequency)]
        self._operators = Operators(settings, self._lexicon)
        self._chooser = Chooser(self._lexicon, settings)
        self._chart = new_chart(self._batch.lattice, 0)
        self._best, self._improved = float("inf"), 0
        self.trees, self.accounts = {"offspring": self._chooser.control}, Accounts()
        self.offspring: list[Genome] = []
        self.evaluations = self.overrides = 0

    def refresh(self, population: list[Genome], generation: int) -> list[Genome]:
        self.overrides = 0
        return population

    def toolbox(self, generation: int) -> base.Toolbox:
        """A child comes from one operator alone, so mutation is among those that `mate` draws."""
        return toolbox_of(
            restart=self._restart,
            select=lambda population: partial(self._operators.select, population),
            mate=self._breed,
            mutate=lambda parents: [],
            evaluate=self._evaluate,
            improve=lambda population, offspring: offspring,
            survive=partial(self._survive, generation),
        )

    def _restart(self, population: list[Genome]) -> list[Genome]:
        """Only the first generation is made anew: ramped half-and-half."""
        count, depth = 0 if population else self._used["population"], self._used["new_depth"]
        shapes = [(1 + k % depth, k // depth % 2 == 0) for k in range(count)]
        return [Genome(self._tree(depth, full, START)) for depth, full in shapes]

    def _breed(self, draw: Draw, restarts: list[Genome]) -> list[Genome]:
        offspring, size = list(restarts), self._used["population"]
        crossed, mutated = self._used["crossover_rate"], self._used["mutation_rate"]
        operations: list[tuple[str, Variation | None, float]] = [
            ("crossover", _cross_at_functions, crossed * AT_FUNCTION_POINT),
            ("crossover", gp.cxOnePoint, crossed * (1 - AT_FUNCTION_POINT)),
            ("reproduction", None, max(1 - crossed - mutated, 0)),
            ("mutation", self._mutate, mutated),
        ]
        while len(offspring) < size:
            ((name, operator, _),) = random.choices(operations, [one[2] for one in operations])
            parents = draw(1 + (name == "crossover"))
            if operator is None:
                offspring.append(deepcopy(parents[0]))
                continue
            brood, overridden = self._chooser.choose(
                partial(self._bred, name, operator, parents), alternatives_of(self._settings, name)
            )
            offspring += brood
            self.overrides += overridden
        return offspring[:size]

    def _bred(self, name: str, operator: Variation, parents: list[Genome]) -> list[Genome]:
        """A child that is too deep, or has lost the start rule, gives way to its parent."""
        children = self._operators.vary(name, operator, *parents)
        return [
            child.made_by(name, parent)
            if child.height <= self._used["crossed_depth"]
            and child[0].arity
            and child[0].symbol == START
            else deepcopy(parent)
            for child, parent in zip(children, parents, strict=True)
        ]

    def _tree(self, depth: int, full: bool, label: int | None = None) -> list[Node]:
        nonterminal = random.randrange(START, START + NONTERMINALS)
        if label is None and (depth == 0 or (not full and random.random() < 0.5)):
            refers = random.random() < 0.3
            return [Node(nonterminal if refers else random.choice(self._terminals))]
        arity = random.randint(1, MOST_CHILDREN)
        below = [node for _ in range(arity) for node in self._tree(depth - 1, full)]
        return [Node(label or nonterminal, arity), *below]

    def _mutate(self, genome: Genome) -> tuple[Genome]:
        def subtree(pset: None, type_: object) -> list[Node]:
            return self._tree(self._used["mutant_depth"], full=False)

        return (gp.mutUniform(genome, subtree, None)[0],)

    def _evaluate(self, genome: Genome) -> None:
        if genome.fitness.valid:
            return
        if self._is_over():
            raise Interrupted
        batch, settings = self._batch, self._settings
        if len(genome) > len(self._chart.states):
            self._chart = new_chart(batch.lattice, 2 * len(genome))
        scores = score(
            pack(genome.rules), batch.lattice, batch.valid, settings.maxparse, self._chart
        )
        genome.maxparse = cost = scores.fitness
        if settings.evaluate:
            cost = judged(
                settings.evaluate, Candidate(genome.rules, batch, self._lexicon, maxparse=cost)
            )
        genome.fitness.values = (cost,)
        self.evaluations += 1

    def _survive(
        self, generation: int, population: list[Genome], offspring: list[Genome]
    ) -> list[Genome]:
        self.offspring = offspring
        for genome in offspring:
            self.accounts.settle(genome, generation)
        costs = np.array([genome.cost for genome in offspring])
        if costs.min() < self._best:
            self._best, self._improved = float(costs.min()), generation
        if max(alternatives_of(self._settings, tree) for tree in ("crossover", "mutation")) > 1:
            # As in the paper, a genome is positive if it is at least as fit as the mean.
            control = self._chooser.control
            control.observe(self._chooser.vectors(offspring), costs <= costs.mean() + 1e-9)
            if generation % self._used["retrain_every"] == 0:
                control.retrain()
        return offspring

    def champion(self, best: Genome | None) -> Rules:
        return best.rules if best else ()

    def is_done(self, best: Genome | None, generation: int) -> bool:
        is_open = self._settings.generations is None and self._settings.evaluations is None
        stalled = is_open and generation - self._improved >= PATIENCE
        return stalled or (best is not None and best.cost == best.maxparse == 0)

    def state(self) -> dict[str, Any]:
        return {
            "control": self._chooser.control.state(),
            "counts": [self.evaluations, self._improved, self._best],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._chooser.control.restore(state["control"])
        self.evaluations, self._improved, self._best = state["counts"]


def _cross_at_functions(first: Genome, second: Genome) -> Any:
    return gp.cxOnePointLeafBiased(first, second, termpb=0.0)
