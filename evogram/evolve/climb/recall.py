"""Spares a large grammar's mutants most parsing, as a mutation leaves most parses as they were.

A remembered parse names each slot by its rule's digest, so it holds in any grammar with those
rules. It need not be the best parse any more, but it is a real one, so no bits are made up.
"""

from __future__ import annotations

from typing import Any

from evogram.chart.packed import DELETED, FIRST_CLASS, NONE, START
from evogram.compiled import inlined, inner
from evogram.evolve.climb.tidying import digest_of
from evogram.evolve.climb.workspace import DRAFTED, KEPT, Bench, Memory

# Whether a sentence may use a new rule: no; one that needs no literal; one whose literals it has.
UNTOUCHED, EXPOSED, INVITED = 0, 1, 2


@inner
def forget(bench: Bench) -> None:
    """Drop all parses, and note each sentence's literals."""
    batch, lattice = bench.batch, bench.lattice
    batch.ledger[0].steps_taken = 0
    for k in range(len(batch.valid) + len(batch.invalid)):
        s = batch.valid[k] if k < len(batch.valid) else batch.invalid[k - len(batch.valid)]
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
def index_slots(bench: Bench, table: int) -> None:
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
    index_slots(bench, DRAFTED)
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
def exposure(bench: Bench, s: int) -> int:
    found = UNTOUCHED
    for k in range(bench.batch.ledger[0].new_rules):
        if not bench.memory.needs[k] & ~bench.batch.marks[s].literals:
            if bench.memory.needs[k]:
                return INVITED
            found = EXPOSED
    return found


@inner
def recall(bench: Bench, s: int, exposed: int) -> int:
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
def remember(bench: Bench, s: int, steps: int) -> None:
    """Keep the parse that is in the chart, if there is room."""
    memory, mark, ledger = bench.memory, bench.batch.marks[s], bench.batch.ledger[0]
    if mark.room < steps and ledger.steps_taken + 2 * steps <= len(memory.steps):
        mark.first, mark.room = ledger.steps_taken, 2 * steps
        ledger.steps_taken += mark.room
    mark.steps = steps if steps <= mark.room else 0
    for k in range(mark.steps):
        memory.steps[mark.first + k] = bench.chart.steps[k]
        memory.steps[mark.first + k].key = memory.keys[bench.chart.steps[k].slot]
