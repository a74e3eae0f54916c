"""Tells the answers that say nothing about a format's grammar, by asking about other words."""

from collections.abc import Iterator

from evogram.corpus.examples import by_length
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.notations import MOMENTS
from evogram.oracle.probing import Ask

MOMENT_KINDS = {f"a {moment.name}" for moment in MOMENTS}


class Accidents:
    def __init__(self, lexicon: Lexicon, ask: Ask) -> None:
        self._lexicon, self._ask = lexicon, ask
        findings = lexicon.findings
        self._name = min(findings.names, key=lambda name: (-len(name), name), default="")
        can_tell = lexicon.gaps and self._name
        self._unreserved = findings.keywords - findings.reserved if can_tell else frozenset()

    def ask(self, texts: list[str]) -> list[bool | None]:
        """Like the oracle, but a text does not count as valid if a keyword is a mere name in it."""
        answers = zip(texts, self._ask(texts), strict=True)
        return [valid and not self._has_idle_keyword(text) for text, valid in answers]

    def is_accident(self, text: str, valid: bool) -> bool:
        return self._has_idle_keyword(text) if valid else self._is_beyond_grammar(text)

    def _has_idle_keyword(self, text: str) -> bool:
        """Whether a valid text stays so with a name for a keyword, as `SELECT a DESC` does."""
        return any(
            self._ask([text[:start] + self._name + text[end:]])[0]
            for start, end in (self._spans(text) if self._unreserved else ())
            if text[start:end] in self._unreserved
        )

    def _is_beyond_grammar(self, text: str) -> bool:
        """Whether an invalid text is so only for a name used twice, or a day that no month has."""
        respelled = "".join(self._respelled(text))
        return respelled != text and bool(self._ask([respelled])[0])

    def _respelled(self, text: str) -> Iterator[str]:
        """The text in pieces, with another token for each repeated one and each date or time."""
        lexicon, done = self._lexicon, 0
        used, taken = set[str](), set(lexicon.tokens(text))
        for start, end in self._spans(text):
            token, kind = text[start:end], lexicon.kind(text[start:end])
            if kind != token and (token in used or kind in MOMENT_KINDS):
                others = (t for t in lexicon.frequency.keys() - taken if lexicon.kind(t) == kind)
                taken.add(other := min(others, key=by_length, default=token))
                yield text[done:start] + other
                done = end
            used.add(token)
        yield text[done:]

    def _spans(self, text: str) -> list[tuple[int, int]]:
        return self._lexicon.lexer.spans(text) if self._lexicon.lexer else []
