"""Whether a span is a whole as the text is laid out: one that is not makes a poor rule."""

from collections.abc import Sequence
from math import inf

from evogram.grammar.indentation import DEDENT, INDENT, NEWLINE

PAIRS = {"(": ")", "[": "]", "{": "}", INDENT: DEDENT}
TOUCHING, SPACED, LISTED, ENDED, ENCLOSED = range(5)
"""How far apart two tokens are."""
NO_WHOLE = 4.0
"""A cost, in symbols of a new rule."""

Span = tuple[int, int]


def untidiness(text: str, start: int, end: int, tokens: Sequence[Span]) -> float:
    """In a whole, brackets match, and outside them nothing parts its tokens more than its ends."""
    closers: list[str] = []
    inner = TOUCHING
    for first, last in tokens:
        if not closers and first != tokens[0][0]:
            inner = max(inner, min(_distance(text, first), ENDED))
        if (token := text[first:last]) in PAIRS:
            closers.append(PAIRS[token])
        elif token in PAIRS.values() and (not closers or closers.pop() != token):
            return inf
    outer = min(_distance(text, start), _distance(text, end))
    if closers or outer < inner == ENDED:
        return inf
    return NO_WHOLE * (inner > max(outer, SPACED))


def _distance(text: str, at: int) -> int:
    before = text[max(at - 200, 0) : at]
    left, right = before.rstrip()[-1:], text[at : at + 1]
    gap = before[len(before.rstrip()) :]
    if not left or not right or left in PAIRS or right in PAIRS.values():
        return ENCLOSED
    if "\n" in gap or {left, right} & {";", "\n", NEWLINE}:
        return ENDED
    return LISTED if "," in (left, right) else SPACED if gap else TOUCHING
