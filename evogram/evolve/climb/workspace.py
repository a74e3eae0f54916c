"""The arrays that one climb works in."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evogram.chart.layout import KINDS, Chart, Lattice, new_chart
from evogram.chart.packed import FIRST_CLASS, Array, Packed, empty, record

# By symbol: its rules and uses, the last of each, and the count of its rules' uses in the corpus.
CENSUS = record("rules uses rule use", "total", wide="stamp first last")
# random: the generator's state. focus, reach: count and length of the rule that a mutation chose.
# blamed: uses of slots by invalid examples. patches, style: how failing sentences are repaired.
NOTES = record(
    "reach blamed patches style",
    "focus tension rule_bits flag_bits first_bits head_bits reference_bits reuse_bits crowd twice",
    wide="random stamp digest",
)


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
    """By nonterminal, the tallies of its slots, hashed as in `seen`; then of its rules."""
    follows: Array
    """By kind of token, the kinds that may come next."""
    odds: Array
    """For each kind of mutation, the share of all steps that it and those before it get."""


# What the caller sets. allowance: lines that may be set aside. budget: steps of work.
# thrift: the weight of grammar bits against data bits.
ORDERS = record("allowance alternatives", "temperature thrift wariness patience", wide="budget")
# witnesses: how many sentences, at the front of `valid`, show every rule. share: their tokens' part.
# honest: the current bits, less what invalid examples add.
# witness_*: the current grammar's bits on them. grammar_bits, data_bits, tokens, aside, spent,
# wrong: of the last evaluation; the sentences and lines set aside, and invalid ones accepted.
LEDGER = record(
    "witnesses aside spent wrong evaluations overrides recorded blamed patched",
    "current honest best share witness_grammar witness_data grammar_bits data_bits tokens",
    wide="digest usual_work",
)
# By sentence: its parse showed something new; it is set aside now, and by the current grammar.
MARKS = record("news aside was_aside")
MEMO = record("", "bits", wide="digest")
MEMO_SIZE = 1 << 14


class Batch(NamedTuple):
    """The sentences that count, and the terms on which they do."""

    valid: Array
    invalid: Array
    surprise: Array
    marks: Array
    orders: Array
    ledger: Array
    halt: Array
    """Another thread sets its one element to end the climb early."""


class Bench(NamedTuple):
    """Everything that an evaluation touches."""

    chart: Chart
    lattice: Lattice
    batch: Batch
    draft: Draft
    probe: Draft


def new_bench(lattice: Lattice, batch: Batch, room: int, seed: int) -> Bench:
    notes = np.zeros(1, NOTES)
    notes["random"] = np.random.default_rng(seed).integers(1, 1 << 62)
    census = np.zeros(len(lattice.terminals), CENSUS)
    hashed = np.zeros(1 << (2 * room).bit_length() - 1, np.int64)
    draft = Draft(
        empty(room),
        empty(room),
        lattice.terminals,
        census,
        hashed,
        notes,
        np.zeros((FIRST_CLASS, 65)),
        np.zeros(KINDS, np.int64),
        np.zeros(64),
    )
    return Bench(
        new_chart(lattice, room), lattice, batch, draft, draft._replace(grammar=empty(room))
    )
