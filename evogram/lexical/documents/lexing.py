"""All that is settled about a format's tokens, from some of its files."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evogram.grammar.indentation import DEDENT, INDENT, NEWLINE
from evogram.grammar.rules import Gaps, Terminal
from evogram.lexical.documents.angles import are_usual, with_angles
from evogram.lexical.documents.fitting import Check, Unanswered, fit_scanner
from evogram.lexical.documents.keywords import Keywords, find_keywords
from evogram.lexical.documents.line_ends import LineEnds, find_line_ends
from evogram.lexical.documents.nesting import Nesting
from evogram.lexical.documents.regions import TAGS
from evogram.lexical.documents.scanner import Token
from evogram.lexical.documents.terminals import Terminals
from evogram.lexical.documents.units import Section

_WITHOUT_MARKS = dict.fromkeys(map(ord, NEWLINE + INDENT + DEDENT))


class Document(NamedTuple):
    text: str
    """With the marks of indentation, if it matters."""
    tokens: list[Token]
    whole: Section


class Lexing:
    """The texts should be sorted, shortest first, as those are the cheapest to ask about."""

    def __init__(self, texts: Sequence[str], check: Check | None) -> None:
        self._check = check
        self.scanner = self._asking(lambda check: fit_scanner(texts, check))
        if check and self.scanner.indented:
            self._check = lambda text: check(text.translate(_WITHOUT_MARKS))
        scanned = [self._scanned(text) for text in texts]
        # In markup, the commonest attributes stand where keywords would.
        is_markup = self.scanner.tags == TAGS[-1:]
        self._keywords = self._asking(
            lambda check: Keywords() if is_markup and not check else find_keywords(scanned, check)
        )
        worded = [(text, self._keywords.marked(tokens)) for text, tokens in scanned]
        self._has_angles = not self.scanner.tags and are_usual(tokens for _, tokens in worded)
        self._line_ends = LineEnds()
        if not (self.scanner.tags or self.scanner.indented):
            self._line_ends = self._asking(
                lambda check: find_line_ends(worded, check) if check else LineEnds()
            )
        marked = [self._finished(text, tokens) for text, tokens in worded]
        self._nesting = Nesting(marked, self.scanner)
        self.documents = [
            Document(text, tokens, whole)
            for (text, _), tokens, whole in zip(scanned, marked, self._nesting.files, strict=True)
        ]

    def read(self, text: str) -> Document:
        text, tokens = self._scanned(text)
        tokens = self._finished(text, self._keywords.marked(tokens))
        return Document(text, tokens, self._nesting.fold(tokens))

    def terminals(self, documents: Sequence[Document]) -> tuple[dict[str, Terminal], Gaps]:
        """By kind, the terminals that cover these files; and the gaps between them."""

        def fitted(check: Check | None) -> tuple[dict[str, Terminal], Gaps]:
            terminals = Terminals([one[:2] for one in documents], self.scanner, check)
            by_kind = terminals.by_kind(self._keywords.folds_case)
            return by_kind, terminals.gaps(by_kind)

        return self._asking(fitted)

    def _scanned(self, text: str) -> tuple[str, list[Token]]:
        indentation = self.scanner.indentation
        text = indentation.marked(text).text if indentation else text
        return text, self.scanner.scan(text)

    def _finished(self, text: str, tokens: list[Token]) -> list[Token]:
        if not self.scanner.indented:
            tokens = self._line_ends.marked(text, tokens)
        return with_angles(tokens) if self._has_angles else tokens

    def _asking[T](self, step: Callable[[Check | None], T]) -> T:
        try:
            return step(self._check)
        except Unanswered:
            return step(None)
