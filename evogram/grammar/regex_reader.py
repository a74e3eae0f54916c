"""Python regular expressions read as patterns, by way of the standard library's own parser."""

from __future__ import annotations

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
    Pattern,
    chars,
    chars_between,
    chars_of,
    choice,
    concat,
    repeat,
    union,
)

_IDIOMS = {
    r'".*?(?<!\\)(\\\\)*?"': r'"(?:[^"\\\n]|\\.)*"',
    r"/\*(.|" + "\n" + r")*?\*/": r"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/",
    r"/\*.*?\*/": r"/\*[^*\n]*\*+(?:[^/*\n][^*\n]*\*+)*/",
    r"/\*[\s\S]*?\*/": r"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/",
}
"""Quoted strings and block comments as they are usually written, without the lazy repeat."""


@lru_cache(4096)
def read_regex(source: str, flags: int = 0) -> tuple[Pattern, Chars]:
    """The pattern, and the characters that a closing `(?!...)` or `\\b` bars from following it.

    Raises ValueError for what is not regular or depends on the order of matching.
    """
    try:
        tree = _parser.parse(source, flags)
    except re.error as error:
        raise ValueError(f"/{source}/ is not a regular expression: {error}") from None
    nodes, flags = _plain(list(tree)), tree.state.flags
    barred = NOTHING
    if nodes and nodes[-1] == (_parser.AT, _parser.AT_BOUNDARY):
        nodes, barred = nodes[:-1], _category("w", flags)
        nodes = nodes[1:] if nodes[:1] == [(_parser.AT, _parser.AT_BOUNDARY)] else nodes
    elif nodes and nodes[-1][0] is _parser.ASSERT_NOT and nodes[-1][1][0] == 1:
        ahead = [node for node in nodes[-1][1][1] if node[0] is not _parser.ASSERT]
        if isinstance(members := _sequence(ahead, flags), Chars):
            nodes, barred = nodes[:-1], members
    return _sequence(_without_lazy_end(nodes, flags), flags), barred


def _plain(nodes: list[Any]) -> list[Any]:
    meaning = _parsed_idioms().get(repr(nodes))
    return list(_parser.parse(meaning)) if meaning else nodes


@cache
def _parsed_idioms() -> dict[str, str]:
    return {repr(list(_parser.parse(idiom))): meaning for idiom, meaning in _IDIOMS.items()}


def _without_lazy_end(nodes: list[Any], flags: int) -> list[Any]:
    """`x*?y` at the end, for single characters, is any number of x other than y, then y."""
    if len(nodes) < 2 or nodes[-2][0] is not _parser.MIN_REPEAT or nodes[-2][1][0]:
        return nodes
    _, most, inner = nodes[-2][1]
    part, end = _sequence(inner, flags), _sequence(nodes[-1:], flags)
    if not isinstance(part, Chars) or not isinstance(end, Chars):
        return nodes
    others = [(_parser.IN, [(_parser.RANGE, span) for span in (part - end).ranges])]
    return [*nodes[:-2], (_parser.MAX_REPEAT, (0, most, others)), nodes[-1]]


def _sequence(nodes: Any, flags: int) -> Pattern:
    return concat(_node(kind, value, flags) for kind, value in nodes)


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
    raise ValueError("lazy repeats, look-arounds, anchors and back-references are not supported")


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
