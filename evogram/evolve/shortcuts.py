"""Chooses the result among near rivals, by what each is worth without its shortcuts.

A shortcut is a rule for a common case that other rules cover too, such as `x < x` beside a rule for
any expression. It says nothing about the language. But it takes the evidence with it, so that the
other rules can be too wide at little cost.
"""

from collections.abc import Sequence

import numpy as np

from evogram.chart.packed import Array, Rules, pack
from evogram.chart.scoring import derivations, parses
from evogram.evolve.dataset import Batch
from evogram.evolve.fitness import repaired_bits
from evogram.evolve.genome import Genome


def soundest(population: Sequence[Genome], batch: Batch, halt: Array) -> Rules:
    """The population has the fewest bits first."""
    chosen, least = population[0].rules, np.inf
    for genome in population:
        if genome.bits >= least or halt[0]:
            break
        lean = without_shortcuts(genome.rules, batch)
        bits = genome.bits if lean == genome.rules else repaired_bits(lean, batch)
        if bits < least:
            chosen, least = genome.rules, bits
    return chosen


def without_shortcuts(rules: Rules, batch: Batch) -> Rules:
    grammar, kept = pack(rules), rules
    steps = derivations(grammar, batch.lattice, batch.valid)
    used = grammar.slots["rule"][steps["slot"]]
    for r, rule in enumerate(rules):
        others = tuple(other for other in kept if other is not rule)
        if rule.pinned or all(other.head != rule.head for other in others):
            continue
        # Nearly always, a sentence that uses the rule shows at once that it is needed.
        own, trial = np.unique(steps["key"][used == r]), pack(others)
        if all(parses(trial, batch.lattice, some).all() for some in (own[:1], own, batch.valid)):
            kept = others
    return kept
