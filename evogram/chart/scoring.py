"""Scores a grammar on a whole corpus in one call."""

from math import inf
from typing import NamedTuple

import numpy as np

from evogram.chart.derivation import clear_tallies, tally, transcribe
from evogram.chart.layout import STEP, Chart, Lattice, new_chart
from evogram.chart.packed import NONE, Array, Packed
from evogram.chart.parser import COVER, EXACT, OVERFLOWED, parse
from evogram.chart.table import build_table
from evogram.compiled import inner, large_kernel

NO_TREE = 0.5
"""MAXPARSE where no rule applies anywhere: worse than one token, yet a finite fitness."""
NO_STEPS = np.zeros(0, STEP)


class Scores(NamedTuple):
    bits: Array
    """By sentence, the cost of its best parse; infinite if it has none."""
    maxparse: Array
    fitness: float
    """The paper's: the sum of LENGTH / MAXPARSE - 1."""


def score(
    grammar: Packed,
    lattice: Lattice,
    sentences: Array,
    partial: bool = True,
    chart: Chart | None = None,
    steps: Array = NO_STEPS,
) -> Scores:
    """Parse the sentences, leaving the counts of their best parses in the grammar's tallies.

    Without `partial`, a sentence that does not parse gets no credit at all. `steps` gets those
    of the parses, one parse after another, while it has room.
    """
    sentences = np.ascontiguousarray(sentences, np.int64)  # any other type compiles anew
    bits, widths = np.empty(len(sentences)), np.empty(len(sentences))
    chart = chart or new_chart(lattice, len(grammar.slots))
    _score(chart, grammar, lattice, sentences, partial, bits, widths, steps)
    chosen = lattice.sentences[sentences]
    return Scores(
        bits, widths, float(np.maximum(chosen["lines"], 1) @ (chosen["length"] / widths - 1))
    )


def parses(grammar: Packed, lattice: Lattice, sentences: Array) -> Array:
    """For each sentence, whether the start symbol derives it."""
    return np.isfinite(score(grammar, lattice, sentences, partial=False).bits)


def derivations(grammar: Packed, lattice: Lattice, sentences: Array) -> Array:
    """The steps of the best parses, each with its sentence as its `key`."""
    room = 4 * int(lattice.sentences["length"][sentences].sum()) + 1
    while True:
        steps = np.zeros(room, STEP)
        steps["key"] = NONE
        parsed = np.isfinite(score(grammar, lattice, sentences, False, steps=steps).bits)
        steps = steps[steps["key"] != NONE]
        if len(np.unique(steps["key"])) == len(np.unique(sentences[parsed])):
            return np.asarray(steps)
        room *= 4


@inner
def effort(length: int) -> int:
    """The steps that a parse may take. Only a wildly ambiguous grammar needs more."""
    return 40_000 + 1_000 * length


@inner
def cover(chart: Chart, lattice: Lattice, s: int, width: int) -> int:
    """The cheapest cover of a sentence by partial parses; narrower ones if there are too many."""
    while True:
        steps = 4 * effort(lattice.sentences[s].length) if width else 1 << 60
        root = parse(chart, lattice, s, COVER, width, steps)
        if root != OVERFLOWED or width == 0:
            return root
        width = min(width // 4, chart.info[0].widest // 2)


@inner
def maxparse(chart: Chart, lattice: Lattice, s: int) -> float:
    """For a sentence that does not parse, the most tokens under one nonterminal, short of all."""
    length = lattice.sentences[s].length
    chart.info[0].spare = 0
    cover(chart, lattice, s, length)
    return max(float(min(chart.info[0].widest, length - 1)), NO_TREE)


@large_kernel
def _score(
    chart: Chart,
    grammar: Packed,
    lattice: Lattice,
    sentences: Array,
    partial: bool,
    bits: Array,
    widths: Array,
    steps: Array,
) -> None:
    build_table(chart, grammar)
    clear_tallies(chart, grammar)
    written = 0
    for k in range(len(sentences)):
        s = sentences[k]
        sentence = lattice.sentences[s]
        root = parse(chart, lattice, s, EXACT, 0, 100 * effort(sentence.length))
        if root >= 0:
            count = transcribe(chart, root)
            tally(chart, lattice, grammar, count, sentence.weight)
            for at in range(count if written + count <= len(steps) else 0):
                chart.steps[at].key = s
                steps[written + at] = chart.steps[at]
            written += count
            bits[k], widths[k] = chart.nodes[root].cost, sentence.length
        else:
            bits[k], widths[k] = inf, maxparse(chart, lattice, s) if partial else NO_TREE
