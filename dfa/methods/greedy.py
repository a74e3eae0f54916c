"""A method that makes one construction and never looks back."""

from collections.abc import Callable, Mapping

from evogram.dfa.engine.graph import NO_HINT, Graph, extract, follow
from evogram.dfa.engine.merging import RANDOM, Engine
from evogram.dfa.methods.protocol import Assignment
from evogram.search import Checkpoint


class Greedy:
    def __init__(self, assignment: Assignment, construct: Callable[[Engine], object]) -> None:
        self._material, self._seed = assignment.plain_material(), assignment.settings.seed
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
