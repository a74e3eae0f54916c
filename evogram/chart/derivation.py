"""Reads the best parse out of a chart: its use of the rules, and the rules that its holes need."""

from __future__ import annotations

from evogram.chart.layout import Chart, Lattice
from evogram.chart.packed import FIRST_CLASS, NONE, ONCE, Packed, add_rule, push
from evogram.chart.parser import HOLE_NODE
from evogram.compiled import inlined, inner

WELL_SEEN = 2.0  # a tally past which one more use is no news
GOLDEN = 40503  # its multiples spread evenly over 16 bits


@inlined
def _constituents(chart: Chart, root: int) -> int:
    """List the parse's nonterminal constituents in `chart.tree`, and count them."""
    chart.tree[0], done, found = root, 0, 1
    while done < found:
        k = chart.nodes[chart.tree[done]].child
        done += 1
        while k != NONE:
            child = chart.nodes[k].child
            if chart.nodes[child].what >> 1 < FIRST_CLASS:
                chart.tree[found] = child
                found += 1
            k = chart.nodes[k].left
    return found


@inlined
def repeat_bit(slot: int) -> int:
    return (slot + 32) & 63


@inner
def clear_tallies(chart: Chart, grammar: Packed) -> None:
    chart.info[0].spelled = 0.0
    for r in range(grammar.size[0].rules):
        grammar.rules[r].tally = 0.0
    for i in range(grammar.size[0].slots):
        slot = grammar.slots[i]
        slot.taken, slot.repeats, slot.blame, slot.seen = 0.0, 0.0, 0, 0


@inner
def tally(chart: Chart, lattice: Lattice, grammar: Packed, root: int, weight: float) -> bool:
    """Count the parse's choices. Says whether it made one that had hardly been seen."""
    news, spelled = False, 0.0
    for t in range(_constituents(chart, root)):
        constituent, seen = chart.nodes[chart.tree[t]], 0
        k = constituent.child
        rule = grammar.rules[grammar.slots[chart.nodes[k].what >> 1].rule]
        news |= rule.tally < WELL_SEEN
        rule.tally += weight
        while k != NONE:
            item = chart.nodes[k]
            slot, child = grammar.slots[item.what >> 1], chart.nodes[item.child]
            if item.left != NONE and chart.nodes[item.left].what == item.what:
                news |= slot.repeats < WELL_SEEN
                slot.repeats += weight
                seen |= 1 << repeat_bit(item.what >> 1)
            else:
                news |= slot.taken < WELL_SEEN
                slot.taken += weight
                seen |= 1 << (item.what >> 1 & 63)
            if slot.symbol >= FIRST_CLASS:
                spelled += child.cost
                draw = (chart.info[0].work + k) * GOLDEN & 0xFFFF
                if draw * (slot.taken + slot.repeats) <= weight * 0x10000:  # any use is as likely
                    slot.sample = child.left
                slot.seen |= 0 if child.left == NONE else lattice.terminals[child.left].kind
            k, child.link = item.left, item.what >> 1  # the parser is done with the links
        if t > 0:
            grammar.slots[constituent.link].seen |= seen
    chart.info[0].spelled += weight * spelled
    return news


@inner
def blame(chart: Chart, grammar: Packed, root: int) -> None:
    """Mark the slots that an invalid example's parse went through."""
    for t in range(_constituents(chart, root)):
        k = chart.nodes[chart.tree[t]].child
        while k != NONE:
            grammar.slots[chart.nodes[k].what >> 1].blame += 1
            k = chart.nodes[k].left


@inner
def add_missing_rules(chart: Chart, grammar: Packed, root: int) -> None:
    """Write each hole of the parse into the grammar as a rule."""
    for t in range(_constituents(chart, root)):
        constituent = chart.nodes[chart.tree[t]]
        k = constituent.child
        if chart.nodes[k].what != HOLE_NODE:
            continue
        add_rule(grammar, constituent.what >> 1, 1.0)
        first = grammar.size[0].slots
        while k != NONE:
            push(grammar, chart.nodes[chart.nodes[k].child].what >> 1, ONCE)
            k = chart.nodes[k].left
        last = grammar.size[0].slots - 1
        while first < last:  # the chain runs from right to left
            a, b = grammar.slots[first], grammar.slots[last]
            a.symbol, b.symbol = b.symbol, a.symbol
            first, last = first + 1, last - 1
