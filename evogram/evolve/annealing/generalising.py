"""Mutations that let a grammar derive more, by seeing two things as one or one thing as many."""

from evogram.chart.packed import (
    FIRST_CLASS,
    NONE,
    ONCE,
    OPTIONAL,
    REPEATED,
    allow,
)
from evogram.compiled import inner
from evogram.evolve.annealing.edits import (
    BACKWARD,
    FORWARD,
    below,
    coin,
    collapse,
    define,
    fold,
    insert,
    name_span,
    new_head,
    peek,
    pick_head,
    pick_rule_of,
    pick_slot,
    pick_span,
    pick_twin,
    pick_use,
    rename,
    stride,
    uniform,
)
from evogram.evolve.annealing.workspace import Draft

LOOKAHEAD = 7  # strides within which two rules must agree again


@inner
def merge(draft: Draft, first: int, second: int) -> None:
    if max(first, second) >= draft.grammar.size[0].named:
        rename(draft.grammar, max(first, second), min(first, second))


@inner
def merge_any(draft: Draft) -> None:
    """Merge two nonterminals: any two, or one with another that its rule uses."""
    i, grammar = pick_use(draft), draft.grammar
    if i != NONE and coin(draft, 0.4):
        merge(draft, grammar.slots[i].symbol, grammar.rules[grammar.slots[i].rule].head)
    else:
        merge(draft, grammar.rules[grammar.slots[pick_slot(draft)].rule].head, pick_head(draft))


@inner
def quantify(draft: Draft, start: int, end: int, wanted: int) -> int:
    """Let a span be skipped or repeated. Returns the symbol that stands for it."""
    grammar = draft.grammar
    if end - start == 1:
        allow(grammar.slots[start], wanted)
        return int(grammar.slots[start].symbol)
    head = new_head(draft)
    name_span(
        draft, head, start, end, wanted, uniform(draft) + (0.3 if wanted & REPEATED else -0.3)
    )
    return head


@inner
def _unify(draft: Draft, a: int, a_end: int, b: int, b_end: int, rule_b: int) -> None:
    """Make two spans alternatives. The second, in `rule_b`, may be empty."""
    grammar, scope = draft.grammar, uniform(draft)
    if b == b_end:
        wanted = OPTIONAL | REPEATED if coin(draft, 0.35) else OPTIONAL
        same_head = grammar.rules[grammar.slots[a].rule].head == grammar.rules[rule_b].head
        symbol = quantify(draft, a, a_end, wanted)
        if not same_head or coin(draft, 0.5):
            insert(grammar, rule_b, b, symbol, wanted)
        return
    first = grammar.slots[a].symbol if a_end - a == 1 else FIRST_CLASS
    second = grammar.slots[b].symbol if b_end - b == 1 else FIRST_CLASS
    if second < FIRST_CLASS and (first >= FIRST_CLASS or coin(draft, 0.5)):
        a, a_end, first, b, b_end, second = b, b_end, second, a, a_end, first
    if second < FIRST_CLASS and coin(draft, 0.45):
        merge(draft, first, second)
    elif first < FIRST_CLASS and coin(draft, 0.85):
        name_span(draft, first, b, b_end, ONCE, scope)
    else:
        head = new_head(draft)
        if b_end - b > a_end - a:  # the longer first, as it may contain the shorter
            a, a_end, b, b_end = b, b_end, a, a_end
        shorter = define(grammar, head, b, b_end)
        name_span(draft, head, a, a_end, ONCE, scope)
        if scope < 0.3:
            collapse(grammar, b, b_end, head, ONCE)
        else:
            fold(grammar, shorter, ONCE, grammar.rules[rule_b].head if scope < 0.45 else NONE)


@inner
def _part_ways(draft: Draft, r: int, a: int, s: int, b: int, direction: int) -> None:
    """Follow two rules from places a and b while they agree, then unify what differs."""
    grammar = draft.grammar
    while peek(grammar, r, a, direction) == peek(grammar, s, b, direction):
        if peek(grammar, r, a, direction) == NONE:
            return
        a, b = a + direction, b + direction
    best, a_end, b_end, x = 1e9, NONE, NONE, a
    for m in range(LOOKAHEAD):
        y = b
        for n in range(LOOKAHEAD):
            after_x, after_y = peek(grammar, r, x, direction), peek(grammar, s, y, direction)
            distance = m + n + 4 * uniform(draft)
            if after_x != after_y:
                distance += 3 if after_x == NONE or after_y == NONE else 5
            if m + n > 0 and distance < best and (after_x == after_y or m * n > 0):
                best, a_end, b_end = distance, x, y
            y = stride(draft, s, y, direction)
            if y == NONE:
                break
        x = stride(draft, r, x, direction)
        if x == NONE:
            break
    if a_end == NONE:
        return
    if a == a_end:
        a, a_end, b, b_end, s = b, b_end, a, a_end, r
    a, a_end, b, b_end = min(a, a_end), max(a, a_end), min(b, b_end), max(b, b_end)
    if a_end <= b or b_end <= a:
        _unify(draft, a, a_end, b, b_end, s)


@inner
def _agreement(draft: Draft, r: int, a: int, s: int, b: int, direction: int) -> int:
    """For how many slots two rules agree from places a and b; one more if both then end."""
    steps = 0
    while peek(draft.grammar, r, a, direction) == peek(draft.grammar, s, b, direction):
        steps += 1
        if peek(draft.grammar, r, a, direction) == NONE:
            break
        a, b = a + direction, b + direction
    return steps


@inner
def align_siblings(draft: Draft) -> None:
    """Unify the first difference between two similar rules of one nonterminal."""
    rules = draft.grammar.rules
    r, s, best = draft.grammar.slots[pick_slot(draft)].rule, NONE, -1
    for _ in range(1 + below(draft, 6)):
        other = pick_rule_of(draft, rules[r].head)
        if other != r:
            alike = _agreement(draft, r, rules[r].start, other, rules[other].start, FORWARD)
            alike += _agreement(draft, r, rules[r].end, other, rules[other].end, BACKWARD)
            if alike > best:
                s, best = other, alike
    if s == NONE:
        return
    if coin(draft, 0.5):
        _part_ways(draft, r, rules[r].start, s, rules[s].start, FORWARD)
    else:
        _part_ways(draft, r, rules[r].end, s, rules[s].end, BACKWARD)


@inner
def align_contexts(draft: Draft) -> None:
    """Unify two spans that have the same neighbour."""
    grammar, i = draft.grammar, pick_slot(draft)
    k = pick_twin(draft, i, 0, grammar.size[0].slots)
    if k != NONE:
        back = below(draft, 2)
        r, s = grammar.slots[i].rule, grammar.slots[k].rule
        _part_ways(draft, r, i + back, s, k + back, BACKWARD if back else FORWARD)


@inner
def make_list(draft: Draft) -> None:
    """Let the stretch between two equal symbols repeat: `x , x` becomes `x (, x)*`."""
    grammar, i = draft.grammar, pick_slot(draft)
    r, direction = grammar.slots[i].rule, FORWARD if coin(draft, 0.5) else BACKWARD
    anchor = i if direction == FORWARD else i + 1
    at = stride(draft, r, anchor, direction)
    while at != NONE and peek(grammar, r, at, direction) != grammar.slots[i].symbol:
        at = stride(draft, r, at, direction)
    if at != NONE:
        wanted = REPEATED | OPTIONAL if coin(draft, 0.6) else REPEATED
        quantify(draft, min(anchor, at), max(anchor, at), wanted)


@inner
def loosen(draft: Draft) -> None:
    """Put `?`, `+` or `*` on a span."""
    start, end = pick_span(draft)
    quantify(draft, start, end, 1 + below(draft, 3))


@inner
def recurse(draft: Draft) -> None:
    """Replace a span by its rule's own head."""
    grammar = draft.grammar
    start, end = pick_span(draft)
    head = grammar.rules[grammar.slots[start].rule].head
    name_span(draft, head, start, end, ONCE, uniform(draft))


@inner
def widen(draft: Draft) -> None:
    """Replace a symbol by a nonterminal that has a rule with it."""
    grammar, i = draft.grammar, pick_slot(draft)
    best, head = 1 << 30, NONE
    for _ in range(3):
        k = pick_twin(draft, i, 0, grammar.size[0].slots)
        if k != NONE:
            rule = grammar.rules[grammar.slots[k].rule]
            if rule.end - rule.start < best:
                best, head = rule.end - rule.start, rule.head
    if head != NONE:
        grammar.slots[i].symbol = head
