"""Two rules that differ by one part, written as one rule with `x?`."""

from collections.abc import Iterator

from evogram.grammar.tidy.draft import Alternatives, Draft, Odds, Shape, add

LONGEST_RULE = 40
MOST_RULES_FOR_SPANS = 200
"""A head with more rules than this has only single items made optional."""


def find_options(draft: Draft) -> bool:
    changed = False
    for head, own in list(draft.heads.items()):
        lengths = {len(shape) for shape in own}
        if len(lengths) == 1:
            continue
        for shape in filter(own.__contains__, list(own)):
            for start, end in _spans(shape, lengths, len(own) <= MOST_RULES_FOR_SPANS):
                if shape[:start] + shape[end:] in own and _is_natural(head, shape, start, end):
                    _merge(draft, own, shape, start, end)
                    changed = True
                    break
    return changed


def _spans(shape: Shape, lengths: set[int], several: bool) -> Iterator[tuple[int, int]]:
    """The parts whose removal leaves a length that some rule has, shortest first."""
    size = len(shape)
    if size <= LONGEST_RULE:
        for width in range(1, size if several else min(size, 2)):
            if size - width in lengths:
                yield from ((start, start + width) for start in range(size - width, -1, -1))


def _is_natural(head: int, shape: Shape, start: int, end: int) -> bool:
    """`sum: term | sum "+" term | sum "-" term` reads better as it is."""
    recursive = head in (shape[0] >> 2, shape[-1] >> 2)
    return end - start == 1 or not recursive or len(shape) - (end - start) > 1


def _merge(draft: Draft, own: Alternatives, shape: Shape, start: int, end: int) -> None:
    short = shape[:start] + shape[end:]
    weight, chances = own.pop(shape)
    rest = {short: own.pop(short)}
    skip = rest[short].weight / (rest[short].weight + weight)
    add(rest, short, Odds(weight, chances[:start] + chances[end:]))
    part = [(shape[start:end], Odds(1.0, chances[start:end]))]
    code, optional = draft.item_for(part, (skip, 0.0))
    total, shared = rest[short]
    merged = (*shape[:start], code, *shape[end:])
    add(own, merged, Odds(total, (*shared[:start], optional, *shared[start:])))
