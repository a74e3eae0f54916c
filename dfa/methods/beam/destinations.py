"""A prior for where a Mealy machine's transitions go.

In real systems, a step with the same input and output tends to do the same in every state: stay
there, or go to one particular state. So each word has its own odds of a loop, and draws its other
destinations by a Chinese restaurant process. And many inputs commute, as they act on different
parts of a system: `b a` tends to end where `a b` does. A transition that few traces use is decided
by this.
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
COMMUTING = 40.0
"""How many times as likely a destination is if two inputs then commute."""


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
    odds[source] = 0.0
    _favour_commuting(engine, source, symbol, known, odds)
    staying = (loops + LOOP_PRIOR) / (loops + leaving + 2 * LOOP_PRIOR)
    total = 1e-9
    for rank in range(reds + 1):
        total += odds[rank]
    for rank in range(reds + 1):
        odds[rank] *= (1 - staying) / total
    odds[source] = staying


@inlined
def _favour_commuting(engine: Engine, source: int, symbol: int, known: int, odds: Array) -> None:
    """For each way into the source: where the symbol leads if it comes first."""
    reds = get(engine, RED_COUNT)
    for before in range(known):
        aside = _destination(engine, edge_of(engine, engine.reds[before], symbol))
        edge = get(engine, engine.reds[before] + FIRST_EDGE)
        while edge and aside < known and before != source:
            if get(engine, edge + TARGET) == engine.reds[source]:
                other = get(engine, edge + SYMBOL)
                to = _destination(engine, edge_of(engine, engine.reds[aside], other))
                if to < reds and other != symbol:
                    odds[to] = -abs(odds[to])
            edge = get(engine, edge + SIBLING)
    for rank in range(reds):  # the sign marks them, so that each is favoured once
        odds[rank] *= -COMMUTING if odds[rank] < 0 else 1.0


@inlined
def _destination(engine: Engine, edge: int) -> int:
    """Its rank or, for an edge that is missing or not decided, that of a new state."""
    target = get(engine, edge + TARGET)
    is_decided = edge != 0 and get(engine, target + ROW) != 0
    return rank_of(engine, target) if is_decided else get(engine, RED_COUNT)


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
