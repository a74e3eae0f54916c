"""Chooses a mutation, and how the sentences that it breaks are to be repaired."""

from __future__ import annotations

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from evogram.compiled import inner
from evogram.evolve.annealing import generalising, lexical, restructuring, specialising
from evogram.evolve.annealing.edits import below, coin, uniform
from evogram.evolve.annealing.repair import RESCUE, STYLES
from evogram.evolve.annealing.workspace import Draft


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
    Mutation("peel", 1.5, 0.0),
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
KIND: Any = namedtuple("KIND", [one.name for one in MUTATIONS])(*range(KINDS))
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
    if kind == KIND.rescue:
        draft.notes[0].style |= RESCUE
    return kind


@inner
def _apply(draft: Draft, kind: int) -> None:
    if kind == KIND.align_siblings:
        generalising.align_siblings(draft)
    elif kind == KIND.align_contexts:
        generalising.align_contexts(draft)
    elif kind == KIND.merge_any:
        generalising.merge_any(draft)
    elif kind == KIND.make_list:
        generalising.make_list(draft)
    elif kind == KIND.loosen:
        generalising.loosen(draft)
    elif kind == KIND.recurse:
        generalising.recurse(draft)
    elif kind == KIND.peel:
        generalising.peel(draft)
    elif kind == KIND.adopt:
        generalising.adopt(draft)
    elif kind == KIND.widen:
        generalising.widen(draft)
    elif kind == KIND.include:
        generalising.include(draft)
    elif kind == KIND.name_repeat:
        restructuring.name_repeat(draft)
    elif kind == KIND.name_any:
        restructuring.name_any(draft)
    elif kind == KIND.reuse:
        restructuring.reuse(draft)
    elif kind == KIND.lift:
        restructuring.lift(draft)
    elif kind == KIND.carve:
        restructuring.carve(draft)
    elif kind == KIND.absorb:
        restructuring.absorb(draft)
    elif kind == KIND.expel:
        restructuring.expel(draft)
    elif kind == KIND.move_rule:
        restructuring.move_rule(draft)
    elif kind == KIND.stratify:
        restructuring.stratify(draft)
    elif kind == KIND.delete_rule:
        specialising.delete_rule(draft)
    elif kind == KIND.delete_head:
        specialising.delete_head(draft)
    elif kind == KIND.delete_span:
        specialising.delete_span(draft)
    elif kind == KIND.change_symbol:
        specialising.change_symbol(draft)
    elif kind == KIND.tighten:
        specialising.tighten(draft)
    elif kind == KIND.unfold:
        specialising.unfold(draft)
    elif kind == KIND.narrow:
        specialising.narrow(draft)
    elif kind == KIND.split:
        specialising.split(draft)
    elif kind == KIND.share_any:
        specialising.share_any(draft)
    elif kind == KIND.rank_operator:
        specialising.rank_operator(draft)
    elif kind == KIND.classify:
        lexical.classify(draft)
    elif kind == KIND.reclassify:
        lexical.reclassify(draft)
    elif kind == KIND.make_keyword:
        lexical.make_keyword(draft)
    elif kind == KIND.enumerate_class:
        lexical.enumerate_class(draft)
