"""Cuts a file into tokens, each with the kind of gap before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evogram.grammar.indentation import NEWLINE, Indentation
from evogram.grammar.patterns import choice
from evogram.grammar.regex_reader import read_regex
from evogram.lexical.documents.regions import Region
from evogram.lexical.notations import Notation

TOUCHING, SPACED, BROKEN, INDENTED = range(4)
"""Gaps: none; blanks; a line break; one to a line that is indented further."""
WORD, NUMBER, TEXT, TAIL, LINE_END = "a name", "a number", "a text", "a tail", "a line end"
DIRECTIVE = "a directive"
"""Kinds of token. Those of strings and notations begin alike; any other kind is its own text."""
TRIMS = "-+~"  # within a tag's marks, these only say how to treat the whitespace outside
_NUMBER = (
    r"(?:0[xX][0-9a-fA-F]*\.(?!\.)|(?:(?<![\w.)\]])\.)?[0-9])"
    r"(?:[eEpP][+-](?=[0-9])|\w|\.(?![.A-Za-z_])|\.(?=[eEfFL]\b))*"
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    gap: int


def is_class(kind: str) -> bool:
    return kind.startswith("a ")


@dataclass(frozen=True)
class Scanner:
    comments: tuple[Region, ...] = ()
    quotes: tuple[Region, ...] = ()
    tags: tuple[tuple[str, str], ...] = ()
    """If there are any, what stands outside them is free text."""
    directive: str = ""
    """A line that begins with it ends with a token."""
    tails: tuple[tuple[str, int], ...] = ()
    """A token, and how many more follow it before the rest of its line is free text."""
    operators: tuple[str, ...] = ()
    notations: tuple[Notation, ...] = ()
    hyphens: bool = False
    """They belong to names."""
    signs: bool = False
    """A minus belongs to the number behind it."""
    percents: bool = False
    indented: bool = False

    @cached_property
    def indentation(self) -> Indentation | None:
        if not self.indented:
            return None
        strings, comments = (
            choice(read_regex(one.regex())[0] for one in regions if not one.after)
            for regions in (self.quotes, self.comments)
        )
        return Indentation(strings, comments)

    def scan(self, text: str) -> list[Token]:
        """With indentation, the text must have its marks."""
        tokens: list[Token] = []
        end, indent = 0, 0
        for kind, start, stop in self._in_tags(text) if self.tags else self._in_lines(text):
            gap = SPACED if start > end else TOUCHING
            if gap and (line := text.rfind("\n", end, start)) >= 0:
                gap, indent = INDENTED if start - line > indent > 0 else BROKEN, start - line
            elif tokens and tokens[-1].kind == LINE_END:
                gap = BROKEN
            tokens.append(Token(kind, text[start:stop], start, gap))
            end = stop
        return tokens

    def _in_lines(self, text: str) -> Iterator[tuple[str, int, int]]:
        at, tails, match = 0, dict(self.tails), self._token.match
        in_directive, until_tail = False, -1
        while True:
            if until_tail == 0 and (tail := self._tail.match(text, at)):
                yield TAIL, *tail.span(1)
                at = tail.end()
            if (in_directive or until_tail > 0) and (ending := self._line_end.match(text, at)):
                if in_directive:
                    yield LINE_END, ending.start(1), ending.end()
                    at = ending.end()
                in_directive, until_tail = False, -1
            if not (found := match(text, at)):
                return
            kind, start, at = self._named(found)
            if kind == self.directive and not in_directive:
                in_directive = not text[text.rfind("\n", 0, start) + 1 : start].strip()
                kind = DIRECTIVE if in_directive else kind
            is_counting = until_tail > 0 and kind != NEWLINE
            until_tail = until_tail - 1 if is_counting else tails.get(text[start:at], -1)
            yield kind, start, at

    def _in_tags(self, text: str) -> Iterator[tuple[str, int, int]]:
        at = 0
        while True:
            opener = self._opener.search(text, at)
            free = text[at : opener.start() if opener else len(text)]
            if free.strip():
                yield TEXT, at + len(free) - len(free.lstrip()), at + len(free.rstrip())
            if not opener:
                return
            at, (role, _, number) = opener.end(), str(opener.lastgroup).partition("_")
            if role == "q":
                yield self._kinds[f"q_{number}"], *opener.span()
            elif role == "t":
                yield opener[0].rstrip(TRIMS), *opener.span()
                depth, closer = 0, self._closers[int(number)]
                while not (ending := depth <= 0 and closer.match(text, at)):
                    if not (found := self._token.match(text, at)):
                        return
                    kind, start, at = self._named(found)
                    depth += (kind == "{") - (kind == "}")
                    yield kind, start, at
                yield ending[1].lstrip(TRIMS), *ending.span(1)
                at = ending.end()

    def _named(self, found: re.Match[str]) -> tuple[str, int, int]:
        group = found.lastgroup
        assert group
        return self._kinds.get(group) or found[group], found.start(group), found.end()

    @cached_property
    def _kinds(self) -> dict[str, str]:
        quotes = {f"q_{k}": f"a {one.opener}" for k, one in enumerate(self.quotes)}
        notations = {f"n_{k}": f"a {one.name}" for k, one in enumerate(self.notations)}
        return {"word": WORD, "number": NUMBER, **quotes, **notations}

    @cached_property
    def _token(self) -> re.Pattern[str]:
        comments = [] if self.tags else [one.regex() for one in self.comments]
        gap = "|".join([r"[ \t\r\n\f]+", r"\\\r?\n", *comments])
        sign, percent = "-?" * self.signs, r"(?:%(?![\w(}]))?" * self.percents
        word = r"-{0,2}[^\W\d][\w-]*" if self.hyphens else r"[^\W\d]\w*"
        operators = sorted(self.operators, key=len, reverse=True)
        tokens = [
            *(f"(?P<q_{k}>{one.scanned()})" for k, one in enumerate(self.quotes)),
            *(f"(?P<n_{k}>{one.token})" for k, one in enumerate(self.notations)),
            f"(?P<number>{sign}{_NUMBER}{percent})",
            f"(?P<word>{word})",
            f"(?P<mark>{'|'.join([*map(re.escape, operators), '(?s:.)'])})",
        ]
        return re.compile(f"(?:{gap})*+(?:{'|'.join(tokens)})")

    @cached_property
    def _line_end(self) -> re.Pattern[str]:
        blocks = [one.regex() for one in self.comments if one.closer]
        lines = "|".join(one.regex() for one in self.comments if not one.closer)
        gap = "|".join([r"[ \t\r]", r"\\\r?\n", *blocks])
        return re.compile(rf"(?:{gap})*+((?:{lines})?\n)")

    @cached_property
    def _tail(self) -> re.Pattern[str]:
        blocks = [re.escape(one.opener) for one in self.comments if one.closer]
        piece = rf"(?!{'|'.join(blocks) or '(?!)'})[^\s{NEWLINE}]"
        return re.compile(rf"[ \t]*+((?:[ \t]*+(?:\\\r?\n|{piece}))+)")

    @cached_property
    def _opener(self) -> re.Pattern[str]:
        long = [(k, one) for k, one in enumerate(self.quotes) if one in self.outer_quotes]
        return re.compile(
            "|".join(
                [
                    *(f"(?P<c_{k}>{one.regex()})" for k, one in enumerate(self.comments)),
                    *(f"(?P<q_{k}>{one.regex()})" for k, one in long),
                    *(
                        f"(?P<t_{k}>{re.escape(opener)}(?:[{TRIMS}]|[/?!=])?)"
                        for k, (opener, _) in enumerate(self.tags)
                    ),
                ]
            )
        )

    @cached_property
    def outer_quotes(self) -> list[Region]:
        """Those that begin as a tag does, and so stand in the running text."""
        openers = tuple(opener for opener, _ in self.tags)
        return [one for one in self.quotes if one.opener.startswith(openers)]

    @cached_property
    def _closers(self) -> list[re.Pattern[str]]:
        return [re.compile(rf"\s*+([{TRIMS}/?]?{re.escape(closer)})") for _, closer in self.tags]
