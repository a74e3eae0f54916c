"""Trakhtenbrot and Barzdin's method: breadth first, make the first merge that the labels allow."""

from evogram.compiled import kernel
from evogram.dfa.engine.merging import (
    IMPOSSIBLE,
    PROMOTE,
    RED_COUNT,
    Engine,
    edge_of,
    get,
    has_room,
    is_blue,
    move,
)


@kernel
def trakhtenbrot_barzdin(engine: Engine) -> None:
    moved = True
    while moved:  # a merge can give a state that was dealt with a new edge
        moved, rank = False, 0
        while rank < get(engine, RED_COUNT):
            for symbol in range(engine.alphabet):
                edge = edge_of(engine, engine.reds[rank], symbol)
                if not (edge and is_blue(engine, edge)):
                    continue
                if engine.halt[0] or not has_room(engine):
                    return
                moved = True
                for destination in range(get(engine, RED_COUNT)):
                    if move(engine, edge, destination) != IMPOSSIBLE:
                        break
                else:
                    move(engine, edge, PROMOTE)
            rank += 1
