"""Which tokens stand next to each other in a corpus, and which conspicuously never do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from evogram.chart.layout import EDGE_KIND, KINDS
from evogram.chart.packed import Array
from evogram.corpus.lexicon import Lexicon

RARE_KINDS = 6  # shared by all tokens that are too rare for a kind of their own
LEAST_EXPECTED, MOST_EXPECTED = 0.7, 6.0  # times that a missing pair would occur by chance


class Neighbours:
    def __init__(self, lexicon: Lexicon, sentences: Sequence[Sequence[str]]) -> None:
        self._lexicon = lexicon
        counts = Counter(lexicon.kind(token) for tokens in sentences for token in tokens)
        common = sorted(counts, key=lambda kind: (-counts[kind], kind))[: EDGE_KIND - RARE_KINDS]
        self._kinds = {kind: number for number, kind in enumerate(common, RARE_KINDS)}
        self._pairs = np.zeros((KINDS, KINDS))
        self.observe(sentences)

    def kind(self, token: str) -> int:
        return self._kinds.get(self._lexicon.kind(token), ord(token[0]) % RARE_KINDS)

    def observe(self, sentences: Iterable[Sequence[str]]) -> None:
        kinds = [kind for tokens in sentences for kind in (EDGE_KIND, *map(self.kind, tokens))]
        np.add.at(self._pairs, (kinds, [*kinds[1:], EDGE_KIND][: len(kinds)]), 1)

    def surprise(self) -> Array:
        """For each pair that never occurs, how often it would if tokens came in any order."""
        counts = self._pairs.sum(axis=1)
        expected = np.outer(counts, counts) / max(counts.sum(), 1)
        conspicuous = (self._pairs == 0) & (expected >= LEAST_EXPECTED)
        conspicuous[:RARE_KINDS] = conspicuous[:, :RARE_KINDS] = False
        return np.where(conspicuous, np.minimum(expected, MOST_EXPECTED), 0.0)
