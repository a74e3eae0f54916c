"""Rules that differ in one short part, written as one rule with a choice: `a (x | y) b`."""

from collections import defaultdict
from collections.abc import Iterator

from evogram.grammar.tidy.draft import ONCE, SKIP, Alternatives, Draft, Odds, Shape, add
from evogram.grammar.tidy.options import LONGEST_RULE

WIDEST_CHOICE = 4
Frame = tuple[Shape, Shape]
"""What stands before the choice, and what after it."""


def factor(draft: Draft) -> bool:
    """The frames that save the most symbols come first."""
    changed = False
    for own in [own for own in draft.heads.values() if len(own) > 1]:
        families: dict[Frame, list[Shape]] = defaultdict(list)
        for shape in own:
            for frame in _frames(shape):
                families[frame].append(shape)
        shared = [family for family in families.items() if len(family[1]) > 1]
        for frame, shapes in sorted(shared, key=lambda family: -_saving(*family)):
            if len(left := [shape for shape in shapes if shape in own]) > 1:
                _merge(draft, own, frame, left)
                changed = True
    return changed


def _frames(shape: Shape) -> Iterator[Frame]:
    """A frame is at least half of the rule: `if c then s | while c do s` reads better as it is."""
    size = len(shape)
    if size <= LONGEST_RULE:
        for width in range(1, min(size // 2, WIDEST_CHOICE) + 1):
            yield from ((shape[:at], shape[at + width :]) for at in range(size - width, -1, -1))


def _saving(frame: Frame, shapes: list[Shape]) -> int:
    return sum(map(len, frame)) * (len(shapes) - 1)


def _merge(draft: Draft, own: Alternatives, frame: Frame, shapes: list[Shape]) -> None:
    before, after = frame
    start = len(before)
    around: Alternatives = {}
    options: list[tuple[Shape, Odds]] = []
    for shape in shapes:
        (weight, chances), end = own.pop(shape), len(shape) - len(after)
        add(around, before + after, Odds(weight, chances[:start] + chances[end:]))
        options += _options(shape[start:end], Odds(weight, chances[start:end]))
    code, choice = draft.item_for(options, ONCE)
    total, chances = around[before + after]
    add(own, (*before, code, *after), Odds(total, (*chances[:start], choice, *chances[start:])))


def _options(shape: Shape, odds: Odds) -> list[tuple[Shape, Odds]]:
    """A lone `x?` is `x` or nothing, so that `(x? | y)` ends as `(x | y)?`."""
    if len(shape) > 1 or shape[0] & 3 != SKIP:
        return [(shape, odds)]
    weight, ((skip, _),) = odds
    return [
        ((shape[0] & ~SKIP,), Odds(weight * (1 - skip), (ONCE,))),
        ((), Odds(weight * skip, ())),
    ]
