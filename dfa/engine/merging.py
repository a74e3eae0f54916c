"""The red-blue merging engine. A method only chooses its next move.

It starts as the prefix tree. Red nodes are the states found so far. An edge from a red node to
another kind is blue, and has a tree below it. A move decides a blue edge: it either promotes the
tree's root to red, or points the edge at a red node and folds the tree into the automaton.

Everything that a move changes is in `cells`, and each change is logged so that it can be undone.
A node and the tree edge into it share one record there, and are named by its offset; 0 is none.
After the records come the red nodes' rows, which give their edge for each symbol.
"""

import math
from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, inner
from evogram.dfa.engine.evidence import Evidence, label_bits, shared_option_bits, state_bits
from evogram.dfa.engine.strings import Array

SYMBOL, SIBLING, TARGET, USES = range(4)
"""An edge's fields. USES counts the strings on it; for frequencies, only the valid ones; for
outputs, the steps that they make from here on."""
FIRST_EDGE, ROW, ACCEPTED, REJECTED, VISITS, OPTIONS = range(4, 10)
"""A node's fields. ROW is 0 unless it is red. The last two are kept for frequencies only."""
OUTPUT, LEAD = VISITS, OPTIONS
"""In their place, for outputs: the edge's `input/output` word, and the votes by which it leads."""
MOST_USES = 2**31 - 1
ACCEPTS, REJECTS, RECORD = 10, 12, 14
"""A node's masks, of two cells each, with a bit for each short suffix that is known to be accepted
or rejected from it. They may miss some, and let most impossible merges fail at first sight."""
RED_COUNT, ROOT = 0, RECORD
LOGGED, PAIRS, RANDOM = range(3)
"""Registers: the length of the log, that of the last fold's queue, and the generator's state."""
PROMOTE = -1
"""The destination of a move that makes a new state. Otherwise it is a red node's rank."""
IMPOSSIBLE = -math.inf
HOPELESS_BITS = -24.0
"""A trial merge is given up once its evidence has sunk this low."""


class Engine(NamedTuple):
    cells: Array
    masks: Array
    """The same memory, in words of two cells."""
    log: Array
    """Offsets in `cells`, each followed by the value that it had."""
    queue: Array
    """Pairs of nodes to fold: one that stays, then one that goes."""
    parents: Array
    gains: Array
    """For each pair: the one that led to it, and its own evidence."""
    reds: Array
    blues: Array
    registers: Array
    halt: Array
    """Set from outside, to make a method return early."""
    rows: int
    alphabet: int
    evidence: Evidence


@inlined
def _read(array: Array, offset: int) -> int:
    """An unsigned index spares numba the test for counting from the end."""
    return np.int64(array[np.uint64(offset)])  # type: ignore[return-value]


@inlined
def get(engine: Engine, offset: int) -> int:
    return _read(engine.cells, offset)


@inlined
def _put(engine: Engine, offset: int, value: int) -> None:
    top = engine.registers[LOGGED]
    engine.log[np.uint64(top)] = offset
    engine.log[np.uint64(top + 1)] = get(engine, offset)
    engine.registers[LOGGED] = top + 2
    engine.cells[np.uint64(offset)] = value


@inlined
def undo(engine: Engine, mark: int) -> None:
    """Go back to when the log had this length."""
    top = engine.registers[LOGGED]
    while top > mark:
        top -= 2
        engine.cells[engine.log[np.uint64(top)]] = engine.log[np.uint64(top + 1)]
    engine.registers[LOGGED] = mark


@inlined
def edge_of(engine: Engine, node: int, symbol: int) -> int:
    row = get(engine, node + ROW)
    if row:
        return get(engine, row + symbol)
    edge = get(engine, node + FIRST_EDGE)
    while edge and get(engine, edge + SYMBOL) != symbol:
        edge = get(engine, edge + SIBLING)
    return edge


@inlined
def is_blue(engine: Engine, edge: int) -> bool:
    """For an edge of a red node. One that no counted string uses needs no decision."""
    return get(engine, edge + USES) > 0 and get(engine, get(engine, edge + TARGET) + ROW) == 0


@inlined
def _mask(engine: Engine, offset: int) -> np.uint64:
    return np.uint64(engine.masks[np.uint64(offset) >> np.uint64(1)])


@inlined
def clash_in_sight(engine: Engine, one: int, other: int) -> bool:
    """Whether the masks show that two nodes cannot be one state."""
    forth = _mask(engine, one + ACCEPTS) & _mask(engine, other + REJECTS)
    return bool(forth | _mask(engine, one + REJECTS) & _mask(engine, other + ACCEPTS))


@inlined
def rank_of(engine: Engine, red: int) -> int:
    return (get(engine, red + ROW) - engine.rows) // engine.alphabet


@inlined
def has_room(engine: Engine) -> bool:
    """Whether another state can be made."""
    spare = len(engine.log) - engine.registers[LOGGED]
    return bool(get(engine, RED_COUNT) < len(engine.reds) and spare > 2 * engine.alphabet + 8)


@inner
def list_blues(engine: Engine) -> int:
    """Fill `blues`, those of older states first, and return their number."""
    count = 0
    for rank in range(get(engine, RED_COUNT)):
        edge = get(engine, engine.reds[rank] + FIRST_EDGE)
        while edge:
            if is_blue(engine, edge):
                engine.blues[count] = edge
                count += 1
            edge = get(engine, edge + SIBLING)
    return count


@inner
def heaviest_blue(engine: Engine) -> int:
    best, most = 0, 0
    for edge in engine.blues[: list_blues(engine)]:
        if get(engine, edge + USES) > most:
            best, most = edge, get(engine, edge + USES)
    return best


@inner
def move(engine: Engine, edge: int, destination: int) -> float:
    """Decide a blue edge, and return the evidence. An impossible move changes nothing."""
    if destination == PROMOTE:
        promote(engine, get(engine, edge + TARGET))
        return 0.0
    mark = engine.registers[LOGGED]
    gain = _fold(engine, edge, engine.reds[destination], False)
    if gain == IMPOSSIBLE:
        undo(engine, mark)
    else:
        _join_masks(engine)
    return gain


@inlined
def try_merge(engine: Engine, edge: int, rank: int) -> float:
    if clash_in_sight(engine, engine.reds[rank], get(engine, edge + TARGET)):
        return IMPOSSIBLE
    mark = engine.registers[LOGGED]
    gain = _fold(engine, edge, engine.reds[rank], True)
    undo(engine, mark)
    return gain


@inlined
def distinctive(engine: Engine, merge_bits: float) -> float:
    """The evidence of the last fold that a new state could not have had by merges further down.

    Such a merge has its own price, so that is the most that a subtree can add to its parent.
    """
    gains = engine.gains
    for signed in range(engine.registers[PAIRS] // 2 - 1, 0, -1):
        pair = np.uint64(signed)
        gains[engine.parents[pair]] += min(gains[pair], merge_bits)
    return float(gains[0])


@inner
def promote(engine: Engine, node: int) -> None:
    rank = get(engine, RED_COUNT)
    row = engine.rows + rank * engine.alphabet
    engine.reds[rank] = node
    _put(engine, RED_COUNT, rank + 1)
    _put(engine, node + ROW, row)
    edge = get(engine, node + FIRST_EDGE)
    while edge:
        _put(engine, row + get(engine, edge + SYMBOL), edge)
        edge = get(engine, edge + SIBLING)


@inner
def _fold(engine: Engine, blue: int, red: int, trial: bool) -> float:
    """Breadth first, since short strings are the likeliest to be known on both sides."""
    queue, evidence = engine.queue, engine.evidence
    queue[0], queue[1] = red, get(engine, blue + TARGET)
    _put(engine, blue + TARGET, red)
    done, queued, gain = 0, 2, 0.0
    while done < queued:
        stays, goes = _read(queue, done), _read(queue, done + 1)
        pair, own, done = np.uint64(done >> 1), 0.0, done + 2
        if engine.registers[LOGGED] + 4 * queued + 8 * engine.alphabet + 24 > len(engine.log):
            return IMPOSSIBLE
        if evidence.frequencies and get(engine, goes + VISITS):
            own += _join_choices(engine, stays, goes)
        if get(engine, goes + ACCEPTED) | get(engine, goes + REJECTED):
            own += _join_labels(engine, stays, goes)
        engine.gains[pair] = own
        gain += own
        if gain < HOPELESS_BITS and (trial or gain == IMPOSSIBLE):
            return IMPOSSIBLE
        edge = get(engine, goes + FIRST_EDGE)
        while edge:
            following = get(engine, edge + SIBLING)
            twin = edge_of(engine, stays, get(engine, edge + SYMBOL))
            if twin:
                if len(evidence.output_bits):
                    agreement = _join_outputs(engine, twin, edge)
                    if agreement == IMPOSSIBLE:
                        return IMPOSSIBLE
                    engine.gains[pair] += agreement
                    gain += agreement
                one, other = get(engine, twin + TARGET), get(engine, edge + TARGET)
                if clash_in_sight(engine, one, other):
                    return IMPOSSIBLE
                queue[np.uint64(queued)], queue[np.uint64(queued + 1)] = one, other
                engine.parents[np.uint64(queued >> 1)] = pair
                queued += 2
                if evidence.frequencies or not trial:
                    uses = get(engine, twin + USES) + get(engine, edge + USES)
                    _put(engine, twin + USES, min(uses, MOST_USES))
            else:
                _attach(engine, stays, edge)
            edge = following
    engine.registers[PAIRS] = queued
    return gain


@inlined
def _join_masks(engine: Engine) -> None:
    for at in range(0, engine.registers[PAIRS], 2):
        stays, goes = _read(engine.queue, at), _read(engine.queue, at + 1)
        for field in range(ACCEPTS, RECORD):
            joined = get(engine, stays + field) | get(engine, goes + field)
            if joined != get(engine, stays + field):
                _put(engine, stays + field, joined)


@inlined
def _attach(engine: Engine, node: int, edge: int) -> None:
    _put(engine, edge + SIBLING, get(engine, node + FIRST_EDGE))
    _put(engine, node + FIRST_EDGE, edge)
    if get(engine, node + ROW):
        _put(engine, get(engine, node + ROW) + get(engine, edge + SYMBOL), edge)


@inlined
def _join_labels(engine: Engine, stays: int, goes: int) -> float:
    evidence = engine.evidence
    yes, no = get(engine, stays + ACCEPTED), get(engine, stays + REJECTED)
    more_yes, more_no = get(engine, goes + ACCEPTED), get(engine, goes + REJECTED)
    if evidence.mistake_bits == 0:
        if yes + more_yes and no + more_no:
            return IMPOSSIBLE
        gain = evidence.accept_bits if yes else evidence.reject_bits if no else 0.0
    else:
        apart = label_bits(evidence, yes, no) + label_bits(evidence, more_yes, more_no)
        gain = apart - label_bits(evidence, yes + more_yes, no + more_no)
    if more_yes:
        _put(engine, stays + ACCEPTED, yes + more_yes)
    if more_no:
        _put(engine, stays + REJECTED, no + more_no)
    return gain


@inlined
def _join_outputs(engine: Engine, stays: int, goes: int) -> float:
    evidence = engine.evidence
    output, other = get(engine, stays + OUTPUT), get(engine, goes + OUTPUT)
    if evidence.mistake_bits == 0:
        return float(evidence.output_bits[np.uint64(output)]) if output == other else IMPOSSIBLE
    lead, votes = get(engine, stays + LEAD), get(engine, goes + LEAD)
    if output == other:
        _put(engine, stays + LEAD, lead + votes)
        return float(evidence.output_bits[np.uint64(output)])
    _put(engine, stays + LEAD, abs(lead - votes))
    if votes > lead:
        _put(engine, stays + OUTPUT, other)
    dropped = evidence.output_bits[np.uint64(output if votes > lead else other)]
    return float(dropped - min(lead, votes) * evidence.mistake_bits)


@inlined
def _join_choices(engine: Engine, stays: int, goes: int) -> float:
    evidence, gain, shared = engine.evidence, 0.0, 0
    stops, more_stops = get(engine, stays + ACCEPTED), get(engine, goes + ACCEPTED)
    if stops and more_stops:
        gain, shared = shared_option_bits(evidence, engine.alphabet, stops, more_stops), 1
    edge = get(engine, goes + FIRST_EDGE)
    while edge:
        symbol, more = get(engine, edge + SYMBOL), get(engine, edge + USES)
        twin = edge_of(engine, stays, symbol) if more else 0
        if twin and get(engine, twin + USES):
            gain += shared_option_bits(evidence, symbol, get(engine, twin + USES), more)
            shared += 1
        edge = get(engine, edge + SIBLING)
    visits, more_visits = get(engine, stays + VISITS), get(engine, goes + VISITS)
    options, more_options = get(engine, stays + OPTIONS), get(engine, goes + OPTIONS)
    gain += state_bits(evidence, visits, options) + state_bits(evidence, more_visits, more_options)
    _put(engine, stays + VISITS, visits + more_visits)
    _put(engine, stays + OPTIONS, options + more_options - shared)
    return gain - state_bits(evidence, visits + more_visits, options + more_options - shared)


@inlined
def random_below(engine: Engine, bound: int) -> int:
    """The high bits of a linear congruential generator, with Knuth's constants."""
    state = np.uint64(np.int64(engine.registers[RANDOM])) * np.uint64(6364136223846793005)
    state += np.uint64(1442695040888963407)
    engine.registers[RANDOM] = np.int64(state)
    return (np.int64(state >> np.uint64(33)) * bound) >> 31  # type: ignore[return-value]
