"""Description length: the bits to write a grammar, and to write the corpus's choices in it."""

from __future__ import annotations

from math import lgamma, log, log2

from evogram.chart.packed import DELETED, FIRST_CLASS, START
from evogram.chart.table import FLAG_BITS
from evogram.compiled import inner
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


@inner
def grammar_bits(draft: Draft) -> float:
    """(symbols + rules) x log2(distinct symbols), the `?` and `+`, and each terminal's spelling."""
    grammar, notes = draft.grammar, draft.notes[0]
    notes.stamp += 1
    distinct, written, bits = 1, 0, 0.0
    for name in range(START, grammar.size[0].top):
        distinct += draft.census[name].rules > 0
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if rule.pinned:
            continue
        written += rule.end - rule.start + 1
        for i in range(rule.start, rule.end):
            slot = grammar.slots[i]
            bits += FLAG_BITS * ((slot.skip > 0) + (slot.again > 0))
            if slot.symbol >= FIRST_CLASS and draft.census[slot.symbol].stamp != notes.stamp:
                draft.census[slot.symbol].stamp = notes.stamp
                distinct += 1
                bits += draft.terminals[slot.symbol].bits
    return bits + written * log2(distinct)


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
