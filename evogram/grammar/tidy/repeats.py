"""A repeat and its neighbours, written the shortest or most usual way."""

from collections.abc import Callable

from evogram.grammar.tidy.draft import (
    ONCE,
    REPEAT,
    SKIP,
    Chances,
    Draft,
    Odds,
    Shape,
    code_of,
    gathered,
    mean_count,
    repeating,
)

Rewrite = Callable[[Draft, int, Shape, Odds], tuple[Shape, Odds]]


def join_repeats(draft: Draft) -> bool:
    """`x x*` and `x* x` are `x+`, `x* x*` is `x*`, and `x y (x y)*` is `(x y)+`."""
    return _rewrite(draft, lambda *rule: _joined(*_folded(*rule)))


def put_separators_first(draft: Draft) -> bool:
    """`(x ",")* x` is better known as `x ("," x)*`."""
    return _rewrite(draft, _separator_first)


def name_elements(draft: Draft) -> bool:
    """`k ":" v ("," k ":" v)*` is `pair ("," pair)*`."""
    return _rewrite(draft, _element_named)


def _rewrite(draft: Draft, rewrite: Rewrite) -> bool:
    changed = False
    for head, own in list(draft.heads.items()):
        if any(code & REPEAT for shape in own for code in shape):
            draft.heads[head] = gathered([rewrite(draft, head, *rule) for rule in own.items()])
            changed |= draft.heads[head].keys() != own.keys()
    return changed


def _separator_first(draft: Draft, head: int, shape: Shape, odds: Odds) -> tuple[Shape, Odds]:
    for at, code in enumerate(shape):
        if code < 0 or not code & REPEAT or code >> 2 == head or draft.is_fixed(code >> 2):
            continue
        steps = [_opened_at_end(draft, *rule) for rule in draft.heads[code >> 2].items()]
        element = steps[0][0][:-1]
        end = at + 1 + len(element)
        if (
            element
            and shape[at + 1 : end] == element
            and all(step[:-1] == element and _is_separator(draft, step[-1]) for step, _ in steps)
        ):
            turned = [(_rotated(s, 1), Odds(w, _rotated(chances, 1))) for s, (w, chances) in steps]
            code, chances = draft.item_for(turned, odds.chances[at])
            moved = (*odds.chances[:at], *odds.chances[at + 1 : end], chances, *odds.chances[end:])
            return (*shape[:at], *element, code, *shape[end:]), Odds(odds.weight, moved)
    return shape, odds


def _element_named(draft: Draft, head: int, shape: Shape, odds: Odds) -> tuple[Shape, Odds]:
    for at, code in enumerate(shape):
        if code < 0 or not code & REPEAT or code >> 2 == head or draft.is_fixed(code >> 2):
            continue
        (step, inner), *others = draft.heads[code >> 2].items()
        start = at - len(step) + 1
        if not others and 0 <= start < at - 1 and shape[start:at] == step[1:]:
            first = Odds(1.0, odds.chances[start:at])
            again = Odds(mean_count(odds.chances[at]), inner.chances[1:])
            element, _ = draft.item_for([(step[1:], first), (step[1:], again)], ONCE)
            later = (step[0], element), Odds(1.0, (inner.chances[0], ONCE))
            code, chances = draft.item_for([later], odds.chances[at])
            all_chances = (*odds.chances[:start], ONCE, chances, *odds.chances[at + 1 :])
            return (*shape[:start], element, code, *shape[at + 1 :]), Odds(odds.weight, all_chances)
    return shape, odds


def _opened_at_end(draft: Draft, shape: Shape, odds: Odds) -> tuple[Shape, Odds]:
    """The rule with its last item written out, if that has only one rule."""
    if shape and shape[-1] > 0 and not shape[-1] & 3 and not draft.is_fixed(shape[-1] >> 2):
        (body, inner), *others = draft.heads[shape[-1] >> 2].items()
        if not others:
            return shape[:-1] + body, Odds(odds.weight, odds.chances[:-1] + inner.chances)
    return shape, odds


def _is_separator(draft: Draft, code: int) -> bool:
    """A terminal, or a choice among terminals."""
    options = [(code,)] if code < 0 else draft.heads[code >> 2]
    return not code & 3 and all(len(shape) == 1 and shape[0] < 0 for shape in options)


def _rotated[T](parts: tuple[T, ...], size: int) -> tuple[T, ...]:
    return parts[-size:] + parts[:-size]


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
                chances = repeating(0.0, 1 + mean_count(odds.chances[at]))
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
            own = repeating(before[0] * own[0], mean_count(before) + mean_count(own))
            del codes[-1], chances[-1]
        codes.append(code_of(code >> 2, own))
        chances.append(own)
    return tuple(codes), Odds(odds.weight, tuple(chances))
