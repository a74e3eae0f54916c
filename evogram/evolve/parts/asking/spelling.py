"""Writes kinds of token as a sample would have them, for the oracle."""

import random
from collections.abc import Mapping
from functools import cache

from evogram.evolve.parts.forest import Kinds
from evogram.grammar.indentation import laid_out
from evogram.grammar.rules import Gaps, Literal, Terminal
from evogram.grammar.sampling import join_tokens
from evogram.lexical.documents.fitting import JUNK
from evogram.lexical.documents.scanner import LINE_END, TAIL, TEXT, Scanner
from evogram.lexical.documents.terminals import usual_text

FREE = TEXT, TAIL, LINE_END


class Speller:
    """A token goes by its position, so no name stands twice, and the same kinds read the same."""

    def __init__(self, terminals: Mapping[str, Terminal], gaps: Gaps, scanner: Scanner) -> None:
        self._terminals, self._gaps, self._scanner = terminals, gaps, scanner
        self._token = cache(self._spelled)

    def text(self, kinds: Kinds) -> str | None:
        """None if free text swallows some of the tokens: the oracle would say nothing of those."""
        scanner, tokens = (
            self._scanner,
            list(map(self._token, kinds, range(len(kinds)), strict=True)),
        )
        text = join_tokens(tokens, False, self._gaps)
        if scanner.tags or any(marker in text for marker, _ in scanner.tails):
            meant = sum(len(t) for t, kind in zip(tokens, kinds, strict=True) if kind not in FREE)
            if sum(len(t.text) for t in scanner.scan(text) if t.kind not in FREE) < meant:
                return None
        return laid_out(text) if scanner.indented else text

    def _spelled(self, kind: str, position: int) -> str:
        word = usual_text(self._terminals.get(kind) or Literal(kind), random.Random(position))
        # Free text must not pass for a name.
        return f"{word}{JUNK}{word}" if kind in (TEXT, TAIL) else word
