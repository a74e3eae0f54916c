"""What the labels say about every merge that a partial automaton allows, all in one pass.

Each string runs through the known transitions until it waits at an open one with a suffix left.
For each such suffix, two sets of states are found: those from which it is known to be accepted,
and those from which it is known to be rejected. They follow from the sets of the suffix that is
one shorter, as bit masks. One look-up for each string then weighs its edge against all states.
"""

import math
from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, inner, kernel, lowest_bit
from evogram.dfa.engine.strings import Array, Strings
from evogram.dfa.methods.beam.completion import novelty
from evogram.dfa.methods.beam.suffixes import Suffixes

OPEN = -1
UNITS = 16
"""Evidence is counted in whole sixteenths of a bit, so that powers can be looked up."""
POWERS = np.exp2(np.arange(UNITS * 256) / UNITS)
LOOKAHEAD_WEIGHT = 0.75
"""The worth of evidence for merges not yet made: that of different edges overlaps."""
HEAVINESS = 1.0
"""The next edge is one whose choice is clear and that has many strings. This trades the two."""
EDGE, SUFFIX, VALID, WORTH = range(4)


class Odds(NamedTuple):
    states: float
    """How many states the target is thought to have."""
    units: Array
    """For each string, the evidence if its label agrees with another."""


class Scratch(NamedTuple):
    known: Array
    """By word of the mask, suffix and label: a set of states."""
    needed: Array
    order: Array
    """Which suffixes have sets, as flags and as a list."""
    sources: Array
    """By word, symbol, byte of a set and that byte's value: the states that lead into it."""
    waiting: Array
    """EDGE, SUFFIX, VALID and WORTH for each string at an open edge."""
    hits: Array
    path: Array
    load: Array
    refuted: Array
    support: Array
    """By edge (state * alphabet + symbol): its strings, states ruled out, evidence by state."""


class Lookaheads(NamedTuple):
    """For each automaton: its evidence so far, its next edge, and that edge's moves."""

    evidence: Array
    edges: Array
    prospects: Array
    """By destination, a new state last: the evidence with that move made, and that in sight."""


def new_scratch(strings: Strings, suffixes: Suffixes, most_states: int) -> Scratch:
    words, edges = (most_states + 63) // 64, most_states * strings.alphabet
    count = len(suffixes.shorter)
    return Scratch(
        known=np.zeros((words, count, 2), np.uint64),
        needed=np.zeros(count, np.uint8),
        order=np.empty(count + 1, np.uint32),
        sources=np.zeros((words, strings.alphabet, 8 * words, 256), np.uint64),
        waiting=np.empty((strings.size + 1, 4), np.uint32),
        hits=np.empty((strings.size + 1, 2), np.uint64),
        path=np.zeros(int(np.diff(strings.starts).max()) + 1, np.int64),
        load=np.empty(edges, np.int64),
        refuted=np.empty((words, edges), np.uint64),
        support=np.empty((edges, most_states), np.int32),
    )


@kernel
def survey(
    strings: Strings,
    suffixes: Suffixes,
    odds: Odds,
    scratch: Scratch,
    tables: Array,
    sizes: Array,
    lookaheads: Lookaheads,
    halt: Array,
) -> None:
    """Fill in the lookaheads. The edge stays OPEN for an automaton that is complete or wrong."""
    for i in range(len(tables)):
        if halt[0]:
            return
        words = (sizes[i] + 63) // 64
        count, agreed, last = _place(strings, suffixes, odds, scratch, tables[i])
        needed = _list_needed(suffixes, scratch, last)
        if agreed >= 0:
            _clear(scratch, tables[i], sizes[i], strings.alphabet)
            _propagate(suffixes, scratch, needed, sizes[i])
            _tally(scratch, count, words)
            lookaheads.evidence[i] = agreed / UNITS
            edge, lookahead = _choose(odds, scratch, sizes[i], strings.alphabet)
            lookaheads.edges[i] = edge
            if edge != OPEN:
                _list_moves(
                    scratch, edge, sizes[i], agreed / UNITS + lookahead, lookaheads.prospects[i]
                )
        for word in range(words):
            for suffix in scratch.order[:needed]:
                scratch.known[word, suffix, 0] = scratch.known[word, suffix, 1] = 0


@inlined
def _bit(state: int) -> np.uint64:
    return np.uint64(1) << np.uint64(state & 63)


@inner
def _place(
    strings: Strings, suffixes: Suffixes, odds: Odds, scratch: Scratch, table: Array
) -> tuple[int, int, int]:
    """Returns how many strings wait, the evidence (-1 if labels clash), and the last suffix."""
    known, waiting, path = scratch.known, scratch.waiting, scratch.path
    count = agreed = last = depth = state = edge = 0
    clash = np.uint64(0)
    for i in range(len(strings.shared)):
        start, length = strings.starts[i], strings.starts[i + 1] - strings.starts[i]
        if strings.shared[i] <= depth:  # otherwise it waits where the one before does
            depth = strings.shared[i]
            state = path[depth]
            while depth < length:
                edge = state * strings.alphabet + strings.symbols[start + depth]
                if table[edge] == OPEN:
                    break
                depth += 1
                path[depth] = state = table[edge]
        suffix, valid = suffixes.at[np.uint64(start + i + depth)], np.uint64(strings.accepted[i])
        word, bit = np.uint64(state >> 6), _bit(state)
        clash |= known[word, suffix, valid ^ np.uint64(1)] & bit
        repeated = (known[word, suffix, valid] & bit) != 0
        agreed += repeated * odds.units[i]
        known[word, suffix, valid] |= bit
        scratch.needed[suffix], last = 1, max(last, suffix)
        row = waiting[np.uint64(count)]
        row[EDGE], row[SUFFIX], row[VALID] = edge, suffixes.shorter[suffix], valid
        row[WORTH] = odds.units[i]
        count += (depth < length) & (not repeated)
    return count, -1 if clash else agreed, last


@inner
def _list_needed(suffixes: Suffixes, scratch: Scratch, last: int) -> int:
    """List the flagged suffixes and their own suffixes, longest first, and lower the flags."""
    needed, count = scratch.needed, 0
    for signed in range(last, -1, -1):
        suffix = np.uint64(signed)
        flag = needed[suffix]
        needed[suffixes.shorter[suffix]] |= flag
        needed[suffix], scratch.order[np.uint64(count)] = 0, suffix
        count += flag
    return count


@inner
def _clear(scratch: Scratch, table: Array, states: int, alphabet: int) -> None:
    sources, words, octets = scratch.sources, (states + 63) // 64, (states + 7) // 8
    for word in range(words):
        scratch.refuted[word, : states * alphabet] = 0
        for symbol in range(alphabet):
            for state in range(8 * octets):
                sources[word, symbol, state >> 3, 1 << (state & 7)] = 0
    for state in range(states):
        for symbol in range(alphabet):
            edge = state * alphabet + symbol
            scratch.load[edge], to = 0, table[edge]
            if to == OPEN:
                scratch.support[edge, :states] = 0
            else:
                sources[state >> 6, symbol, to >> 3, 1 << (to & 7)] |= _bit(state)
    for word in range(words):
        for symbol in range(alphabet):
            for octet in range(octets):
                _fill_unions(sources[word, symbol, octet])


@inlined
def _fill_unions(sets: Array) -> None:
    """From the sets of a byte's single bits, those of all its values."""
    for power in range(1, 8):
        bit = np.uint64(1 << power)
        single = sets[bit]
        for lower in range(np.uint64(1), bit):
            sets[bit + lower] = sets[lower] | single


@inner
def _propagate(suffixes: Suffixes, scratch: Scratch, needed: int, states: int) -> None:
    """With a constant number of bytes, the compiler unrolls the loops."""
    if states <= 24:
        _lengthen(suffixes, scratch, needed, 3)
    elif states <= 40:
        _lengthen(suffixes, scratch, needed, 5)
    elif states <= 64:
        _lengthen(suffixes, scratch, needed, 8)
    elif states <= 88:
        _lengthen(suffixes, scratch, needed, 11)
    else:
        _lengthen(suffixes, scratch, needed, (states + 7) // 8)


@inlined
def _lengthen(suffixes: Suffixes, scratch: Scratch, needed: int, octets: int) -> None:
    known, byte = scratch.known, np.uint64(255)
    for at in range(needed - 2, -1, -1):
        suffix = scratch.order[np.uint64(at)]
        shorter, symbol = suffixes.shorter[suffix], suffixes.first[suffix]
        for word in range((octets + 7) >> 3):
            sources = scratch.sources[word, symbol]
            rejecting = accepting = np.uint64(0)
            for octet in range(octets):
                shift = np.uint64(8 * (octet & 7))
                rejecting |= sources[octet, (known[octet >> 3, shorter, 0] >> shift) & byte]
                accepting |= sources[octet, (known[octet >> 3, shorter, 1] >> shift) & byte]
            known[word, suffix, 0] |= rejecting
            known[word, suffix, 1] |= accepting


@inner
def _tally(scratch: Scratch, count: int, words: int) -> None:
    waiting, hits = scratch.waiting, scratch.hits
    for word in range(words):
        known, refuted, found = scratch.known[word], scratch.refuted[word], 0
        for i in range(count):
            refuted[waiting[i, EDGE]] |= known[waiting[i, SUFFIX], np.uint64(waiting[i, VALID] ^ 1)]
            scratch.load[waiting[i, EDGE]] += word == 0
        for i in range(count):  # listed first, as a branch here would be hard to predict
            states = known[waiting[i, SUFFIX], waiting[i, VALID]] & ~refuted[waiting[i, EDGE]]
            hits[np.uint64(found), 0], hits[np.uint64(found), 1] = i, states
            found += states != 0
        for hit in range(found):
            row, states = waiting[hits[hit, 0]], hits[hit, 1]
            while states:
                state = np.uint64(64 * word) + lowest_bit(states)
                scratch.support[row[EDGE], state] += row[WORTH]
                states &= states - np.uint64(1)


@inner
def _choose(odds: Odds, scratch: Scratch, states: int, alphabet: int) -> tuple[int, float]:
    """The edge to decide next, and the evidence in sight at the others."""
    new = novelty(odds.states, states)
    new_bits, prior_bits = math.log2(new), math.log2(new + states)
    chosen, best, own, lookahead = OPEN, -math.inf, 0.0, 0.0
    for edge in range(states * alphabet):
        if not scratch.load[edge]:
            continue
        total, weighted = new, new * new_bits * UNITS
        for word in range((states + 63) // 64):
            left = ~scratch.refuted[word, edge] & (_bit(states) - np.uint64(1))
            if states >= 64 * word + 64:
                left = ~scratch.refuted[word, edge]
            while left:
                state = np.uint64(64 * word) + lowest_bit(left)
                units = min(scratch.support[edge, state], len(POWERS) - 1)
                total += POWERS[units]
                weighted += POWERS[units] * units
                left &= left - np.uint64(1)
        bits = math.log2(total)
        lookahead += bits - prior_bits
        entropy = bits - weighted / (UNITS * total)
        urgency = HEAVINESS * math.log2(scratch.load[edge]) - entropy
        if urgency > best:
            chosen, best, own = edge, urgency, bits - prior_bits
    return chosen, LOOKAHEAD_WEIGHT * (lookahead - own)


@inner
def _list_moves(scratch: Scratch, edge: int, states: int, base: float, prospects: Array) -> None:
    for state in range(states):
        if not scratch.refuted[state >> 6, edge] & _bit(state):
            prospects[state] = base + scratch.support[edge, state] / UNITS
    prospects[states] = base
