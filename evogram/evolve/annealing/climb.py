"""The climb itself: simulated annealing over mutants that the control module has chosen."""

from math import inf, log
from typing import NamedTuple

from evogram.chart.packed import NONE, Array, Packed, copy
from evogram.compiled import inlined, inner, large_kernel
from evogram.evolve.annealing.edits import coin, new_head, uniform
from evogram.evolve.annealing.evaluation import evaluate
from evogram.evolve.annealing.features import (
    CANDIDATE,
    CHOSEN,
    FIRST_KIND,
    IMPROVED,
    PARENT,
    WIDTH,
    WORK,
    Control,
    describe,
    describe_step,
    promise,
)
from evogram.evolve.annealing.mutation import mutate
from evogram.evolve.annealing.parse_cache import memorise
from evogram.evolve.annealing.repair import RESCUE, STYLES
from evogram.evolve.annealing.restructuring import lift_between
from evogram.evolve.annealing.splitting import name_copies
from evogram.evolve.annealing.tidying import MIX, digest_of, tidy
from evogram.evolve.annealing.witnesses import choose_witnesses
from evogram.evolve.annealing.workspace import MEMO_SIZE, Bench

TWICE = 0.25  # how often a step applies two mutations
PROGRESS = 0.05  # bits that count as an improvement
UNLIMITED = 1 << 30
ADMIT, CLIMB, KICK, LIFT = 0, 1, 2, 3


class Trail(NamedTuple):
    current: Packed
    chosen: Packed
    best: Packed
    memo: Array
    """The bits of mutants already tried, by digest."""
    census: Array
    """Of the current grammar's nonterminals."""


@large_kernel
def run(bench: Bench, trail: Trail, control: Control, action: int, argument: int) -> float:
    """Act on `trail.current`, leaving the result in `trail.best` and returning its bits.

    ADMIT repairs it, in the style `argument`, until it parses the batch. CLIMB goes on from there.
    Before ADMIT, KICK applies `argument` mutations blindly, and LIFT names the insides of brackets.
    One entry point serves them all, as each would be compiled with a copy of all that it calls.
    """
    draft, ledger = bench.draft, bench.batch.ledger[0]
    copy(trail.current, draft.grammar)
    if not tidy(draft):
        return inf
    if action >= KICK:
        _disturb(bench, trail, action, argument)
        return inf
    draft.notes[0].patches = UNLIMITED
    draft.notes[0].style = argument
    ledger.climbs, ledger.recalls = action == CLIMB, False
    ledger.best = evaluate(bench, inf, False)
    ledger.evaluations, ledger.patched = ledger.evaluations + 1, UNLIMITED - draft.notes[0].patches
    if ledger.best < inf:
        copy(draft.grammar, trail.best)
        _keep(bench, trail, control, ledger.best)
        if action == CLIMB and trail.current.size[0].slots:
            _climb(bench, trail, control)
    return float(ledger.best)


@inlined
def _disturb(bench: Bench, trail: Trail, action: int, steps: int) -> None:
    draft, pinned = bench.draft, _pinned_digest(trail.current)
    for step in range(steps if action == KICK else len(draft.terminals)):
        if action == KICK and draft.grammar.size[0].slots:
            mutate(draft)
            name_copies(draft, False)
        elif action == LIFT and draft.terminals[step].opens:
            lift_between(draft, step, NONE, new_head(draft))
        else:
            continue
        if tidy(draft) and _pinned_digest(draft.grammar) == pinned:
            copy(draft.grammar, trail.current)
        else:
            copy(trail.current, draft.grammar)
            tidy(draft)


@inlined
def _climb(bench: Bench, trail: Trail, control: Control) -> None:
    draft, info = bench.draft, bench.chart.info[0]
    ledger, orders = bench.batch.ledger[0], bench.batch.orders[0]
    deadline, idle = info.work + orders.budget, 0
    while info.work < deadline and not bench.batch.halt[0]:
        spent = max(
            1 - (deadline - info.work) / orders.budget,
            idle / (orders.patience * (trail.best.size[0].slots + 20)),
        )
        if spent >= 1:
            return
        heat, idle = orders.temperature * (1 - 0.75 * spent), idle + 1
        limit = ledger.current - heat * log(1 - uniform(draft))
        digest = _propose(bench, trail, control, limit)
        if digest == 0:
            continue
        before = info.work
        info.work += 12 * draft.grammar.size[0].slots
        bits = evaluate(bench, limit, False)
        memo = trail.memo[digest >> 8 & MEMO_SIZE - 1]
        memo.digest, memo.bits = digest, inf if abs(bits - ledger.current) < 1e-6 else bits
        ledger.evaluations += 1
        _record(control, ledger.recorded, ledger.current - bits, info.work - before)
        ledger.recorded += 1
        if bits <= limit and abs(bits - ledger.current) > 1e-6 and draft.grammar.size[0].slots:
            if bits < ledger.best:
                idle = 0 if bits < ledger.best - 10 * PROGRESS else idle
                ledger.best = bits
                copy(draft.grammar, trail.best)
            _keep(bench, trail, control, bits)


@inner
def _keep(bench: Bench, trail: Trail, control: Control, bits: float) -> None:
    draft, ledger = bench.draft, bench.batch.ledger[0]
    tidy(draft)  # to count the blame
    copy(draft.grammar, trail.current)
    for name in range(trail.current.size[0].top):
        trail.census[name] = draft.census[name]
    describe(draft, control.vectors[PARENT])
    ledger.current, ledger.digest, ledger.blamed = (
        bits,
        draft.notes[0].digest,
        draft.notes[0].blamed,
    )
    memorise(bench)
    choose_witnesses(bench)


@inlined
def _propose(bench: Bench, trail: Trail, control: Control, limit: float) -> int:
    """Leave the most promising of several new mutants in the draft; return its digest, or 0."""
    draft, ledger, notes = bench.draft, bench.batch.ledger[0], bench.draft.notes[0]
    wanted = bench.batch.orders[0].alternatives if len(control.tree) else 1
    best, digest, patches, style, offered, winner = -1.0, 0, 0, 0, 0, 0
    for _ in range(4 * wanted):
        mutant = _mutant(bench, trail, control, limit)
        if mutant == 0:
            continue
        appeal = promise(control.tree, control.vectors[CANDIDATE]) if wanted > 1 else 1.0
        appeal /= -log(1 - uniform(draft)) + 1e-9  # so each is chosen in proportion to its promise
        if appeal > best:
            best, digest, patches, style, winner = (
                appeal,
                mutant,
                notes.patches,
                notes.style,
                offered,
            )
            copy(draft.grammar, trail.chosen)
            for k in range(WIDTH):
                control.vectors[CHOSEN, k] = control.vectors[CANDIDATE, k]
        offered += 1
        if offered == wanted:
            break
    if digest:
        copy(trail.chosen, draft.grammar)
        notes.patches, notes.style = patches, style
        ledger.overrides += winner > 0
    return digest


@inlined
def _mutant(bench: Bench, trail: Trail, control: Control, limit: float) -> int:
    """Mutate the current grammar into the draft. Returns its digest; 0 if it is nothing new."""
    draft, ledger, notes = bench.draft, bench.batch.ledger[0], bench.draft.notes[0]
    copy(trail.current, draft.grammar)
    for name in range(trail.current.size[0].top):
        draft.census[name] = trail.census[name]
    notes.patches, notes.style, notes.blamed, notes.tension = 0, 0, ledger.blamed, 0.0
    first = second = NONE
    for _ in range(2 if coin(draft, TWICE) else 1):
        bench.chart.info[0].work += 40 + 2 * draft.grammar.size[0].slots
        second, first = first, mutate(draft)
        if not tidy(draft) or draft.grammar.size[0].slots == 0:
            return 0
    digest = (notes.digest ^ (notes.patches * STYLES + notes.style) * MIX) | 1
    memo = trail.memo[digest >> 8 & MEMO_SIZE - 1]
    rescues = ledger.kept_aside > 0 and notes.style & RESCUE != 0
    if notes.digest == ledger.digest and rescues:  # which are repaired is left to chance
        digest ^= notes.random & ~1
    elif notes.digest == ledger.digest or (memo.digest == digest and memo.bits > limit):
        return 0
    if trail.current.size[0].named and _pinned_digest(draft.grammar) != _pinned_digest(
        trail.current
    ):
        return 0
    describe_step(draft, control, first, second)
    return int(digest)


@inner
def _pinned_digest(grammar: Packed) -> int:
    total = 0
    for r in range(grammar.size[0].rules):
        if grammar.rules[r].pinned:
            total ^= digest_of(grammar, grammar.rules[r])
    return total


@inlined
def _record(control: Control, recorded: int, gain: float, work: int) -> None:
    row = control.history[recorded % len(control.history)]
    for k in range(WIDTH):
        row[k] = control.vectors[CHOSEN, k]
    row[IMPROVED], row[WORK] = gain > PROGRESS, work
    for kind in range(len(control.yields)):
        if row[FIRST_KIND + kind]:
            account = control.yields[kind]
            account.tries += 1
            if gain > PROGRESS:
                account.successes, account.gain = account.successes + 1, account.gain + gain
