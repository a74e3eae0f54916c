"""The construction procedure that SAGE searches for automata: figure 1 of Juillé and Pollack."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from evogram.compiled import inner, kernel
from evogram.dfa.edsm import edsm
from evogram.dfa.graph import Graph, extract
from evogram.dfa.material import Material
from evogram.dfa.merging import (
    FIRST_EDGE,
    IMPOSSIBLE,
    PROMOTE,
    RANDOM,
    RED_COUNT,
    SIBLING,
    Engine,
    get,
    has_room,
    heaviest_blue,
    is_blue,
    list_blues,
    move,
    random_below,
    undo,
)
from evogram.dfa.sage import Decisions, Solution
from evogram.dfa.strings import Array

EDGE_SHIFT = 28
"""A decision is an edge in the high bits, and its destination plus one in the low."""


@dataclass(frozen=True)
class Construction:
    """A solution's cost is its number of states."""

    material: Material
    switch: int
    """The size from which the evidence heuristic takes over; 0 for never."""

    def extend(self, prefix: Decisions, seed: int) -> Decisions:
        if self.material.halt[0]:
            return prefix
        engine = self._reach(prefix, seed)
        return prefix + _decisions(_at_random(engine, 0, heaviest_only=True))

    def construct(self, prefix: Decisions, seed: int) -> Solution:
        if self.material.halt[0]:
            return Solution(math.inf, prefix)
        engine = self._reach(prefix, seed)
        decisions = prefix + _decisions(_at_random(engine, self.switch or len(engine.blues) + 1))
        if self.switch:
            decisions += _decisions(edsm(engine))
        return Solution(math.inf if engine.halt[0] else int(engine.cells[RED_COUNT]), decisions)

    def graph(self, decisions: Decisions) -> Graph:
        return extract(self._reach(decisions, 0))

    def _reach(self, prefix: Decisions, seed: int) -> Engine:
        engine = self.material.engine
        _replay(engine, np.array(prefix, np.int64))
        engine.registers[RANDOM] = hash((seed, 1))
        return engine


def _decisions(moves: Array) -> Decisions:
    return tuple(((moves[:, 0] << EDGE_SHIFT) + moves[:, 1] + 1).tolist())


@kernel
def _replay(engine: Engine, decisions: Array) -> None:
    undo(engine, 0)
    for decision in decisions:
        move(engine, decision >> EDGE_SHIFT, (decision & (2**EDGE_SHIFT - 1)) - 1)


def _at_random(engine: Engine, size: int, heaviest_only: bool = False) -> Array:
    moves = np.empty((len(engine.blues), 2), np.int64)
    options, unprocessed = (np.empty(len(engine.reds) + 1, np.int64) for _ in range(2))
    return moves[: _construct(engine, moves, options, unprocessed, size, heaviest_only)]


@kernel
def _construct(
    engine: Engine, moves: Array, options: Array, unprocessed: Array, size: int, heaviest_only: bool
) -> int:
    """Decide the edges of random states until there are `size`. Returns the number of moves."""
    if heaviest_only:
        edge = heaviest_blue(engine)
        if not (edge and has_room(engine)):
            return 0
        moves[0, 0], moves[0, 1] = edge, _decide(engine, edge, options)
        return 1
    made = waiting = 0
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
                moves[made, 0], moves[made, 1] = edge, _decide(engine, edge, options)
                if moves[made, 1] == PROMOTE:
                    unprocessed[waiting] = get(engine, RED_COUNT) - 1
                    waiting += 1
                made += 1
            edge = get(engine, edge + SIBLING)
    return made


@inner
def _decide(engine: Engine, edge: int, options: Array) -> int:
    """The first valid move in a random order is a uniform choice among the valid ones."""
    left = get(engine, RED_COUNT) + 1
    for at in range(left):
        options[at] = at - 1
    while True:
        at = random_below(engine, left)
        if move(engine, edge, options[at]) != IMPOSSIBLE:
            return int(options[at])
        left -= 1
        options[at] = options[left]
