"""Tells the refusals that say nothing about a format's grammar, by asking about other words."""

from collections.abc import Iterator

from evogram.corpus.examples import by_length
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.notations import MOMENTS
from evogram.oracle.probing import Ask

MOMENT_KINDS = {f"a {moment.name}" for moment in MOMENTS}


def is_accident(text: str, lexicon: Lexicon, ask: Ask) -> bool:
    """Whether an invalid text is so only for a name used twice, or a day that no month has."""
    respelled = "".join(_respelled(text, lexicon))
    return respelled != text and bool(ask([respelled])[0])


def _respelled(text: str, lexicon: Lexicon) -> Iterator[str]:
    """The text in pieces, with another token for each repeated one and each date or time."""
    done, used, taken = 0, set[str](), set(lexicon.tokens(text))
    for start, end in lexicon.lexer.spans(text) if lexicon.lexer else ():
        token, kind = text[start:end], lexicon.kind(text[start:end])
        if kind != token and (token in used or kind in MOMENT_KINDS):
            others = (t for t in lexicon.frequency.keys() - taken if lexicon.kind(t) == kind)
            taken.add(other := min(others, key=by_length, default=token))
            yield text[done:start] + other
            done = end
        used.add(token)
    yield text[done:]
