"""The construction procedure that SAGE searches for automata: figure 1 of Juillé and Pollack."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, inner, kernel
from evogram.dfa.engine.graph import Graph, extract
from evogram.dfa.engine.material import Material
from evogram.dfa.engine.merging import (
    FIRST_EDGE,
    IMPOSSIBLE,
    LOGGED,
    PROMOTE,
    RANDOM,
    RED_COUNT,
    SIBLING,
    TARGET,
    Engine,
    clash_in_sight,
    get,
    has_room,
    heaviest_blue,
    is_blue,
    list_blues,
    move,
    random_below,
    try_merge,
    undo,
)
from evogram.dfa.engine.strings import Array
from evogram.dfa.methods.edsm import Notes, edsm, new_notes
from evogram.dfa.methods.protocol import Assignment
from evogram.dfa.sage import Decisions, Sage, Solution

EDGE_SHIFT = 28
"""A decision is an edge in the high bits, and its destination plus one in the low."""


class DecisionLog(NamedTuple):
    decisions: Array
    """Those that the engine has made, and then 0. The next prefix is likely to begin like them."""
    marks: Array
    """The length of the engine's log before each."""
    unprocessed: Array
    options: Array


class SageMethod:
    def __init__(self, assignment: Assignment) -> None:
        given = assignment.settings
        self._construction = Construction(assignment.plain_material(), given.switch)
        sizes = given.population, given.samples, given.restarts
        self._sage = Sage(self._construction, *sizes, given.seed, assignment.mapper)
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


@dataclass(frozen=True)
class Construction:
    """A solution's cost is its number of states."""

    material: Material
    switch: int
    """The size from which the evidence heuristic takes over; 0 for never."""

    def extend(self, prefix: Decisions, seed: int) -> Decisions:
        if self.material.halt[0]:
            return prefix
        engine, log = self._reach(prefix, seed)
        return tuple(log.decisions[: _extend(engine, log, len(prefix))].tolist())

    def construct(self, prefix: Decisions, seed: int) -> Solution:
        if self.material.halt[0]:
            return Solution(math.inf, prefix)
        engine, log = self._reach(prefix, seed)
        made = _construct(engine, log, len(prefix), self.switch or len(engine.blues) + 1)
        decisions = log.decisions[:made].tolist()
        if self.switch:
            moves = edsm(engine, self.material.scratch(_new_scratch)[1])
            decisions += ((moves[:, 0] << EDGE_SHIFT) + moves[:, 1] + 1).tolist()
        cost = math.inf if engine.halt[0] else int(engine.cells[RED_COUNT])
        return Solution(cost, tuple(decisions))

    def graph(self, decisions: Decisions) -> Graph:
        return extract(self._reach(decisions, 0)[0])

    def _reach(self, prefix: Decisions, seed: int) -> tuple[Engine, DecisionLog]:
        engine, log = self.material.engine, self.material.scratch(_new_scratch)[0]
        _replay(engine, log, np.array(prefix, np.int64))
        engine.registers[RANDOM] = hash((seed, 1))
        return engine, log


def _new_scratch(engine: Engine) -> tuple[DecisionLog, Notes]:
    log = DecisionLog(*(np.zeros(len(engine.blues) + 2, np.int64) for _ in DecisionLog._fields))
    return log, new_notes(engine)


@kernel
def _replay(engine: Engine, log: DecisionLog, prefix: Array) -> None:
    same = 0
    while same < len(prefix) and log.decisions[same] == prefix[same]:
        same += 1
    undo(engine, log.marks[same])
    log.decisions[same] = 0
    for made in range(same, len(prefix)):
        move(engine, prefix[made] >> EDGE_SHIFT, (prefix[made] & (2**EDGE_SHIFT - 1)) - 1)
        _note(engine, log, made, prefix[made])


@inlined
def _note(engine: Engine, log: DecisionLog, made: int, decision: int) -> None:
    log.decisions[made], log.decisions[made + 1] = decision, 0
    log.marks[made + 1] = engine.registers[LOGGED]


@kernel
def _extend(engine: Engine, log: DecisionLog, made: int) -> int:
    """Decide the edges with the most strings, up to the first that has a choice."""
    forced = True
    while forced and has_room(engine) and not engine.halt[0]:
        edge = heaviest_blue(engine)
        if not edge:
            break
        for rank in range(get(engine, RED_COUNT)):
            forced = forced and try_merge(engine, edge, rank) == IMPOSSIBLE
        _decide(engine, log, edge, made)
        made += 1
    return made


@kernel
def _construct(engine: Engine, log: DecisionLog, made: int, size: int) -> int:
    """Decide the edges of random states until there are `size`. Returns the number of decisions."""
    unprocessed, waiting = log.unprocessed, 0
    while get(engine, RED_COUNT) < size and has_room(engine) and not engine.halt[0]:
        if not waiting:  # at first, and since a merge can give a processed state a new edge
            if not list_blues(engine):
                break
            waiting = get(engine, RED_COUNT)
            for rank in range(waiting):
                unprocessed[rank] = rank
        at = random_below(engine, waiting)
        edge = get(engine, engine.reds[unprocessed[at]] + FIRST_EDGE)
        waiting -= 1
        unprocessed[at] = unprocessed[waiting]
        while edge and has_room(engine):
            if is_blue(engine, edge):
                if _decide(engine, log, edge, made) == PROMOTE:
                    unprocessed[waiting] = get(engine, RED_COUNT) - 1
                    waiting += 1
                made += 1
            edge = get(engine, edge + SIBLING)
    return made


@inner
def _decide(engine: Engine, log: DecisionLog, edge: int, made: int) -> int:
    """The first valid move in a random order is a uniform choice among the valid ones."""
    options, left, blue = log.options, 1, get(engine, edge + TARGET)
    options[0] = PROMOTE
    for rank in range(get(engine, RED_COUNT)):
        options[np.uint64(left)] = rank
        left += not clash_in_sight(engine, engine.reds[rank], blue)
    while True:
        at = random_below(engine, left)
        destination = options[at]
        if move(engine, edge, destination) != IMPOSSIBLE:
            _note(engine, log, made, (edge << EDGE_SHIFT) + destination + 1)
            return int(destination)
        left -= 1
        options[at] = options[left]
