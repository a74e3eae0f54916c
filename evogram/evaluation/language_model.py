"""A grammar as a language model: bits per word on test sentences, beside a trigram model's.

Each model has settings: the weights of its mixture, or its discount. Neither is tuned to the test
set for free: its probability is averaged over a grid of settings, which is again a distribution.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import inf, log2

from evogram.corpus.examples import Example
from evogram.errors import EvogramError
from evogram.evaluation.report import Report
from evogram.evaluation.smoothing import Smoothing
from evogram.evaluation.trigrams import TrigramModel
from evogram.grammar import Grammar

Sentences = Counter[tuple[str, ...]]
MIXTURES = [(1.0, *rest) for rest in product((0.001, 0.01, 0.03, 0.1, 0.3, 1, 3), repeat=2)]
DISCOUNTS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def score_language_model(
    grammar: Grammar, test: Sequence[Example], train: Sequence[Example]
) -> Report:
    """Both models pay for each sentence's end, and see all unseen words as one."""
    if not grammar.words:
        raise EvogramError("bits per token need a grammar of words, not of raw text")
    seen = [example.text.split() for example in train if example.valid]
    sentences = Counter(tuple(example.text.split()) for example in test if example.valid)
    tokens = sum(len(words) * count for words, count in sentences.items())
    if not tokens or not seen:
        raise EvogramError("bits per token need valid sentences to train on and to test on")
    smoothing = Smoothing(grammar, seen)
    parts = [(smoothing.bits(words), count) for words, count in sentences.items()]
    totals = [sum(count * _mixed(bits, weights) for bits, count in parts) for weights in MIXTURES]
    covered = sum(count for bits, count in parts if bits[0] < inf)
    return Report(
        {
            "coverage": covered / sentences.total(),
            "bits_per_token": _mixed(totals) / tokens,
            "trigram_bits_per_token": _trigram_bits(seen, sentences) / tokens,
        }
    )


def _trigram_bits(seen: Sequence[Sequence[str]], sentences: Sentences) -> float:
    model = TrigramModel(seen, len({word for words in seen for word in words}) + 1)
    return _mixed(
        [
            sum(count * model.bits(words, discount) for words, count in sentences.items())
            for discount in DISCOUNTS
        ]
    )


def _mixed(bits: Sequence[float], weights: Sequence[float] | None = None) -> float:
    """The bits of a weighted mean of probabilities, which may be too small for floats."""
    weights, least = weights or [1.0] * len(bits), min(bits)
    scaled = sum(weight * 2 ** (least - part) for weight, part in zip(weights, bits, strict=True))
    return least - log2(scaled / sum(weights))
