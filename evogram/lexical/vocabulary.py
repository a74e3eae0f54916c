"""Stand-ins for the rarer words of a large vocabulary, so that a batch sees each often enough."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

LARGE = 400  # distinct words
KEPT, GROUPS = 60, 24
ROUNDS = 3


def stand_ins(texts: Sequence[str], values: Container[str] = ()) -> dict[str, str]:
    """For each word but the commonest, its group's name, which no word can be: it has a space.

    Words are grouped by k-means on their neighbours, which in later rounds are groups themselves.
    `values` have their classes, and are passed over.
    """
    words = [word for text in texts for word in ("", *text.split()) if word not in values]
    counts = Counter(words)
    if len(counts) <= LARGE:
        return {}
    from sklearn.cluster import KMeans

    vocabulary = sorted(counts, key=lambda word: (word != "", -counts[word], word))
    index = {word: k for k, word in enumerate(vocabulary)}
    stream = np.array([index[word] for word in words])
    uses = np.bincount(stream)
    # A word's place in the list says nothing unless it is far commoner than the last one kept.
    kept = max(int((uses[:KEPT] > 3 * uses[LARGE]).sum()), 1)
    group = np.minimum(np.arange(len(vocabulary)), kept)
    for _ in range(ROUNDS):
        company = np.zeros((len(vocabulary), 2, kept + GROUPS), np.float32)
        for side, shift in enumerate((1, -1)):
            np.add.at(company[:, side], (stream, group[np.roll(stream, shift)]), 1)
        shares = np.sqrt(company.reshape(len(vocabulary), -1) / uses[:, None])[kept:]
        groups = min(GROUPS, len(np.unique(shares, axis=0)))
        means = KMeans(groups, n_init=1, max_iter=20, random_state=0)
        group[kept:] = kept + means.fit_predict(shares, sample_weight=np.sqrt(uses[kept:]))
    return {word: f"group {group[index[word]]}" for word in vocabulary[kept:]}
