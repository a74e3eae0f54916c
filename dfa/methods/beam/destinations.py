"""A prior for where a Mealy machine's transitions go.

In real systems, a step with the same input and output tends to do the same in every state: stay
there, or go to one particular state. So each word has its own odds of a loop, and draws its other
destinations by a Chinese restaurant process. A transition that few traces use is decided by this.
"""

import math

from evogram.compiled import inlined, inner, kernel
from evogram.dfa.engine.merging import (
    FIRST_EDGE,
    OUTPUT,
    RED_COUNT,
    ROW,
    SIBLING,
    SYMBOL,
    TARGET,
    Engine,
    edge_of,
    get,
    rank_of,
)
from evogram.dfa.engine.strings import Array

LOOP_PRIOR = 0.1
"""Imagined transitions of each word that loop, and as many that do not."""
STATE_BITS = 10.0


@inner
def weigh_destinations(engine: Engine, edge: int, new: float, known: int, odds: Array) -> None:
    """Fill `odds` by rank, a new state last, from the transitions of the first `known` states.

    `new` is the weight of a new state, where each old one has weight 1.
    """
    reds, symbol, source, loops, leaving = (
        get(engine, RED_COUNT),
        get(engine, edge + SYMBOL),
        0,
        0,
        0,
    )
    for rank in range(reds + 1):
        odds[rank] = (1.0 if rank < reds else new) / max(reds - 1 + new, 1.0)
    for rank in range(reds):
        twin = edge_of(engine, engine.reds[rank], symbol)
        if twin == edge:
            source = rank
        elif twin and rank < known and get(engine, twin + OUTPUT) == get(engine, edge + OUTPUT):
            to = _destination(engine, twin)
            if to == rank:
                loops += 1
            elif to < reds:
                leaving += 1
                odds[to] += 1
    staying = (loops + LOOP_PRIOR) / (loops + leaving + 2 * LOOP_PRIOR)
    for rank in range(reds + 1):
        odds[rank] *= (1 - staying) / (leaving + 1)
    odds[source] = staying


@inlined
def _destination(engine: Engine, edge: int) -> int:
    """Its rank or, for an edge that is not decided, that of a new state."""
    target = get(engine, edge + TARGET)
    return rank_of(engine, target) if get(engine, target + ROW) else get(engine, RED_COUNT)


@kernel
def destination_bits(engine: Engine, odds: Array) -> float:
    """The cost of the states and decided transitions. The states' order does not matter."""
    reds = get(engine, RED_COUNT)
    bits = STATE_BITS * reds - math.lgamma(reds) / math.log(2)
    for rank in range(reds):
        edge = get(engine, engine.reds[rank] + FIRST_EDGE)
        while edge:
            weigh_destinations(engine, edge, 0.0, rank, odds)
            if _destination(engine, edge) < reds:
                bits -= math.log2(odds[_destination(engine, edge)])
            edge = get(engine, edge + SIBLING)
    return bits
