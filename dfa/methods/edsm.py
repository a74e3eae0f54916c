"""The evidence-driven heuristic, as in figure 2 of Juillé and Pollack.

A merge that is impossible stays so, and is not tried twice. A merge count is at most the number of
strings on the edge, so the counts of an edge with fewer than the best so far are not needed.
"""

from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, inner, kernel
from evogram.dfa.engine.merging import (
    FIRST_EDGE,
    IMPOSSIBLE,
    PROMOTE,
    RECORD,
    RED_COUNT,
    SIBLING,
    USES,
    Engine,
    get,
    has_room,
    list_blues,
    move,
    random_below,
    try_merge,
)
from evogram.dfa.engine.strings import Array

MOST_ROWS, MOST_COLUMNS = 8192, 2048
SLOT, FIRST_VALID, SURE_SINCE, DEPTH = range(4)


class Notes(NamedTuple):
    edges: Array
    """By edge: its row in `refused` (from 1), its first valid destination, the number of merges
    when that was last checked (from 1), and the depth of its state."""
    refused: Array
    moves: Array
    """The edge and destination of each move that was made."""


def new_notes(engine: Engine) -> Notes:
    nodes = len(engine.blues)
    return Notes(
        np.empty((nodes + 1, 4), np.int32),
        np.empty((min(nodes, MOST_ROWS) + 1, min(nodes, MOST_COLUMNS)), np.bool_),
        np.empty((nodes, 2), np.int64),
    )


def edsm(engine: Engine, notes: Notes | None = None) -> Array:
    """Finish the engine's construction. Returns the moves, which last until `notes` are reused."""
    notes = notes or new_notes(engine)
    notes.edges.fill(0)
    return notes.moves[: _construct(engine, notes)]


@kernel
def _construct(engine: Engine, notes: Notes) -> int:
    made, merges, slots = 0, 1, 0
    while has_room(engine) and not engine.halt[0]:
        blues = engine.blues[: list_blues(engine)]
        if not len(blues):
            break
        for edge in blues:
            if not notes.edges[edge // RECORD, SLOT] and slots + 1 < len(notes.refused):
                slots += 1
                notes.edges[edge // RECORD, SLOT] = slots
                for rank in range(notes.refused.shape[1]):  # most rows are never used
                    notes.refused[slots, rank] = False
        _find_depths(engine, notes)
        edge, destination = _forced(engine, notes, blues, merges), PROMOTE
        if not edge:
            edge, destination = _best_merge(engine, notes, blues)
            merges += 1
        if engine.halt[0]:
            break
        move(engine, edge, destination)
        notes.moves[made, 0], notes.moves[made, 1] = edge, destination
        made += 1
    return made


@inner
def _find_depths(engine: Engine, notes: Notes) -> None:
    """A state is made from an older one, so one pass in their order finds all."""
    for rank in range(get(engine, RED_COUNT)):
        red = engine.reds[rank]
        depth = notes.edges[red // RECORD, DEPTH] + 1
        edge = get(engine, red + FIRST_EDGE)
        while edge:
            notes.edges[edge // RECORD, DEPTH] = depth
            edge = get(engine, edge + SIBLING)


@inlined
def _merge_count(engine: Engine, notes: Notes, edge: int, rank: int) -> float:
    slot = notes.edges[edge // RECORD, SLOT]
    noted = slot > 0 and rank < notes.refused.shape[1]
    if noted and notes.refused[slot, rank]:
        return IMPOSSIBLE
    count = try_merge(engine, edge, rank)
    if noted and count == IMPOSSIBLE:
        notes.refused[slot, rank] = True
    return count


@inner
def _forced(engine: Engine, notes: Notes, blues: Array, merges: int) -> int:
    """The shallowest edge that can go to no state, or 0."""
    chosen, least, ties, reds = 0, 0, 0, get(engine, RED_COUNT)
    for edge in blues:
        note = notes.edges[edge // RECORD]
        if engine.halt[0] or (chosen and note[DEPTH] > least):
            continue
        while note[SURE_SINCE] != merges and note[FIRST_VALID] < reds:
            if _merge_count(engine, notes, edge, note[FIRST_VALID]) == IMPOSSIBLE:
                note[FIRST_VALID] += 1
            else:
                note[SURE_SINCE] = merges
        if note[FIRST_VALID] == reds:
            ties = ties + 1 if chosen and note[DEPTH] == least else 1
            if random_below(engine, ties) == 0:
                chosen, least = edge, note[DEPTH]
    return chosen


@inner
def _best_merge(engine: Engine, notes: Notes, blues: Array) -> tuple[int, int]:
    chosen, destination, most, ties = 0, 0, -1.0, 0
    for edge in blues:
        uses = get(engine, edge + USES)
        if uses + 1 < most or engine.halt[0]:
            continue
        for rank in range(notes.edges[edge // RECORD, FIRST_VALID], get(engine, RED_COUNT)):
            count = _merge_count(engine, notes, edge, rank) + uses / (uses + 1)  # to break ties
            if count >= most:
                ties = ties + 1 if count == most else 1
                if random_below(engine, ties) == 0:
                    chosen, destination, most = edge, rank, count
    return chosen, destination
