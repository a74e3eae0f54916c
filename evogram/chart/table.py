"""Turns a packed grammar into the costs and lookahead sets that the parser uses."""

from math import inf, log2
from typing import Any

from evogram.chart.layout import Chart
from evogram.chart.packed import DELETED, FIRST_CLASS, FIRST_LITERAL, NONE, START, Packed
from evogram.compiled import inlined, inner

END_OF_TEXT = 1 << 62
BEFORE_HOLE = 1 << 61  # anything may be followed by a hole
TERMINAL_BITS = 61
FLAG_BITS = 3.5  # what a `?` or a `+` adds to a grammar's length


@inlined
def bit(nonterminal: int) -> int:
    return 1 << (nonterminal & 63)


@inner
def build_table(chart: Chart, grammar: Packed) -> None:
    """A rule costs -log2 p, plus its share of its own bits, so that needless ones fall idle."""
    _number_symbols(chart, grammar)
    for r in range(grammar.size[0].rules):
        if grammar.rules[r].head != DELETED:
            _price_rule(chart, grammar, grammar.rules[r])
    while _spread_first(chart, grammar):
        pass
    chart.symbols[START].follow = END_OF_TEXT
    while _spread_follow(chart, grammar):
        pass


@inlined
def _number_symbols(chart: Chart, grammar: Packed) -> None:
    info, size = chart.info[0], grammar.size[0]
    for i in range(info.states):
        stale = chart.symbols[chart.states[i].symbol]
        stale.first, stale.starter = 0, NONE
    for name in range(size.top):
        symbol = chart.symbols[name]
        symbol.first, symbol.follow, symbol.total = 0, 0, 0.0
        symbol.corner, symbol.starter = bit(name), NONE
    info.states, info.top, info.classes = size.slots, size.top, 0
    distinct = 0
    for r in range(size.rules):
        rule = grammar.rules[r]
        if rule.head == DELETED:
            continue
        chart.symbols[rule.head].total += rule.count + 0.5
        for i in range(rule.start, rule.end):
            name = grammar.slots[i].symbol
            if name >= FIRST_CLASS and chart.symbols[name].first == 0:
                chart.symbols[name].first = 1 << (distinct % TERMINAL_BITS)
                distinct += 1
                if name < FIRST_LITERAL:
                    info.classes |= 1 << (name - FIRST_CLASS)
    info.symbol_bits = log2(distinct + size.top + 4)


@inlined
def _price_rule(chart: Chart, grammar: Packed, rule: Any) -> None:
    uses = rule.count + 0.5
    cost = log2(chart.symbols[rule.head].total / uses)
    if not rule.pinned:
        cost += (rule.end - rule.start + 1) * chart.info[0].symbol_bits / max(rule.count, 1.0)
    for i in range(rule.start, rule.end):
        slot, state = grammar.slots[i], chart.states[i]
        state.symbol, state.head, state.end = slot.symbol, rule.head, rule.end
        state.take, state.skip = _price_choice(slot.skip, uses)
        state.leave, state.again = _price_choice(slot.again, uses)
        state.begin = cost + state.take
        state.amend = inf if rule.pinned else chart.info[0].symbol_bits + log2(uses + 1)
        if cost < inf:
            state.starter = chart.symbols[slot.symbol].starter
            chart.symbols[slot.symbol].starter = i
        cost += state.skip
    rest = 0.0
    for i in range(rule.end - 1, rule.start - 1, -1):
        chart.states[i].finish = chart.states[i].leave + rest
        rest += chart.states[i].skip


@inner
def _price_choice(probability: float, uses: float) -> tuple[float, float]:
    """The costs of not doing, and of doing, what has this probability."""
    if probability == 0:
        return 0.0, inf
    share = FLAG_BITS / max(probability * uses, 1.0)
    return -log2(1.001 - probability) + 0.002, -log2(probability) + share


@inlined
def _spread_first(chart: Chart, grammar: Packed) -> bool:
    changed = False
    for r in range(grammar.size[0].rules - 1, -1, -1):
        rule = grammar.rules[r]
        if rule.head == DELETED:
            continue
        head = chart.symbols[rule.head]
        for i in range(rule.start, rule.end):
            symbol = chart.symbols[chart.states[i].symbol]
            if symbol.first & ~head.first or symbol.corner & ~head.corner:
                head.first |= symbol.first
                head.corner |= symbol.corner
                changed = True
            if chart.states[i].skip == inf:
                break
    return changed


@inlined
def _spread_follow(chart: Chart, grammar: Packed) -> bool:
    changed = False
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if rule.head == DELETED:
            continue
        ahead, behind = 0, chart.symbols[rule.head].follow | BEFORE_HOLE
        for i in range(rule.end - 1, rule.start - 1, -1):
            state = chart.states[i]
            symbol = chart.symbols[state.symbol]
            state.first, state.follow = symbol.first, behind
            state.ahead = ahead | (symbol.first if state.again < inf else 0)
            if state.symbol < FIRST_CLASS:
                state.first |= BEFORE_HOLE  # even one with no rules yet
                state.ahead |= BEFORE_HOLE if state.again < inf else 0
                if (state.ahead | behind) & ~symbol.follow:
                    symbol.follow |= state.ahead | behind
                    changed = True
            if state.skip == inf:
                ahead, behind = state.first, 0
            else:
                ahead |= state.first
    return changed
