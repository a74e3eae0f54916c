"""The DEAP toolbox that evolves a grammar of constructs.

Restarts learn one part each, from nothing. Crossover grafts their subtrees, and those of other
members, into whole grammars. There are far more grafts than can be repaired, so a decision tree
picks among them by terminal counts, and MAXPARSE ranks the children.
"""

import random
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from deap import base, tools

from evogram.chart.packed import Array
from evogram.cores import usable_cores
from evogram.evolve.control import ControlModule
from evogram.evolve.parts.climbing import climb, fill_holes, move_levels
from evogram.evolve.parts.corpus import Parts, Sentences, restricted
from evogram.evolve.parts.fitness import Scorer, first_rules
from evogram.evolve.parts.genome import Genome
from evogram.evolve.settings import Settings

OFFSPRING, REPAIRED = 24, 12  # in a generation
MOST_WORKERS = 4  # more would wait for the interpreter
PART_UNITS = 1500  # that a restart sees
MOST_GRAFTED = 6  # symbols, unless it is all of a part's
FEATURES = (
    "symbols grafted",
    "their count in the corpus",
    "their count in the donor's part",
    "their count in the recipient's holes",
    "rules gained",
    "donor's lead in bits",
    "times tried",
)


class Donor(NamedTuple):
    genome: Genome
    counts: Array
    """The terminal counts of the sentences that it was learned from."""


class PartsPreset:
    def __init__(
        self, parts: Parts, data: Sentences, settings: Settings, is_over: Callable[[], bool]
    ) -> None:
        self._parts, self._settings, self._is_over = parts, settings, is_over
        self._used = settings.used()
        workers = min(settings.workers or usable_cores(), MOST_WORKERS)
        self.scorer = Scorer(parts, data, first_rules(parts), settings.maxparse, workers)
        self.control = ControlModule(FEATURES, memory=2000, leaves=12)
        self.overrides = 0
        self._donors: list[Donor] = []
        self.gained_by_grafts = self.gained_by_mutants = 0.0
        self._restart_evaluations = 0
        self._counts = self.scorer.uses.sum(1)
        self._tried: Counter[object] = Counter()
        self._origins: dict[int, tuple[Genome, Array | None]] = {}
        """By a child's identity, its parent and, if it is a graft, what the tree saw."""
        self.toolbox: Any = base.Toolbox()
        for step in ("restart", "select", "mate", "mutate", "evaluate", "improve", "survive"):
            self.toolbox.register(step, getattr(self, step))

    @property
    def evaluations(self) -> int:
        return self.scorer.evaluations + self._restart_evaluations

    def metrics(self, population: list[Genome]) -> dict[str, float]:
        return {
            "evaluations": self.evaluations,
            "control_overrides": self.overrides,
            "best_fitness": population[0].cost,
            "maxparse_best": min(genome.maxparse for genome in population),
            "rules": sum(map(len, population[0].rules)),
            "bits_gained_by_crossover": self.gained_by_grafts,
            "bits_gained_by_mutation": self.gained_by_mutants,
        }

    @property
    def _grafts(self) -> int:
        return int(OFFSPRING * self._used["crossover_rate"])

    def restart(self, population: list[Genome]) -> list[Donor]:
        """Parts are drawn by the holes that they have, or else by their size."""
        if population:
            self.scorer.load(population[0].rules)
        need = self.scorer.tally.missed.sum(1).round(3) + np.sqrt(self.scorer.uses.sum(0))
        drawn = random.choices(range(len(need)), need.tolist(), k=2 if self._grafts else 0)
        return [self._learn_part(part) for part in dict.fromkeys(drawn)]

    def _learn_part(self, part: int) -> Donor:
        sentences = self.scorer.data.sentences
        own = np.flatnonzero(sentences["part"] == part)
        lengths = (sentences["end"] - sentences["start"])[own]
        order = np.argsort(lengths * [random.lognormvariate(0, 1) for _ in own], kind="stable")
        shown = own[order[: np.searchsorted(np.cumsum(lengths[order]), PART_UNITS) + 1]]
        data = restricted(self.scorer.data, shown)
        scorer = Scorer(self._parts, data, first_rules(self._parts), self._settings.maxparse)
        fill_holes(scorer)
        climb(scorer, range(len(self._counts)), self._is_over)
        self._restart_evaluations += scorer.evaluations
        return Donor(Genome.of(scorer.table.rules), scorer.uses.sum(1))

    def select(self, population: list[Genome]) -> list[Genome]:
        if not population:
            self.evaluate(first := Genome.of(first_rules(self._parts)))
            population = [first]
        self._donors = [Donor(one, self._counts) for one in population]
        parents: list[Genome] = tools.selTournament(population, OFFSPRING, self._used["tournament"])
        return parents

    def mate(self, parents: list[Genome], restarts: list[Donor]) -> list[Genome]:
        self._origins, self.overrides, children = {}, 0, []
        wanted = self._used["alternatives"] if self._settings.control else 1
        for parent in sorted(parents[: self._grafts], key=lambda one: one.cost):
            self.scorer.load(parent.rules)
            offers = [
                self._offer(parent, random.choice(restarts + self._donors)) for _ in range(wanted)
            ]
            if offered := [offer for offer in offers if offer]:
                vectors = np.array([vector for *_, vector in offered], np.float32)
                winner = int(self.control.promise(vectors).argmax())
                donor, symbols, _ = offered[winner]
                children.append(child := parent.grafted(donor, symbols))
                self._origins[id(child)] = parent, vectors[winner]
                self._tried[self._key(donor, symbols)] += 1
                self.overrides += winner > 0
        return children

    def _offer(self, parent: Genome, donor: Donor) -> tuple[Genome, list[int], list[float]] | None:
        ours, theirs = self.scorer.table.rules, donor.genome.rules
        differing = [
            s for s, own in enumerate(theirs) if donor.counts[s] and own and own != ours[s]
        ]
        if not differing:
            return None
        symbols = self._related(differing, random.choice([*range(1, MOST_GRAFTED), len(differing)]))
        lead = parent.cost - donor.genome.cost if donor.genome.fitness.valid else 0.0
        vector = [
            len(symbols),
            self._counts[symbols].sum(),
            donor.counts[symbols].sum() / self._counts[symbols].sum(),
            self.scorer.holes[symbols].sum(),
            sum(len(theirs[s]) - len(ours[s]) for s in symbols),
            lead,
            self._tried[self._key(donor.genome, symbols)],
        ]
        return donor.genome, symbols, vector

    def _key(self, donor: Genome, symbols: list[int]) -> object:
        rules = donor.rules
        return tuple((symbol, rules[symbol]) for symbol in sorted(symbols))

    def _related(self, symbols: list[int], count: int) -> list[int]:
        """One of the symbols, and those of them that most keep to its sentences."""
        (first,) = random.choices(symbols, np.sqrt(self._counts[symbols]).tolist())
        closeness = self.scorer.neighbours(first) / np.sqrt(self._counts + 1)
        others = sorted((s for s in symbols if s != first), key=lambda s: -closeness[s])
        return [first, *others[: count - 1]]

    def mutate(self, parents: list[Genome]) -> list[Genome]:
        """A mutant has forgotten a few symbols, which repair learns anew."""
        blank, mutants = Genome.of(first_rules(self._parts)), []
        used = np.flatnonzero(self._counts).tolist()
        for parent in parents[len(self._origins) :]:
            symbols = self._related(used, random.randint(1, MOST_GRAFTED))
            mutants.append(mutant := parent.grafted(blank, symbols))
            self._origins[id(mutant)] = parent, None
        return mutants

    def evaluate(self, genome: Genome) -> None:
        genome.fitness.values = (self.scorer.load(genome.rules),)
        genome.maxparse = self.scorer.maxparse

    def improve(self, population: list[Genome], offspring: list[Genome]) -> list[Genome]:
        """Repair those that have lost least for their size. Each gain goes on into the best."""
        best, improved = min((p for p, _ in self._origins.values()), key=lambda p: p.cost), []

        def loss(child: Genome) -> float:
            change = child.cost - self._origins[id(child)][0].cost
            return float(change / self._counts[child.changed].sum())

        kinds = [[c for c in offspring if (self._origins[id(c)][1] is None) == k] for k in (0, 1)]
        chosen = [
            c
            for own in kinds
            for c in sorted(own, key=loss)[: -(-len(own) * REPAIRED // OFFSPRING)]
        ]
        for child in chosen:
            if self._is_over():
                break
            parent, vector = self._origins[id(child)]
            improved.append(repaired := self._repaired(child, child.changed))
            if vector is not None:
                self.control.observe(vector[None], np.array([repaired.cost < parent.cost - 1]))
            if repaired.cost < parent.cost - 1:
                self.evaluate(joined := best.grafted(repaired, child.changed))
                gain = max(best.cost - joined.cost, 0)
                self.gained_by_grafts += gain * (vector is not None)
                self.gained_by_mutants += gain * (vector is None)
                best = joined if gain else best
        if self._settings.control:
            self.control.retrain()
        if not population or best.cost < population[0].cost - 1:
            best = self._repaired(best, list(range(len(self._counts))), levels=True)
        return [best, *improved]

    def _repaired(self, genome: Genome, symbols: list[int], levels: bool = False) -> Genome:
        self.scorer.load(genome.rules)
        if levels:
            fill_holes(self.scorer)
            move_levels(self.scorer, self._is_over)
        climb(self.scorer, symbols, self._is_over)
        self.evaluate(repaired := Genome.of(self.scorer.table.rules))
        return repaired

    def survive(self, population: list[Genome], improved: list[Genome]) -> list[Genome]:
        distinct = {round(genome.cost): genome for genome in [*improved, *population]}
        size = self._used["population"]
        survivors: list[Genome] = tools.selBest(list(distinct.values()), size)
        return survivors
