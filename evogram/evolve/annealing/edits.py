"""What mutations are made of: random choices, spans, and replacements.

A span is a range of slots within one rule. Its brackets balance.
"""

from evogram.chart.packed import (
    FIRST_CLASS,
    HOLE,
    NONE,
    ONCE,
    REPEATED,
    START,
    Packed,
    add_rule,
    allow,
    flags,
    push,
    push_span,
    rewrite,
)
from evogram.compiled import inner
from evogram.evolve.annealing.workspace import Draft

GONE = HOLE  # a slot that tidying will remove; until then the others keep their places
FORWARD, BACKWARD = 1, -1


@inner
def uniform(draft: Draft) -> float:
    """A number in [0, 1), by Marsaglia's xorshift."""
    state = draft.notes[0].random
    state ^= state << 13
    state ^= state >> 7 & (1 << 57) - 1
    state ^= state << 17
    draft.notes[0].random = state
    return float(state >> 11 & (1 << 52) - 1) / (1 << 52)


@inner
def below(draft: Draft, count: int) -> int:
    return int(uniform(draft) * count)


@inner
def coin(draft: Draft, probability: float) -> bool:
    return uniform(draft) < probability


@inner
def pick_slot(draft: Draft) -> int:
    """Any slot, with a leaning to rare rules and to those that invalid examples use."""
    grammar, notes = draft.grammar, draft.notes[0]
    slots = grammar.size[0].slots
    i = below(draft, slots)
    for _ in range(30):
        if not grammar.rules[grammar.slots[i].rule].pinned:
            break
        i = below(draft, slots)
    if notes.blamed > 0 and coin(draft, 0.6):
        i = _suspect(draft, i)
    elif coin(draft, 0.4):
        other = below(draft, slots)
        rival = grammar.rules[grammar.slots[other].rule]
        if rival.count < grammar.rules[grammar.slots[i].rule].count and not rival.pinned:
            i = other
    rule = grammar.rules[grammar.slots[i].rule]
    notes.focus, notes.reach = rule.count, rule.end - rule.start
    return i


@inner
def _suspect(draft: Draft, fallback: int) -> int:
    """A slot that invalid examples use; the likelier, the less valid ones do."""
    grammar, chosen, total = draft.grammar, fallback, 0.0
    for i in range(grammar.size[0].slots):
        rule = grammar.rules[grammar.slots[i].rule]
        if grammar.slots[i].blame and not rule.pinned:
            weight = grammar.slots[i].blame / (rule.count + 4) ** 0.7
            total += weight
            if uniform(draft) * total < weight:
                chosen = i
    return chosen


@inner
def pick_use(draft: Draft) -> int:
    """A slot that holds a nonterminal, or NONE."""
    for _ in range(12):
        i = pick_slot(draft)
        if draft.grammar.slots[i].symbol < FIRST_CLASS:
            return i
    return NONE


@inner
def pick_tense(draft: Draft) -> int:
    """A use of a nonterminal, mostly one that needs less than all of it; or NONE."""
    grammar, chosen, total = draft.grammar, NONE, 0.0
    for i in range(grammar.size[0].slots if coin(draft, 0.65) else 0):
        slot = grammar.slots[i]
        if slot.tension > 1.5 and slot.symbol < FIRST_CLASS:
            weight = min(slot.tension, 20.0) * (4 if slot.blame else 1)
            total += weight
            if uniform(draft) * total < weight:
                chosen = i
    if chosen == NONE:
        return pick_use(draft)
    rule, notes = grammar.rules[grammar.slots[chosen].rule], draft.notes[0]
    notes.focus, notes.reach = rule.count, rule.end - rule.start
    notes.tension = grammar.slots[chosen].tension
    return chosen


@inner
def pick_twin(draft: Draft, i: int, start: int, end: int) -> int:
    """Another slot in [start, end) with the same symbol as slot i, or NONE."""
    slots, chosen, seen = draft.grammar.slots, NONE, 0
    for k in range(start, end):
        if k != i and slots[k].symbol == slots[i].symbol:
            seen += 1
            if below(draft, seen) == 0:
                chosen = k
    return chosen


@inner
def pick_rule_of(draft: Draft, head: int) -> int:
    """One of a nonterminal's rules, or NONE."""
    chosen, seen = NONE, 0
    for r in range(draft.grammar.size[0].rules):
        if draft.grammar.rules[r].head == head:
            seen += 1
            if below(draft, seen) == 0:
                chosen = r
    return chosen


@inner
def pick_head(draft: Draft) -> int:
    """A nonterminal that has rules, or that the user named and left to be learned."""
    size = draft.grammar.size[0]
    for _ in range(8):
        name = START + below(draft, size.top - START)
        if draft.census[name].rules or name < size.named:
            return name
    return START


@inner
def peek(grammar: Packed, r: int, at: int, direction: int) -> int:
    """The symbol next to a place between two slots of rule r; NONE at the rule's edge."""
    i = at if direction == FORWARD else at - 1
    if grammar.rules[r].start <= i < grammar.rules[r].end:
        return int(grammar.slots[i].symbol)
    return NONE


@inner
def stride(draft: Draft, r: int, at: int, direction: int) -> int:
    """The place one symbol or one bracket pair further on; NONE at an edge or a closing bracket."""
    depth = 0
    while True:
        symbol = peek(draft.grammar, r, at, direction)
        if symbol == NONE:
            return NONE
        terminal = draft.terminals[symbol]
        leaves, enters = terminal.closes > 0, terminal.opens > 0
        if direction == BACKWARD:
            leaves, enters = enters, leaves
        if leaves and depth == 0:
            return NONE
        depth, at = depth - leaves + enters, at + direction
        if depth == 0:
            return at


@inner
def pick_span(draft: Draft) -> tuple[int, int]:
    i = pick_slot(draft)
    r = draft.grammar.slots[i].rule
    direction = FORWARD if coin(draft, 0.5) else BACKWARD
    terminal = draft.terminals[draft.grammar.slots[i].symbol]
    if terminal.opens or terminal.closes:
        direction = FORWARD if terminal.opens else BACKWARD
    anchor = i if direction == FORWARD else i + 1
    at, eagerness = stride(draft, r, anchor, direction), 0.95 if coin(draft, 0.25) else 0.55
    if at == NONE:
        return i, i + 1
    while coin(draft, eagerness) and stride(draft, r, at, direction) != NONE:
        at = stride(draft, r, at, direction)
    return min(anchor, at), max(anchor, at)


@inner
def new_head(draft: Draft) -> int:
    """The lowest nonterminal not in use."""
    size = draft.grammar.size[0]
    name = max(START + 1, size.named)
    while name < size.top and (draft.census[name].rules or draft.census[name].uses):
        name += 1
    if name == FIRST_CLASS:
        size.broken = 1
        return START
    size.top = max(size.top, name + 1)
    draft.census[name].rules = 1
    return int(name)


@inner
def define(grammar: Packed, head: int, start: int, end: int) -> int:
    """Add the rule head -> span, and return it. A lone symbol leaves its `?` and `+` behind."""
    add_rule(grammar, head, grammar.rules[grammar.slots[start].rule].count)
    if end - start == 1:
        push(grammar, grammar.slots[start].symbol, ONCE)
    else:
        push_span(grammar, start, end)
    return int(grammar.size[0].writing)


@inner
def collapse(grammar: Packed, start: int, end: int, symbol: int, wanted: int) -> None:
    """Put one symbol in a span's place."""
    slot = grammar.slots[start]
    if end - start > 1:
        slot.skip = slot.again = 0.0
    slot.symbol = symbol
    allow(slot, wanted)
    for i in range(start + 1, end):
        grammar.slots[i].symbol = GONE


@inner
def match(grammar: Packed, start: int, end: int, at: int, limit: int) -> int:
    """Where a case of the span ends that begins at `at`, before `limit`; else `at` itself."""
    here = at
    for k in range(start, end):
        mine, before = grammar.slots[k], here
        while here < limit and (here == before or mine.again > 0):
            theirs = grammar.slots[here]
            if mine.symbol != theirs.symbol or (end - start > 1 and flags(theirs) & ~flags(mine)):
                break
            here += 1
        if here == before and mine.skip == 0:
            return at
    return here if here - at >= min(end - start, 2) else at


@inner
def fold(grammar: Packed, r: int, wanted: int, within: int) -> None:
    """Put rule r's head in place of its body, in the rules of `within`, or of all if NONE."""
    pattern = grammar.rules[r]
    length = pattern.end - pattern.start
    for other in range(grammar.size[0].rules):
        rule = grammar.rules[other]
        defines = rule.head == pattern.head and rule.end - rule.start <= length
        if defines or rule.pinned or (within != NONE and rule.head != within):
            continue
        i = rule.start
        while i < rule.end:
            end, further = i, match(grammar, pattern.start, pattern.end, i, rule.end)
            while further > end:
                end, pattern.count = further, pattern.count + rule.count
                if wanted & REPEATED:
                    further = match(grammar, pattern.start, pattern.end, end, rule.end)
            if end > i:
                collapse(grammar, i, end, pattern.head, wanted)
            i = max(end, i + 1)


@inner
def name_span(draft: Draft, head: int, start: int, end: int, wanted: int, scope: float) -> None:
    """Make the span a rule of `head`, and use that: here, in sibling rules, or everywhere."""
    grammar = draft.grammar
    owner = grammar.rules[grammar.slots[start].rule].head
    r = define(grammar, head, start, end)
    if scope < 0.3:
        collapse(grammar, start, end, head, wanted)
    else:
        fold(grammar, r, wanted, owner if scope < 0.45 else NONE)


@inner
def insert(grammar: Packed, r: int, at: int, symbol: int, wanted: int) -> None:
    start, end = grammar.rules[r].start, grammar.rules[r].end
    rewrite(grammar, r)
    push_span(grammar, start, at)
    push(grammar, symbol, wanted)
    push_span(grammar, at, end)


@inner
def add_variant(grammar: Packed, i: int, start: int, end: int, count: float) -> None:
    """Add a copy of slot i's rule that has the span in the slot's place."""
    rule = grammar.rules[grammar.slots[i].rule]
    add_rule(grammar, rule.head, count)
    push_span(grammar, rule.start, i)
    push_span(grammar, start, end)
    push_span(grammar, i + 1, rule.end)


@inner
def rename(grammar: Packed, old: int, new: int) -> None:
    for r in range(grammar.size[0].rules):
        if grammar.rules[r].head == old:
            grammar.rules[r].head = new
    for i in range(grammar.size[0].slots):
        if grammar.slots[i].symbol == old:
            grammar.slots[i].symbol = new


@inner
def rename_edges(grammar: Packed, r: int, old: int, new: int) -> None:
    """Rename a symbol where it is the first or the last of rule r."""
    first, last = grammar.slots[grammar.rules[r].start], grammar.slots[grammar.rules[r].end - 1]
    if first.symbol == old:
        first.symbol = new
    if last.symbol == old:
        last.symbol = new
