"""Groups of tokens that keep the same company: a restart's first guess at parts of speech."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evogram.chart.packed import Array

MOST_GROUPS = 40
MOST_WORDS = 600
ROUNDS = 6


def word_classes(
    sentences: Sequence[Sequence[int]], penalty: float, rng: np.random.Generator
) -> list[list[int]]:
    """Kneser and Ney's exchange algorithm, with a penalty in nats on each pair of groups seen.

    Negative tokens give context, but join no group. Only groups of several are returned.
    """
    counts = Counter(token for tokens in sentences for token in tokens)
    fixed = [token for token in sorted(counts) if token < 0][:MOST_GROUPS]
    words = [token for token, _ in counts.most_common(MOST_WORDS) if token >= 0]
    index = {token: k for k, token in enumerate([*fixed, *words], 2)}  # 0: an edge; 1: any other
    stream = np.array([k for tokens in sentences for k in (0, *(index.get(t, 1) for t in tokens))])
    pairs = np.zeros((len(index) + 2,) * 2)
    np.add.at(pairs, (stream, np.roll(stream, -1)), 1)
    first = len(fixed) + 2
    width = first + min(len(words), MOST_GROUPS)
    group = np.arange(len(pairs))
    group[width:] = rng.integers(first, max(width, first + 1), len(group[width:]))
    member = np.eye(width)[group]
    table = member.T @ pairs @ member
    for _ in range(ROUNDS):
        before = group.copy()
        for word in first + rng.permutation(len(words)):
            member[word] = 0
            right, left, itself = pairs[word] @ member, pairs[:, word] @ member, pairs[word, word]
            _move(table, group[word], -right, -left, -itself)
            group[word] = first + np.argmax(_gains(table, right, left, penalty)[first:])
            _move(table, group[word], right, left, itself)
            member[word, group[word]] = 1
        if (before == group).all():
            break
    found = [[word for word in words if group[index[word]] == k] for k in range(first, width)]
    return [members for members in found if len(members) > 1]


def _move(table: Array, group: int, right: Array, left: Array, itself: float) -> None:
    table[group] += right
    table[:, group] += left
    table[group, group] += itself


def _gains(table: Array, right: Array, left: Array, penalty: float) -> Array:
    """For each group, how much likelier the corpus is with the word in it."""

    def mass(counts: Array) -> Array:
        return np.asarray(counts * np.log(np.maximum(counts, 1)))

    gains = np.zeros(len(table))
    for rows, added in ((table, right), (table.T, left)):
        cells, totals = rows[:, added > 0], rows.sum(axis=1)
        gains += (mass(cells + added[added > 0]) - mass(cells) - penalty * (cells == 0)).sum(axis=1)
        gains -= mass(totals + added.sum()) - mass(totals)
    return gains
