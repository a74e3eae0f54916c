"""Recursion that is only a list, written as `x+` or `x*`."""

from __future__ import annotations

from typing import TypeVar

from evogram.grammar.plain import RAREST
from evogram.grammar.tidy.draft import (
    ONCE,
    REPEAT,
    SKIP,
    Alternatives,
    Chances,
    Draft,
    Odds,
    Shape,
    add,
    code_of,
    gathered,
)

LONGEST_LIST_ODDS = 0.9
T = TypeVar("T")


def find_lists(draft: Draft) -> bool:
    """`a: a x | y` is `y x*`, and `a: x a | y` is `x* y`."""
    changed = False
    for head in list(draft.heads):
        own = draft.heads[head]
        if (code_of(head),) in own:
            own = draft.heads[head] = gathered(r for r in own.items() if r[0] != (code_of(head),))
        for direction in (1, -1):
            at = 0 if direction == 1 else -1
            if any(shape and shape[at] >> 2 == head for shape in own) and (
                listed := _as_list(draft, head, _facing(own, direction), direction)
            ):
                draft.heads[head], changed = _facing(listed, direction), True
                break
    return changed


def _facing(own: Alternatives, direction: int) -> Alternatives:
    """Mirrors right recursion into left recursion, and back."""
    return {s[::direction]: Odds(w, chances[::direction]) for s, (w, chances) in own.items()}


def _as_list(draft: Draft, head: int, own: Alternatives, direction: int) -> Alternatives | None:
    steps: Alternatives = {}
    bases: Alternatives = {}
    for shape, odds in own.items():
        if shape and shape[0] & ~SKIP == code_of(head):
            skip, rest = odds.chances[0][0], odds.chances[1:]
            add(steps, shape[1:], Odds(odds.weight * (1 - skip), rest))
            if skip:
                add(bases, shape[1:], Odds(odds.weight * skip, rest))
        else:
            add(bases, shape, odds)
    nests = any(code >> 2 == head for shape in steps for code in shape)
    if not steps or () in steps or nests:
        return None
    again = min(sum(odds.weight for odds in steps.values()), 1 - RAREST)
    if bases.keys() == steps.keys():
        both = _facing(gathered([*steps.items(), *bases.items()]), direction)
        code, chances = draft.item_for(both.items(), (0.0, again))
        return {(code,): Odds(1.0, (chances,))}
    if len(bases) > 1 and len(steps) == 1 and all(len(s) == 1 and s[0] < 0 for s in bases):
        code, chances = draft.item_for(bases.items(), ONCE)
        bases = {(code,): Odds(1.0, (chances,))}
    if len(bases) > 1:
        return None
    ((base, odds),) = bases.items()
    size = len(base)
    if direction == -1 and size and all(shape[-size:] == base for shape in steps):
        # `(x ",")* x` is better known as `x ("," x)*`.
        steps = {_rotated(s, size): Odds(w, _rotated(c, size)) for s, (w, c) in steps.items()}
        code, chances = draft.item_for(_facing(steps, -1).items(), (1 - again, again))
        return {(code, *base): Odds(1.0, (chances, *odds.chances))}
    code, chances = draft.item_for(_facing(steps, direction).items(), (1 - again, again))
    return {(*base, code): Odds(1.0, (*odds.chances, chances))}


def _rotated(parts: tuple[T, ...], size: int) -> tuple[T, ...]:
    return parts[-size:] + parts[:-size]


def find_doubling(draft: Draft) -> bool:
    """`a: a a | x` is `x+`, with the same mean length but without the ambiguity."""
    changed = False
    for head, own in list(draft.heads.items()):
        if odds := own.get(doubled := (code_of(head),) * 2):
            again = min(odds.weight / max(1 - odds.weight, RAREST), LONGEST_LIST_ODDS)
            rest = [rule for rule in own.items() if rule[0] != doubled]
            skip = sum(other.weight for shape, other in rest if not shape)
            if rest := [rule for rule in rest if rule[0]]:
                code, chances = draft.item_for(rest, (skip, again))
                draft.heads[head], changed = {(code,): Odds(1.0, (chances,))}, True
    return changed


def join_repeats(draft: Draft) -> bool:
    """`x x*` and `x* x` are `x+`, `x* x*` is `x*`, and `x y (x y)*` is `(x y)+`."""
    changed = False
    for head, own in list(draft.heads.items()):
        if any(code & REPEAT for shape in own for code in shape):
            draft.heads[head] = gathered(_joined(*_folded(draft, head, *r)) for r in own.items())
            changed |= draft.heads[head].keys() != own.keys()
    return changed


def _folded(draft: Draft, head: int, shape: Shape, odds: Odds) -> tuple[Shape, Odds]:
    """`y (x y)* x` is `(y x)+`, also where x or y is nothing."""
    for at, code in enumerate(shape):
        if code < 0 or code & 3 != SKIP | REPEAT or code >> 2 == head:
            continue
        (body, inner), *others = draft.heads[code >> 2].items()
        for size in range(min(len(body), at) + 1) if body and not others else ():
            start, end = at - size, at + 1 + len(body) - size
            turned = _rotated(body, size)
            if shape[start:at] + shape[at + 1 : end] == turned:
                chances = 0.0, max(1 - 1 / (1 + _mean(odds.chances[at])), RAREST)
                code = code_of(code >> 2, chances)
                if turned != body:
                    part = turned, Odds(1.0, _rotated(inner.chances, size))
                    code, chances = draft.item_for([part], chances)
                all_chances = (*odds.chances[:start], chances, *odds.chances[end:])
                return (*shape[:start], code, *shape[end:]), Odds(odds.weight, all_chances)
    return shape, odds


def _joined(shape: Shape, odds: Odds) -> tuple[Shape, Odds]:
    codes: list[int] = []
    chances: list[Chances] = []
    for code, own in zip(shape, odds.chances, strict=True):
        before = chances[-1] if codes and codes[-1] >> 2 == code >> 2 else None
        if before and (before[0] or own[0]) and (before[1] or own[1]):
            skip = before[0] * own[0]
            mean = max(_mean(before) + _mean(own), RAREST)
            own = skip, max(1 - (1 - skip) / mean, RAREST)
            del codes[-1], chances[-1]
        codes.append(code_of(code >> 2, own))
        chances.append(own)
    return tuple(codes), Odds(odds.weight, tuple(chances))


def _mean(chances: Chances) -> float:
    """How many times an item occurs, on average."""
    return (1 - chances[0]) / max(1 - chances[1], RAREST)
