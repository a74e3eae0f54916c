"""What a lazy repeat means: text up to the first place where its terminator stands."""

from collections import defaultdict
from collections.abc import Sequence

from evogram.grammar.patterns import (
    EMPTY,
    NOTHING,
    Chars,
    Pattern,
    chars_of,
    choice,
    concat,
    partition,
    repeat,
)

LONGEST_TERMINATOR = 12
_BACKSLASH = chars_of("\\")
_ESCAPED = -1
State = frozenset[int]
"""How much of the terminator has been read, by each of the ways to read the text so far."""


def up_to(part: Chars, terminator: Sequence[Chars], escapes: bool) -> Pattern:
    """`part*?` and the terminator. With `escapes`, none counts that follows a backslash."""
    if len(terminator) > LONGEST_TERMINATOR:
        raise ValueError(f"a lazy repeat may end in {LONGEST_TERMINATOR} characters at most")
    first: State = frozenset([0])
    last: State = frozenset([len(terminator)])
    edges: dict[State, dict[State, Pattern]] = defaultdict(dict)
    for state in (states := [first]):
        for kind in partition([part, *terminator, _BACKSLASH]):
            char = next(iter(kind))
            target = frozenset(at + 1 for at in state if at >= 0 and char in terminator[at])
            if char in part and not state.isdisjoint((0, _ESCAPED)):
                target |= {_ESCAPED if escapes and char == "\\" and 0 in state else 0}
            target = last if last <= target else target
            if target:
                edges[state][target] = choice([edges[state].get(target, NOTHING), kind])
                states += [target] * (target not in states and target != last)
    for state in reversed(states[1:]):
        _bypass(state, edges)
    return concat(
        [repeat(edges[first].get(first, EMPTY), 0, None), edges[first].get(last, NOTHING)]
    )


def _bypass(state: State, edges: dict[State, dict[State, Pattern]]) -> None:
    leaving = edges.pop(state)
    loop = repeat(leaving.pop(state, EMPTY), 0, None)
    for own in edges.values():
        if (entering := own.pop(state, None)) is not None:
            for target, pattern in leaving.items():
                own[target] = choice([own.get(target, NOTHING), concat([entering, loop, pattern])])
