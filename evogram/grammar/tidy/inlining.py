"""Removing nonterminals that say nothing."""

from collections.abc import Iterator, Set

from evogram.grammar.tidy.draft import (
    ONCE,
    START,
    Chances,
    Draft,
    Odds,
    Shape,
    code_of,
    gathered,
    nested,
    rule_of,
)


def inline(draft: Draft) -> bool:
    """Writes out each nonterminal that is another name for one item, or that is used once."""
    draft.drop_unused()
    changed = _absorb_into_start(draft)
    aliases = {head for head in draft.heads if _is_alias(draft, head)}
    changed |= _substitute(draft, aliases, set())
    uses = draft.uses()
    once = {head for head in draft.heads if uses[head] == 1 and not draft.is_fixed(head)}
    return _substitute(draft, {h for h in once if len(draft.heads[h]) == 1}, once) or changed


def _is_alias(draft: Draft, head: int) -> bool:
    own = draft.heads[head]
    shape = next(iter(own))
    return len(own) == 1 and len(shape) <= 1 and not draft.is_fixed(head)


def _absorb_into_start(draft: Draft) -> bool:
    """If the start is only another name for a nonterminal, that one becomes the start."""
    (shape, _), *others = draft.heads[START].items()
    if others or len(shape) != 1 or shape[0] <= 0 or shape[0] & 3 or shape[0] >> 2 in draft.kept:
        return False
    absorbed = shape[0] >> 2
    draft.heads[START] = draft.heads[absorbed]
    draft.heads[absorbed] = {(code_of(START),): Odds(1.0, (ONCE,))}
    return _substitute(draft, {absorbed}, set())


def _substitute(draft: Draft, single: Set[int], spliced: Set[int]) -> bool:
    """Replaces the `single` heads by their one body, and a lone `spliced` one by all its rules."""
    changed = False
    wanted = {head << 2 | flags for head in single | spliced for flags in range(4)}
    pending = [START]
    visited = set()
    while pending and wanted:
        if (head := pending.pop()) in visited:
            continue
        visited.add(head)
        own = draft.heads[head]
        if not all(map(wanted.isdisjoint, own)):
            draft.heads[head] = gathered(_written_out(draft, head, single, spliced))
            changed |= draft.heads[head].keys() != own.keys()
        pending += draft.children(head)
    if changed:
        draft.drop_unused()
    return changed


def _written_out(
    draft: Draft, head: int, single: Set[int], spliced: Set[int]
) -> Iterator[tuple[Shape, Odds]]:
    pending = list(reversed(draft.heads[head].items()))
    while pending:
        shape, odds = pending.pop()
        if len(shape) == 1 and not shape[0] & 3 and shape[0] >> 2 in spliced:
            inner = reversed(draft.heads[shape[0] >> 2].items())
            pending += [(s, Odds(odds.weight * o.weight, o.chances)) for s, o in inner]
        else:
            rule = rule_of(_items(draft, head, shape, odds, single), odds.weight)
            if rule[0] != (code_of(head),):
                yield rule


def _items(
    draft: Draft, head: int, shape: Shape, odds: Odds, single: Set[int]
) -> Iterator[tuple[int, Chances]]:
    stack = [(code, chances, 0) for code, chances in zip(shape, odds.chances, strict=True)][::-1]
    while stack:
        code, chances, depth = stack.pop()
        symbol = code >> 2
        if symbol not in single or symbol == head or depth > len(single):  # aliases can be a ring
            yield code, chances
            continue
        ((body, inner),) = draft.heads[symbol].items()
        if len(body) == 1:
            stack.append((*nested(body[0], inner.chances[0], chances), depth + 1))
        elif code & 3 and body:
            yield code, chances
        else:
            stack += [(*item, depth + 1) for item in zip(body, inner.chances, strict=True)][::-1]


def lift_empty_rules(draft: Draft) -> bool:
    """Moves a nonterminal's empty rule to its users, as `x?`."""
    skips = {
        head: own[()].weight
        for head, own in draft.heads.items()
        if () in own and len(own) > 1 and not draft.is_fixed(head)
    }
    if not skips:
        return False

    def lifted(shape: Shape, odds: Odds) -> tuple[Shape, Odds]:
        items = [
            nested(code, (skips[code >> 2], 0.0), chances)
            if code >> 2 in skips
            else (code, chances)
            for code, chances in zip(shape, odds.chances, strict=True)
        ]
        return rule_of(items, odds.weight)

    for head, own in draft.heads.items():
        draft.heads[head] = gathered(lifted(s, o) for s, o in own.items() if s or head not in skips)
    return True
