"""A restart's curriculum: the easiest sentences first, and more whenever it stalls."""

from collections import defaultdict
from collections.abc import Hashable
from math import inf, sqrt

import numpy as np

from evogram.chart.packed import Array
from evogram.evolve.annealing.climb import LIFT
from evogram.evolve.annealing.mutation import WEIGHTS
from evogram.evolve.annealing.repair import IN_PLACE
from evogram.evolve.climber import Climber, size_of
from evogram.evolve.dataset import Batch
from evogram.evolve.restarts import Strategy, strategy_of
from evogram.lexical.lattice import blurred

FIRST_TOKENS, GROWTH = 60, 1.5  # the sentences of the first stage, and from one stage to the next
FEW_TOKENS = 300  # on more, a stage's patience shrinks
TEMPERATURE, PATIENCE = 2.3, 4
JITTER = 0.3  # of each length, so that restarts meet the sentences in different orders
STILL_GAINING = 0.01  # of its bits, gained in a climb that ran out of budget: it stays in its stage


def follow_curriculum(
    climber: Climber, birth: int, seen: int, budget: int, most_size: float
) -> int | None:
    """Go through stages until the budget is spent; return the tokens to go on with.

    None means that it has seen all. A restart that outgrows `most_size` ends at infinite bits.
    """
    batch, strategy = climber.batch, strategy_of(birth)
    ordered = _easiest_first(batch, strategy, birth)
    reach = np.cumsum(batch.lattice.sentences["length"][ordered])
    blurs = strategy.blurs and batch.guesses_keywords
    early = blurred(batch.lattice) if blurs else batch.lattice
    while climber.work < budget:
        count = min(int(np.searchsorted(reach, seen or FIRST_TOKENS)) + 1, len(ordered))
        tokens, last = int(reach[count - 1]), count == len(ordered)
        if last:
            climber.show(batch.valid, batch.prior_weight)
        else:
            climber.show(ordered[:count], strategy.prior_weight)
        climber.price_by(batch.lattice if last else early)
        climber.favour(WEIGHTS, last or not strategy.blurs)
        if not seen and not climber.rules:  # unless the user gave rules
            _begin(climber, strategy)
        climber.admit(strategy.styles)
        if climber.bits == inf:
            return None
        before, allowed = climber.bits, max(budget - climber.work, budget // 3)
        spent = climber.work + allowed
        climber.climb(allowed, TEMPERATURE, PATIENCE * sqrt(FEW_TOKENS / max(tokens, FEW_TOKENS)))
        if climber.work >= spent and climber.bits < (1 - STILL_GAINING) * before:
            return seen or tokens
        if last:
            return None
        if size_of(climber.rules) > most_size:
            climber.bits = inf
            return None
        seen = int(tokens * GROWTH)
    return seen


def _easiest_first(batch: Batch, strategy: Strategy, birth: int) -> Array:
    pool = np.concatenate([batch.valid, batch.fragments[: None if strategy.fragments else 0]])
    sentences = batch.lattice.sentences[pool]
    jitter = np.random.default_rng(birth).uniform(1 - JITTER, 1 + JITTER, len(pool))
    keys = [sentences["length"] * jitter]
    if strategy.by_words:
        uses = defaultdict[Hashable, float](float)
        for words, weight in zip(batch.words, sentences["weight"].tolist(), strict=True):
            for word in set(words):
                uses[word] += weight
        keys.append([-min(map(uses.__getitem__, words)) for words in batch.words])
    # An early stage may set aside too few sentences to be rid of the unbalanced ones.
    ordered = pool[np.lexsort(keys)]
    return np.asarray(ordered[~np.isin(ordered, batch.unbalanced)])


def _begin(climber: Climber, strategy: Strategy) -> None:
    """Start from the first sentences themselves."""
    climber.admit([strategy.styles[0] & ~IN_PLACE])
    if strategy.blurs:
        climber.disturb(LIFT)
