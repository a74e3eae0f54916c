"""Puts an edited grammar into its plain form, without changing what it derives."""

from typing import Any

from evogram.chart.packed import (
    DELETED,
    FIRST_CLASS,
    FIRST_LITERAL,
    ONCE,
    OPTIONAL,
    REPEATED,
    START,
    Packed,
    add_rule,
    copy,
    flags,
)
from evogram.compiled import inlined, inner
from evogram.evolve.annealing.edits import GONE, add_variant, rename
from evogram.evolve.annealing.workspace import Draft

MIX = 0x2545F4914F6CDD1D
STAR = OPTIONAL | REPEATED


@inner
def tidy(draft: Draft) -> bool:
    """Also takes the census and the digest. False if the grammar is unusable."""
    while True:
        _compact(draft)
        if draft.grammar.size[0].broken:
            return False
        if draft.grammar.size[0].offset or not _inline(draft):  # copies may yet rejoin
            return True


@inlined
def _compact(draft: Draft) -> None:
    """Rewrite the rules back to back, without duplicates and without `A -> A`."""
    old, new, notes = draft.grammar, draft.spare, draft.notes[0]
    new.size[0] = old.size[0]
    size = new.size[0]
    for name in range(size.top):
        entry = draft.census[name]
        entry.rules, entry.uses, entry.total = 0, 0, 0.0
    size.rules, size.slots, size.top = 0, 0, max(START + 1, size.named)
    notes.stamp += 1
    notes.digest, notes.blamed = 0, 0
    for r in range(old.size[0].rules):
        source = old.rules[r]
        if source.head == DELETED:
            continue
        add_rule(new, source.head, source.count)
        rule = new.rules[size.writing]
        rule.pinned = source.pinned
        _copy_body(old, source, new, rule)
        if _is_idle(new, rule) or _absorbed_by_twin(draft, rule):
            size.rules, size.slots = size.rules - 1, rule.start
        else:
            _enrol(draft, rule)
    copy(new, old)


@inlined
def _copy_body(old: Packed, source: Any, new: Packed, rule: Any) -> None:
    needed = False
    for i in range(source.start, source.end):
        slot = old.slots[i]
        if slot.symbol == GONE:
            continue
        needed |= slot.skip == 0
        last = new.slots[max(rule.end - 1, 0)]
        joins = rule.end > rule.start and last.symbol == slot.symbol and not rule.pinned
        if joins and (flags(last) == STAR or flags(slot) == STAR):  # x x* is x+
            mean = (1 - last.skip) / (1 - last.again) + (1 - slot.skip) / (1 - slot.again)
            last.skip *= slot.skip
            last.again = max(1 - (1 - last.skip) / mean, 1e-6)
        else:
            new.slots[rule.end] = slot
            new.slots[rule.end].rule = new.size[0].writing
            new.size[0].slots = rule.end = rule.end + 1
    if not needed and rule.end > rule.start:
        new.slots[rule.start].skip = 0.0


@inlined
def _is_idle(grammar: Packed, rule: Any) -> bool:
    if rule.end - rule.start != 1:
        return bool(rule.end == rule.start)
    slot = grammar.slots[rule.start]
    return bool(slot.symbol == rule.head and slot.again == 0)


@inlined
def _absorbed_by_twin(draft: Draft, rule: Any) -> bool:
    """Give the rule's count to an equal rule, if there is one; else add it to the digest."""
    grammar, notes = draft.spare, draft.notes[0]
    digest = digest_of(grammar, rule)
    at = digest >> 20 & len(draft.hashed) - 1
    while draft.hashed[at] >> 24 == notes.stamp:
        twin = grammar.rules[draft.hashed[at] & 0xFFFFFF]
        if twin.head == rule.head and same_body(grammar, twin, rule):
            pool(grammar, twin, rule)
            twin.pinned |= rule.pinned
            draft.census[rule.head].total += rule.count
            return True
        at = (at + 1) & len(draft.hashed) - 1
    draft.hashed[at] = notes.stamp << 24 | grammar.size[0].writing
    notes.digest ^= digest ^ digest >> 31
    return False


@inner
def digest_of(grammar: Packed, rule: Any) -> int:
    digest = rule.head * MIX
    for i in range(rule.start, rule.end):
        slot = grammar.slots[i]
        digest = (digest ^ digest >> 29 ^ (4 * slot.symbol + flags(slot))) * MIX
    return int(digest)


@inner
def same_body(grammar: Packed, first: Any, second: Any) -> bool:
    if first.end - first.start != second.end - second.start:
        return False
    for k in range(first.end - first.start):
        a, b = grammar.slots[first.start + k], grammar.slots[second.start + k]
        if a.symbol != b.symbol or flags(a) != flags(b):
            return False
    return True


@inner
def pool(grammar: Packed, rule: Any, twin: Any) -> None:
    """Add an equal rule's uses to a rule, with its skips and repeats: those cost bits too."""
    for k in range(rule.end - rule.start if twin.count > 0 else 0):
        mine, theirs = grammar.slots[rule.start + k], grammar.slots[twin.start + k]
        if mine.again > 0:
            my_items = rule.count * (1 - mine.skip) / (1 - mine.again)
            their_items = twin.count * (1 - theirs.skip) / (1 - theirs.again)
            mine.again += (theirs.again - mine.again) * their_items / (my_items + their_items)
        mine.skip += (theirs.skip - mine.skip) * twin.count / (rule.count + twin.count)
    rule.count += twin.count


@inlined
def _enrol(draft: Draft, rule: Any) -> None:
    """Enter a rule in the census, and check that its brackets balance."""
    grammar = draft.spare
    size, head = grammar.size[0], draft.census[rule.head]
    head.rules, head.rule, head.total = head.rules + 1, size.writing, head.total + rule.count
    size.top = max(size.top, rule.head + 1)
    depth = kinds = 0
    for i in range(rule.start, rule.end):
        slot = grammar.slots[i]
        draft.notes[0].blamed += slot.blame
        terminal = draft.terminals[slot.symbol]
        if slot.symbol < FIRST_CLASS:
            draft.census[slot.symbol].uses += 1
            draft.census[slot.symbol].use = i
            size.top = max(size.top, slot.symbol + 1)
        elif slot.symbol >= FIRST_LITERAL and terminal.kind == 0:  # the mark of a fragment
            size.broken |= i > rule.start or rule.head != START or flags(slot) != ONCE
        elif (terminal.opens or terminal.closes) and not rule.pinned:
            if (terminal.closes and depth == 0) or flags(slot) != ONCE:
                size.broken = 1
            depth += (terminal.opens > 0) - (terminal.closes > 0)
            kinds += terminal.opens - terminal.closes
    if depth or kinds:
        size.broken = 1


@inlined
def _inline(draft: Draft) -> bool:
    """Remove nonterminals that name nothing worth a name. Says whether there were any."""
    grammar, changed = draft.grammar, False
    for name in range(max(START + 1, grammar.size[0].named), grammar.size[0].top):
        entry = draft.census[name]
        if entry.rules == 0 or entry.uses == 0:
            continue
        rule, use = grammar.rules[entry.rule], grammar.slots[entry.use]
        user = grammar.rules[use.rule]
        if rule.head != name or user.head == name or user.head == DELETED:
            continue
        alone = entry.uses == 1 and flags(use) == ONCE
        if entry.rules == 1 and rule.end - rule.start == 1:
            _substitute(grammar, name, grammar.slots[rule.start])
            rule.head = DELETED
            return True
        if alone and user.end - user.start == 1:
            rename(grammar, name, user.head)
            return True
        if alone and entry.rules == 1:
            add_variant(grammar, entry.use, rule.start, rule.end, user.count)
            rule.head = user.head = DELETED
            changed = True
    if not changed and draft.census[START].rules == 1 and grammar.size[0].named == 0:
        rule = grammar.rules[draft.census[START].rule]
        slot = grammar.slots[rule.start]
        lone = rule.end - rule.start == 1 and flags(slot) == ONCE
        if lone and START < slot.symbol < FIRST_CLASS:
            rename(grammar, slot.symbol, START)
            return True
    return changed


@inlined
def _substitute(grammar: Packed, name: int, definition: Any) -> None:
    symbol, again = definition.symbol, definition.again
    for i in range(grammar.size[0].slots):
        slot = grammar.slots[i]
        if slot.symbol == name:
            slot.symbol, slot.sample, slot.seen = symbol, definition.sample, definition.seen
            slot.again = 1 - (1 - slot.again) * (1 - again)
