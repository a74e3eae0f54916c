"""Telling nonterminals apart by content alone, which merges equal ones and fixes an order."""

from collections.abc import Mapping

from evogram.grammar.analysis.graphs import cycles
from evogram.grammar.tidy.draft import START, Alternatives, Draft, Shape, code_of, gathered
from evogram.grammar.tidy.lengths import visits

SELDOM = 0.1
FEWEST_REFINEMENTS = 2
SYMBOL_VISITS = 100_000


def _colours(draft: Draft) -> tuple[dict[int, int], bool]:
    """Refines a colouring by the colours in each head's rules; says whether it became stable.

    A colour is a rank among the sorted descriptions, so it owes nothing to names or rule order.
    """
    colours = dict.fromkeys(draft.heads, 0)
    if len(colours) == 1:
        return colours, True
    for _ in range(max(FEWEST_REFINEMENTS, SYMBOL_VISITS // draft.size())):
        descriptions = {
            head: (
                colours[head],
                draft.kept.get(head, ""),
                tuple(sorted({_key(shape, colours) for shape in own})),
            )
            for head, own in draft.heads.items()
        }
        ranks = {one: rank for rank, one in enumerate(sorted(set(descriptions.values())))}
        stable = len(ranks) in (len(set(colours.values())), len(colours))
        colours = {head: ranks[one] for head, one in descriptions.items()}
        if stable:
            return colours, True
    return colours, False


def _key(shape: Shape, colours: Mapping[int, int]) -> tuple[int, Shape]:
    return len(shape), _renamed(shape, colours)


def _renamed(shape: Shape, symbols: Mapping[int, int]) -> Shape:
    return tuple([code if code < 0 else symbols[code >> 2] << 2 | code & 3 for code in shape])


def put_in_order(draft: Draft) -> None:
    colours, _ = _colours(draft)
    for head, own in draft.heads.items():
        draft.heads[head] = dict(sorted(own.items(), key=lambda r: (_key(r[0], colours), r[1])))
    draft.drop_unused()


def put_word_classes_last(draft: Draft) -> None:
    heads = sorted(draft.heads, key=lambda head: head != START and not draft.children(head))
    draft.heads = {head: draft.heads[head] for head in heads}


def merge_equal(draft: Draft) -> bool:
    """Merges nonterminals that have the same rules, recursive or not, by how often each is used."""
    colours, stable = _colours(draft)
    chosen = {colour: head for head, colour in reversed(colours.items())} | {colours[START]: START}
    if not stable or len(chosen) == len(colours):
        return False
    _merge(draft, {head: chosen[colour] for head, colour in colours.items()})
    return True


def merge_rings(draft: Draft) -> bool:
    """With `a: b | x` and `b: a | y`, the two have one language, and become one.

    Not if `a` is seldom `b`: samples would then have `y` wherever they have `a`.
    """
    units = {head: _usual_units(own) for head, own in draft.heads.items()}
    places = {head: place for place, head in enumerate(draft.heads)}
    merged: dict[int, int] = {}
    for ring in cycles(units):
        target, *others = sorted(ring, key=lambda head: (not draft.is_fixed(head), places[head]))
        merged |= {head: target for head in others if not draft.is_fixed(head)}
    if merged:
        _merge(draft, {head: merged.get(head, head) for head in draft.heads})
    return bool(merged)


def _usual_units(own: Alternatives) -> list[int]:
    least = SELDOM * sum(odds.weight for odds in own.values())
    lone = (shape[0] for shape, odds in own.items() if len(shape) == 1 and odds.weight >= least)
    return [code >> 2 for code in lone if code & 3 == 0 <= code]


def _merge(draft: Draft, merged: Mapping[int, int]) -> None:
    members: dict[int, list[int]] = {}
    for head, target in merged.items():
        members.setdefault(target, []).append(head)
    counts = visits(draft) or dict.fromkeys(draft.heads, 1.0)
    draft.heads = {
        target: gathered(
            (_renamed(shape, merged), odds._replace(weight=odds.weight * counts[head]))
            for head in heads
            for shape, odds in draft.heads[head].items()
            if _renamed(shape, merged) != (code_of(target),)
        )
        for target, heads in members.items()
    }
