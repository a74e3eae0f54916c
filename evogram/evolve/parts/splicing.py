"""The files without their comments, and with one subtree's text in place of another's."""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import accumulate

from evogram.evolve.parts.treebank import Span
from evogram.grammar.indentation import laid_out
from evogram.grammar.rules import Gaps
from evogram.grammar.sampling import needs_gap
from evogram.lexical.documents.lexing import Document
from evogram.lexical.documents.scanner import BROKEN, LINE_END, TOUCHING


class Splicer:
    def __init__(self, documents: Sequence[Document], gaps: Gaps, indented: bool) -> None:
        self._documents, self._gaps, self._indented = documents, gaps, indented
        self._plain = cache(self._written)

    @property
    def files(self) -> int:
        return len(self._documents)

    def last_kind(self, span: Span) -> str:
        return self._documents[span[0]].tokens[span[2] - 1].kind

    def swapped(self, host: Span, donor: Span | list[str]) -> str:
        """The donor may also be pieces of text, to be joined as in a sample."""
        before, _, after = self._cut(host)
        pieces = donor if isinstance(donor, list) else [self.text_of(donor)]
        return self._finished(
            reduce(self._joined, [reduce(self._joined, pieces, ""), after], before)
        )

    def text_of(self, span: Span) -> str:
        return self._cut(span)[1]

    def on_one_line(self, span: Span) -> str:
        """With a space for the line break before it."""
        before, own, after = self._cut(span)
        return self._finished(f"{before.rstrip()} {own}{after}")

    def _cut(self, span: Span) -> tuple[str, str, str]:
        text, starts, ends = self._plain(span[0])
        start, end = starts[span[1]], ends[span[2]]
        return text[:start], text[start:end], text[max(start, end) :]

    def _joined(self, left: str, right: str) -> str:
        if not left or not right or left[-1].isspace() or right[0].isspace():
            return left + right
        return left + " " * needs_gap(left[-1], right[0], self._gaps) + right

    def _finished(self, text: str) -> str:
        return laid_out(text) if self._indented else text

    def _written(self, file: int) -> tuple[str, list[int], list[int]]:
        """The text, where each token starts, and where the one before each ends."""
        pieces: list[str] = []
        for token in self._documents[file].tokens:
            breaks = token.gap >= BROKEN and not self._indented
            gap = "\n" if breaks else " " * (token.gap > TOUCHING)
            pieces += gap, "\n" if token.kind == LINE_END else token.text
        pieces.append("" if self._indented else "\n")
        offsets = list(accumulate(map(len, pieces), initial=0))
        return "".join(pieces), [*offsets[1:-1:2], offsets[-2]], offsets[::2]
