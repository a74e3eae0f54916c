"""Charges a grammar for pairs of neighbouring tokens that it allows and the corpus avoids.

A newcomer sees few sentences, and on few, "any tokens in any order" is the shortest description.
These pairs bring in what the whole corpus says against that, without parsing it.
"""

from __future__ import annotations

from typing import Any

from evogram.chart.layout import EDGE_KIND
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, START, Array
from evogram.compiled import inlined, inner, lowest_bit
from evogram.evolve.climb.workspace import Draft


@inner
def surprise_bits(draft: Draft, surprise: Array) -> float:
    """`surprise` has the charge for each pair of kinds of token. The draft must be tidy."""
    grammar, follows = draft.grammar, draft.follows
    for name in range(grammar.size[0].top):
        draft.census[name].first = draft.census[name].last = 0
    while _spread_edges(draft):
        pass
    for kind in range(len(follows)):
        follows[kind] = 0
    _meet(follows, 1 << EDGE_KIND, draft.census[START].first)
    _meet(follows, draft.census[START].last, 1 << EDGE_KIND)
    for r in range(grammar.size[0].rules):
        before = 0
        for i in range(grammar.rules[r].start, grammar.rules[r].end):
            slot = grammar.slots[i]
            first, last = _edges(draft, slot)
            _meet(follows, before | (last if slot.again > 0 else 0), first)
            before = last | (before if slot.skip > 0 else 0)
    bits = 0.0
    for kind in range(len(follows)):
        rest = follows[kind]
        while rest:
            bits += surprise[kind, lowest_bit(rest)]
            rest &= rest - 1
    return bits


@inlined
def _meet(follows: Array, left: int, right: int) -> None:
    while left:
        follows[lowest_bit(left)] |= right
        left &= left - 1


@inlined
def _edges(draft: Draft, slot: Any) -> tuple[int, int]:
    """The kinds of token that a slot can begin and end with. A class has those it has matched."""
    if slot.symbol < FIRST_CLASS:
        return draft.census[slot.symbol].first, draft.census[slot.symbol].last
    kinds = slot.seen if slot.symbol < FIRST_LITERAL else draft.terminals[slot.symbol].kind
    return kinds, kinds


@inlined
def _spread_edges(draft: Draft) -> bool:
    grammar, changed = draft.grammar, False
    for r in range(grammar.size[0].rules - 1, -1, -1):
        rule = grammar.rules[r]
        head, first, last, leading = draft.census[rule.head], 0, 0, True
        for i in range(rule.start, rule.end):
            slot = grammar.slots[i]
            begins, ends = _edges(draft, slot)
            first |= begins if leading else 0
            last = ends | (last if slot.skip > 0 else 0)
            leading &= slot.skip > 0
        changed |= (first & ~head.first | last & ~head.last) != 0
        head.first, head.last = head.first | first, head.last | last
    return changed
