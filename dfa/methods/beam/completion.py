"""A beam search over the engine's moves, scored as a log posterior.

Each step decides the blue edge with the most strings. There is one engine: the search walks it
from each member of the beam to the next, undoing and redoing the moves in which they differ.
"""

import math
from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, inner, kernel
from evogram.dfa.engine.merging import (
    IMPOSSIBLE,
    LOGGED,
    PROMOTE,
    RED_COUNT,
    Engine,
    distinctive,
    get,
    has_room,
    heaviest_blue,
    move,
    try_merge,
    undo,
)
from evogram.dfa.engine.strings import Array
from evogram.dfa.methods.beam.destinations import weigh_destinations

PARENT, EDGE, DESTINATION, DEPTH = range(4)
SCORE, GAIN = range(2)
MOST_STEPS = 2**23
BEHIND_BITS = 24.0
"""A member this far behind the best is dropped, so clear evidence keeps the beam narrow."""
LEAST_NOVELTY = 0.5
MERGE_BITS = 6.0


class Prior(NamedTuple):
    states: float
    """How many states the target is thought to have."""
    trust: float
    """The worth of a bit of evidence. It is below 1, as unlike states also agree in part."""
    merge_bits: float = math.inf
    """The price of a merge, if only `distinctive` evidence is to count in full."""


class Steps(NamedTuple):
    """The tree of moves that have been in the beam. Step 0 is the engine as it was given."""

    moves: Array
    """PARENT, EDGE, DESTINATION, DEPTH."""
    worth: Array
    """SCORE; and GAIN, the evidence alone."""
    applied: Array
    marks: Array
    """By depth: the steps that the engine has made, and the length of its log after each."""
    path: Array
    odds: Array
    """By destination, the prior of the moves that are being offered."""


@inlined
def novelty(states: float, found: int) -> float:
    """The prior weight of a new state, where each old one has weight 1."""
    return max(states - found, LEAST_NOVELTY)


def complete(engine: Engine, prior: Prior, width: int, most_states: int) -> float:
    """Bring the engine to the best automaton found, and return the evidence for its moves.

    A construction ends early, with trees undecided, at `most_states` or when it is halted.
    """
    depth = len(engine.blues) + 1
    size = min(width * depth, MOST_STEPS) + depth + width
    applied, marks, path = np.empty((3, depth + 1), np.int64)
    steps = Steps(
        np.empty((size, 4), np.int64),
        np.empty((size, 2)),
        applied,
        marks,
        path,
        np.empty(depth + 1),
    )
    return _search(engine, steps, prior, width, most_states)


@kernel
def _search(engine: Engine, steps: Steps, prior: Prior, width: int, most_states: int) -> float:
    moves, worth = steps.moves, steps.worth
    moves[0, DEPTH], worth[0, SCORE], worth[0, GAIN] = 0, 0.0, 0.0
    steps.applied[0], steps.marks[0] = 0, engine.registers[LOGGED]
    first, past, depth, best = 0, 1, 0, -1
    while first < past:
        if past + width + len(steps.path) > len(moves):
            width = 1
        end = past
        for step in range(first, past):
            depth = _walk(engine, steps, depth, step)
            edge = heaviest_blue(engine)
            full = get(engine, RED_COUNT) >= most_states or not has_room(engine)
            if edge and not full and not engine.halt[0]:
                end = _branch(engine, steps, prior, step, edge, past, end, width)
            elif best < 0 or worth[step, SCORE] > worth[best, SCORE]:
                best = step
            if engine.halt[0] and best >= 0:
                end = past
                break
        first, past = past, _tidy(steps, past, end)
    _walk(engine, steps, depth, best)
    return float(worth[best, GAIN])


@inner
def _walk(engine: Engine, steps: Steps, depth: int, step: int) -> int:
    """Bring the engine, which is `depth` moves deep, to a step. Returns the new depth."""
    goal = level = steps.moves[step, DEPTH]
    while level > depth or steps.applied[level] != step:
        steps.path[level] = step
        step, level = steps.moves[step, PARENT], level - 1
    undo(engine, steps.marks[level])
    for deeper in range(level + 1, goal + 1):
        step = steps.path[deeper]
        move(engine, steps.moves[step, EDGE], steps.moves[step, DESTINATION])
        steps.applied[deeper], steps.marks[deeper] = step, engine.registers[LOGGED]
    return int(goal)


@inner
def _branch(
    engine: Engine,
    steps: Steps,
    prior: Prior,
    step: int,
    edge: int,
    first: int,
    end: int,
    width: int,
) -> int:
    """Offer each move of an edge to the next beam, `first` to `end`, which is kept best first."""
    moves, worth, reds = steps.moves, steps.worth, get(engine, RED_COUNT)
    new = novelty(prior.states, reds)
    base, outputs = worth[step, SCORE] - math.log2(new + reds), len(engine.evidence.output_bits)
    if outputs:
        weigh_destinations(engine, edge, new, reds, steps.odds)
    for destination in range(PROMOTE, reds):
        gain = 0.0 if destination == PROMOTE else try_merge(engine, edge, destination)
        if gain == IMPOSSIBLE:
            continue
        score = 0.0 if destination == PROMOTE else _weighed(engine, prior, gain)
        if outputs:
            odds = steps.odds[reds if destination == PROMOTE else destination]
            score += worth[step, SCORE] + math.log2(odds)
        else:
            score += base + (math.log2(new) if destination == PROMOTE else 0.0)
        if end == first + width and score <= worth[end - 1, SCORE]:
            continue
        end = min(end + 1, first + width)
        at = end - 1
        moves[at, PARENT], moves[at, EDGE], moves[at, DESTINATION] = step, edge, destination
        moves[at, DEPTH] = moves[step, DEPTH] + 1
        worth[at, SCORE], worth[at, GAIN] = score, worth[step, GAIN] + gain
        while at > first and worth[at - 1, SCORE] < score:
            _swap(steps, at)
            at -= 1
        if engine.halt[0]:
            break
    return end


@inlined
def _weighed(engine: Engine, prior: Prior, gain: float) -> float:
    if prior.merge_bits == math.inf:
        return prior.trust * gain
    own = distinctive(engine, prior.merge_bits)
    return prior.trust * (own + math.log2(1 + max(gain - own, 0.0)))


@inner
def _tidy(steps: Steps, first: int, end: int) -> int:
    """Drop those far behind, and put relatives together so that the walks are short."""
    while end > first and steps.worth[end - 1, SCORE] < steps.worth[first, SCORE] - BEHIND_BITS:
        end -= 1
    for at in range(first + 1, end):
        while at > first and steps.moves[at - 1, PARENT] > steps.moves[at, PARENT]:
            _swap(steps, at)
            at -= 1
    return end


@inlined
def _swap(steps: Steps, at: int) -> None:
    moves, worth = steps.moves, steps.worth
    for field in range(4):
        moves[at - 1, field], moves[at, field] = moves[at, field], moves[at - 1, field]
    for field in range(2):
        worth[at - 1, field], worth[at, field] = worth[at, field], worth[at - 1, field]
