"""The default fitness of a draft: its description length on a batch, in bits.

Most drafts are worse than the grammar they came from, so an evaluation gives up early: at the first
sentence that may not be repaired, or once a few witness sentences show that it will not do.
"""

from __future__ import annotations

from math import inf

from evogram.chart.derivation import blame, clear_tallies, tally, transcribe
from evogram.chart.packed import copy
from evogram.chart.parser import EXACT, FAILED, parse
from evogram.chart.scoring import effort, maxparse
from evogram.chart.table import build_table
from evogram.compiled import inlined, inner
from evogram.evolve.climb.edits import coin
from evogram.evolve.climb.length import choice_bits, grammar_bits, settle
from evogram.evolve.climb.recall import (
    UNTOUCHED,
    compare,
    exposure,
    forget,
    index_slots,
    recall,
    remember,
)
from evogram.evolve.climb.repair import RESCUE, repair
from evogram.evolve.climb.workspace import KEPT, Bench

RESCUED = 0.15  # the chance of each sentence that was set aside, in a step that repairs some
STRAY_TOKEN_BITS = 0.3  # for each of its tokens outside its widest partial parse
FORGIVEN_BITS = 25.0  # to say that an invalid example's label is a mistake
EVERY_SO_OFTEN = 12  # a sentence is a witness though it shows nothing new
MOST_REPAIR_WORK = 80_000  # for one step of a climb
SLACK = 2.0
MOST_HOPE = 100.0  # bits that a draft may yet save, once it has lost sentences
LARGE = 60  # slots, from which it pays to remember parses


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
        if k == ledger.witnesses and limit < inf and ledger.share < 0.6:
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


@inner
def _derive(bench: Bench, s: int, work: int, valid: bool) -> int:
    """The count of the steps, in the chart, of a sentence's parse; or FAILED, or OVERFLOWED."""
    mark = bench.batch.marks[s]
    if bench.batch.ledger[0].recalls:
        exposed = exposure(bench, s)
        failed = mark.was_aside if valid else not mark.was_accepted
        if failed and not exposed and not (valid and bench.draft.notes[0].patches):
            return FAILED
        steps = recall(bench, s, exposed if valid else UNTOUCHED)
        if steps:
            return steps
    return _parse(bench, s, work)


@inner
def _parse(bench: Bench, s: int, work: int) -> int:
    root = parse(bench.chart, bench.lattice, s, EXACT, 0, work)
    return root if root < 0 else transcribe(bench.chart, root)


@inlined
def _account_for(bench: Bench, s: int, patient: bool) -> bool:
    """Parse a valid sentence, repair the draft for it, or set it aside; False if none may be."""
    chart, batch, grammar = bench.chart, bench.batch, bench.draft.grammar
    ledger, notes = batch.ledger[0], bench.draft.notes[0]
    sentence, mark = bench.lattice.sentences[s], batch.marks[s]
    work = effort(sentence.length) * (8 if patient else 1)
    steps = _derive(bench, s, work, True)
    mark.aside = mark.news = 0
    if steps == FAILED:
        rescues = notes.style & RESCUE and (patient or coin(bench.draft, RESCUED))
        excused = notes.patches == 0 or (mark.was_aside and not rescues)
        spent = ledger.spent + sentence.lines
        if excused and sentence.doubt < inf and spent <= batch.orders[0].allowance:
            mark.aside, ledger.aside, ledger.spent = 1, ledger.aside + 1, spent
            ledger.loss += 0.0 if mark.was_aside else sentence.weight * sentence.doubt
            return True
        before = chart.info[0].work
        if not patient and ledger.repair_work > MOST_REPAIR_WORK:
            return False
        if notes.patches == 0 or not repair(chart, bench.lattice, grammar, s, notes.style, patient):
            return False
        notes.patches -= 1
        build_table(chart, grammar)
        chart.info[0].work += 4 * grammar.size[0].slots
        ledger.repair_work += chart.info[0].work - before
        steps = _parse(bench, s, work)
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
    ledger.grammar_bits = grammar_bits(draft, batch.orders[0].thrift)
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
    change *= 1 / ledger.share if change < 0 else 0.75 + 0.25 / ledger.share
    change += ledger.grammar_bits - ledger.witness_grammar
    return float(ledger.kept_grammar + ledger.kept_data + change - SLACK)


@inlined
def _add_invalid(bench: Bench, bits: float, limit: float) -> float:
    batch, ledger = bench.batch, bench.batch.ledger[0]
    for k in range(len(batch.invalid)):
        s = batch.invalid[k]
        sentence, mark = bench.lattice.sentences[s], batch.marks[s]
        steps = _derive(bench, s, effort(sentence.length), False)
        mark.accepted = steps != FAILED
        if not mark.accepted:
            continue
        blame(bench.chart, bench.draft.grammar, steps)
        if 0 < sentence.lines <= batch.orders[0].allowance - ledger.spent:
            ledger.spent += sentence.lines
            bits += FORGIVEN_BITS * sentence.lines
        else:
            bits += sentence.weight * batch.orders[0].sternness
        nearer = (k + ledger.wrong) // 2
        batch.invalid[k], batch.invalid[nearer] = batch.invalid[nearer], s  # it may bite again
        ledger.wrong += 1
        if bits > limit:
            break
    return bits


@inlined
def _memorise(bench: Bench) -> None:
    """Note what the draft, just kept, makes of each sentence."""
    batch, ledger, grammar = bench.batch, bench.batch.ledger[0], bench.draft.grammar
    accepted = 0
    for k in range(len(batch.invalid)):  # those come first, as they end most evaluations
        s = batch.invalid[k]
        batch.marks[s].was_accepted = batch.marks[s].accepted
        if batch.marks[s].accepted:
            batch.invalid[k], batch.invalid[accepted] = batch.invalid[accepted], s
            accepted += 1
    if not ledger.climbs or grammar.size[0].slots < LARGE:
        ledger.recalls = False
        return
    if not ledger.recalls:
        forget(bench)
    build_table(bench.chart, grammar)
    clear_tallies(bench.chart, grammar)
    compare(bench)
    for k in range(len(batch.valid) + accepted):
        valid = k < len(batch.valid)
        s = batch.valid[k] if valid else batch.invalid[k - len(batch.valid)]
        steps = max(_derive(bench, s, effort(bench.lattice.sentences[s].length), valid), 0)
        tally(bench.chart, bench.lattice, grammar, steps, 1.0)
        remember(bench, s, steps)
    index_slots(bench, KEPT)
    ledger.recalls, ledger.kept_rules = True, grammar.size[0].rules


@inner
def choose_witnesses(bench: Bench) -> None:
    """After a draft is kept: bring the sentences that show each of its rules to the front."""
    batch, ledger, notes = bench.batch, bench.batch.ledger[0], bench.draft.notes[0]
    ledger.kept_grammar, ledger.kept_data = ledger.grammar_bits, ledger.data_bits
    ledger.kept_aside = ledger.aside
    _memorise(bench)
    chosen, tokens, all_tokens = 0, 0.0, 0.0
    for k in range(len(batch.valid)):
        s = batch.valid[k]
        mark, sentence = batch.marks[s], bench.lattice.sentences[s]
        mark.was_aside = mark.aside
        all_tokens += sentence.weight * sentence.length
        if mark.news or mark.aside or s % EVERY_SO_OFTEN == 0:
            batch.valid[k], batch.valid[chosen] = batch.valid[chosen], s
            chosen, tokens = chosen + 1, tokens + sentence.weight * sentence.length
    ledger.witnesses, ledger.share = chosen, tokens / max(all_tokens, 1e-9)
    if ledger.share < 0.6:
        notes.patches, wrong = 0, ledger.wrong
        if evaluate(bench, inf, True) == inf:
            ledger.share = 1.0
        ledger.wrong = wrong
        ledger.witness_grammar, ledger.witness_data = ledger.grammar_bits, ledger.data_bits
