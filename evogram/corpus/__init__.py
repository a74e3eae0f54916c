"""Corpora: the readers of every input format, and the examples that they give."""

from evogram.corpus.bundled import Bundled, bundled_corpora
from evogram.corpus.examples import Corpus, Example, Tokens
from evogram.corpus.options import ReadingOptions
from evogram.corpus.reading import FORMATS, TOKENS, find_bundled, read_corpus

__all__ = [
    "FORMATS",
    "TOKENS",
    "Bundled",
    "Corpus",
    "Example",
    "ReadingOptions",
    "Tokens",
    "bundled_corpora",
    "find_bundled",
    "read_corpus",
]
