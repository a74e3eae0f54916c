"""State merging by a user's own score, written in plain Python."""

from collections.abc import Callable
from typing import NamedTuple

from evogram.compiled import kernel
from evogram.dfa.engine import merging
from evogram.dfa.engine.merging import Engine
from evogram.dfa.engine.strings import Array


class Side(NamedTuple):
    """One node of each pair that a merge folds together. All are counts of distinct strings."""

    accepted: Array
    rejected: Array
    """The valid and the invalid strings that end at it."""


class Merge(NamedTuple):
    """A merge that the labels allow."""

    agreements: int
    """Labels that fall together: the score of the evidence-driven heuristic."""
    strings: int
    """Those that use the transition which is being decided."""
    red: Side
    blue: Side
    """The nodes that stay and those that go, before the merge, its own two first."""


Score = Callable[[Merge], float | None]
"""The higher the better. None forbids the merge."""


def merge_by(engine: Engine, score: Score) -> None:
    """Until none is left, promote an edge that has no allowed merge, or make the best merge."""
    while not engine.halt[0] and (blues := engine.blues[: _open_edges(engine)].tolist()):
        merges: list[tuple[float, int, int]] = []
        for edge in blues:
            allowed = _scored(engine, edge, score)
            if not allowed:
                merges = [(0.0, edge, merging.PROMOTE)]
                break
            merges += allowed
        if not engine.halt[0]:
            _move(engine, *max(merges, key=lambda merge: merge[0])[1:], True)


def _scored(engine: Engine, edge: int, score: Score) -> list[tuple[float, int, int]]:
    cells, found, fields = engine.cells, [], (merging.ACCEPTED, merging.REJECTED)
    for rank in range(cells[merging.RED_COUNT]):
        if engine.halt[0] or (count := _move(engine, edge, rank, False)) == merging.IMPOSSIBLE:
            continue
        red, blue = (
            Side(*(cells[nodes + field].astype(int) for field in fields))
            for nodes in engine.queue[: engine.registers[merging.PAIRS]].reshape(-1, 2).T
        )
        value = score(Merge(int(count), int(cells[edge + merging.USES]), red, blue))
        if value is not None:
            found.append((value, edge, rank))
    return found


@kernel
def _open_edges(engine: Engine) -> int:
    return merging.list_blues(engine) if merging.has_room(engine) else 0


@kernel
def _move(engine: Engine, edge: int, destination: int, keep: bool) -> float:
    if keep:
        return merging.move(engine, edge, destination)
    return merging.try_merge(engine, edge, destination)
