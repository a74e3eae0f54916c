"""The compiled parser of the parts, and the description length of its trees.

A construct is a symbol in a role: an operand, or an operator before, behind or between operands.
Each unit is given its cheapest role that makes a sentence, and ranks then give the one tree, so a
parse takes linear time. A unit in a role that the grammar lacks is a hole: the stretches between
the holes are the sentence's partial parses.

A tree costs the bits for saying what fills each slot. Slots that are filled alike are cheap, as
each falls back on the constructs that many slots take.
"""

from math import inf, lgamma, log
from typing import Any, NamedTuple

import numpy as np

from evogram.chart.packed import NONE, Array, record
from evogram.chart.scoring import NO_TREE
from evogram.compiled import inlined, inner, kernel
from evogram.evolve.parts.corpus import ASSIGNMENT, BLOCK, BRACKET, DIVIDER, Sentences
from evogram.lexical.documents.scanner import BROKEN, SPACED

ATOM, PREFIX, POSTFIX, INFIX = range(ROLES := 4)
EAGER, RELUCTANT, MISSING, BARRED = 0.0, 1.2, 50.0, 1e6
"""What a role costs, in choosing among roles."""
JOINT_COSTS = (1.0, 1.0, 0.3, 0.3)
AGAINST_LAYOUT = 1.5  # for each step that an operator stands further from its left than its right
TIGHTEST = 40
TIGHT, _, SEPARATOR, LINE, LINES, BLOCKS = range(6)
"""An operator's width, going by the layout: it touches, is spaced, is spaced as a comma is, begins
or ends a line, stands at a line break, or divides a block."""
USUAL_RANKS = (34, 22, 16, 11, 6, 2)
"""By width, for a hole."""
LAYOUT_BITS = (0.0, 3.0, 2.0, 6.0, 8.0, 8.0)
"""By the width of an operator that stands in an operand of a narrower one."""
ROLE_WEIGHT = 2.0  # of the bits for a symbol's role: one that has several must need them
JOINT_BITS = 2.0  # within a line, an operator says more than mere neighbourhood does
AS_IF_INFIX_BITS = 8.0  # for a prefix that has an operand on both sides, and a space
GAP_PAIRS = 9
CONCENTRATION = 2.0

# By part and construct.
ENTRY = record("rank", "cost")
# By twice a unit's position for the joint before it, and one more for the unit itself.
# width: of the widest gap beside an operator within. how: by state, the role that led to it.
NODE = record("construct left right rank width how_0 how_1")
# holes, shortfall: weighted sums; the latter is the paper's, of LENGTH / MAXPARSE - 1.
# failed: units of sentences that have a hole. cells: of `counts`, that are listed in `cells`.
TOTALS = record("cells root", "holes shortfall failed layout")


class Tally(NamedTuple):
    counts: Array
    """By slot and construct. A construct has two slots; those of the parts come last."""
    listed: Array
    cells: Array
    missed: Array
    """By part and construct, its holes."""
    gaps: Array
    """By construct, how often it has each pair of gaps towards its operands."""
    totals: Array
    nodes: Array
    stack: Array
    slots: Array
    fillers: Array


def new_tally(data: Sentences, table: Array) -> Tally:
    parts, constructs = table.shape
    shape = 2 * constructs + parts, constructs
    room = 2 * int((data.sentences["end"] - data.sentences["start"]).max(initial=0)) + 2
    return Tally(
        np.zeros(shape),
        np.zeros(shape, np.bool_),
        np.zeros(shape[0] * shape[1], np.int64),
        np.zeros(table.shape),
        np.zeros((constructs, GAP_PAIRS)),
        np.zeros(1, TOTALS),
        np.zeros(room, NODE),
        np.zeros(room, np.int64),
        np.zeros(shape[0]),
        np.zeros(constructs),
    )


@kernel
def recount(data: Sentences, chosen: Array, table: Array, sign: float, tally: Tally) -> float:
    """Add the trees of some sentences to the tally, or take them out. Returns the bits of all.

    The last sentence's tree stays in `nodes`, with its root in `totals`.
    """
    for s in chosen:
        _choose_roles(data, s, table, tally.nodes)
        _build(data, s, table, sign * data.sentences[s].weight, tally)
    return _bits(tally) if sign > 0 else 0.0


@kernel
def copy_tally(source: Tally, target: Tally) -> None:
    width = source.counts.shape[1]
    for at in range(target.totals[0].cells):
        slot, construct = divmod(target.cells[at], width)
        target.counts[slot, construct], target.listed[slot, construct] = 0.0, False
    for at in range(source.totals[0].cells):
        target.cells[at] = source.cells[at]
        slot, construct = divmod(source.cells[at], width)
        target.counts[slot, construct] = source.counts[slot, construct]
        target.listed[slot, construct] = True
    for construct in range(width):
        for pair in range(GAP_PAIRS):
            target.gaps[construct, pair] = source.gaps[construct, pair]
    target.totals[0] = source.totals[0]


@inner
def _choose_roles(data: Sentences, s: int, table: Array, nodes: Array) -> None:
    """Viterbi's algorithm on two states: an operand is due (0), or one has just ended (1)."""
    sentence = data.sentences[s]
    length, due, ended = sentence.end - sentence.start, 0.0, inf
    for k in range(length):
        unit, node = data.units[sentence.start + k], nodes[2 * k + 1]
        before = min(unit.gap, BROKEN) if k else 0
        after = min(data.units[sentence.start + k + 1].gap, BROKEN) if k + 1 < length else BROKEN
        joined = ended + JOINT_COSTS[unit.gap]
        nodes[2 * k].construct = ROLES * unit.gap + INFIX if joined < due else NONE
        due, first = min(due, joined), ROLES * unit.symbol
        atom = due + table[sentence.part, first + ATOM].cost
        prefix = due + table[sentence.part, first + PREFIX].cost + 0.2 * (after == BROKEN)
        postfix = ended + table[sentence.part, first + POSTFIX].cost
        postfix += 2 * AGAINST_LAYOUT * (before == BROKEN)
        infix = ended + table[sentence.part, first + INFIX].cost
        infix += AGAINST_LAYOUT * (max(before - after, 0) + (before == BROKEN)) + 0.4 * (
            after == BROKEN
        )
        node.how_0, due = (PREFIX, prefix) if prefix < infix else (INFIX, infix)
        node.how_1, ended = (ATOM, atom) if atom < postfix else (POSTFIX, postfix)
    has_ended = True
    for k in range(length - 1, -1, -1):
        node = nodes[2 * k + 1]
        role = node.how_1 if has_ended else node.how_0
        node.construct = ROLES * data.units[sentence.start + k].symbol + role
        if role >= POSTFIX:
            nodes[2 * k].construct = NONE
        has_ended = role >= POSTFIX or nodes[2 * k].construct != NONE


@inner
def _build(data: Sentences, s: int, table: Array, weight: float, tally: Tally) -> None:
    """The shunting-yard algorithm. Operators of one rank group to the left."""
    sentence, totals, stack = data.sentences[s], tally.totals[0], tally.stack
    length, operand, waiting = sentence.end - sentence.start, NONE, 0
    stretch = widest = 0
    for n in range(2 * length):
        node = tally.nodes[n]
        if node.construct == NONE:
            continue
        entry, role, k = table[sentence.part, node.construct], node.construct % ROLES, n // 2
        node.left = node.right = NONE
        unit = data.units[sentence.start + k]
        before = after = min(unit.gap, BROKEN)
        if n & 1:
            after = (
                min(data.units[sentence.start + k + 1].gap, BROKEN) if k + 1 < length else BROKEN
            )
        node.width = _width(role, unit, before, after)
        before *= role >= POSTFIX
        node.rank = entry.rank if entry.cost < MISSING else USUAL_RANKS[node.width]
        if n & 1:
            tally.gaps[node.construct, 3 * before + after * (role & 1)] += weight
            is_joined = tally.nodes[n - 1].construct != NONE and unit.gap == SPACED
            if role == PREFIX and is_joined and after == SPACED:
                totals.layout += weight * AS_IF_INFIX_BITS
        elif before < BROKEN:
            totals.layout += weight * JOINT_BITS
        stretch = 0 if entry.cost >= MISSING else stretch + (n & 1)
        widest = max(widest, stretch)
        if entry.cost >= MISSING:
            totals.holes += weight
            tally.missed[sentence.part, node.construct] += weight
        if role >= POSTFIX:
            while waiting and tally.nodes[stack[waiting - 1]].rank >= node.rank:
                waiting -= 1
                operand = _fill(tally, stack[waiting], 1, operand, weight)
            _fill(tally, n, 0, operand, weight)
        if role & 1:
            stack[waiting], waiting = n, waiting + 1
        else:
            operand = n
    for at in range(waiting - 1, -1, -1):
        operand = _fill(tally, stack[at], 1, operand, weight)
    totals.root = operand
    _count(tally, 2 * table.shape[1] + sentence.part, tally.nodes[operand].construct, weight)
    if widest < length:
        totals.shortfall += weight * (length / max(widest, NO_TREE) - 1)
        totals.failed += weight * length


@inner
def _fill(tally: Tally, parent: int, side: int, child: int, weight: float) -> int:
    """Make a node the left (0) or right (1) operand of another, and return that one."""
    outer, own = tally.nodes[parent], tally.nodes[child]
    outer.left, outer.right = (outer.left, child) if side else (child, NONE)
    _count(tally, 2 * outer.construct + side, own.construct, weight)
    if own.width > outer.width:
        tally.totals[0].layout += weight * LAYOUT_BITS[own.width]
    return parent


@inlined
def _width(role: int, unit: Any, before: int, after: int) -> int:
    if role == ATOM:
        return LINE if unit.sort == BLOCK else TIGHT
    if unit.sort == DIVIDER:
        return BLOCKS
    if (role >= POSTFIX and before == BROKEN) or (role & 1 and after == BROKEN):
        return LINES
    if role == PREFIX:
        return LINE if before == BROKEN and after == SPACED else after
    if role == POSTFIX:
        return LINE if after == BROKEN and (before == SPACED or unit.sort != BRACKET) else before
    is_loose = before < after or (after == SPACED and unit.sort == ASSIGNMENT)
    return SEPARATOR if is_loose else max(before, after)


@inlined
def _count(tally: Tally, slot: int, construct: int, weight: float) -> None:
    tally.counts[slot, construct] += weight
    if not tally.listed[slot, construct]:
        tally.listed[slot, construct] = True
        tally.cells[tally.totals[0].cells] = slot * tally.counts.shape[1] + construct
        tally.totals[0].cells += 1


@inner
def _bits(tally: Tally) -> float:
    totals, width, kept = tally.totals[0], tally.counts.shape[1], 0
    for slot in range(len(tally.slots)):
        tally.slots[slot] = 0.0
    for construct in range(width):
        tally.fillers[construct] = 0.0
    for at in range(totals.cells):
        slot, construct = divmod(tally.cells[at], width)
        if tally.counts[slot, construct] < 0.5:
            tally.counts[slot, construct], tally.listed[slot, construct] = 0.0, False
            continue
        tally.cells[kept], kept = tally.cells[at], kept + 1
        tally.slots[slot] += tally.counts[slot, construct]
        tally.fillers[construct] += 1
    totals.cells, nats = kept, 0.0
    for at in range(kept):
        slot, construct = divmod(tally.cells[at], width)
        prior = CONCENTRATION * tally.fillers[construct] / kept
        nats += lgamma(prior) - lgamma(prior + tally.counts[slot, construct])
    for total in tally.slots:
        nats += lgamma(CONCENTRATION + total) - lgamma(CONCENTRATION) if total else 0.0
    for symbol in range(width // ROLES):
        uses = 0.0
        for construct in range(ROLES * symbol, ROLES * symbol + ROLES):
            own = 0.0
            for count in tally.gaps[construct]:
                own, nats = own + count, nats - _entropy_term(count)
            uses, nats = uses + own, nats + (1 - ROLE_WEIGHT) * _entropy_term(own)
        nats += ROLE_WEIGHT * _entropy_term(uses)
    return float(nats / log(2.0) + totals.layout)


@inlined
def _entropy_term(count: float) -> float:
    return count * log(count) if count > 0.5 else 0.0
