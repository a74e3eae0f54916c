"""Description length: the bits to write a grammar, and to write the corpus's choices in it."""

from math import lgamma, log, log2

from evogram.chart.derivation import repeat_bit
from evogram.chart.packed import DELETED, FIRST_CLASS, FIRST_LITERAL, NONE, START, Packed, flags
from evogram.chart.table import FLAG_BITS
from evogram.compiled import inlined, inner
from evogram.evolve.annealing.edits import GONE
from evogram.evolve.annealing.splitting import name_copies, rejoin
from evogram.evolve.annealing.tidying import tidy
from evogram.evolve.annealing.workspace import Draft

# A terminal that recurs costs more than a reference, as real grammars name what they repeat.
RULE_BITS, FIRST_USE_BITS, REUSE_BITS, REFERENCE_BITS, STAR_BITS = 4.5, 2.0, 4.0, 2.0, 2.5
HEAD_BITS, VARIANT_BITS, SIBLINGS_SEARCHED = 4.0, 3.0, 12
AS_IF_NAMED = 5  # uses, which pay for a name: or any nonterminal could serve as one, at a profit
NEVER_SEEN = 0.02  # the probability of a choice that the user's rules allow and no example makes


@inner
def settle(draft: Draft) -> bool:
    """Turn the tallies into probabilities, drop what no parse used, and tidy."""
    grammar = draft.grammar
    size = grammar.size[0]
    _measure_tension(draft)
    if size.offset:
        rejoin(draft)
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
    name_copies(draft, True)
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
def grammar_bits(draft: Draft, prior_weight: float) -> float:
    """A terminal is spelled at its first use. Other symbols are picked from those of their kind."""
    grammar, notes = draft.grammar, draft.notes[0]
    notes.stamp += 1
    heads, named, terminals, references, reuses, bits, spelled = 0, 0, 0, 0, 0, 0.0, 0.0
    for name in range(START, grammar.size[0].top):
        heads += draft.census[name].rules > 0
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if rule.pinned:
            continue
        varied = _varied_slot(grammar, r)
        bits += RULE_BITS + (0.0 if varied == NONE else VARIANT_BITS)
        for i in range(
            rule.start if varied == NONE else varied, rule.end if varied == NONE else varied + 1
        ):
            slot = grammar.slots[i]
            if flags(slot):
                bits += STAR_BITS if slot.skip > 0 and slot.again > 0 else FLAG_BITS
            entry = draft.census[slot.symbol]
            spelled += draft.terminals[START].hint if slot.symbol == START else 0.0
            is_known = entry.stamp == notes.stamp
            if slot.symbol < FIRST_CLASS or (is_known and entry.uses >= AS_IF_NAMED):
                references += 1
            elif is_known:
                reuses, entry.uses = reuses + 1, entry.uses + 1
                named += entry.uses == AS_IF_NAMED
            else:
                entry.stamp, entry.uses = notes.stamp, 1
                terminals += 1
                bits, spelled = bits + FIRST_USE_BITS, spelled + draft.terminals[slot.symbol].bits
    bits += heads * HEAD_BITS + references * (log2(heads + named + 1) + REFERENCE_BITS)
    bits += reuses * (log2(terminals + 1) + REUSE_BITS)
    # Spelling is never discounted, or each string would be cheaper as a literal than in a class.
    return float(prior_weight * bits + max(prior_weight, 1.0) * spelled)


@inlined
def _varied_slot(grammar: Packed, r: int) -> int:
    """If a rule is a sibling with one terminal put for another in several places, one such slot.

    Such agreement, as between opening and closing tags, is cheap to state.
    """
    rule = grammar.rules[r]
    for other in range(max(r - SIBLINGS_SEARCHED, 0), r if rule.end - rule.start > 3 else 0):
        model = grammar.rules[other]
        if model.head != rule.head or model.end - model.start != rule.end - rule.start:
            continue
        first, places, shift = NONE, 0, model.start - rule.start
        for i in range(rule.start, rule.end):
            mine, theirs = grammar.slots[i].symbol, grammar.slots[i + shift].symbol
            if mine != theirs:
                first = i if first == NONE else first
                alike = (
                    mine == grammar.slots[first].symbol
                    and theirs == grammar.slots[first + shift].symbol
                )
                if not alike or min(mine, theirs) < FIRST_LITERAL:
                    places = 0
                    break
                places += 1
        if places > 1:
            return first
    return NONE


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
