"""Reads the best parse out of a chart: its use of the rules, and the rules that its holes need."""

from evogram.chart.layout import Chart, Lattice
from evogram.chart.packed import (
    FIRST_CLASS,
    NONE,
    ONCE,
    OPTIONAL,
    Packed,
    add_rule,
    push,
    push_span,
    rewrite,
)
from evogram.chart.parser import HOLE_NODE, INSERTED, REPLACING
from evogram.compiled import inlined, inner

WELL_SEEN = 2.0  # uses past which one more is no news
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
def transcribe(chart: Chart, root: int) -> int:
    """List the parse's steps in `chart.steps`, and count them."""
    steps = 0
    for t in range(_constituents(chart, root)):
        constituent = chart.nodes[chart.tree[t]]
        k = constituent.child
        while k != NONE:
            item, step = chart.nodes[k], chart.steps[steps]
            child = chart.nodes[item.child]
            step.slot, step.literal, step.cost = item.what >> 1, child.left, child.cost
            step.repeats = item.left != NONE and chart.nodes[item.left].what == item.what
            step.last, step.parent = k == constituent.child, constituent.link if t else NONE
            k, child.link, steps = item.left, steps, steps + 1  # the parser is done with the links
    return steps


@inner
def tally(chart: Chart, lattice: Lattice, grammar: Packed, steps: int, weight: float) -> bool:
    """Count the choices in a parse's steps. Says whether it made one that had hardly been seen."""
    news, spelled, well_seen = False, 0.0, WELL_SEEN * min(weight, 1.0)
    for k in range(steps):
        step = chart.steps[k]
        slot = grammar.slots[step.slot]
        if step.last:
            grammar.rules[slot.rule].tally += weight
        if step.repeats:
            news |= slot.repeats < well_seen
            slot.repeats += weight
        else:
            news |= slot.taken < well_seen
            slot.taken += weight
        if step.parent != NONE:
            way = repeat_bit(step.slot) if step.repeats else step.slot & 63
            grammar.slots[chart.steps[step.parent].slot].seen |= 1 << way
        if slot.symbol >= FIRST_CLASS:
            spelled += step.cost
            draw = (chart.info[0].work + k) * GOLDEN & 0xFFFF
            if draw * (slot.taken + slot.repeats) <= weight * 0x10000:  # any use is as likely
                slot.sample = step.literal
            slot.seen |= 0 if step.literal == NONE else lattice.terminals[step.literal].kind
    chart.info[0].spelled += weight * spelled
    return news


@inner
def blame(chart: Chart, grammar: Packed, steps: int) -> None:
    """Mark the slots that an invalid example's parse went through."""
    for k in range(steps):
        grammar.slots[chart.steps[k].slot].blame += 1


@inner
def add_missing_rules(chart: Chart, grammar: Packed, root: int) -> None:
    """Write each hole of the parse into the grammar as a rule.

    One within a rule gets a new nonterminal. Its node keeps that in `left`, and the slot in `link`.
    """
    size, count = grammar.size[0], _constituents(chart, root)
    for t in range(count):
        constituent = chart.nodes[chart.tree[t]]
        k, head = constituent.child, constituent.what >> 1
        if constituent.what < 0:
            constituent.left = head = size.top
            size.top += 1
        if constituent.what == REPLACING:
            _make_choice(grammar, constituent.link, head)
        if chart.nodes[k].what == HOLE_NODE:
            _write_hole(chart, grammar, head, k)
        while k != NONE:
            chart.nodes[chart.nodes[k].child].link = chart.nodes[k].what >> 1
            k = chart.nodes[k].left
    for t in range(count):
        if chart.nodes[chart.tree[t]].what == INSERTED:
            _insert_options(chart, grammar, count, chart.nodes[chart.tree[t]].link)


@inlined
def _write_hole(chart: Chart, grammar: Packed, head: int, k: int) -> None:
    add_rule(grammar, head, 1.0)
    first = grammar.size[0].slots
    while k != NONE:
        push(grammar, chart.nodes[chart.nodes[k].child].what >> 1, ONCE)
        k = chart.nodes[k].left
    last = grammar.size[0].slots - 1
    while first < last:  # the chain runs from right to left
        a, b = grammar.slots[first], grammar.slots[last]
        a.symbol, b.symbol = b.symbol, a.symbol
        first, last = first + 1, last - 1


@inlined
def _make_choice(grammar: Packed, i: int, head: int) -> None:
    """Put a nonterminal in slot i, with a rule that takes over the slot's symbol and tallies."""
    slot, size = grammar.slots[i], grammar.size[0]
    add_rule(grammar, head, grammar.rules[slot.rule].count)
    push_span(grammar, i, i + 1)
    only = grammar.slots[size.slots - 1]
    grammar.rules[size.writing].tally = only.taken = slot.taken + slot.repeats
    only.skip = only.again = only.repeats = 0.0
    slot.symbol = head


@inlined
def _insert_options(chart: Chart, grammar: Packed, count: int, slot: int) -> None:
    """Rewrite a slot's rule with all that the parse inserted in it, unless that has been done."""
    r = grammar.slots[slot].rule
    start, end = grammar.rules[r].start, grammar.rules[r].end
    if start <= slot < end:
        rewrite(grammar, r)
        for i in range(start, end):
            push_span(grammar, i, i + 1)
            for t in range(count):
                node = chart.nodes[chart.tree[t]]
                if node.what == INSERTED and node.link == i:
                    push(grammar, node.left, OPTIONAL)
                    grammar.slots[grammar.size[0].slots - 1].skip = 1 - 1 / (
                        grammar.rules[r].count + 2
                    )
