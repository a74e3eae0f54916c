"""The arrays that one climb works in."""

from typing import NamedTuple

import numpy as np

from evogram.chart.layout import STEP, Chart, Lattice, new_chart
from evogram.chart.packed import FIRST_CLASS, Array, Packed, empty, record
from evogram.compiled import unshared

# By symbol: its rules and uses, the last of each, and the count of its rules' uses in the corpus.
# stays: it is a copy that is not to rejoin its original.
CENSUS = record("rules uses rule use stays", "total", wide="stamp")
# random: the generator's state. digest: of the tidy grammar.
# focus, reach, tension: count and length of the rule, and tension of the slot, that was mutated.
# blamed: uses of slots by invalid examples. patches, style: how failing sentences are repaired.
NOTES = record("reach blamed patches style", "focus tension", wide="random stamp digest")
MOST_KINDS = 64  # of mutation


class Draft(NamedTuple):
    """A grammar being edited, with what edits need to know."""

    grammar: Packed
    spare: Packed
    terminals: Array
    census: Array
    hashed: Array
    """Finds duplicate rules."""
    notes: Array
    shares: Array
    """By nonterminal, the tallies of its slots, hashed as in `seen`; then that of its rules."""
    odds: Array
    """For each kind of mutation, the share of all steps that it and those before it get."""


# What the caller sets. allowance: lines that may be set aside. budget: steps of work.
# prior_weight: the weight of grammar bits against data bits. most_loss: in data bits, for one step.
# patience: proposals without gain, for each slot of the grammar, after which a climb ends.
ORDERS = record("allowance alternatives", "temperature prior_weight most_loss patience", "budget")
# Of the last evaluation: grammar_bits, data_bits, tokens; the sentences (aside) and lines (spent)
# that it set aside; the invalid examples that it accepted (wrong); repair_work.
# Of the current grammar: current, kept_*, digest, blamed; witness_* are its bits on the witnesses,
# which are the first sentences of `valid` and have `share` of its tokens.
# Of the call: best, patched (sentences); whether it climbs, and recalls parses; steps_taken,
# of the memory.
# Of a draft against the current grammar: new_rules, lost_rules; loss, for what it newly sets aside.
# Of the task: evaluations, overrides, recorded (rows of history).
LEDGER = record(
    "witnesses kept_aside aside spent wrong evaluations overrides recorded blamed patched "
    "climbs recalls kept_rules new_rules lost_rules steps_taken",
    "current best kept_grammar kept_data witness_grammar witness_data share "
    "grammar_bits data_bits tokens loss",
    wide="digest repair_work",
)
# By sentence: its parse showed something new; it is set aside now, and by the current grammar.
# An invalid one is accepted now, and by the current grammar. stray: tokens outside its widest
# partial parse. literals: those in it, hashed. first, steps, room: of its remembered parse.
MARKS = record("news aside was_aside accepted was_accepted first steps room", "stray", "literals")
MEMO = record("", "bits", wide="digest")
MEMO_SIZE = 1 << 14


class Evidence(NamedTuple):
    """The sentences that count, and the terms on which they do."""

    valid: Array
    invalid: Array
    marks: Array
    orders: Array
    ledger: Array
    halt: Array
    """Another thread sets its one element to end the climb early."""


CELL = record("slot", wide="key stamp")
DRAFTED, KEPT = 0, 1


class Memory(NamedTuple):
    """The current grammar's parses, and what tells whether they hold for a draft."""

    steps: Array
    cells: Array
    """Two hash tables of slots: the draft's, and the current grammar's."""
    stamps: Array
    """By table, what marks the cells in use."""
    keys: Array
    """By slot of the draft."""
    needs: Array
    """By new rule, the literals without which it cannot apply."""
    reached: Array
    """By nonterminal, the draft's stamp if an old rule uses it."""


class Bench(NamedTuple):
    """Everything that an evaluation touches."""

    chart: Chart
    lattice: Lattice
    batch: Evidence
    draft: Draft
    probe: Packed
    """Room to settle a copy of the draft."""
    memory: Memory


def new_bench(lattice: Lattice, batch: Evidence, room: int, seed: int) -> Bench:
    notes = unshared(1, NOTES)
    notes["random"] = np.random.default_rng(seed).integers(1, 1 << 62)
    draft = Draft(
        empty(room),
        empty(room),
        lattice.terminals,
        np.zeros(len(lattice.terminals), CENSUS),
        np.zeros(1 << room.bit_length(), np.int64),
        notes,
        np.zeros((FIRST_CLASS, 65)),
        np.zeros(MOST_KINDS),
    )
    stamps = unshared(2, np.int64)
    stamps += 1
    memory = Memory(
        np.empty(4 * room, STEP),
        np.zeros((2, 1 << room.bit_length()), CELL),
        stamps,
        np.empty(room, np.int64),
        np.empty(room, np.int64),
        np.zeros(FIRST_CLASS + 1, np.int64),
    )
    return Bench(new_chart(lattice, room), lattice, batch, draft, empty(room), memory)
