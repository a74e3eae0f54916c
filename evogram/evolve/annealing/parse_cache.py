"""Spares a large grammar's mutants most parsing, as a mutation leaves most parses as they were.

A remembered parse names each slot by its rule's digest, so it holds in any grammar with those
rules. It need not be the best parse any more, but it is a real one, so no bits are made up.
"""

from typing import Any

from evogram.chart.derivation import clear_tallies, tally, transcribe
from evogram.chart.packed import DELETED, FIRST_CLASS, NONE, START
from evogram.chart.parser import EXACT, FAILED, parse
from evogram.chart.scoring import effort
from evogram.chart.table import build_table
from evogram.compiled import inlined, inner
from evogram.evolve.annealing.tidying import digest_of
from evogram.evolve.annealing.workspace import DRAFTED, KEPT, Bench, Evidence, Memory

# Whether a sentence may use a new rule: no; one that needs no literal; one whose literals it has.
UNTOUCHED, EXPOSED, INVITED = 0, 1, 2
LARGE = 60  # slots, from which it pays to remember parses


@inlined
def _example(batch: Evidence, k: int) -> int:
    """The sentence in a place, counting the valid ones and then the invalid ones."""
    return int(batch.valid[k] if k < len(batch.valid) else batch.invalid[k - len(batch.valid)])


@inner
def _forget(bench: Bench) -> None:
    """Drop all parses, and note each sentence's literals."""
    batch, lattice = bench.batch, bench.lattice
    batch.ledger[0].steps_taken = 0
    for k in range(len(batch.valid) + len(batch.invalid)):
        s = _example(batch, k)
        mark, sentence = batch.marks[s], lattice.sentences[s]
        mark.room, mark.steps, mark.literals = 0, 0, 0
        start, end = sentence.first, sentence.first + sentence.length
        for e in range(lattice.positions[start].edges, lattice.positions[end].edges):
            if lattice.edges[e].literal != NONE:
                mark.literals |= lattice.terminals[lattice.edges[e].literal].kind


@inlined
def _cell(memory: Memory, table: int, key: int) -> Any:
    """The cell that has a key, or the free one that is to."""
    mask, stamp = memory.cells.shape[1] - 1, memory.stamps[table]
    at = ((key >> 24) + key) & mask
    while memory.cells[table, at].stamp == stamp and memory.cells[table, at].key != key:
        at = (at + 1) & mask
    return memory.cells[table, at]


@inlined
def _has(memory: Memory, table: int, key: int) -> bool:
    return bool(_cell(memory, table, key).stamp == memory.stamps[table])


@inner
def _index_slots(bench: Bench, table: int) -> None:
    memory, grammar = bench.memory, bench.draft.grammar
    memory.stamps[table] += 1
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        digest = digest_of(grammar, rule)
        for i in range(rule.start, rule.start if rule.head == DELETED else rule.end):
            memory.keys[i] = digest + i - rule.start
            cell = _cell(memory, table, memory.keys[i])
            cell.key, cell.slot, cell.stamp = memory.keys[i], i, memory.stamps[table]
    bench.chart.info[0].work += 2 * grammar.size[0].slots


@inner
def compare(bench: Bench) -> None:
    """Note the literals that each new rule needs, if a parse can come to it by old rules."""
    memory, grammar, ledger = bench.memory, bench.draft.grammar, bench.batch.ledger[0]
    _index_slots(bench, DRAFTED)
    stamp, ledger.new_rules, ledger.lost_rules = memory.stamps[DRAFTED], 0, ledger.kept_rules
    memory.reached[START] = stamp
    for r in range(grammar.size[0].rules):
        rule = grammar.rules[r]
        if _has(memory, KEPT, memory.keys[rule.start]):
            ledger.lost_rules -= 1
            for i in range(rule.start, rule.end):
                memory.reached[min(grammar.slots[i].symbol, FIRST_CLASS)] = stamp
    for r in range(grammar.size[0].rules):
        rule, needs = grammar.rules[r], 0
        if memory.reached[rule.head] == stamp and not _has(memory, KEPT, memory.keys[rule.start]):
            for i in range(rule.start, rule.end):
                if grammar.slots[i].skip == 0:
                    needs |= bench.draft.terminals[grammar.slots[i].symbol].kind
            memory.needs[ledger.new_rules] = needs
            ledger.new_rules += 1


@inner
def _exposure(bench: Bench, s: int) -> int:
    found = UNTOUCHED
    for k in range(bench.batch.ledger[0].new_rules):
        if not bench.memory.needs[k] & ~bench.batch.marks[s].literals:
            if bench.memory.needs[k]:
                return INVITED
            found = EXPOSED
    return found


@inner
def _recall(bench: Bench, s: int, exposed: int) -> int:
    """Put a sentence's remembered steps into the chart and count them; 0 if it must be parsed.

    An exposed one is parsed if it would be the first to use a slot, which may now be needless.
    """
    memory, mark = bench.memory, bench.batch.marks[s]
    if exposed == INVITED and bench.batch.ledger[0].lost_rules == 0:
        return 0
    for k in range(mark.steps):
        step = memory.steps[mark.first + k]
        cell = _cell(memory, DRAFTED, step.key)
        if cell.stamp != memory.stamps[DRAFTED]:
            return 0
        slot = bench.draft.grammar.slots[cell.slot]
        if exposed and (slot.repeats if step.repeats else slot.taken) == 0:
            return 0
        step.slot = cell.slot
        bench.chart.steps[k] = step
    bench.chart.info[0].work += 2 * mark.steps
    return int(mark.steps)


@inner
def _remember(bench: Bench, s: int, steps: int) -> None:
    """Keep the parse that is in the chart, if there is room."""
    memory, mark, ledger = bench.memory, bench.batch.marks[s], bench.batch.ledger[0]
    if mark.room < steps and ledger.steps_taken + 2 * steps <= len(memory.steps):
        mark.first, mark.room = ledger.steps_taken, 2 * steps
        ledger.steps_taken += mark.room
    mark.steps = steps if steps <= mark.room else 0
    for k in range(mark.steps):
        memory.steps[mark.first + k] = bench.chart.steps[k]
        memory.steps[mark.first + k].key = memory.keys[bench.chart.steps[k].slot]


@inner
def derive(bench: Bench, s: int, work: int, valid: bool) -> int:
    """The count of the steps, in the chart, of a sentence's parse; or FAILED, or OVERFLOWED."""
    mark = bench.batch.marks[s]
    if bench.batch.ledger[0].recalls:
        exposed = _exposure(bench, s)
        failed = mark.was_aside if valid else not mark.was_accepted
        if failed and not exposed and not (valid and bench.draft.notes[0].patches):
            return FAILED
        steps = _recall(bench, s, exposed if valid else UNTOUCHED)
        if steps:
            return steps
    return parse_anew(bench, s, work)


@inner
def parse_anew(bench: Bench, s: int, work: int) -> int:
    root = parse(bench.chart, bench.lattice, s, EXACT, 0, work)
    return root if root < 0 else transcribe(bench.chart, root)


@inner
def memorise(bench: Bench) -> None:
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
        _forget(bench)
    build_table(bench.chart, grammar)
    clear_tallies(bench.chart, grammar)
    compare(bench)
    for k in range(len(batch.valid) + accepted):
        s, valid = _example(batch, k), k < len(batch.valid)
        steps = max(derive(bench, s, effort(bench.lattice.sentences[s].length), valid), 0)
        tally(bench.chart, bench.lattice, grammar, steps, 1.0)
        _remember(bench, s, steps)
    _index_slots(bench, KEPT)
    ledger.recalls, ledger.kept_rules = True, grammar.size[0].rules
