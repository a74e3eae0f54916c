"""The default fitness of a draft: its description length on a batch, in bits.

Most drafts are worse than the grammar they came from, so an evaluation gives up early: at the first
sentence that may not be repaired, or once a few witness sentences show that it will not do.
"""

from math import inf

from evogram.chart.derivation import blame, clear_tallies, tally
from evogram.chart.packed import copy
from evogram.chart.parser import FAILED
from evogram.chart.scoring import effort, maxparse
from evogram.chart.table import build_table
from evogram.compiled import inlined, inner
from evogram.evolve.annealing.edits import coin
from evogram.evolve.annealing.length import choice_bits, grammar_bits, settle
from evogram.evolve.annealing.parse_cache import compare, derive, parse_anew
from evogram.evolve.annealing.repair import RESCUE, repair
from evogram.evolve.annealing.workspace import Bench

RESCUED = 0.15  # the chance of each sentence that was set aside, in a step that repairs some
STRAY_TOKEN_BITS = 0.3  # for each of its tokens outside its widest partial parse
FORGIVEN_BITS = 25.0  # to say that an invalid example's label is a mistake
MOST_REPAIR_WORK = 80_000  # for one step of a climb
MOST_SHARE = 0.6  # of the tokens, that witnesses may have if a forecast is to pay
SLACK = 2.0
MOST_HOPE = 100.0  # bits that a draft may yet save, once it has lost sentences


@inner
def evaluate(bench: Bench, limit: float, witnesses_only: bool) -> float:
    """Repair and settle the draft, and return its bits; or any number above `limit`."""
    chart, batch, draft = bench.chart, bench.batch, bench.draft
    ledger, grammar = batch.ledger[0], draft.grammar
    build_table(chart, grammar)
    clear_tallies(chart, grammar)
    if ledger.recalls:
        compare(bench)
    ledger.aside, ledger.spent, ledger.wrong, ledger.tokens, ledger.loss = 0, 0, 0, 0.0, 0.0
    count = ledger.witnesses if witnesses_only else len(batch.valid)
    ledger.repair_work = 0
    for k in range(count):
        if k == ledger.witnesses and limit < inf and ledger.share < MOST_SHARE:
            forecast = _forecast(bench)
            if forecast > limit:
                return forecast
        if batch.halt[0] or not _account_for(bench, batch.valid[k], limit == inf):
            return inf
        if ledger.kept_grammar + ledger.kept_data + ledger.loss > limit + MOST_HOPE:
            return inf
    bits = _measure(bench, count)
    if limit < inf and ledger.data_bits > ledger.kept_data + batch.orders[0].most_loss:
        return inf
    if bits > limit or witnesses_only:
        return bits
    if ledger.aside or len(batch.invalid):
        build_table(chart, grammar)
    for k in range(count if ledger.aside else 0):
        mark, sentence = batch.marks[batch.valid[k]], bench.lattice.sentences[batch.valid[k]]
        if mark.aside and not (ledger.recalls and mark.was_aside):
            mark.stray = sentence.length - maxparse(chart, bench.lattice, batch.valid[k])
        bits += sentence.weight * STRAY_TOKEN_BITS * mark.stray * mark.aside
    if ledger.recalls and len(batch.invalid):
        compare(bench)
    return _add_invalid(bench, bits, limit)


@inlined
def _account_for(bench: Bench, s: int, patient: bool) -> bool:
    """Parse a valid sentence, repair the draft for it, or set it aside; False if none may be."""
    chart, batch, grammar = bench.chart, bench.batch, bench.draft.grammar
    ledger, notes = batch.ledger[0], bench.draft.notes[0]
    sentence, mark = bench.lattice.sentences[s], batch.marks[s]
    work = effort(sentence.length) * (8 if patient else 1)
    steps = derive(bench, s, work, True)
    mark.aside = mark.news = 0
    if steps == FAILED:
        rescues = notes.style & RESCUE and (patient or coin(bench.draft, RESCUED))
        excused = notes.patches == 0 or (mark.was_aside and not rescues)
        spent = ledger.spent + sentence.lines
        if excused and sentence.doubt < inf and spent <= batch.orders[0].allowance:
            mark.aside, ledger.aside, ledger.spent = 1, ledger.aside + 1, spent
            ledger.loss += 0.0 if mark.was_aside else sentence.weight * sentence.doubt
            return True
        before, names = chart.info[0].work, grammar.size[0].top
        if not patient and ledger.repair_work > MOST_REPAIR_WORK:
            return False
        if notes.patches == 0 or not repair(chart, bench.lattice, grammar, s, notes.style, patient):
            return False
        notes.patches -= 1
        build_table(chart, grammar)
        if ledger.recalls and grammar.size[0].top > names:  # an amended rule's slots have moved
            compare(bench)
        chart.info[0].work += 4 * grammar.size[0].slots
        ledger.repair_work += chart.info[0].work - before
        steps = parse_anew(bench, s, work)
    if steps < 0:
        return False
    mark.news = tally(chart, bench.lattice, grammar, steps, sentence.weight)
    ledger.tokens += sentence.weight * sentence.length
    return True


@inner
def _measure(bench: Bench, count: int) -> float:
    """Settle a draft that has parsed the first `count` sentences, and add up its bits."""
    batch, draft, ledger = bench.batch, bench.draft, bench.batch.ledger[0]
    if not settle(draft):
        return inf
    ledger.grammar_bits = grammar_bits(draft, batch.orders[0].prior_weight)
    ledger.data_bits = choice_bits(draft) + bench.chart.info[0].spelled
    rate = (ledger.data_bits + 8.0) / (ledger.tokens + 1.0)
    for k in range(count if ledger.aside else 0):
        if batch.marks[batch.valid[k]].aside:
            sentence = bench.lattice.sentences[batch.valid[k]]
            ledger.data_bits += sentence.weight * (sentence.doubt + rate * sentence.length)
    return float(ledger.grammar_bits + ledger.data_bits)


@inlined
def _forecast(bench: Bench) -> float:
    """A hopeful guess at the draft's bits, from how it compares on the witnesses."""
    ledger = bench.batch.ledger[0]
    copy(bench.draft.grammar, bench.probe)
    bits = _measure(bench, ledger.witnesses)
    copy(bench.probe, bench.draft.grammar)
    if bits == inf:
        return inf
    change = ledger.data_bits - ledger.witness_data
    is_same = abs(change) + abs(ledger.grammar_bits - ledger.witness_grammar) < 1e-6
    if is_same and not (ledger.kept_aside or ledger.blamed):
        return inf  # all that is new fell idle
    change *= 1 / ledger.share if change < 0 else 0.75 + 0.25 / ledger.share
    change += ledger.grammar_bits - ledger.witness_grammar
    return float(ledger.kept_grammar + ledger.kept_data + change - SLACK)


@inlined
def _add_invalid(bench: Bench, bits: float, limit: float) -> float:
    batch, ledger = bench.batch, bench.batch.ledger[0]
    for k in range(len(batch.invalid)):
        s = batch.invalid[k]
        sentence, mark = bench.lattice.sentences[s], batch.marks[s]
        steps = derive(bench, s, effort(sentence.length), False)
        mark.accepted = steps != FAILED
        if not mark.accepted:
            continue
        blame(bench.chart, bench.draft.grammar, steps)
        if 0 < sentence.lines <= batch.orders[0].allowance - ledger.spent:
            ledger.spent += sentence.lines
            bits += FORGIVEN_BITS * sentence.lines
        else:
            bits += sentence.weight
        nearer = (k + ledger.wrong) // 2
        batch.invalid[k], batch.invalid[nearer] = batch.invalid[nearer], s  # it may bite again
        ledger.wrong += 1
        if bits > limit:
            break
    return bits
