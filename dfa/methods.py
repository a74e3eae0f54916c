"""What the search asks of a method, and the methods of the paper in that form."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evogram.dfa.construction import Construction
from evogram.dfa.evidence import counting_labels
from evogram.dfa.graph import NO_HINT, Graph, extract, follow
from evogram.dfa.material import Material
from evogram.dfa.merging import RANDOM, Engine
from evogram.dfa.sage import Sage
from evogram.dfa.settings import Settings
from evogram.dfa.strings import Array, Strings
from evogram.search import Checkpoint, Mapper


@dataclass(frozen=True)
class Job:
    strings: Strings
    settings: Settings
    halt: Array
    mapper: Mapper
    threads: Mapper
    """For work that is too fine to send to another machine."""
    workers: int

    def plain_material(self) -> Material:
        accepted, rejected = np.sign(self.strings.accepted), np.sign(self.strings.rejected)
        strings = self.strings._replace(accepted=accepted, rejected=rejected)
        return Material(strings, counting_labels(), self.halt)


class Method(Protocol):
    @property
    def finished(self) -> bool: ...

    def step(self) -> Mapping[str, float]:
        """Run a generation, and return its metrics: `states` and `evaluations` among them."""

    def checkpoint(self) -> Checkpoint: ...

    def resume(self, saved: Checkpoint) -> None:
        """Also used to discard a generation that was cut short."""

    def graph(self) -> Graph:
        """The best so far. It fits the sample even if no generation was finished."""


class Greedy:
    """One construction, in one generation."""

    def __init__(self, job: Job, construct: Callable[[Engine], object]) -> None:
        self._material, self._seed = job.plain_material(), job.settings.seed
        self._construct = construct
        self._graph: Graph | None = None
        self.finished = False

    def step(self) -> Mapping[str, float]:
        engine = self._material.engine
        follow(engine, NO_HINT)
        engine.registers[RANDOM] = hash((self._seed, 1))
        self._construct(engine)
        self._graph, self.finished = extract(engine), not engine.halt[0]
        return {"states": self._graph.states, "evaluations": 1}

    def checkpoint(self) -> Checkpoint:
        return {"graph": self.graph().plain()} if self.finished else {}

    def resume(self, saved: Checkpoint) -> None:
        if saved:
            self._graph, self.finished = Graph.of(*saved["graph"]), True

    def graph(self) -> Graph:
        return self._graph or extract(self._material.engine)


class SageMethod:
    def __init__(self, job: Job) -> None:
        given = job.settings
        self._construction = Construction(job.plain_material(), given.switch)
        sizes = given.population, given.samples, given.restarts
        self._sage = Sage(self._construction, *sizes, given.seed, job.mapper)
        self.checkpoint, self.resume = self._sage.checkpoint, self._sage.resume

    @property
    def finished(self) -> bool:
        return self._sage.finished

    def step(self) -> Mapping[str, float]:
        sage = self._sage
        degree = sage.commitment_degree
        sage.step()
        return {
            "states": sage.best.cost,
            "commitment_degree": degree,
            "alternatives": len(set(sage.alternatives)),
            "evaluations": sage.rounds * sage.population * sage.samples,
        }

    def graph(self) -> Graph:
        return self._construction.graph(self._sage.best.decisions)
