"""Description length: the bits to write a grammar, and to write the corpus's choices in it."""

from __future__ import annotations

from math import lgamma, log, log2

from evogram.chart.derivation import repeat_bit
from evogram.chart.packed import DELETED, FIRST_CLASS, START
from evogram.compiled import inlined, inner
from evogram.evolve.climb.edits import GONE
from evogram.evolve.climb.specialising import share
from evogram.evolve.climb.tidying import tidy
from evogram.evolve.climb.workspace import Draft

NEVER_SEEN = 0.02  # the probability of a choice that the user's rules allow and no example makes


@inner
def settle(draft: Draft) -> bool:
    """Turn the tallies into probabilities, drop what no parse used, and tidy."""
    grammar = draft.grammar
    size = grammar.size[0]
    _measure_tension(draft)
    for r in range(size.rules):
        rule = grammar.rules[r]
        rule.count = rule.tally
        if rule.tally == 0 and not rule.pinned:
            rule.head = DELETED
        for i in range(rule.start, rule.end if rule.tally else rule.start):
            slot = grammar.slots[i]
            skip = 1 - slot.taken / rule.tally if slot.taken < rule.tally - 1e-6 else 0.0
            again = slot.repeats / (slot.repeats + slot.taken) if slot.repeats else 0.0
            if rule.pinned:
                skip = min(max(skip, NEVER_SEEN), 1 - NEVER_SEEN) if slot.skip else 0.0
                again = max(again, NEVER_SEEN) if slot.again else 0.0
            elif slot.taken == 0:
                slot.symbol = GONE
            slot.skip, slot.again = skip, again
    if size.clone:
        share(draft, size.original, size.clone)
        size.clone = 0
    return tidy(draft)


@inlined
def _measure_tension(draft: Draft) -> None:
    """A slot is tense if parses never take some way below it that is common elsewhere."""
    grammar, shares = draft.grammar, draft.shares
    for name in range(grammar.size[0].top):
        for bit in range(65):
            shares[name, bit] = 0.0
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if rule.tally:
            shares[rule.head, 64] += rule.tally
            for i in range(rule.start, rule.end):
                shares[rule.head, i & 63] += grammar.slots[i].taken
                shares[rule.head, repeat_bit(i)] += grammar.slots[i].repeats
    for i in range(grammar.size[0].slots):
        slot, missed = grammar.slots[i], 0.0
        uses = slot.taken + slot.repeats
        if uses and slot.symbol < FIRST_CLASS:
            for bit in range(64):
                missed += shares[slot.symbol, bit] * (~slot.seen >> bit & 1)
            missed *= uses / shares[slot.symbol, 64]
        slot.tension = missed


@inner
def grammar_bits(draft: Draft) -> float:
    """A terminal is spelled at its first use. Other symbols are picked from those of their kind."""
    grammar, notes = draft.grammar, draft.notes[0]
    notes.stamp += 1
    heads, terminals, references, reuses, bits = 0, 0, 0, 0, 0.0
    for name in range(START, grammar.size[0].top):
        heads += draft.census[name].rules > 0
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if rule.pinned:
            continue
        bits += notes.rule_bits
        for i in range(rule.start, rule.end):
            slot = grammar.slots[i]
            bits += notes.flag_bits * ((slot.skip > 0) + (slot.again > 0))
            if slot.symbol < FIRST_CLASS:
                references += 1
            elif draft.census[slot.symbol].stamp == notes.stamp:
                reuses += 1
            else:
                draft.census[slot.symbol].stamp = notes.stamp
                terminals += 1
                bits += draft.terminals[slot.symbol].bits + notes.first_bits
    bits += heads * notes.head_bits + references * (
        log2(heads + notes.crowd) + notes.reference_bits
    )
    return bits + reuses * (log2(terminals + 1) + notes.reuse_bits)


@inner
def choice_bits(draft: Draft) -> float:
    """The Dirichlet-multinomial code of which rules were used, skipped and repeated."""
    grammar, nats = draft.grammar, 0.0
    for name in range(START, grammar.size[0].top):
        entry = draft.census[name]
        if entry.rules:
            nats += lgamma(entry.total + entry.rules) - lgamma(float(entry.rules))
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        nats -= lgamma(rule.count + 1)
        for i in range(rule.start, rule.end):
            slot = grammar.slots[i]
            taken = rule.count * (1 - slot.skip)
            if slot.skip > 0:
                nats += _either_or(taken, rule.count - taken)
            if slot.again > 0:
                nats += _either_or(taken, taken * slot.again / (1 - slot.again))
    return nats / log(2.0)


@inner
def _either_or(yes: float, no: float) -> float:
    return lgamma(yes + no + 2) - lgamma(yes + 1) - lgamma(no + 1)
