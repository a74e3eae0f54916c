"""Much raw text is learned from a part of it: the rest is far quicker to check than to study."""

import zlib
from collections import Counter
from dataclasses import replace
from itertools import accumulate

from evogram.corpus.examples import Corpus, Example
from evogram.grammar import Grammar

READ_CHARACTERS = 500_000
LONG = 200  # characters, from which a text is the less likely to be read the longer it is


def split_off_unread(corpus: Corpus) -> tuple[Corpus, tuple[Example, ...]]:
    """The examples to learn from, and the valid ones that are left, whatever their order."""
    lines = Counter(e.text for e in corpus.examples if e.valid)
    if corpus.tokens == "words" or sum(map(len, lines)) <= READ_CHARACTERS:
        return corpus, ()

    def turn(text: str) -> tuple[float, str]:
        chance = zlib.crc32(text.encode(errors="surrogatepass"))
        return chance * max(len(text), LONG) / lines[text], text

    texts = sorted(lines, key=turn)
    before = accumulate(map(len, texts), initial=0)
    unread = {text for text, read in zip(texts, before, strict=False) if read >= READ_CHARACTERS}
    examples = tuple(e for e in corpus.examples if not (e.valid and e.text in unread))
    left = tuple(e for e in corpus.examples if e.valid and e.text in unread)
    return replace(corpus, examples=examples), left


def rejected(grammar: Grammar, examples: tuple[Example, ...]) -> tuple[Example, ...]:
    texts = {text for text in {example.text for example in examples} if not grammar.accepts(text)}
    return tuple(example for example in examples if example.text in texts)
