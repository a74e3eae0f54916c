"""Chooses a mutation, and how the sentences that it breaks are to be repaired."""

from collections import namedtuple
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evogram.compiled import inner
from evogram.compiled.switch import switch
from evogram.evolve.annealing import generalising, lexical, restructuring, specialising, splitting
from evogram.evolve.annealing.edits import below, coin, uniform
from evogram.evolve.annealing.repair import RESCUE, STYLES
from evogram.evolve.annealing.workspace import Draft


class Mutation(NamedTuple):
    edit: Callable[[Draft], None]
    weight: float
    patched: float
    """How often the sentences that it breaks get a repair."""

    @property
    def name(self) -> str:
        return self.edit.__name__


@inner
def rescue(draft: Draft) -> None:
    """No edit: only repairs, for sentences that were set aside."""


MUTATIONS = (
    Mutation(generalising.align_siblings, 10, 0.0),
    Mutation(generalising.align_contexts, 8, 0.0),
    Mutation(generalising.merge_any, 2, 0.0),
    Mutation(generalising.make_list, 4, 0.0),
    Mutation(generalising.loosen, 4, 0.0),
    Mutation(generalising.recurse, 4, 0.0),
    Mutation(generalising.widen, 4, 0.02),
    Mutation(restructuring.name_repeat, 4, 0.0),
    Mutation(restructuring.reuse, 3, 0.0),
    Mutation(restructuring.lift, 4, 0.0),
    Mutation(restructuring.absorb, 2, 0.1),
    Mutation(restructuring.expel, 2, 0.1),
    Mutation(restructuring.move_rule, 3, 0.15),
    Mutation(restructuring.stratify, 2, 0.1),
    Mutation(restructuring.swap_levels, 0.7, 0.0),
    Mutation(specialising.delete_rule, 2, 0.7),
    Mutation(specialising.delete_span, 2, 0.15),
    Mutation(specialising.change_symbol, 3, 0.1),
    Mutation(specialising.tighten, 2, 0.3),
    Mutation(specialising.unfold, 5, 0.0),
    Mutation(specialising.narrow, 4, 0.2),
    Mutation(specialising.rank_operator, 3, 0.0),
    Mutation(splitting.split, 5, 0.0),
    Mutation(splitting.split_deeply, 4, 0.0),
    Mutation(splitting.single_out, 4, 0.0),
    Mutation(rescue, 2, 1.0),
    Mutation(lexical.classify, 5, 0.0),
    Mutation(lexical.reclassify, 4, 0.05),
    Mutation(lexical.make_keyword, 2, 0.5),
    Mutation(lexical.enumerate_class, 1.5, 0.0),
)
KINDS = len(MUTATIONS)
KIND: Any = namedtuple("KIND", [one.name for one in MUTATIONS])(*range(KINDS))
LEXICAL_KINDS = 4  # the last ones, of use only where there are token classes
WEIGHTS = np.array([mutation.weight for mutation in MUTATIONS])
PATCHED = np.array([mutation.patched for mutation in MUTATIONS])
_apply = switch([mutation.edit for mutation in MUTATIONS])


@inner
def mutate(draft: Draft) -> int:
    """Apply one mutation to a tidy grammar, and return its kind."""
    drawn, kind = uniform(draft), 0
    while kind < KINDS - 1 and draft.odds[kind] <= drawn:
        kind += 1
    _apply(kind, draft)
    if coin(draft, PATCHED[kind]):
        draft.notes[0].patches = 1 << below(draft, 5)
        draft.notes[0].style = below(draft, STYLES)
    if kind == KIND.rescue:
        draft.notes[0].style |= RESCUE
    return kind
