"""Fits a chain to a corpus: phrases, then clauses, then the states between their parts."""

import random
from collections.abc import Callable
from typing import NamedTuple

from evogram.chart.packed import Array
from evogram.ngram.phrases import Phrase, Sentences, cut, find_phrases, find_pivots
from evogram.ngram.states import PrefixTree, description_length, find_states, group_states

# A clause's first symbol: it is a sentence with no pivot, the part before one, or the rest.
WHOLE, OPENING, REST, FIRST_PART = 1, 2, 3, 4
STUDIED_WORDS = 80_000
PIVOT_LOSS = 0.015  # of the bits: a pivot makes the chain forget what came before


class Chain(NamedTuple):
    parts: list[Phrase]
    """The phrases and the words: the symbols from FIRST_PART on."""
    table: Array
    counts: Array
    """By state and symbol: the next state, and the uses."""
    groups: list[list[int]]


def fit_chain(sentences: Sentences, is_over: Callable[[], bool]) -> Chain:
    """It derives all the sentences, however soon time is over."""
    share = min(STUDIED_WORDS / sum(map(len, sentences)), 1)
    studied = random.Random(0).sample(sentences, max(int(share * len(sentences)), 1))
    phrases = frozenset[Phrase]() if is_over() else find_phrases(studied)
    parts = [*sorted(phrases), *sorted({(word,) for sentence in sentences for word in sentence})]
    symbols = {part: k for k, part in enumerate(parts, FIRST_PART)}
    cuts = cut(sentences, phrases)

    def tree(chosen: Sentences, pivots: frozenset[int]) -> PrefixTree:
        clauses = (clause for one in chosen for clause in _clauses(cuts[one], pivots))
        sequences = [[kind, *map(symbols.__getitem__, clause)] for kind, clause in clauses]
        return PrefixTree(sequences, FIRST_PART + len(parts))

    def fitted(pivots: frozenset[int]) -> tuple[float, frozenset[int], Array]:
        table = find_states(sample := tree(studied, pivots), is_over)
        bits = description_length(sample.counts(table))
        return bits * (1 - PIVOT_LOSS * bool(pivots)), pivots, table

    found = frozenset[int]() if is_over() else find_pivots([cuts[one] for one in studied])
    choices = dict.fromkeys([frozenset[int](), found])
    _, pivots, table = min(map(fitted, choices), key=lambda fit: fit[0])
    counts = tree(sentences, pivots).counts(table)
    return Chain(parts, table, counts, group_states(counts, is_over))


def _clauses(parts: list[Phrase], pivots: frozenset[int]) -> list[tuple[int, list[Phrase]]]:
    at = next((at for at, part in enumerate(parts) if at and part[0] in pivots), 0)
    return [(OPENING, parts[:at]), (REST, parts[at:])] if at else [(WHOLE, parts)]
