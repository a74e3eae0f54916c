"""Counts that every sentence keeps, as in "as many a as b", and stretches that keep them too."""

from collections.abc import Iterator, Sequence

import numpy as np

MOST_TOKENS = 12  # distinct ones: with more, brackets and keywords are the better guide
LONGEST = 9


def balanced_stretches(sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, int]]:
    """Sentence, start and end. There are none unless the sentences' token counts are tied."""
    alphabet = sorted({token for tokens in sentences for token in tokens})
    if not 1 < len(alphabet) <= min(MOST_TOKENS, len(sentences) // 4):
        return
    counts = np.array([[tokens.count(token) for token in alphabet] for tokens in sentences])
    _, strengths, directions = np.linalg.svd(counts - counts[0], full_matrices=False)
    ties = directions[strengths < 1e-6].T
    for number, tokens in enumerate(sentences if ties.size else ()):
        steps = ties[[alphabet.index(token) for token in tokens]]
        sums = np.cumsum([np.zeros(ties.shape[1]), *steps], axis=0)
        for length in range(1, min(LONGEST, len(tokens)) + 1):
            kept = np.abs(sums[length:] - sums[:-length] - sums[-1]).max(axis=1) < 1e-6
            yield from ((number, int(start), int(start) + length) for start in np.flatnonzero(kept))
