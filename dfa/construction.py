"""The construction procedure that SAGE searches for automata: figure 1 of Juillé and Pollack."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, inner, kernel
from evogram.dfa.edsm import Notes, edsm, new_notes
from evogram.dfa.graph import Graph, extract
from evogram.dfa.material import Material
from evogram.dfa.merging import (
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
from evogram.dfa.sage import Decisions, Solution
from evogram.dfa.strings import Array

EDGE_SHIFT = 28
"""A decision is an edge in the high bits, and its destination plus one in the low."""


class Desk(NamedTuple):
    decisions: Array
    """Those that the engine has made, and then 0. The next prefix is likely to begin like them."""
    marks: Array
    """The length of the engine's log before each."""
    unprocessed: Array
    options: Array


@dataclass(frozen=True)
class Construction:
    """A solution's cost is its number of states."""

    material: Material
    switch: int
    """The size from which the evidence heuristic takes over; 0 for never."""

    def extend(self, prefix: Decisions, seed: int) -> Decisions:
        if self.material.halt[0]:
            return prefix
        engine, desk = self._reach(prefix, seed)
        return tuple(desk.decisions[: _extend(engine, desk, len(prefix))].tolist())

    def construct(self, prefix: Decisions, seed: int) -> Solution:
        if self.material.halt[0]:
            return Solution(math.inf, prefix)
        engine, desk = self._reach(prefix, seed)
        made = _construct(engine, desk, len(prefix), self.switch or len(engine.blues) + 1)
        decisions = desk.decisions[:made].tolist()
        if self.switch:
            moves = edsm(engine, self.material.scratch(_new_scratch)[1])
            decisions += ((moves[:, 0] << EDGE_SHIFT) + moves[:, 1] + 1).tolist()
        cost = math.inf if engine.halt[0] else int(engine.cells[RED_COUNT])
        return Solution(cost, tuple(decisions))

    def graph(self, decisions: Decisions) -> Graph:
        return extract(self._reach(decisions, 0)[0])

    def _reach(self, prefix: Decisions, seed: int) -> tuple[Engine, Desk]:
        engine, desk = self.material.engine, self.material.scratch(_new_scratch)[0]
        _replay(engine, desk, np.array(prefix, np.int64))
        engine.registers[RANDOM] = hash((seed, 1))
        return engine, desk


def _new_scratch(engine: Engine) -> tuple[Desk, Notes]:
    desk = Desk(*(np.zeros(len(engine.blues) + 2, np.int64) for _ in Desk._fields))
    return desk, new_notes(engine)


@kernel
def _replay(engine: Engine, desk: Desk, prefix: Array) -> None:
    same = 0
    while same < len(prefix) and desk.decisions[same] == prefix[same]:
        same += 1
    undo(engine, desk.marks[same])
    desk.decisions[same] = 0
    for made in range(same, len(prefix)):
        move(engine, prefix[made] >> EDGE_SHIFT, (prefix[made] & (2**EDGE_SHIFT - 1)) - 1)
        _note(engine, desk, made, prefix[made])


@inlined
def _note(engine: Engine, desk: Desk, made: int, decision: int) -> None:
    desk.decisions[made], desk.decisions[made + 1] = decision, 0
    desk.marks[made + 1] = engine.registers[LOGGED]


@kernel
def _extend(engine: Engine, desk: Desk, made: int) -> int:
    """Decide the edges with the most strings, up to the first that has a choice."""
    forced = True
    while forced and has_room(engine) and not engine.halt[0]:
        edge = heaviest_blue(engine)
        if not edge:
            break
        for rank in range(get(engine, RED_COUNT)):
            forced = forced and try_merge(engine, edge, rank) == IMPOSSIBLE
        _decide(engine, desk, edge, made)
        made += 1
    return made


@kernel
def _construct(engine: Engine, desk: Desk, made: int, size: int) -> int:
    """Decide the edges of random states until there are `size`. Returns the number of decisions."""
    unprocessed, waiting = desk.unprocessed, 0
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
                if _decide(engine, desk, edge, made) == PROMOTE:
                    unprocessed[waiting] = get(engine, RED_COUNT) - 1
                    waiting += 1
                made += 1
            edge = get(engine, edge + SIBLING)
    return made


@inner
def _decide(engine: Engine, desk: Desk, edge: int, made: int) -> int:
    """The first valid move in a random order is a uniform choice among the valid ones."""
    options, left, blue = desk.options, 1, get(engine, edge + TARGET)
    options[0] = PROMOTE
    for rank in range(get(engine, RED_COUNT)):
        options[np.uint64(left)] = rank
        left += not clash_in_sight(engine, engine.reds[rank], blue)
    while True:
        at = random_below(engine, left)
        destination = options[at]
        if move(engine, edge, destination) != IMPOSSIBLE:
            _note(engine, desk, made, (edge << EDGE_SHIFT) + destination + 1)
            return int(destination)
        left -= 1
        options[at] = options[left]
