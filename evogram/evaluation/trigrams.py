"""The baseline language model: trigrams with interpolated Kneser-Ney smoothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

EDGE = ""
"""Stands before the first word and after the last."""
Context = tuple[str, ...]


class TrigramModel:
    """A distribution over all sentences of `vocabulary` words; unseen words get their share."""

    def __init__(self, sentences: Iterable[Sequence[str]], vocabulary: int) -> None:
        self._uniform = 1 / (vocabulary + 1)
        self._followers: dict[Context, Counter[str]] = defaultdict(Counter)
        for words in sentences:
            for context, word in _steps(words):
                self._count(context, word)
        self._totals = {context: counts.total() for context, counts in self._followers.items()}

    def _count(self, context: Context, word: str) -> None:
        """A shorter context counts the distinct longer ones in which it came before the word."""
        for dropped in range(len(context) + 1):
            counts = self._followers[context[dropped:]]
            counts[word] += 1
            if counts[word] > 1:
                return

    def probability(self, context: Context, word: str, discount: float) -> float:
        chance = self._uniform
        for dropped in range(len(context), -1, -1):
            if total := self._totals.get(context[dropped:]):
                counts = self._followers[context[dropped:]]
                chance = (max(counts[word] - discount, 0) + discount * len(counts) * chance) / total
        return chance

    def bits(self, words: Sequence[str], discount: float) -> float:
        return -sum(math.log2(self.probability(*step, discount)) for step in _steps(words))


def _steps(words: Sequence[str]) -> list[tuple[Context, str]]:
    padded = (EDGE, EDGE, *words, EDGE)
    return [(padded[at - 2 : at], padded[at]) for at in range(2, len(padded))]
