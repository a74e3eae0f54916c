"""Python regular expressions read as patterns, by way of the standard library's own parser."""

import re
import sys
from functools import cache, lru_cache
from re import _parser
from typing import Any

from evogram.grammar.patterns import (
    ANY,
    NOTHING,
    SPACE,
    Chars,
    Concat,
    Pattern,
    chars,
    chars_between,
    chars_of,
    choice,
    concat,
    matches_empty,
    repeat,
    union,
)
from evogram.grammar.shortest import up_to

_UNESCAPED = repr(list(_parser.parse(r"(?<!\\)(?:\\\\)*?")))
"""How Lark's own strings say that their closing quote is not escaped."""
_GROUP = re.compile(r"\(SUBPATTERN, \(\d+, 0, 0, \[(.*?)\]\)\)")


@lru_cache(4096)
def read_regex(source: str, flags: int = 0) -> tuple[Pattern, Chars]:
    """The pattern, and the characters that a closing `(?!...)` or `\\b` bars from following it.

    Raises ValueError for what is not regular or depends on the order of matching.
    """
    try:
        tree = _parser.parse(source, flags)
    except re.error as error:
        raise ValueError(f"/{source}/ is not a regular expression: {error}") from None
    nodes, flags = list(tree), tree.state.flags
    while len(nodes) == 1 and nodes[0][0] is _parser.SUBPATTERN:  # as Lark writes `/x/i`
        _, on, off, inner = nodes[0][1]
        nodes, flags = list(inner), (flags | on) & ~off
    barred = NOTHING
    if nodes and nodes[-1] == (_parser.AT, _parser.AT_BOUNDARY):
        nodes, barred = nodes[:-1], _category("w", flags)
        nodes = nodes[1:] if nodes[:1] == [(_parser.AT, _parser.AT_BOUNDARY)] else nodes
    elif nodes and nodes[-1][0] is _parser.ASSERT_NOT and nodes[-1][1][0] == 1:
        ahead = [node for node in nodes[-1][1][1] if node[0] is not _parser.ASSERT]
        if isinstance(members := _sequence(ahead, flags), Chars):
            nodes, barred = nodes[:-1], members
    return _sequence(nodes, flags), barred


def _sequence(nodes: Any, flags: int) -> Pattern:
    nodes = list(nodes)
    lazy = next((at for at, (kind, _) in enumerate(nodes) if kind is _parser.MIN_REPEAT), None)
    plain = [_node(kind, value, flags) for kind, value in nodes[:lazy]]
    return concat(plain if lazy is None else [*plain, _lazily(nodes[lazy:], flags)])


def _lazily(nodes: list[Any], flags: int) -> Pattern:
    """A lazy repeat of single characters, up to a terminator after which nothing is required."""
    (_, (least, most, inner)), *rest = nodes
    escapes = _GROUP.sub(r"\1", repr(rest[:2])) == _UNESCAPED
    part, after = _sequence(inner, flags), _sequence(rest[2 * escapes :], flags)
    tail, terminator = list(after.parts if isinstance(after, Concat) else [after]), []
    while tail and isinstance(first := tail[0], Chars):
        terminator.append(first)
        del tail[0]
    is_open = most == _parser.MAXREPEAT
    if not (isinstance(part, Chars) and is_open and terminator and all(map(matches_empty, tail))):
        raise ValueError("a lazy repeat must be of single characters, and end in a fixed text")
    return concat([repeat(part, least, least), up_to(part, terminator, escapes), *tail])


def _node(kind: Any, value: Any, flags: int) -> Pattern:
    match kind.name:
        case "LITERAL":
            return _set([(kind, value)], flags)
        case "NOT_LITERAL":
            return ~_set([(_parser.LITERAL, value)], flags)
        case "ANY":
            return ANY if flags & re.DOTALL else ~chars("\n")
        case "IN":
            return _set(value, flags)
        case "BRANCH":
            return choice(_sequence(option, flags) for option in value[1])
        case "SUBPATTERN":
            return _sequence(value[3], (flags | value[1]) & ~value[2])
        case "MAX_REPEAT":
            least, most, inner = value
            return repeat(
                _sequence(inner, flags), least, None if most == _parser.MAXREPEAT else most
            )
    raise ValueError("look-arounds, anchors and back-references are not supported")


def _set(members: Any, flags: int) -> Chars:
    ranges = [
        (v, v) if k is _parser.LITERAL else v for k, v in members if k.name in ("LITERAL", "RANGE")
    ]
    found = chars_between(ranges)
    if flags & re.IGNORECASE:
        found |= chars_of(c for char in found if len(c := char.swapcase()) == 1)
    for kind, value in members:
        if kind is _parser.CATEGORY:
            category = _category(value.name.rpartition("_")[2][0].lower(), flags)
            found = union([found, ~category if "NOT" in value.name else category])
    return ~found if members and members[0][0] is _parser.NEGATE else found


@cache
def _category(letter: str, flags: int) -> Chars:
    """`\\d`, `\\s` or `\\w`."""
    if letter == "s" and not flags & re.ASCII:
        return SPACE
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    runs = re.finditer(f"\\{letter}+", everything, flags & re.ASCII)
    return chars_between((run.start(), run.end() - 1) for run in runs)
