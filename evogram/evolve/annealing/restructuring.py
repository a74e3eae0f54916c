"""Mutations that say much the same in other rules."""

from evogram.chart.packed import (
    FIRST_CLASS,
    NONE,
    ONCE,
    OPTIONAL,
    START,
    add_rule,
    flags,
    push,
    push_span,
    rewrite,
)
from evogram.compiled import inner
from evogram.evolve.annealing.edits import (
    BACKWARD,
    FORWARD,
    GONE,
    below,
    coin,
    collapse,
    define,
    fold,
    insert,
    new_head,
    peek,
    pick_head,
    pick_slot,
    pick_twin,
    pick_use,
    rename_edges,
    stride,
)
from evogram.evolve.annealing.workspace import Draft


@inner
def name_repeat(draft: Draft) -> None:
    """Give a name to a span that occurs twice."""
    grammar, i = draft.grammar, pick_slot(draft)
    k = pick_twin(draft, i, 0, grammar.size[0].slots)
    if k == NONE:
        return
    r, s = grammar.slots[i].rule, grammar.slots[k].rule
    start = end = i + int(draft.terminals[grammar.slots[i].symbol].closes > 0)
    for direction in (FORWARD, BACKWARD):
        at = start
        while end - start < 2 or coin(draft, 0.9):
            further = stride(draft, r, at, direction)
            while further != NONE and at != further:
                if peek(grammar, r, at, direction) != peek(grammar, s, at + k - i, direction):
                    break
                at += direction
            if at != further:
                break
            start, end = min(start, at), max(end, at)
    if end - start > 1:
        fold(grammar, define(grammar, new_head(draft), start, end), ONCE, NONE)


@inner
def reuse(draft: Draft) -> None:
    """Use a rule wherever its body stands in others."""
    fold(draft.grammar, draft.grammar.slots[pick_slot(draft)].rule, ONCE, NONE)


@inner
def lift_between(draft: Draft, left: int, right: int, head: int) -> None:
    """Make each stretch from one symbol up to another a rule of `head`.

    With NONE for `right`, a stretch runs to the end of its section or rule.
    """
    grammar, r = draft.grammar, 0
    while r < grammar.size[0].rules and not grammar.size[0].broken:  # new rules are lifted too
        i = grammar.rules[r].start
        while i < grammar.rules[r].end and not grammar.rules[r].pinned:
            start = end = i = i + 1
            if grammar.slots[i - 1].symbol != left:
                continue
            further = stride(draft, r, end, FORWARD)
            while further != NONE and peek(grammar, r, end, FORWARD) != right:
                end, further = further, stride(draft, r, further, FORWARD)
            if end > start and (right == NONE or peek(grammar, r, end, FORWARD) == right):
                define(grammar, head, start, end)
                collapse(grammar, start, end, head, ONCE)
                i = end
        r += 1


@inner
def lift(draft: Draft) -> None:
    """Name what stands in brackets, or between two symbols, wherever it does."""
    grammar, i = draft.grammar, pick_slot(draft)
    r, left, right = grammar.slots[i].rule, grammar.slots[i].symbol, NONE
    if not draft.terminals[left].opens and coin(draft, 0.7):
        at = stride(draft, r, i + 1, FORWARD)
        while at != NONE and coin(draft, 0.5):
            at = stride(draft, r, at, FORWARD)
        right = NONE if at == NONE else peek(grammar, r, at, FORWARD)
    if coin(draft, 0.4):
        lift_between(draft, left, right, new_head(draft))
    else:
        lift_between(draft, left, right, START if coin(draft, 0.3) else pick_head(draft))


@inner
def absorb(draft: Draft) -> None:
    """Move a neighbouring symbol into a nonterminal."""
    grammar, i = draft.grammar, pick_use(draft)
    if i == NONE:
        return
    name, side = grammar.slots[i].symbol, below(draft, 2)
    direction = FORWARD if side else BACKWARD
    symbol = peek(grammar, grammar.slots[i].rule, i + side, direction)
    if symbol == NONE or name == START:
        return
    wanted = flags(grammar.slots[i + direction])
    for k in range(grammar.size[0].slots):
        slot = grammar.slots[k]
        if slot.symbol == name and peek(grammar, slot.rule, k + side, direction) == symbol:
            grammar.slots[k + direction].symbol = GONE
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        edge = rule.end if side else rule.start
        if rule.head == name and peek(grammar, r, edge, -direction) != name:
            insert(grammar, r, edge, symbol, wanted)


@inner
def expel(draft: Draft) -> None:
    """Move a nonterminal's first or last symbol out to where the nonterminal is used."""
    grammar, side = draft.grammar, below(draft, 2)
    chosen = grammar.rules[grammar.slots[pick_slot(draft)].rule]
    name, edge = chosen.head, grammar.slots[chosen.end - 1 if side else chosen.start]
    symbol, wanted = edge.symbol, flags(edge)
    if name == START or symbol == name:
        return
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        slot = grammar.slots[rule.end - 1 if side else rule.start]
        if rule.head == name and slot.symbol == symbol and rule.end - rule.start > 1:
            slot.symbol = GONE
        elif rule.head == name and slot.symbol != name:
            wanted |= OPTIONAL
    for r in range(grammar.size[0].rules):
        start, end = grammar.rules[r].start, grammar.rules[r].end
        tail = (end - 1 if side else start) if grammar.rules[r].head == name else NONE
        rewrite(grammar, r)
        for i in range(start, end):
            beside = grammar.slots[i].symbol == name and i != tail
            if beside and not side:
                push(grammar, symbol, wanted)
            push_span(grammar, i, i + 1)
            if beside and side:
                push(grammar, symbol, wanted)


@inner
def move_rule(draft: Draft) -> None:
    """Give a rule to another nonterminal, mostly one that its head uses or is used by."""
    grammar = draft.grammar
    rule, head = grammar.rules[grammar.slots[pick_slot(draft)].rule], pick_head(draft)
    for _ in range(below(draft, 40)):
        slot = grammar.slots[below(draft, grammar.size[0].slots)]
        user = grammar.rules[slot.rule].head
        if slot.symbol < FIRST_CLASS and (user == rule.head) != (slot.symbol == rule.head):
            head = user + slot.symbol - rule.head
            break
    rule.head = head


@inner
def swap_levels(draft: Draft) -> None:
    """Let two levels of operators change places, as those of `y (< y)?` and `y: x (+ x)*`."""
    grammar, i, k = draft.grammar, _pick_tail(draft, NONE), NONE
    if i != NONE:
        k = _pick_tail(draft, grammar.slots[i - 1].symbol)
    if k == NONE:
        return
    loose, tight = grammar.slots[i], grammar.slots[k]
    high, low = grammar.slots[i - 1].symbol, grammar.slots[k - 1].symbol
    for r in range(grammar.size[0].rules):
        if grammar.rules[r].head == loose.symbol:
            rename_edges(grammar, r, high, low)
        elif grammar.rules[r].head == tight.symbol:
            rename_edges(grammar, r, low, high)
    loose.symbol, tight.symbol = tight.symbol, loose.symbol
    loose.again, tight.again = tight.again, loose.again


@inner
def _pick_tail(draft: Draft, head: int) -> int:
    """An optional nonterminal behind another, in a rule of `head`, or of any if that is NONE."""
    grammar, chosen, seen = draft.grammar, NONE, 0
    for i in range(1, grammar.size[0].slots):
        slot, before = grammar.slots[i], grammar.slots[i - 1]
        is_tail = slot.skip > 0 and max(slot.symbol, before.symbol) < FIRST_CLASS
        is_wanted = head == NONE or grammar.rules[slot.rule].head == head
        if is_tail and is_wanted and slot.rule == before.rule:
            seen += 1
            chosen = i if below(draft, seen) == 0 else chosen
    return chosen


@inner
def stratify(draft: Draft) -> None:
    """Put a recursive rule on a level of its own, above its head's other rules."""
    grammar, i = draft.grammar, pick_use(draft)
    if i == NONE:
        return
    r = grammar.slots[i].rule
    chosen, lower, only = grammar.rules[r], new_head(draft), coin(draft, 0.5)
    head, moved = chosen.head, 0.0
    for other in range(grammar.size[0].rules):
        rule = grammar.rules[other]
        recursive = grammar.slots[rule.start].symbol == head
        recursive |= grammar.slots[rule.end - 1].symbol == head
        if rule.head == head and other != r and (only or not recursive):
            rule.head, moved = lower, moved + rule.count
            rename_edges(grammar, other, head, lower)
    for k in range(chosen.start, chosen.end):
        if grammar.slots[k].symbol == head and coin(draft, 0.5):
            grammar.slots[k].symbol = lower
    add_rule(grammar, head, moved)
    push(grammar, lower, ONCE)
