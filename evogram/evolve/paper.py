"""The `paper` preset: Korkmaz and Üçoluk's genetic programming, with their parameters."""

from __future__ import annotations

import random
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from deap import base, gp, tools

from evogram.chart.layout import new_chart
from evogram.chart.packed import START, Rules, pack
from evogram.chart.scoring import score
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.genome import Genome, Node
from evogram.evolve.preset import Chooser, Draw, Interrupted, toolbox_of
from evogram.evolve.settings import Settings

POPULATION = 100
NEW_DEPTH, CROSSED_DEPTH, MUTANT_DEPTH = 3, 4, 2
AT_FUNCTION_POINT, AT_ANY_POINT, REPRODUCTION, MUTATION = 0.1, 0.7, 0.1, 0.1
ALTERNATIVES = 2
RETRAIN_EVERY = 30
# The paper leaves these open.
NONTERMINALS, MOST_CHILDREN, TOURNAMENT, PATIENCE = 4, 3, 3, 150
MOST_NODES = sum(MOST_CHILDREN**depth for depth in range(CROSSED_DEPTH + 1))


class PaperPreset:
    def __init__(
        self, training: TrainingSet, settings: Settings, is_over: Callable[[], bool]
    ) -> None:
        self._batch, self._settings, self._is_over = training.batch(), settings, is_over
        words = sorted(training.lexicon.frequency)
        self._terminals = [training.lexicon.literal(word) for word in words]
        self._chooser = Chooser(training.lexicon, extended=False)
        self._chart = new_chart(self._batch.lattice, MOST_NODES)
        self._size = settings.population or POPULATION
        self._alternatives = (settings.alternatives or ALTERNATIVES) if settings.control else 1
        self.offspring: list[Genome] = []
        self._best, self._improved = float("inf"), 0
        self.control, self.evaluations, self.overrides = self._chooser.control, 0, 0

    def toolbox(self, generation: int) -> base.Toolbox:
        """A child comes from one operator alone, so mutation is among those that `mate` draws."""
        self.overrides = 0
        return toolbox_of(
            restart=self._restart,
            select=lambda population: partial(
                tools.selTournament, population, tournsize=TOURNAMENT
            ),
            mate=self._breed,
            mutate=lambda parents: [],
            evaluate=self._evaluate,
            improve=lambda population, offspring: offspring,
            survive=partial(self._survive, generation),
        )

    def _restart(self, population: list[Genome]) -> list[Genome]:
        """Only the first generation is made anew: ramped half-and-half."""
        count = 0 if population else self._size
        shapes = [(1 + k % NEW_DEPTH, k // NEW_DEPTH % 2 == 0) for k in range(count)]
        return [Genome(self._tree(depth, full, START)) for depth, full in shapes]

    def _breed(self, draw: Draw, restarts: list[Genome]) -> list[Genome]:
        offspring = list(restarts)
        operators = [_cross_at_functions, gp.cxOnePoint, None, self._mutate]
        weights = [AT_FUNCTION_POINT, AT_ANY_POINT, REPRODUCTION, MUTATION]
        while len(offspring) < self._size:
            (operator,) = random.choices(operators, weights)
            parents = draw(1 + (operator in operators[:2]))
            if operator is None:
                offspring.append(deepcopy(parents[0]))
                continue
            brood, overridden = self._chooser.choose(
                partial(_bred, operator, parents), self._alternatives
            )
            offspring += brood
            self.overrides += overridden
        return offspring[: self._size]

    def _tree(self, depth: int, full: bool, label: int | None = None) -> list[Node]:
        nonterminal = random.randrange(START, START + NONTERMINALS)
        if label is None and (depth == 0 or (not full and random.random() < 0.5)):
            refers = random.random() < 0.3
            return [Node(nonterminal if refers else random.choice(self._terminals))]
        arity = random.randint(1, MOST_CHILDREN)
        below = [node for _ in range(arity) for node in self._tree(depth - 1, full)]
        return [Node(label or nonterminal, arity), *below]

    def _mutate(self, genome: Genome) -> tuple[Genome]:
        def graft(pset: None, type_: object) -> list[Node]:
            return self._tree(MUTANT_DEPTH, full=False)

        return (gp.mutUniform(genome, graft, None)[0],)

    def _evaluate(self, genome: Genome) -> None:
        if genome.fitness.valid:
            return
        if self._is_over():
            raise Interrupted
        batch, is_partial = self._batch, self._settings.maxparse
        scores = score(pack(genome.rules), batch.lattice, batch.valid, is_partial, self._chart)
        genome.maxparse, genome.fitness.values = scores.fitness, (scores.fitness,)
        self.evaluations += 1

    def _survive(
        self, generation: int, population: list[Genome], offspring: list[Genome]
    ) -> list[Genome]:
        self.offspring = offspring
        if (best := min(genome.cost for genome in offspring)) < self._best:
            self._best, self._improved = best, generation
        if self._settings.control:
            self._chooser.observe(offspring, np.array([genome.cost for genome in offspring]))
            if generation % RETRAIN_EVERY == 0:
                self.control.retrain()
        return offspring

    def champion(self, best: Genome | None) -> Rules:
        return best.rules if best else ()

    def is_done(self, best: Genome | None, generation: int) -> bool:
        stalled = self._settings.generations is None and generation - self._improved >= PATIENCE
        return stalled or (best is not None and best.cost == 0)

    def state(self) -> dict[str, Any]:
        return {
            "control": self.control.state(),
            "counts": [self.evaluations, self._improved, self._best],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.control.restore(state["control"])
        self.evaluations, self._improved, self._best = state["counts"]


def _cross_at_functions(first: Genome, second: Genome) -> Any:
    return gp.cxOnePointLeafBiased(first, second, termpb=0.0)


def _bred(operator: Callable[..., Any], parents: list[Genome]) -> list[Genome]:
    """A child that is too deep, or has lost the start symbol's rule, gives way to its parent."""
    children = operator(*map(Genome, parents))
    return [
        child
        if child.height <= CROSSED_DEPTH and child[0].arity and child[0].symbol == START
        else deepcopy(parent)
        for child, parent in zip(children, parents, strict=True)
    ]
