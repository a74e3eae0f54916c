"""Regular patterns over characters: what a token class is made of."""

import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Chars:
    """One character out of sorted, disjoint, inclusive ranges of code points."""

    ranges: tuple[tuple[int, int], ...]

    def __contains__(self, char: str) -> bool:
        code = ord(char)
        at = bisect_right(self.ranges, (code, sys.maxunicode))
        return at > 0 and code <= self.ranges[at - 1][1]

    def __len__(self) -> int:
        return sum(high - low + 1 for low, high in self.ranges)

    def __iter__(self) -> Iterator[str]:
        return (chr(code) for low, high in self.ranges for code in range(low, high + 1))

    def __invert__(self) -> Chars:
        lows = [0, *(high + 1 for _, high in self.ranges)]
        highs = [*(low - 1 for low, _ in self.ranges), sys.maxunicode]
        return chars_between(zip(lows, highs, strict=True))

    def __or__(self, other: Chars) -> Chars:
        return chars_between(self.ranges + other.ranges)

    def __sub__(self, other: Chars) -> Chars:
        return ~(~self | other)

    def __and__(self, other: Chars) -> Chars:
        return self - ~other


@dataclass(frozen=True)
class Concat:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True)
class Choice:
    options: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repeat:
    part: Pattern
    least: int
    most: int | None


Pattern = Chars | Concat | Choice | Repeat


def chars_between(ranges: Iterable[tuple[int, int]]) -> Chars:
    """The union of inclusive ranges of code points, given in any order."""
    merged: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        elif low <= high:
            merged.append((low, high))
    return Chars(tuple(merged))


def chars(spec: str) -> Chars:
    """Characters and ranges, as in `a-z0-9_`. A dash at either end is itself; nothing escapes."""
    found = re.findall(r"(.)(?:-(.))?", spec, re.DOTALL)
    return chars_between((ord(low), ord(high or low)) for low, high in found)


def chars_of(members: Iterable[str]) -> Chars:
    return chars_between((ord(char), ord(char)) for char in members)


def union(sets: Iterable[Chars]) -> Chars:
    return chars_between(span for one in sets for span in one.ranges)


def partition(sets: Iterable[Chars]) -> list[Chars]:
    """Cuts their union into the fewest parts such that each set is made of whole parts."""
    toggles: dict[int, int] = defaultdict(int)
    for index, one in enumerate(dict.fromkeys(sets)):
        for low, high in one.ranges:
            toggles[low] ^= 1 << index
            toggles[high + 1] ^= 1 << index
    parts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    inside = 0
    for low, after in pairwise(sorted(toggles)):
        inside ^= toggles[low]
        parts[inside].append((low, after - 1))
    return [chars_between(ranges) for members, ranges in parts.items() if members]


NOTHING = Chars(())
"""Matches no string at all."""
EMPTY = Concat(())
"""Matches only the empty string."""
ANY = ~NOTHING
SPACE = chars("\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000")
"""Where `str.split` cuts, and what `\\s` matches."""
SURROGATES = Chars(((0xD800, 0xDFFF),))
PRINTABLE = chars(" -~")


def exactly(text: str) -> Pattern:
    return concat(Chars(((code, code),)) for code in map(ord, text))


def concat(parts: Iterable[Pattern]) -> Pattern:
    """A `Concat` in its simplest form; likewise `choice` and `repeat`."""
    flat = [p for part in parts for p in (part.parts if isinstance(part, Concat) else (part,))]
    if NOTHING in flat:
        return NOTHING
    return flat[0] if len(flat) == 1 else Concat(tuple(flat))


def choice(options: Iterable[Pattern]) -> Pattern:
    flat = [p for one in options for p in (one.options if isinstance(one, Choice) else (one,))]
    single = union(p for p in flat if isinstance(p, Chars))
    longer = dict.fromkeys(p for p in flat if not isinstance(p, Chars) and p != EMPTY)
    kept = (*longer, single) if single or not longer else tuple(longer)
    return repeat(kept[0] if len(kept) == 1 else Choice(kept), int(EMPTY not in flat), 1)


def repeat(part: Pattern, least: int, most: int | None) -> Pattern:
    if most == 0 or part == EMPTY or (part == NOTHING and least == 0):
        return EMPTY
    if part == NOTHING or least == most == 1:
        return part
    if isinstance(part, Repeat) and part.least <= 1 and part.most is None:
        return repeat(part.part, part.least * least, None)
    if most is None and matches_empty(part):  # some tools never leave such a loop
        return repeat(starting_with(part, ANY), 0, None)
    return Repeat(part, least, most)


def matches_empty(pattern: Pattern) -> bool:
    match pattern:
        case Chars():
            return False
        case Concat(parts):
            return all(map(matches_empty, parts))
        case Choice(options):
            return any(map(matches_empty, options))
        case Repeat(part, least, _):
            return least == 0 or matches_empty(part)


MAX_PATTERN_DEPTH = 50
MAX_PATTERN_SIZE = 100_000


def check_size(whole: Pattern) -> Pattern:
    """Refuses a pattern from a file that is too deep or, its repeats written out, too long."""
    size, stack = 0, [(whole, 1, 1)]
    while stack:
        pattern, depth, copies = stack.pop()
        size += copies
        if depth > MAX_PATTERN_DEPTH:
            raise ValueError(f"a pattern is nested over the limit of {MAX_PATTERN_DEPTH} deep")
        if size > MAX_PATTERN_SIZE:
            raise ValueError(f"a pattern has over the limit of {MAX_PATTERN_SIZE:,} parts")
        match pattern:
            case Concat(inner) | Choice(inner):
                stack += [(part, depth + 1, copies) for part in inner]
            case Repeat(part, least, most):
                stack.append((part, depth + 1, copies * max(least, most or 1)))
    return whole


def within(pattern: Pattern, allowed: Chars) -> Pattern:
    """Its strings that are made of `allowed` alone, simplified: `NOTHING` if there is none."""
    match pattern:
        case Chars():
            return pattern & allowed
        case Concat(parts):
            return concat(within(part, allowed) for part in parts)
        case Choice(options):
            return choice(within(option, allowed) for option in options)
        case Repeat(part, least, most):
            return repeat(within(part, allowed), least, most)


def first_chars(pattern: Pattern) -> Chars:
    match pattern:
        case Chars():
            return pattern
        case Concat(parts):
            return union(first_chars(part) for part in _leading(parts))
        case Choice(options):
            return union(map(first_chars, options))
        case Repeat(part, _, _):
            return first_chars(part)


def last_chars(pattern: Pattern) -> Chars:
    return first_chars(_mirrored(pattern))


def starting_with(pattern: Pattern, first: Chars) -> Pattern:
    """Its strings that have a first character, and have it in `first`."""
    if not matches_empty(pattern) and not first_chars(pattern) - first:
        return pattern
    match pattern:
        case Chars():
            return pattern & first
        case Concat(parts):
            return choice(
                concat((starting_with(part, first), *parts[at + 1 :]))
                for at, part in enumerate(_leading(parts))
            )
        case Choice(options):
            return choice(starting_with(option, first) for option in options)
        case Repeat(part, least, most):
            opening = starting_with(part, first)
            if opening == part:
                return repeat(part, max(least, 1), most)
            still = 0 if matches_empty(part) else max(least - 1, 0)
            return concat((opening, repeat(part, still, most and most - 1)))


def ending_with(pattern: Pattern, last: Chars) -> Pattern:
    return _mirrored(starting_with(_mirrored(pattern), last))


def _leading(parts: tuple[Pattern, ...]) -> Iterator[Pattern]:
    """The parts that can give a concatenation its first character."""
    for part in parts:
        yield part
        if not matches_empty(part):
            return


def _mirrored(pattern: Pattern) -> Pattern:
    match pattern:
        case Chars():
            return pattern
        case Concat(parts):
            return Concat(tuple(map(_mirrored, reversed(parts))))
        case Choice(options):
            return Choice(tuple(map(_mirrored, options)))
        case Repeat(part, least, most):
            return Repeat(_mirrored(part), least, most)
