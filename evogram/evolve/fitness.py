"""What a grammar is worth before repair, and the user's own fitness in the place of ours."""

from functools import cached_property
from math import isnan, log2
from numbers import Real

import numpy as np

from evogram.chart.packed import FIRST_LITERAL, Rules, pack
from evogram.chart.scoring import score
from evogram.evolve.annealing.repair import IN_PLACE
from evogram.evolve.climber import Climber
from evogram.evolve.dataset import Batch
from evogram.evolve.plugins import Misbehaviour, Plugin
from evogram.grammar import Grammar
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar

SCORED_TOKENS, LONGEST_SCORED = 400, 60  # of the batch, on which offspring are ranked


class Candidate:
    """What an `evaluate` plug-in is given. Each measure is worked out when it is asked for."""

    def __init__(self, rules: Rules, batch: Batch, lexicon: Lexicon, **known: float) -> None:
        self._rules, self._batch, self._lexicon = rules, batch, lexicon
        vars(self).update(known)

    @cached_property
    def bits(self) -> float:
        """The description length, once it has been repaired."""
        return repaired_bits(self._rules, self._batch)

    @cached_property
    def maxparse(self) -> float:
        """The paper's fitness: 0 if every sentence parses."""
        return score(pack(self._rules), self._batch.lattice, self._batch.valid).fitness

    @cached_property
    def grammar(self) -> Grammar:
        return to_grammar(self._rules, self._lexicon)


def repaired_bits(rules: Rules, batch: Batch) -> float:
    climber = Climber(batch, rules, 0, np.zeros(1, np.int64))
    climber.admit([IN_PLACE])
    return climber.bits


def judged(plugin: Plugin, candidate: Candidate) -> float:
    with plugin.answering_for("evaluate"):
        answer = plugin.target(candidate)
        value = answer[0] if isinstance(answer, tuple) and len(answer) == 1 else answer
        if not isinstance(value, Real) or isnan(value):
            raise Misbehaviour(f"returned {answer!r}, not a number")
        return float(value)


def estimate(rules: Rules, batch: Batch, maxparse: bool) -> tuple[float, float]:
    """The bits of a sample of the batch, and its MAXPARSE fitness.

    A sentence costs its best parse, or else a charge that grows with LENGTH / MAXPARSE - 1.
    """
    lattice, valid = batch.lattice, batch.valid
    lengths = lattice.sentences["length"][valid]
    short = lengths <= max(LONGEST_SCORED, lengths.min())
    sample = valid[short][:: lengths[short].sum() // SCORED_TOKENS + 1]
    sentences, scores = lattice.sentences[sample], score(pack(rules), lattice, sample, maxparse)
    shortfall = sentences["length"] / scores.maxparse - 1
    token_bits = log2(len(lattice.terminals) - FIRST_LITERAL + 1)
    charge = token_bits * scores.maxparse * (1 + 2 * shortfall)
    bits = np.where(np.isfinite(scores.bits), scores.bits, charge)
    return float(sentences["weight"] @ bits), scores.fitness
