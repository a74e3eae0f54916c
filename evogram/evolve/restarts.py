"""How a restart goes about learning. No one way suits every language, so there are a few."""

import random
from dataclasses import dataclass

from evogram.evolve.annealing.repair import (
    ABSTRACT,
    AMENDING,
    IN_PLACE,
    LITERALS,
    NEW_CLASSES,
    WIDE,
)


@dataclass(frozen=True)
class Strategy:
    prior_weight: float
    styles: tuple[int, ...]
    """Of repair. At each stage, the one that gives the fewest bits is taken."""
    by_words: bool = False
    """It meets the commonest words first, with all their sentences; else the shortest sentences."""
    fragments: bool = False
    """It also sees what stands in brackets or on one line, as sentences."""
    blurs: bool = False
    """Until its last stage, it sees even common words as their token classes, and keeps those."""


_CLASSED, _AMENDED = NEW_CLASSES | ABSTRACT, NEW_CLASSES | IN_PLACE | AMENDING
WORD_BY_WORD = Strategy(0.25, (_CLASSED | IN_PLACE | WIDE, _AMENDED, _CLASSED), True)
"""Cheap rules keep constructs apart, and it is easier to merge them later than to part them."""
SHORTEST_FIRST = Strategy(0.6, (NEW_CLASSES | IN_PLACE,))
INSIDE_OUT = Strategy(1.0, (_CLASSED | IN_PLACE,), fragments=True, blurs=True)
REUSING = Strategy(1.0, (_CLASSED | IN_PLACE,))
LITERAL = Strategy(0.6, (LITERALS | IN_PLACE,), fragments=True)
WHOLE_SENTENCES = Strategy(1.4, (_CLASSED, _AMENDED))
STRATEGIES = WORD_BY_WORD, INSIDE_OUT, REUSING, LITERAL, SHORTEST_FIRST, WHOLE_SENTENCES


def birth_for(strategy: Strategy) -> int:
    """A seed for a restart, which also names its strategy."""
    return random.getrandbits(28) * len(STRATEGIES) + STRATEGIES.index(strategy)


def strategy_of(birth: int) -> Strategy:
    return STRATEGIES[birth % len(STRATEGIES)]
