"""SAGE, Juillé and Pollack's search of a tree of decisions by random sampling.

It knows nothing of automata. Each processing element stands for an alternative: the first
`commitment_degree` decisions of a solution. In each round it scores its alternative by completing
it at random, and then takes over that of its best neighbour.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from evogram.search import Checkpoint, Mapper

Decisions = tuple[int, ...]
BLOCKS = 16
"""The population is handed to the mapper in this many tasks."""
AGREEMENT = 0.5
PATIENCE = 4
"""The commitment degree rises when one alternative has this share of the population, or after this
many rounds."""


class Solution(NamedTuple):
    cost: float
    decisions: Decisions


class Procedure(Protocol):
    """A construction procedure. It must be picklable if a mapper is to send it elsewhere."""

    def extend(self, prefix: Decisions, seed: int) -> Decisions:
        """The prefix and a random valid decision, maybe after forced ones; at a leaf, itself."""

    def construct(self, prefix: Decisions, seed: int) -> Solution:
        """A complete solution that starts with the prefix."""


@dataclass(frozen=True)
class Stepwise[State]:
    """A procedure made of plain functions. A state that has no `choices` is a solution."""

    start: State
    choices: Callable[[State], Sequence[int]]
    decide: Callable[[State, int], State]
    """Returns the next state, and leaves the given one as it is."""
    cost: Callable[[State], float]

    def extend(self, prefix: Decisions, seed: int) -> Decisions:
        choices = self.choices(self._reach(prefix))
        return (*prefix, random.Random(seed).choice(choices)) if choices else prefix

    def construct(self, prefix: Decisions, seed: int) -> Solution:
        rng, state, decisions = random.Random(seed), self._reach(prefix), list(prefix)
        while choices := self.choices(state):
            decisions.append(rng.choice(choices))
            state = self.decide(state, decisions[-1])
        return Solution(self.cost(state), tuple(decisions))

    def _reach(self, prefix: Decisions) -> State:
        state = self.start
        for decision in prefix:
            state = self.decide(state, decision)
        return state


class Block(NamedTuple):
    procedure: Procedure
    elements: list[tuple[Decisions, int]]
    """An alternative and a seed for each."""
    commitment_degree: int
    samples: int


def construct(block: Block) -> tuple[list[tuple[Decisions, float]], Solution]:
    """The construction phase: each alternative with its score, and the best solution seen."""
    scored, best = [], Solution(math.inf, ())
    for alternative, seed in block.elements:
        if len(alternative) < block.commitment_degree:
            alternative = block.procedure.extend(alternative, seed)
        seeds = range(seed + 1, seed + 1 + block.samples)
        solution = min(block.procedure.construct(alternative, sample) for sample in seeds)
        scored.append((alternative, solution.cost))
        best = min(best, solution)
    return scored, best


def compete(scored: Sequence[tuple[Decisions, float]]) -> list[Decisions]:
    """The competition phase: on a torus, each takes the best alternative among its neighbours."""
    count, side = len(scored), math.isqrt(len(scored))
    return [
        min((scored[(i + step) % count] for step in (0, 1, -1, side, -side)), key=lambda s: s[1])[0]
        for i in range(count)
    ]


@dataclass
class Sage:
    """Call `run`, or `step` until `finished`. Lower costs are better."""

    procedure: Procedure
    population: int = 64
    samples: int = 1
    """An alternative's score is the best of this many constructions."""
    restarts: int = 0
    """It restarts from a prefix of its best solution until this many in a row gain nothing."""
    seed: int = 0
    mapper: Mapper | None = None

    def __post_init__(self) -> None:
        self.best = Solution(math.inf, ())
        self.alternatives: list[Decisions] = [()] * self.population
        self.commitment_degree = 1
        self.rounds = self._rounds_at_degree = self._fruitless = 0
        self.finished = False

    def run(self) -> Solution:
        while not self.finished:
            self.step()
        return self.best

    def step(self) -> None:
        rng = random.Random(f"{self.seed} {self.rounds}")
        scored = self._score([(each, rng.getrandbits(62)) for each in self.alternatives])
        self.alternatives = compete(scored)
        self.rounds += 1
        self._commit(rng, settled=len({cost for _, cost in scored}) == 1)

    def _score(self, elements: list[tuple[Decisions, int]]) -> list[tuple[Decisions, float]]:
        """Like alternatives go in a row, so that a procedure can keep what they share."""
        order = sorted(range(self.population), key=elements.__getitem__)
        size, rest = math.ceil(self.population / BLOCKS), (self.commitment_degree, self.samples)
        blocks = [
            Block(self.procedure, [elements[i] for i in order[at : at + size]], *rest)
            for at in range(0, self.population, size)
        ]
        answers = list((self.mapper or map)(construct, blocks))
        found = min(best for _, best in answers)
        if found.cost < self.best.cost:
            self.best, self._fruitless = found, 0
        scored = dict(zip(order, (pair for pairs, _ in answers for pair in pairs), strict=True))
        return [scored[i] for i in range(self.population)]

    def _commit(self, rng: random.Random, settled: bool) -> None:
        """The meta-level heuristic. If every sample costs the same, there is nothing to compare."""
        self._rounds_at_degree += 1
        commonest = max(Counter(self.alternatives).values())
        if all(len(alternative) < self.commitment_degree for alternative in self.alternatives):
            self._restart(rng)
        elif (
            settled
            or commonest >= AGREEMENT * self.population
            or self._rounds_at_degree >= PATIENCE
        ):
            shortest = min(map(len, self.alternatives))
            self.commitment_degree = max(self.commitment_degree, shortest) + 1
            self._rounds_at_degree = 0

    def _restart(self, rng: random.Random) -> None:
        self._fruitless += 1
        self.finished = self._fruitless > self.restarts
        if not self.finished:
            kept = self.best.decisions[: rng.randint(0, len(self.best.decisions) // 4)]
            self.alternatives = [kept] * self.population
            self.commitment_degree, self._rounds_at_degree = len(kept) + 1, 0

    def checkpoint(self) -> Checkpoint:
        counts = [self.commitment_degree, self.rounds, self._rounds_at_degree, self._fruitless]
        return {
            "best": [self.best.cost if self.rounds else None, list(self.best.decisions)],
            "alternatives": [list(alternative) for alternative in self.alternatives],
            "counts": counts,
            "finished": self.finished,
        }

    def resume(self, saved: Checkpoint) -> None:
        cost, decisions = saved["best"]
        self.best = Solution(math.inf if cost is None else cost, tuple(decisions))
        self.alternatives = [tuple(alternative) for alternative in saved["alternatives"]]
        counts, self.finished = saved["counts"], saved["finished"]
        self.commitment_degree, self.rounds, self._rounds_at_degree, self._fruitless = counts
