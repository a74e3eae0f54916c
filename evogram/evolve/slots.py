"""Finding and replacing the slots of finished rules."""

from evogram.chart.packed import Rules

Slot = tuple[int, float, float]
"""A symbol, and the chances that it is skipped and repeated."""


def places(rules: Rules) -> list[tuple[int, int]]:
    """Each slot's rule and position, except in the user's rules."""
    learned = ((r, rule) for r, rule in enumerate(rules) if not rule.pinned)
    return [(r, at) for r, rule in learned for at in range(len(rule.body))]


def with_slots(rules: Rules, r: int, start: int, end: int, *slots: Slot) -> Rules:
    body = (*rules[r].body[:start], *slots, *rules[r].body[end:])
    return (*rules[:r], rules[r]._replace(body=body), *rules[r + 1 :])


def only_body(rules: Rules, symbol: int) -> tuple[int, ...]:
    """The symbols of a nonterminal that has one rule; none for any other."""
    bodies = [rule.body for rule in rules if rule.head == symbol]
    return tuple(symbol for symbol, _, _ in bodies[0]) if len(bodies) == 1 else ()


def item_beside(rules: Rules, r: int, at: int) -> int | None:
    """If a slot stands for a separator and one more of the item beside it, that item's position."""
    body, tail = rules[r].body, only_body(rules, rules[r].body[at][0])
    for beside, item in zip((at + 1, at - 1), tail if len(tail) == 2 else (), strict=False):
        if 0 <= beside < len(body) and body[beside][0] == item:
            return beside
    return None
