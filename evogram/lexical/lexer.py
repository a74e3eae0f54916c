"""Cuts raw text into tokens: runs of letters or digits, strings, comments, single characters."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from evogram.lexical.notations import MOMENTS, Notation, fit_notations

EDITION = 2
"""Of the tokens and classes that a corpus gets. A checkpoint numbers them, so it names its own."""
QUOTES = "\"'`"
LINE_COMMENTS = ("#", "//", "--", ";", "%")
BLOCK_COMMENTS = (("/*", "*/"), ("<!--", "-->"), ("(*", "*)"))
PROSE = re.compile(r"[^\W\d_]{2,} [^\W\d_]+")
DECIMAL = r"(?<![\w.])[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-][0-9]+)(?![\w.])"
WORD = re.compile(r"[^\W\d_]{3,}")
TEMPLATE_SHARE, LEAST_FILLED_IN = 0.95, 15  # of the distinct strings, that must have one word
STRAY_SHARE = 0.05  # of unpaired quotes, past which the character is no quote


class Quote(NamedTuple):
    mark: str
    """One character, or three."""
    escapes: bool


class FreeText(NamedTuple):
    """A mark and all that follows it on its line, up to the closer if there is one."""

    opener: str
    closer: str = ""

    @property
    def token(self) -> str:
        opener, closer = map(re.escape, self)
        return rf"{opener}[^{closer}\r\n]*" + f"(?={closer})" * bool(closer)


@dataclass(frozen=True)
class Lexer:
    single: bool = False
    """Each character is a token."""
    quotes: tuple[Quote, ...] = ()
    line_comment: str = ""
    block_comment: tuple[str, str] | None = None
    short_escapes: bool = False
    """Outside quotes, a backslash and one letter are a token."""
    free: str = ""
    """The whitespace that may stand between any two tokens."""
    whole_words: bool = False
    """Letters, digits and underscores that touch are one token."""
    notations: tuple[Notation, ...] = MOMENTS
    fused: tuple[str, ...] = ()
    """Tokens that are never cut: operators, and keywords with a space that they always have."""
    free_texts: tuple[FreeText, ...] = ()

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token starts and ends. What is free lies between them."""
        return [found.span() for found in self._pattern.finditer(text) if not found.lastgroup]

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    def notation_of(self, token: str) -> str | None:
        return next((n.name for n in self.notations if n.fits(token)), None)

    def quote_of(self, token: str) -> Quote | None:
        """Three marks are listed before one."""
        own = (q for q in self.quotes if token.startswith(q.mark) and len(token) > len(q.mark))
        return next(own, None)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        if self.single:
            return re.compile(r"(?s).")
        gaps = [f"[{re.escape(self.free)}]+"] if self.free else []
        tokens = [_quoted(quote) for quote in self.quotes]
        if self.block_comment:
            opener, closer = map(re.escape, self.block_comment)
            # As in XML, a longer closer's first two characters may not occur before it.
            inside = f"(?:(?!{re.escape(self.block_comment[1][:2])})(?s:.))"
            (gaps if self.free else tokens).append(f"{opener}{inside}*?{closer}")
        if self.line_comment:
            comment = rf"{re.escape(self.line_comment)}[^\r\n]*"
            (gaps if "\n" in self.free else tokens).append(rf"{comment}\r?\n")
            tokens.append(comment)
        tokens += [text.token for text in self.free_texts]
        tokens += map(_standing_alone, sorted(self.fused, key=len, reverse=True))
        tokens.append(r"\\[^\s\d]" if self.short_escapes else r"\\[^\s\w]")
        tokens += [notation.token for notation in self.notations]
        tokens += [DECIMAL] if self.whole_words else []
        tokens.append(r"\w+" if self.whole_words else r"[^\W\d_]+|[0-9]+")
        gap = [f"(?P<gap>{'|'.join(gaps)})"] if gaps else []
        return re.compile("|".join([*gap, *tokens, r"\r\n", r"(?s:.)"]))


def _standing_alone(token: str) -> str:
    return (
        rf"(?<!\w){re.escape(token)}"
        if token[0].isalpha()
        else re.escape(token) + r"(?!\w)" * token[-1].isalpha()
    )


def _quoted(quote: Quote) -> str:
    mark = quote.mark
    if len(mark) > 1:
        return rf"{mark}(?s:\\.|.)*?{mark}" if quote.escapes else f"{mark}(?s:.*?){mark}"
    return rf"{mark}(?:[^{mark}\\\n]|\\.)*{mark}" if quote.escapes else rf"{mark}[^{mark}\n]*{mark}"


def fit_lexer(texts: Sequence[str], edition: int = EDITION) -> Lexer:
    """The quotes, comments and notations that the texts have. All whitespace is still a token."""
    joined = "\n".join(texts)
    marks = [mark * times for times in (3, 1) for mark in QUOTES if mark * times in joined]
    lexer = Lexer(quotes=tuple(Quote(mark, True) for mark in marks))
    lexer = replace(lexer, block_comment=next(_block_comments(lexer, texts), None))
    evidence = {marker: _comment_evidence(lexer, marker, texts) for marker in LINE_COMMENTS}
    best = max(
        evidence, key=lambda marker: evidence[marker] if edition > 1 else evidence[marker] > 0
    )
    lexer = replace(lexer, line_comment=best if evidence[best] else "")
    for mark in marks:
        lexer = _fit_quote(lexer, mark, texts)
    escaped = re.findall(r"\\([A-Za-z]+)", joined)
    short_escapes = 2 * sum(len(run) == 1 for run in escaped) > len(escaped)
    return replace(lexer, short_escapes=short_escapes, notations=fit_notations(joined))


def without_templates(lexer: Lexer, texts: Sequence[str]) -> Lexer:
    """Quotes whose contents differ but share a word hold structure, such as a log's requests."""
    tokens = {token for text in texts for token in lexer.tokens(text)} if lexer.quotes else ()

    def holds_free_text(quote: Quote) -> bool:
        strings = [token for token in tokens if token.startswith(quote.mark)]
        words = Counter(word for string in strings for word in set(WORD.findall(string)))
        shared = max(words.values(), default=0)
        return shared < max(TEMPLATE_SHARE * len(strings), LEAST_FILLED_IN)

    return replace(lexer, quotes=tuple(filter(holds_free_text, lexer.quotes)))


def _fit_quote(lexer: Lexer, mark: str, texts: Sequence[str]) -> Lexer:
    """Keep a quote, with or without escapes, if it pairs up; else drop it."""
    for escapes in (True, False):
        quotes = tuple(Quote(mark, escapes) if q.mark == mark else q for q in lexer.quotes)
        trial = replace(lexer, quotes=quotes)
        found = [t for text in texts if mark in text for t in trial.tokens(text) if t[0] == mark[0]]
        strays = sum(len(token) == 1 for token in found)
        paired = sum(token.startswith(mark) and len(token) > 1 for token in found)
        tolerated = 0 if escapes and any("\\" + mark in text for text in texts) else STRAY_SHARE
        if paired and strays <= tolerated * paired:
            return trial
    return replace(lexer, quotes=tuple(q for q in lexer.quotes if q.mark != mark))


def _block_comments(lexer: Lexer, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    for opener, closer in BLOCK_COMMENTS:
        trial = replace(lexer, block_comment=(opener, closer))
        tokens = [t for text in texts if opener in text for t in trial.tokens(text)]
        comments = [token for token in tokens if token.startswith(opener)]
        worded = sum(bool(WORD.search(comment)) for comment in comments)
        if comments and 2 * worded > len(comments) and _all_closed(texts, opener, closer):
            yield opener, closer


def _all_closed(texts: Sequence[str], opener: str, closer: str) -> bool:
    """No character counts for both marks."""
    return sum(text.count(opener) - text.replace(opener, " ").count(closer) for text in texts) == 0


def _comment_evidence(lexer: Lexer, marker: str, texts: Sequence[str]) -> int:
    """The words of prose behind a marker; none, unless that is the rule. Leading a line doubles."""
    trial, found = replace(lexer, line_comment=marker), []
    for text in texts:
        for start, end in trial.spans(text) if marker in text else ():
            if text.startswith(marker, start):
                before = text[text.rfind("\n", 0, start) + 1 : start]
                found.append((before, text[start + len(marker) : end].strip()))
    like_prose = [
        (not before or before[-1].isspace())
        and (bool(PROSE.search(rest)) or rest.isalpha())
        and sum(c.isalnum() or c in " .,'" for c in rest) >= 0.9 * len(rest)
        for before, rest in found
    ]
    leads = any(not before.strip() and PROSE.search(rest) for before, rest in found)
    fits = sum(like_prose) >= (0.5 if leads else 0.8) * len(found) and (
        leads or (sum(bool(PROSE.search(rest)) for _, rest in found) >= 2 and marker != ";")
    )
    prose = compress(found, like_prose)
    return fits * sum(len(rest.split()) * (1 if before.strip() else 2) for before, rest in prose)
