"""Parse trees as flat outlines. Texts that differ only in their values are parsed once."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from evogram.grammar.matching import Matcher
from evogram.grammar.rules import Literal, Terminal, TokenClass

if TYPE_CHECKING:
    from lark import Token, Tree

PIECE = re.compile(r"[A-Za-z]+|[0-9]+|.", re.DOTALL)
LONGEST_SHARED, MOST_SHAPES, MOST_CACHED = 1000, 10_000, 1 << 16


class Entry(NamedTuple):
    """A subtree, before its children, or a token."""

    name: str
    depth: int
    is_token: bool


class Outline(NamedTuple):
    entries: tuple[Entry, ...]
    spans: list[tuple[int, int]]


class _Shape(NamedTuple):
    """An outline whose spans count pieces, and the classes that each token must be in."""

    outline: Outline
    classes: list[tuple[int, int, int]]


class Outliner:
    """Texts share a tree if their keywords and marks are the same and their values are of the
    same classes. Where the grammar is ambiguous, it is the likeliest tree of the first of them.
    """

    def __init__(
        self, parse: Callable[[str], Tree[Token]], terminals: Sequence[Terminal], share: bool
    ) -> None:
        self._parse, self._longest = parse, LONGEST_SHARED if share else -1
        literals = (one.text for one in terminals if isinstance(one, Literal))
        self._keywords = {piece for text in literals for piece in PIECE.findall(text)}
        matcher = Matcher([one.pattern for one in terminals if isinstance(one, TokenClass)])
        self._classes = lru_cache(MOST_CACHED)(matcher.whole)
        self._sort = lru_cache(MOST_CACHED)(self._sort_of)
        self._shapes: dict[tuple[object, ...], list[_Shape]] = {}

    def outline(self, text: str) -> Outline:
        if len(text) > self._longest:
            return flattened(self._parse(text))
        pieces = PIECE.findall(text)
        key, edges = tuple(map(self._sort, pieces)), [0, *accumulate(map(len, pieces))]
        for (entries, spans), classes in self._shapes.get(key, ()):
            if all(self._classes(text[edges[a] : edges[b]]) == mask for a, b, mask in classes):
                return Outline(entries, [(edges[a], edges[b]) for a, b in spans])
        found = flattened(self._parse(text))
        if len(self._shapes) < MOST_SHAPES and (shape := self._shape(found, text, edges)):
            self._shapes.setdefault(key, []).append(shape)
        return found

    def _sort_of(self, piece: str) -> object:
        is_value = piece.isascii() and piece.isalnum() and piece not in self._keywords
        return piece.isdigit() if is_value else piece

    def _shape(self, outline: Outline, text: str, edges: list[int]) -> _Shape | None:
        """None if it would not hold for other values: a token splits one, or a gap has one."""
        numbers, classes, done = {edge: k for k, edge in enumerate(edges)}, [], 0
        for entry, (start, end) in zip(*outline, strict=True):
            if start not in numbers or end not in numbers:
                return None
            if entry.is_token:
                if text[done:start].strip():
                    return None
                if entry.name != "LITERAL":
                    classes.append((numbers[start], numbers[end], self._classes(text[start:end])))
                done = end
        spans = [(numbers[start], numbers[end]) for start, end in outline.spans]
        return None if text[done:].strip() else _Shape(Outline(outline.entries, spans), classes)


def flattened(root: Tree[Token]) -> Outline:
    entries, spans, position = [], [], 0
    parents: list[int] = []
    stack: list[tuple[Tree[Token] | Token, int, int]] = [(root, 0, 0)]
    while stack:
        node, depth, parent = stack.pop()
        if isinstance(node, str):
            entries.append(Entry(node.type, depth, True))
            spans.append((node.start_pos or 0, position := node.end_pos or 0))
        else:
            stack += [(child, depth + 1, len(entries)) for child in reversed(node.children)]
            entries.append(Entry(str(node.data), depth, False))
            spans.append((position, position))
        parents.append(parent)
    for child in range(len(entries) - 1, 0, -1):
        start, end = spans[child]
        if start < end:
            spans[parents[child]] = start, max(spans[parents[child]][1], end)
    return Outline(tuple(entries), spans)
