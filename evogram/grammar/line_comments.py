"""Ignored comments that run to the end of their line, and leave that end to whatever wants it."""

from collections.abc import Sequence

from evogram.grammar.patterns import (
    NOTHING,
    Chars,
    Choice,
    Concat,
    Pattern,
    Repeat,
    chars,
    choice,
    concat,
    starting_with,
)

COMMENTED = "_text"
"""The rule that lets a comment follow the start, on a last line with no end."""
_LINE_ENDS = chars("\r\n")


def alternatives(pattern: Pattern) -> list[Pattern]:
    """`re` takes out what alternatives begin with alike, as the `/` of both of C's comments."""
    match pattern:
        case Choice(options):
            return [one for option in options for one in alternatives(option)]
        case Concat((*opening, Choice(options))) if any(map(line_ends, options)):
            return [concat([*opening, option]) for option in options]
    return [pattern]


def line_ends(pattern: Pattern) -> Chars:
    """If the pattern runs to the end of the line, the characters that stop it."""
    match pattern:
        case Concat((*_, Repeat(Chars() as rest, 0 | 1, None))) if not ~rest - _LINE_ENDS:
            return ~rest
    return NOTHING


def after_comments(pattern: Pattern, comments: Sequence[Pattern]) -> Pattern:
    """The pattern, with a comment allowed before those of its strings that end one."""
    led = [concat([comment, starting_with(pattern, line_ends(comment))]) for comment in comments]
    return choice([pattern, *led]) if set(led) - {NOTHING} else pattern
