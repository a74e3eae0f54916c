"""How one restart goes about learning. No one way suits every language, so each draws its own."""

import random
from dataclasses import dataclass

import numpy as np

from evogram.chart.packed import Array
from evogram.evolve.annealing.mutation import MUTATIONS
from evogram.evolve.annealing.repair import ABSTRACT, IN_PLACE, LITERALS, NEW_CLASSES, WIDE
from evogram.evolve.climber import HEAD_BITS

CHUNKING = {"name_repeat", "name_any"}
LISTING = {"loosen", "make_list", "carve"}


@dataclass(frozen=True)
class Strategy:
    first_tokens: int
    growth: float
    """Of the tokens shown, from one stage to the next."""
    fragments: bool
    paired: bool
    """Keywords that pair up count as brackets."""
    lifts: bool
    """It begins by naming what stands in brackets."""
    class_penalty: float
    """It begins with the word classes found at this penalty; with none if 0."""
    classes_kept: float
    """The tokens that it sees before those word classes may change."""
    styles: tuple[int, ...]
    keeps_token_classes: bool
    """Until the last stage, those that its repairs chose."""
    weights: Array
    prior_weight: float
    head_bits: float
    """What a nonterminal costs it. Where that is much, it turns to recursion instead."""
    temperature: float
    patience: float
    excuses: bool
    penalty: float
    """Towards invalid examples, until the last stage."""
    blurs: bool
    """Until then, it sees even common words as their token classes."""

    @classmethod
    def of(cls, birth: int) -> Strategy:
        choice = random.Random(birth).choice
        lexical, class_penalty = choice([0, LITERALS, *[NEW_CLASSES] * 3]), choice([0, 0, 0.7, 2])
        manner = lexical | (ABSTRACT if class_penalty else choice([0, ABSTRACT]))
        places = choice(
            [[IN_PLACE], [IN_PLACE], [IN_PLACE | WIDE], [0], [IN_PLACE | WIDE, IN_PLACE, 0]]
        )
        damping = dict.fromkeys(CHUNKING, choice([0.2, 1])) | dict.fromkeys(
            LISTING, choice([0.2, 1])
        )
        return cls(
            first_tokens=choice([20, 50, 120]),
            growth=choice([1.4, 2.0]),
            fragments=choice([True, True, True, False]),
            paired=choice([True, True, False]),
            lifts=choice([True, False, False]),
            class_penalty=class_penalty,
            classes_kept=choice([150, 1000]),
            styles=tuple(manner | place for place in places),
            keeps_token_classes=lexical == NEW_CLASSES and choice([True, True, False]),
            weights=np.array([one.weight * damping.get(one.name, 1) for one in MUTATIONS]),
            prior_weight=choice([0.6, 1, 1]),
            head_bits=choice([HEAD_BITS, HEAD_BITS, 20]),
            temperature=choice([2, 3]),
            patience=choice([2, 4, 10]),
            penalty=choice([0.2, 1, 1]),
            excuses=choice([True, False]),
            blurs=lexical == NEW_CLASSES and choice([True, False]),
        )
