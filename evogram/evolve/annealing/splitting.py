"""Mutations that give some uses of a nonterminal their own copy of it, and of what is below it.

A place often needs less than a nonterminal derives, and the difference lies several rules down. No
one copy on the way there pays, so all are made at once. After the parse, those that lead to no
difference rejoin their originals. Until then a copy's name is its original's plus `size.offset`.
"""

from math import log2
from typing import Any

from evogram.chart.packed import (
    DELETED,
    FIRST_CLASS,
    NONE,
    ONCE,
    START,
    Packed,
    add_rule,
    flags,
    push,
    push_span,
)
from evogram.compiled import inlined, inner
from evogram.evolve.annealing.edits import (
    add_variant,
    below,
    coin,
    new_head,
    pick_rule_of,
    pick_slot,
    pick_tense,
    rename,
    rename_edges,
)
from evogram.evolve.annealing.tidying import pool, same_body
from evogram.evolve.annealing.workspace import Draft

DEEPEST = 4  # levels that are copied
LEAST_SAVING = 8.0  # bits of data, for a copy to be worth keeping


@inner
def split(draft: Draft) -> None:
    """Give some uses of a nonterminal a copy of their own."""
    rules = draft.grammar.size[0].rules
    if _part_uses(draft):
        _copy(draft, 1)
        size = draft.grammar.size[0]
        size.insists = 1
        for r in range(rules, size.rules if coin(draft, 0.25) and not size.broken else 0):
            head = draft.grammar.rules[r].head
            rename_edges(draft.grammar, r, head - size.offset, head)


@inner
def split_deeply(draft: Draft) -> None:
    """The same, for the nonterminals below it too."""
    if _part_uses(draft):
        _copy(draft, 2 + below(draft, DEEPEST - 1))


@inner
def single_out(draft: Draft) -> None:
    """Spell out one choice of a slot in a rule of its own, whose other slots get copies."""
    grammar, i = draft.grammar, pick_slot(draft)
    for _ in range(6):
        if grammar.slots[i].symbol >= FIRST_CLASS and grammar.slots[i].skip == 0:
            i = pick_slot(draft)
    slot, first = grammar.slots[i], grammar.size[0].slots
    count, r = grammar.rules[slot.rule].count, pick_rule_of(draft, slot.symbol)
    if (r == NONE and slot.skip == 0) or not _begin(draft):
        return
    if slot.skip > 0 and (r == NONE or coin(draft, 0.5)):
        add_variant(grammar, i, i, i, count * slot.skip)
        slot.skip = 0.0
    else:  # with the whole rule's count, so that parses prefer it
        add_variant(grammar, i, grammar.rules[r].start, grammar.rules[r].end, count)
    _refer_to_copies(grammar, first)
    _copy(draft, 1 + below(draft, DEEPEST))


@inner
def _begin(draft: Draft) -> bool:
    """Make room for the copies' names, unless that has been done or there is none."""
    size = draft.grammar.size[0]
    if size.offset or 2 * size.top > FIRST_CLASS:
        return False
    size.offset, size.top, size.insists = size.top, 2 * size.top, 0
    for name in range(size.offset, size.top):
        draft.census[name].rules = draft.census[name].uses = draft.census[name].stays = 0
    return True


@inner
def _part_uses(draft: Draft) -> bool:
    grammar, i = draft.grammar, pick_tense(draft)
    if i == NONE or not _begin(draft):
        return False
    name, user = grammar.slots[i].symbol, grammar.rules[grammar.slots[i].rule].head
    company = below(draft, 5)
    for k in range(grammar.size[0].slots):
        slot = grammar.slots[k]
        joins = company == 1 and grammar.rules[slot.rule].head == user
        joins |= company == 3 and slot.seen & ~grammar.slots[i].seen == 0
        if slot.symbol == name and (k == i or joins or (company == 2 and coin(draft, 0.4))):
            slot.symbol += grammar.size[0].offset
    return True


@inner
def _refer_to_copies(grammar: Packed, first: int) -> None:
    size = grammar.size[0]
    for i in range(first, size.slots):
        if START < grammar.slots[i].symbol < size.offset:
            grammar.slots[i].symbol += size.offset


@inner
def _copy(draft: Draft, levels: int) -> None:
    """Write the rules of the copies that slots refer to."""
    grammar, size = draft.grammar, draft.grammar.size[0]
    originals, start = size.rules, 0
    for level in range(levels):
        end = size.slots
        for i in range(start, end):
            name = grammar.slots[i].symbol
            if size.offset < name < FIRST_CLASS and draft.census[name].rules == 0:
                draft.census[name].rules = draft.census[name].stays = 1
                for r in range(originals):
                    if grammar.rules[r].head == name - size.offset:
                        add_rule(grammar, name, grammar.rules[r].count)
                        push_span(grammar, grammar.rules[r].start, grammar.rules[r].end)
        if level < levels - 1:
            _refer_to_copies(grammar, end)
        start = end


@inner
def rejoin(draft: Draft) -> None:
    """After the parse: merge each copy into its original, unless it or one below it differs."""
    grammar, size, census = draft.grammar, draft.grammar.size[0], draft.census
    # What saves the valid examples little may still keep an invalid one out.
    least = 0.0 if draft.notes[0].blamed else LEAST_SAVING
    for name in range(2 * size.offset):  # the census may be that of another mutant
        census[name].rules = census[name].uses = census[name].stays = 0
    for i in range(size.slots):
        census[grammar.rules[grammar.slots[i].rule].head].rules = 1
        census[grammar.slots[i].symbol].uses = 1
    for name in range(size.offset + 1, size.top):
        if census[name].rules:
            census[name].stays = size.insists or _saving(grammar, name) > least
    for _ in range(DEEPEST):
        for i in range(size.slots):
            slot, head = grammar.slots[i], grammar.rules[grammar.slots[i].rule].head
            if slot.taken and min(head, slot.symbol) > size.offset and slot.symbol < FIRST_CLASS:
                census[head].stays |= census[slot.symbol].stays
    for name in range(size.offset + 1, size.top):
        if census[name].rules and not census[name].stays:
            rename(grammar, name, name - size.offset)
            census[name].rules = census[name].uses = 0
    for r in range(size.rules):
        _pool_tallies(grammar, r)


@inlined
def _saving(grammar: Packed, copy: int) -> float:
    """The bits that the data save by the choices which only a copy makes, or only its original."""
    size, mine, theirs = grammar.size[0], 0.0, 0.0
    for r in range(size.rules):
        mine += grammar.rules[r].tally * (grammar.rules[r].head == copy)
        theirs += grammar.rules[r].tally * (grammar.rules[r].head == copy - size.offset)
    bits, my_common, their_common = _mixing(mine, theirs), 0.0, 0.0
    for r in range(size.rules):
        rule = grammar.rules[r]
        for s in range(size.rules if rule.head == copy and rule.tally else 0):
            twin = grammar.rules[s]
            if twin.head == copy - size.offset and twin.tally and _is_copy(grammar, rule, twin):
                my_common, their_common = my_common + rule.tally, their_common + twin.tally
                for k in range(rule.end - rule.start):
                    a, b = grammar.slots[rule.start + k], grammar.slots[twin.start + k]
                    bits += _lopsided(a.taken, rule.tally - a.taken, b.taken, twin.tally - b.taken)
                    bits += _lopsided(a.repeats, a.taken, b.repeats, b.taken)
                break
    return bits - _mixing(my_common, their_common)


@inner
def _mixing(first: float, second: float) -> float:
    """The bits to tell, for each of so many uses, which side it is from."""
    if min(first, second) < 1e-6:
        return 0.0
    return first * log2(1 + second / first) + second * log2(1 + first / second)


@inner
def _lopsided(yes: float, no: float, their_yes: float, their_no: float) -> float:
    """What two sides save by making a choice apart, if one of them always makes it one way."""
    if min(yes, no, their_yes, their_no) > 1e-6:
        return 0.0
    return _mixing(yes + no, their_yes + their_no) - _mixing(yes, their_yes) - _mixing(no, their_no)


@inlined
def _is_copy(grammar: Packed, rule: Any, twin: Any) -> bool:
    if rule.end - rule.start != twin.end - twin.start:
        return False
    for k in range(rule.end - rule.start):
        a, b = grammar.slots[rule.start + k], grammar.slots[twin.start + k]
        gap = grammar.size[0].offset if b.symbol < FIRST_CLASS else 0
        if flags(a) != flags(b) or (a.symbol != b.symbol and abs(a.symbol - b.symbol) != gap):
            return False
    return True


@inlined
def _pool_tallies(grammar: Packed, r: int) -> None:
    """Equal rules must be one before each loses the options that it did not take."""
    twin = grammar.rules[r]
    for s in range(r if twin.tally else 0):
        rule = grammar.rules[s]
        if rule.head == twin.head and same_body(grammar, rule, twin):
            for k in range(rule.end - rule.start):
                mine, theirs = grammar.slots[rule.start + k], grammar.slots[twin.start + k]
                mine.taken, mine.repeats = mine.taken + theirs.taken, mine.repeats + theirs.repeats
                mine.tension = max(mine.tension, theirs.tension)
            rule.tally, twin.tally = rule.tally + twin.tally, 0.0
            return


@inner
def name_copies(draft: Draft, shares: bool) -> None:
    """Give the copies the lowest free names. With `shares`, no rule stays said twice."""
    size = draft.grammar.size[0]
    offset, size.offset = size.offset, 0
    for copy in range(offset + 1, 2 * offset):
        if draft.census[copy].stays:
            draft.census[copy].rules = draft.census[copy].uses = 0
            name = new_head(draft)
            rename(draft.grammar, copy, name)
            if shares:
                share(draft, copy - offset, name)


@inner
def share(draft: Draft, first: int, second: int) -> None:
    """Move the rules that two nonterminals have in common to a third, which both derive."""
    grammar, common, from_first, from_second = draft.grammar, NONE, 0.0, 0.0
    rules = grammar.size[0].rules
    for r in range(rules):
        mine = grammar.rules[r]
        for s in range(rules if mine.head == first and not mine.pinned else 0):
            theirs = grammar.rules[s]
            if theirs.head == second and r != s and same_body(grammar, mine, theirs):
                common = new_head(draft) if common == NONE else common
                from_first, from_second = from_first + mine.count, from_second + theirs.count
                pool(grammar, mine, theirs)
                mine.head, theirs.head = common, DELETED
                break
    if common != NONE:
        add_rule(grammar, first, from_first)
        push(grammar, common, ONCE)
        add_rule(grammar, second, from_second)
        push(grammar, common, ONCE)
