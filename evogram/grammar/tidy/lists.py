"""Recursion that is only a list, written as `x+` or `x*`."""

from itertools import product

from evogram.grammar.analysis.plain import RAREST
from evogram.grammar.tidy.draft import (
    ONCE,
    REPEAT,
    SKIP,
    Alternatives,
    Draft,
    Odds,
    Shape,
    add,
    code_of,
    gathered,
    mean_count,
)

LONGEST_LIST_ODDS = 0.9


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
    if len(bases) > 1 and _are_words(bases) and (len(steps) == 1 or _are_words(steps)):
        code, chances = draft.item_for(bases.items(), ONCE)
        bases = {(code,): Odds(1.0, (chances,))}
    if len(bases) > 1:
        return None
    ((base, odds),) = bases.items()
    code, chances = draft.item_for(_facing(steps, direction).items(), (1 - again, again))
    return {(*base, code): Odds(1.0, (*odds.chances, chances))}


def _are_words(own: Alternatives) -> bool:
    return all(len(shape) == 1 and shape[0] < 0 for shape in own)


def expose_recursion(draft: Draft) -> bool:
    """`a: p? x` with `p: a "+" | a "-"` is `a: x | a ("+" | "-") x`, which is a list."""
    uses, changed = draft.uses(), False
    for head, direction in product(list(draft.heads), (1, -1)):
        for shape in draft.heads[head]:
            edge = shape[::direction][0] if shape else -1
            if edge < 0 or edge & REPEAT or uses[edge >> 2] != 1 or draft.is_fixed(edge >> 2):
                continue
            inner = _facing(draft.heads[edge >> 2], direction)
            steps = sum(len(body) > 1 and body[0] == code_of(head) for body in inner)
            if steps == len(inner) or (steps and _is_one_list(draft, head, edge, steps)):
                own = _facing(draft.heads[head], direction)
                _expose(draft, head, own, shape[::direction], inner, direction)
                draft.heads[head], changed = _facing(own, direction), True
                break
    return changed


def _is_one_list(draft: Draft, head: int, edge: int, steps: int) -> bool:
    """As in `a: p x` with `p: "if" | a "and"`, where `a` occurs only at the start of the steps."""
    (shape, *others), inside = draft.heads[head], draft.children(head) + draft.children(edge >> 2)
    return not others and len(shape) > 1 and not edge & SKIP and inside.count(head) == steps


def _expose(
    draft: Draft, head: int, own: Alternatives, shape: Shape, inner: Alternatives, direction: int
) -> None:
    weight, ((skip, _), *chances) = own.pop(shape)
    steps = {b: odds for b, odds in inner.items() if len(b) > 1 and b[0] == code_of(head)}
    tails = {body[1:]: Odds(odds.weight, odds.chances[1:]) for body, odds in steps.items()}
    firsts = {body: odds for body, odds in inner.items() if body not in steps}
    for before, part in (((code_of(head),), tails), ((), firsts)):
        if part:
            share = weight * (1 - skip) * sum(odds.weight for odds in part.values())
            code, odds = draft.item_for(_facing(part, direction).items(), ONCE)
            all_chances = (*[ONCE] * len(before), odds, *chances)
            add(own, (*before, code, *shape[1:]), Odds(share, all_chances))
    if skip:
        add(own, shape[1:], Odds(weight * skip, tuple(chances)))


def unroll_openings(draft: Draft) -> None:
    """`a: p* x` with `p: "while" c "do" | x ";"` is `a: x | "while" c "do" a | x ";" a`."""
    uses = draft.uses()
    for head, own in draft.heads.items():
        (shape, odds), *others = own.items()
        if others or len(shape) < 2 or shape[0] < 0 or shape[0] & 3 != SKIP | REPEAT:
            continue
        openings = draft.heads[opening := shape[0] >> 2]
        if uses[opening] > 1 or draft.is_fixed(opening) or () in openings:
            continue
        if len(openings) > 1 and max(map(len, openings)) > 2:
            count = mean_count(odds.chances[0])
            steps = (
                ((*body, code_of(head)), Odds(weight * count, (*chances, ONCE)))
                for body, (weight, chances) in openings.items()
            )
            draft.heads[head] = gathered([(shape[1:], Odds(1.0, odds.chances[1:])), *steps])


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
