"""Which corpora are whole files, and which of their files are held out."""

import random

import numpy as np

from evogram.corpus.examples import Corpus, by_length
from evogram.evolve.settings import Settings
from evogram.grammar import Grammar

LEAST_LINES, LEAST_CHARACTERS, LONG_FILE = 4, 150, 500
"""For this learner to be chosen, a file has on average so many of both, or is so long."""
STUDIED_CHARACTERS = 450_000
HELD_OUT = 10  # one file in so many


def suits(corpus: Corpus, settings: Settings, start: Grammar | None) -> bool:
    """Whether these are whole files, with nothing beside them but perhaps an oracle."""
    if corpus.tokens != "text" or settings.preset != "default" or start or settings.noise:
        return False
    if not all(example.valid for example in corpus.examples):
        return False
    texts = {example.text for example in corpus.examples}
    characters = sum(map(len, texts)) / max(len(texts), 2)
    if sum(text.count("\n") for text in texts) >= LEAST_LINES * len(texts):
        return characters >= LEAST_CHARACTERS
    return characters >= LONG_FILE and all(example.line is None for example in corpus.examples)


def divided(corpus: Corpus, seed: int) -> tuple[list[str], list[str]]:
    """The files to learn from, shortest first, and those to hold out."""
    texts = sorted({example.text for example in corpus.examples}, key=by_length)
    random.Random(seed).shuffle(texts)
    held_out = len(texts) // HELD_OUT + 1 if len(texts) >= HELD_OUT else 0
    sizes = np.cumsum([len(text) for text in texts[: len(texts) - held_out]])
    count = max(int(np.searchsorted(sizes, STUDIED_CHARACTERS)), 1)
    return sorted(texts[:count], key=by_length), texts[count:]
