"""Chooses a mutation, and how the sentences that it breaks are to be repaired."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evogram.compiled import inner
from evogram.evolve.climb import generalising, lexical, restructuring, specialising
from evogram.evolve.climb.edits import below, coin, uniform
from evogram.evolve.climb.repair import RESCUE, STYLES
from evogram.evolve.climb.workspace import Draft


class Mutation(NamedTuple):
    name: str
    weight: float
    patched: float
    """How often the sentences that it breaks get a repair."""


MUTATIONS = (
    Mutation("align_siblings", 10, 0.0),
    Mutation("align_contexts", 8, 0.0),
    Mutation("merge_any", 2, 0.0),
    Mutation("make_list", 4, 0.0),
    Mutation("loosen", 4, 0.0),
    Mutation("recurse", 4, 0.0),
    Mutation("adopt", 2, 0.0),
    Mutation("widen", 4, 0.02),
    Mutation("include", 0.7, 0.0),
    Mutation("name_repeat", 4, 0.0),
    Mutation("name_any", 1, 0.0),
    Mutation("reuse", 3, 0.0),
    Mutation("lift", 4, 0.0),
    Mutation("carve", 1.5, 0.05),
    Mutation("absorb", 2, 0.1),
    Mutation("expel", 2, 0.1),
    Mutation("move_rule", 3, 0.15),
    Mutation("stratify", 2, 0.1),
    Mutation("delete_rule", 2, 0.7),
    Mutation("delete_head", 0.3, 1.0),
    Mutation("delete_span", 2, 0.15),
    Mutation("change_symbol", 3, 0.1),
    Mutation("tighten", 2, 0.3),
    Mutation("unfold", 5, 0.0),
    Mutation("narrow", 4, 0.2),
    Mutation("split", 7, 0.0),
    Mutation("share_any", 1, 0.0),
    Mutation("rank_operator", 1.5, 0.0),
    Mutation("rescue", 2, 1.0),  # no edit, only repairs for sentences that were set aside
    Mutation("classify", 5, 0.0),
    Mutation("reclassify", 4, 0.05),
    Mutation("make_keyword", 2, 0.5),
    Mutation("enumerate_class", 1.5, 0.0),
)
KINDS = len(MUTATIONS)
RESCUE_KIND = [mutation.name for mutation in MUTATIONS].index("rescue")
LEXICAL_KINDS = 4  # the last ones, of use only where there are token classes
WEIGHTS = np.array([mutation.weight for mutation in MUTATIONS])
PATCHED = np.array([mutation.patched for mutation in MUTATIONS])


@inner
def mutate(draft: Draft) -> int:
    """Apply one mutation to a tidy grammar, and return its kind."""
    drawn, kind = uniform(draft), 0
    while kind < KINDS - 1 and draft.odds[kind] <= drawn:
        kind += 1
    _apply(draft, kind)
    if coin(draft, PATCHED[kind]):
        draft.notes[0].patches = 1 << below(draft, 5)
        draft.notes[0].style = below(draft, STYLES)
    if kind == RESCUE_KIND:
        draft.notes[0].style |= RESCUE
    return kind


@inner
def _apply(draft: Draft, kind: int) -> None:
    if kind == 0:
        generalising.align_siblings(draft)
    elif kind == 1:
        generalising.align_contexts(draft)
    elif kind == 2:
        generalising.merge_any(draft)
    elif kind == 3:
        generalising.make_list(draft)
    elif kind == 4:
        generalising.loosen(draft)
    elif kind == 5:
        generalising.recurse(draft)
    elif kind == 6:
        generalising.adopt(draft)
    elif kind == 7:
        generalising.widen(draft)
    elif kind == 8:
        generalising.include(draft)
    elif kind == 9:
        restructuring.name_repeat(draft)
    elif kind == 10:
        restructuring.name_any(draft)
    elif kind == 11:
        restructuring.reuse(draft)
    elif kind == 12:
        restructuring.lift(draft)
    elif kind == 13:
        restructuring.carve(draft)
    elif kind == 14:
        restructuring.absorb(draft)
    elif kind == 15:
        restructuring.expel(draft)
    elif kind == 16:
        restructuring.move_rule(draft)
    elif kind == 17:
        restructuring.stratify(draft)
    elif kind == 18:
        specialising.delete_rule(draft)
    elif kind == 19:
        specialising.delete_head(draft)
    elif kind == 20:
        specialising.delete_span(draft)
    elif kind == 21:
        specialising.change_symbol(draft)
    elif kind == 22:
        specialising.tighten(draft)
    elif kind == 23:
        specialising.unfold(draft)
    elif kind == 24:
        specialising.narrow(draft)
    elif kind == 25:
        specialising.split(draft)
    elif kind == 26:
        specialising.share_any(draft)
    elif kind == 27:
        specialising.rank_operator(draft)
    elif kind == 29:
        lexical.classify(draft)
    elif kind == 30:
        lexical.reclassify(draft)
    elif kind == 31:
        lexical.make_keyword(draft)
    elif kind == 32:
        lexical.enumerate_class(draft)
