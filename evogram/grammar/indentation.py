"""Indentation that matters, as three marks that are put into a text before it is parsed.

The marks are those of Python's tokenizer and of Lark's `Indenter`: NEWLINE ends each logical line,
INDENT begins a deeper one, and a DEDENT closes each level that the next line leaves.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evogram.grammar.patterns import NOTHING, Pattern
from evogram.grammar.regex import regex

# Unicode keeps these code points for a program's own use.
NEWLINE, INDENT, DEDENT, FAULT = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
MARKS = {NEWLINE: "_NEWLINE", INDENT: "_INDENT", DEDENT: "_DEDENT"}
TAB, STEP = 8, "    "
_LINE_BREAK = re.compile(f" *{NEWLINE}[ {INDENT}{DEDENT}]*")


class Marked(NamedTuple):
    text: str
    marks: list[int]
    """The offsets in `text` of the marks that were put in."""

    def original(self, offset: int) -> int:
        return offset - bisect_left(self.marks, offset)


@dataclass(frozen=True)
class Indentation:
    """A line does not end within brackets, a string or a comment, or behind a backslash."""

    strings: Pattern
    comments: Pattern

    def marked(self, text: str) -> Marked:
        """The text with its marks, and with a last line end, which a comment may need."""
        pieces: list[str] = []
        marks: list[int] = []
        done = 0
        for at, mark in self._marks(text):
            marks.append(at + len(marks))
            pieces += text[done:at], mark
            done = at
        return Marked("".join([*pieces, text[done:], "\n"]), marks)

    def _marks(self, text: str) -> Iterator[tuple[int, str]]:
        levels, depth, line = [0], 0, 0
        last: int | None = None  # where the open line's last token ends
        for found in self._pieces.finditer(text):
            kind = found.lastgroup
            if kind == "end" and depth == 0:
                if last is not None:
                    yield last, NEWLINE
                line, last = found.end(), None
            if kind in ("end", "gap"):
                continue
            if last is None:
                width = len(text[line : found.start()].expandtabs(TAB))
                yield from ((found.start(), mark) for mark in _moves(levels, width))
            if kind == "mark":
                yield found.start(), FAULT
            depth, last = max(depth + (kind == "open") - (kind == "close"), 0), found.end()
        if last is not None:
            yield last, NEWLINE
        yield from ((last or line, DEDENT) for _ in levels[1:])

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        comments, strings = (
            "(?!)" if part == NOTHING else regex(part) for part in (self.comments, self.strings)
        )
        return re.compile(
            rf"(?P<gap>[ \t\f\r]+|\\\r?\n|{comments})|(?P<end>\n)|{strings}|(?P<open>[(\[{{])"
            rf"|(?P<close>[)\]}}])|(?P<mark>[{NEWLINE}-{FAULT}])|\w+|."
        )


def _moves(levels: list[int], width: int) -> Iterator[str]:
    if width > levels[-1]:
        levels.append(width)
        yield INDENT
    while width < levels[-1]:
        levels.pop()
        yield DEDENT if width <= levels[-1] else FAULT


def laid_out(marked: str) -> str:
    """The text that a sentence with marks stands for."""
    level = 0

    def line_break(found: re.Match[str]) -> str:
        nonlocal level
        level += found[0].count(INDENT) - found[0].count(DEDENT)
        return "\n" + STEP * level

    return _LINE_BREAK.sub(line_break, marked)
