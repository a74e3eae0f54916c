"""Mutations that let a grammar derive less. The parse that follows drops what is not needed."""

from evogram.chart.packed import (
    DELETED,
    FIRST_CLASS,
    NONE,
    ONCE,
    OPTIONAL,
    REPEATED,
    add_rule,
    flags,
    push,
    push_span,
    rewrite,
)
from evogram.compiled import inner
from evogram.evolve.annealing.edits import (
    GONE,
    add_variant,
    below,
    coin,
    collapse,
    insert,
    new_head,
    pick_head,
    pick_rule_of,
    pick_slot,
    pick_span,
    pick_tense,
)
from evogram.evolve.annealing.workspace import Draft

MOST_UNFOLDED = 16


@inner
def delete_rule(draft: Draft) -> None:
    draft.grammar.rules[draft.grammar.slots[pick_slot(draft)].rule].head = DELETED


@inner
def delete_span(draft: Draft) -> None:
    start, end = pick_span(draft)
    collapse(draft.grammar, start, end, GONE, ONCE)


@inner
def change_symbol(draft: Draft) -> None:
    start, end = pick_span(draft)
    collapse(draft.grammar, start, end, pick_head(draft), ONCE)


@inner
def tighten(draft: Draft) -> None:
    """Take a `?` or a `+` away, or spell out what it stood for."""
    grammar, i = draft.grammar, pick_slot(draft)
    for _ in range(20):
        if flags(grammar.slots[i]) == ONCE:
            i = pick_slot(draft)
    slot = grammar.slots[i]
    count = grammar.rules[slot.rule].count
    if slot.skip > 0 and (slot.again == 0 or coin(draft, 0.5)):
        if coin(draft, 0.6):
            add_variant(grammar, i, i, i, count * slot.skip)
        slot.skip = 0.0
    elif slot.again > 0:
        slot.again = 0.0
        if coin(draft, 0.4):
            insert(grammar, slot.rule, i + 1, slot.symbol, OPTIONAL)


@inner
def unfold(draft: Draft) -> None:
    """Replace a use of a nonterminal by each of its rules; at times, all uses in the rule alike."""
    grammar, i = draft.grammar, pick_tense(draft)
    if i == NONE or draft.census[grammar.slots[i].symbol].rules > MOST_UNFOLDED:
        return
    name, user, alike = (
        grammar.slots[i].symbol,
        grammar.rules[grammar.slots[i].rule],
        coin(draft, 0.4),
    )
    peels_last = coin(draft, 0.5)  # of a list
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if rule.head != name:
            continue
        add_rule(grammar, user.head, user.count * (rule.count + 1) / (draft.census[name].total + 1))
        for k in range(user.start, user.end):
            slot = grammar.slots[k]
            if k == i or (alike and slot.symbol == name and flags(slot) == ONCE):
                if slot.again > 0 and peels_last:
                    push(grammar, name, flags(slot) | OPTIONAL)
                push_span(grammar, rule.start, rule.end)
                if slot.again > 0 and not peels_last:
                    push(grammar, name, flags(slot) | OPTIONAL)
            else:
                push_span(grammar, k, k + 1)
    if grammar.slots[i].skip > 0:
        grammar.slots[i].symbol = GONE
    else:
        user.head = DELETED


@inner
def narrow(draft: Draft) -> None:
    """Replace a use of a nonterminal by one of its rules, or by a nonterminal in one."""
    grammar, i = draft.grammar, pick_tense(draft)
    r = NONE if i == NONE else pick_rule_of(draft, grammar.slots[i].symbol)
    if r == NONE:
        return
    rule, user = grammar.rules[r], grammar.rules[grammar.slots[i].rule]
    part = grammar.slots[rule.start + below(draft, rule.end - rule.start)].symbol
    if rule.end - rule.start == 1 or (part < FIRST_CLASS and coin(draft, 0.5)):
        grammar.slots[i].symbol = part
    else:
        add_variant(grammar, i, rule.start, rule.end, user.count)
        user.head = DELETED


@inner
def rank_operator(draft: Draft) -> None:
    """Let one infix operator bind loosest: it leaves `x`, and each use becomes `x (operator x)*`.

    Either that gets a name, or each use keeps the tail only if a parse takes it. So a comma is
    parted from the other operators.
    """
    grammar, i = draft.grammar, pick_slot(draft)
    for _ in range(6):
        if not _is_alone(draft, i):
            i = pick_slot(draft)
    operator, source = grammar.slots[i].symbol, grammar.rules[grammar.slots[i].rule]
    operand, path, has_left, has_right = NONE, 0, False, False
    while i != NONE and not (
        has_left and has_right and (not _is_alone(draft, i) or coin(draft, 0.5))
    ):
        rule = grammar.rules[grammar.slots[i].rule]
        operand, path = rule.head, path | 1 << (rule.head & 63)
        has_left, has_right = has_left or i > rule.start, has_right or i < rule.end - 1
        i = _pick_use_outside(draft, operand, path)
    if i == NONE:
        return
    tail, source.head = new_head(draft), DELETED
    level = new_head(draft) if coin(draft, 0.5) else NONE
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        start, end, is_chain = rule.start, rule.end, path >> (rule.head & 63) & 1
        if not rule.pinned:
            rewrite(grammar, r)
            for k in range(start, end):
                push_span(grammar, k, k + 1)
                if grammar.slots[k].symbol != operand or (is_chain and not start < k < end - 1):
                    continue
                if level == NONE:
                    push(grammar, tail, OPTIONAL | REPEATED)
                else:
                    grammar.slots[grammar.size[0].slots - 1].symbol = level
    if level != NONE:
        add_rule(grammar, level, draft.census[operand].total)
        push(grammar, operand, ONCE)
        push(grammar, tail, OPTIONAL | REPEATED)
    add_rule(grammar, tail, source.count)
    push(grammar, operator, ONCE)
    push(grammar, operand, ONCE)


@inner
def _is_alone(draft: Draft, i: int) -> bool:
    rule = draft.grammar.rules[draft.grammar.slots[i].rule]
    return bool(rule.end - rule.start == 1)


@inner
def _pick_use_outside(draft: Draft, name: int, heads: int) -> int:
    """Any use of a nonterminal, except in the rules of the heads, which are hashed to bits."""
    grammar, chosen, count = draft.grammar, NONE, 0
    for k in range(grammar.size[0].slots):
        slot = grammar.slots[k]
        if slot.symbol == name and not heads >> (grammar.rules[slot.rule].head & 63) & 1:
            count += 1
            chosen = k if below(draft, count) == 0 else chosen
    return chosen
