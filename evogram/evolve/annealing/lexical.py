"""Mutations that trade literals for token classes, and back."""

from evogram.chart.packed import (
    DELETED,
    FIRST_CLASS,
    FIRST_LITERAL,
    MOST_CLASSES,
    NONE,
    ONCE,
    add_rule,
    push,
)
from evogram.compiled import inner
from evogram.evolve.annealing.edits import (
    add_variant,
    below,
    coin,
    collapse,
    new_head,
    pick_slot,
    stride,
)
from evogram.evolve.annealing.workspace import Draft

MOST_ENUMERATED = 80


@inner
def _pick_class(draft: Draft, classes: int) -> int:
    """One of a set of classes, or NONE. Half the time, one that the grammar has already."""
    grammar, in_use, chosen, seen = draft.grammar, 0, NONE, 0
    for i in range(grammar.size[0].slots):
        if FIRST_CLASS <= grammar.slots[i].symbol < FIRST_LITERAL:
            in_use |= 1 << (grammar.slots[i].symbol - FIRST_CLASS)
    if classes & in_use and coin(draft, 0.5):
        classes &= in_use
    for k in range(MOST_CLASSES):
        if classes >> k & 1:
            seen += 1
            if below(draft, seen) == 0:
                chosen = FIRST_CLASS + k
    return chosen


@inner
def _pick_token(draft: Draft, least: int, most: int) -> int:
    """A slot with a symbol in [least, most) that some class fits, or NONE."""
    for _ in range(20):
        i = pick_slot(draft)
        symbol = draft.grammar.slots[i].symbol
        if least <= symbol < most and draft.terminals[symbol].classes:
            return i
    return NONE


@inner
def classify(draft: Draft) -> None:
    """Swap a literal for a class: here, among its siblings, or wherever it or its like are rare."""
    grammar, i = draft.grammar, _pick_token(draft, FIRST_LITERAL, len(draft.terminals))
    if i == NONE:
        return
    literal, chosen = grammar.slots[i].symbol, grammar.rules[grammar.slots[i].rule]
    wide, scope = _pick_class(draft, draft.terminals[literal].classes), below(draft, 5)
    for k in range(grammar.size[0].slots):
        slot = grammar.slots[k]
        rule = grammar.rules[slot.rule]
        if slot.symbol < FIRST_LITERAL or rule.pinned:
            continue
        if draft.terminals[slot.symbol].classes >> (wide - FIRST_CLASS) & 1 and (
            k == i
            or (scope == 1 and slot.symbol == literal)
            or (scope == 2 and rule.head == chosen.head)
            or (scope == 3 and rule.count <= chosen.count)
            or scope == 4
        ):
            slot.symbol = wide


@inner
def reclassify(draft: Draft) -> None:
    """Swap a class for one that overlaps it, here or everywhere; or let it take in a neighbour."""
    grammar, i = draft.grammar, _pick_token(draft, FIRST_CLASS, FIRST_LITERAL)
    if i == NONE:
        return
    old = grammar.slots[i].symbol
    new, scope = _pick_class(draft, draft.terminals[old].classes), below(draft, 5)
    if scope == 0:
        direction = 2 * below(draft, 2) - 1
        anchor = i if direction < 0 else i + 1
        at = stride(draft, grammar.slots[i].rule, anchor, direction)
        if at != NONE:
            collapse(grammar, min(i, at), max(i + 1, at), new, ONCE)
        return
    for k in range(grammar.size[0].slots):
        if k == i or (scope > 2 and grammar.slots[k].symbol == old):
            grammar.slots[k].symbol = new


@inner
def make_keyword(draft: Draft) -> None:
    """Swap a class for a literal that it has matched, beside the old rule or in its place."""
    grammar, i = draft.grammar, _pick_token(draft, FIRST_CLASS, FIRST_LITERAL)
    if i == NONE or grammar.slots[i].sample == NONE:
        return
    slot, rule = grammar.slots[i], grammar.rules[grammar.slots[i].rule]
    wide, slot.symbol = slot.symbol, slot.sample
    add_variant(grammar, i, i, i + 1, rule.count)
    slot.symbol = wide
    if coin(draft, 0.6):
        rule.head = DELETED


@inner
def enumerate_class(draft: Draft) -> None:
    """Swap a class, here or everywhere, for a choice of the literals that it has matched."""
    grammar, i = draft.grammar, _pick_token(draft, FIRST_CLASS, FIRST_LITERAL)
    if i == NONE:
        return
    wide, head, everywhere = grammar.slots[i].symbol, new_head(draft), coin(draft, 0.5)
    seen = found = 0
    for k in range(grammar.size[0].slots):
        if k == i or (everywhere and grammar.slots[k].symbol == wide):
            grammar.slots[k].symbol, seen = head, seen | grammar.slots[k].seen
    for literal in range(FIRST_LITERAL, len(draft.terminals)):
        terminal = draft.terminals[literal]
        if seen & terminal.kind and terminal.classes >> (wide - FIRST_CLASS) & 1:
            add_rule(grammar, head, 1.0)
            push(grammar, literal, ONCE)
            found += 1
            if found > MOST_ENUMERATED:
                grammar.size[0].broken = 1
                return
