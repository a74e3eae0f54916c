"""Tells slips from rare constructs, among the examples that a search has set aside.

The search sets examples aside cheaply, or it would widen the grammar for each slip. That also drops
a rule which only a few examples need. But a slip is one edit from a valid text, and they are not.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evogram.chart.packed import Array, Rules, pack
from evogram.chart.scoring import parses
from evogram.evolve.annealing.repair import ABSTRACT, IN_PLACE, NEW_CLASSES, WIDE
from evogram.evolve.climber import Climber
from evogram.evolve.dataset import TrainingSet
from evogram.grammar.sampling import join_tokens
from evogram.lexical.lattice import LatticeBuilder

FAR_BITS = 14.0  # to set aside what is no slip: widening a rule is cheaper, a new one is not
COMMON_TOKENS = 30  # tried in each place
MOST_TOKENS = 400_000  # in all edited texts; a tenth as many in raw text
WORK = 10_000_000


def reconsider(rules: Rules, training: TrainingSet, halt: Array) -> Rules:
    batch, lexicon = training.batch(), training.lexicon
    if lexicon.stood_for:  # edits are made on texts, and a stand-in is none
        return rules
    grammar, common = (
        pack(rules),
        [token for token, _ in lexicon.frequency.most_common(COMMON_TOKENS)],
    )
    parsed = parses(grammar, batch.lattice, batch.valid)
    far, room = [], MOST_TOKENS // (10 if lexicon.lexer else 1)
    for s in np.intersect1d(batch.valid[~parsed], training.all_valid):
        tokens, builder = training.builder.tokens[s], LatticeBuilder(lexicon)
        room -= 2 * len(common) * len(tokens) ** 2
        if room < 0 or halt[0]:
            break
        texts = {
            join_tokens(edit, not lexicon.lexer, lexicon.gaps) for edit in _edits(tokens, common)
        }
        numbers = np.array([builder.add(text, True) for text in sorted(texts)])
        if not parses(grammar, builder.lattice(), numbers).any():
            far.append(s)
    if not far:
        return rules
    valid = np.concatenate([batch.valid[parsed], far])
    allowance = int(batch.lattice.sentences["lines"][far].sum())
    lattice = batch.lattice._replace(sentences=batch.lattice.sentences.copy())
    lattice.sentences["doubt"][far] = FAR_BITS
    climber = Climber(
        replace(batch, lattice=lattice, valid=valid, allowance=allowance), rules, 0, halt
    )
    climber.show(valid, batch.prior_weight, excuse=False)
    climber.admit([IN_PLACE | NEW_CLASSES, IN_PLACE | WIDE | ABSTRACT])
    climber.climb(WORK, temperature=2)
    return climber.rules


def _edits(tokens: list[str], others: list[str]) -> Iterator[list[str]]:
    for at in range(len(tokens) + 1):
        before, here, after = tokens[:at], tokens[at : at + 1], tokens[at + 1 :]
        yield before + after
        for other in others:
            yield from ([*before, other, *after], [*before, other, *here, *after])
