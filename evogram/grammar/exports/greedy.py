"""When a regular expression's one greedy match can stand for all the matches of a pattern."""

from collections.abc import Mapping
from functools import cache

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.matching import Matcher, Positions, bits_of
from evogram.grammar.patterns import (
    ANY,
    NOTHING,
    Chars,
    Choice,
    Concat,
    Pattern,
    Repeat,
    chars_of,
    first_chars,
    matches_empty,
    partition,
    union,
)
from evogram.grammar.rules import Literal, Terminal, pattern_of


def following_chars(plain: Plain) -> dict[Terminal, Chars]:
    """For each terminal, the characters that the next token can begin with."""
    firsts: dict[Chars, int] = {}
    for index, t in enumerate(plain.terminals):
        first = chars_of(t.text[0]) if isinstance(t, Literal) else first_chars(t.pattern)
        firsts[first] = firsts.get(first, 0) | 1 << index

    @cache
    def beginnings(mask: int) -> Chars:
        return union(first for first, terminals in firsts.items() if terminals & mask)

    return {t: beginnings(plain.follow[index]) for index, t in enumerate(plain.terminals)}


def is_exact(pattern: Pattern, following: Chars, word_chars: Chars = NOTHING) -> bool:
    """Whether the match that `re` finds is the only one that one of `following` can come after.

    That holds if `re` finds the longest match, and nothing that can follow a match can also
    continue it. A word character cannot follow a match that ends in one.
    """
    after_word, after_other = _continuations(pattern, word_chars)
    if (after_word - word_chars | after_other) & following:
        return False
    return not (after_word or after_other) or _finds_longest(pattern)


def _continuations(pattern: Pattern, word_chars: Chars) -> tuple[Chars, Chars]:
    """What can go on from a whole match that ends in a word character, and from any other."""
    matcher = Matcher([pattern])
    states, positions = matcher.states(), matcher.positions
    if states is None:
        return ANY, ANY
    found = {True: NOTHING, False: NOTHING}
    for state in states:
        for kind in partition(positions.chars[p] for p in state.candidates):
            target = state.moves[next(iter(kind))]
            for is_word, members in ((True, kind & word_chars), (False, kind - word_chars)):
                if target.mask and members:
                    found[is_word] |= positions.readable_at(target.candidates)
    return found[True], found[False]


def _finds_longest(pattern: Pattern) -> bool:
    """True if each character leaves one way on, and going on is always tried before stopping."""
    positions = Positions([pattern])
    for options in (*positions.first, *positions.follow):
        sets = [positions.chars[position] for position in options]
        if sum(map(len, sets)) != len(union(sets)):
            return False
    return not _may_stop_early(pattern)


def _may_stop_early(pattern: Pattern) -> bool:
    match pattern:
        case Chars():
            return False
        case Concat(parts):
            return any(map(_may_stop_early, parts))
        case Choice(options):
            return any(matches_empty(option) or _may_stop_early(option) for option in options)
        case Repeat(part, _, _):
            return matches_empty(part) or _may_stop_early(part)


def overrunning(following: Mapping[Terminal, Chars]) -> set[Terminal]:
    """The terminals that a greedy lexer would go on with, past the end of the right token."""
    terminals = list(following)
    matcher = Matcher([pattern_of(terminal) for terminal in terminals])
    if (states := matcher.states()) is None:
        return {terminal for terminal in terminals if not isinstance(pattern_of(terminal), Chars)}
    positions, found = matcher.positions, set()
    for state in states:
        after = union(following[terminals[index]] for index in bits_of(state.mask))
        found |= {positions.owners[p] for p in state.candidates if after & positions.chars[p]}
    return {terminals[index] for index in found}
