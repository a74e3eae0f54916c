"""A restart's curriculum: the shortest sentences first, and more whenever it stalls."""

from math import inf

import numpy as np

from evogram.chart.packed import START, PlainRule
from evogram.evolve.annealing.climb import LIFT
from evogram.evolve.annealing.repair import IN_PLACE
from evogram.evolve.climber import Climber, size_of
from evogram.evolve.restarts import Strategy
from evogram.lexical.lattice import blurred
from evogram.lexical.word_classes import word_classes

JITTER = 0.3  # of each length, so that restarts meet the sentences in different orders
OVERTIME = 1.25  # of its budget, lest the other islands wait for it
CHEAP_TOKENS = 300  # on more, a stage's patience shrinks
STILL_GAINING = 0.01  # of its bits, gained in a climb that ran out of budget: it stays in its stage


def follow_curriculum(
    climber: Climber, strategy: Strategy, birth: int, seen: int, budget: int, most_size: float
) -> int | None:
    """Go through stages until the budget is spent; return the tokens to go on with.

    None means that it has seen all. A restart that outgrows `most_size` ends at infinite bits.
    """
    batch = climber.batch
    pool = np.concatenate([batch.valid, batch.fragments[: None if strategy.fragments else 0]])
    lengths = batch.lattice.sentences["length"][pool]
    jitter = np.random.default_rng(birth).uniform(1 - JITTER, 1 + JITTER, len(pool))
    order = np.argsort(lengths * jitter, kind="stable")
    reach = np.cumsum(lengths[order])
    early = blurred(batch.lattice) if strategy.blurs else batch.lattice
    while climber.work < budget:
        count = min(int(np.searchsorted(reach, seen or strategy.first_tokens)) + 1, len(pool))
        tokens = int(reach[count - 1])
        # A lenient restart gets one stage with all sentences before the full penalty.
        lenient = strategy.penalty < 1 and len(batch.invalid) > 0
        last = count == len(pool) and (not lenient or seen >= 2 * tokens)
        if last:
            climber.show(batch.valid, batch.prior_weight, strategy.excuses)
        else:
            climber.show(
                pool[order[:count]],
                strategy.prior_weight,
                strategy.excuses,
                strategy.penalty,
                strategy.head_bits,
            )
        climber.price_by(batch.lattice if last else early)
        climber.favour(strategy.weights, lexical=last or not strategy.keeps_token_classes)
        if not seen:
            _begin(climber, strategy)
        if last or tokens > strategy.classes_kept:
            climber.rules = tuple(
                rule._replace(pinned=rule.pinned and batch.named > 0) for rule in climber.rules
            )
        climber.admit(strategy.styles)
        if climber.bits == inf:
            return None
        before, allowed = climber.bits, max(int(OVERTIME * budget) - climber.work, budget // 4)
        allowed = min(allowed, budget)
        spent = climber.work + allowed
        patience = strategy.patience * (CHEAP_TOKENS / max(tokens, CHEAP_TOKENS)) ** 0.5
        climber.climb(allowed, strategy.temperature, patience)
        if climber.work >= spent and climber.bits < (1 - STILL_GAINING) * before:
            return seen or tokens
        if last:
            return None
        if size_of(tuple(rule for rule in climber.rules if not rule.pinned)) > most_size:
            climber.bits = inf
            return None
        seen = (
            2 * tokens if count == len(pool) else min(int(tokens * strategy.growth), int(reach[-1]))
        )
    return seen


def _begin(climber: Climber, strategy: Strategy) -> None:
    """Start from the first sentences themselves, unless the user gave rules."""
    if climber.rules:
        return
    if strategy.class_penalty and not strategy.blurs:
        found = word_classes(climber.batch.words, strategy.class_penalty, climber.rng)
        climber.rules = tuple(
            PlainRule(head, ((word, 0.0, 0.0),), pinned=True)
            for head, words in enumerate(found, START + 1)
            for word in words
        )
    climber.admit([strategy.styles[0] & ~IN_PLACE])
    if strategy.lifts:
        climber.disturb(LIFT)
