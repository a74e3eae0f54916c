from itertools import product

import pytest

from evogram.corpus import Example
from evogram.evaluation import score_language_model
from evogram.evaluation.smoothing import UNKNOWN, Smoothing
from evogram.evaluation.trigrams import EDGE, TrigramModel
from evogram.grammar import Grammar

TRAIN = [["a"], ["a", "b"], ["a"], ["a", "b"], ["b"]]


@pytest.mark.parametrize("context", [(EDGE, EDGE), (EDGE, "a"), ("b", "a"), ("new", "new")])
@pytest.mark.parametrize("discount", [0.1, 1.0])
def test_trigram_probabilities_sum_to_one(context, discount):
    model = TrigramModel(TRAIN, vocabulary=3)
    chances = [model.probability(context, word, discount) for word in ("a", "b", "new", EDGE)]
    assert min(chances) > 0
    assert sum(chances) == pytest.approx(1)


def test_lower_orders_count_contexts_not_occurrences():
    model = TrigramModel([["a"]] * 9 + [["b"]], vocabulary=2)
    a, b = (model.probability(("new", "new"), word, 0.5) for word in "ab")
    assert a == b == pytest.approx((1 - 0.5 + 0.5 * 3 / 3) / 4)


def test_each_part_of_the_smoothed_grammar_sums_to_one(grammar_of):
    smoothing = Smoothing(grammar_of('start: "a" "b"? | "b"'), TRAIN)
    sentences = [words for size in range(6) for words in product(("a", "b", UNKNOWN), repeat=size)]
    exact, tolerant, single = (
        sum(2**-bits for bits in part) for part in zip(*map(smoothing.bits, sentences), strict=True)
    )
    assert exact == pytest.approx(1)
    assert 0 < tolerant < 1
    assert 0.999 < sum(2 ** -smoothing.tolerant.bits(" ".join(words)) for words in sentences) <= 1
    assert single == pytest.approx(1 - (8 / 14) ** 6)


def test_the_right_grammar_beats_trigrams_where_they_cannot_count(grammar_of):
    sentences = [Example(" ".join("a" * n + "b" * n)) for n in (1, 1, 1, 1, 2, 2, 3, 4, 5)] * 50
    metrics = score_language_model(
        grammar_of('start: "a" start? "b"'), sentences, sentences
    ).metrics
    assert metrics["coverage"] == 1
    assert metrics["bits_per_token"] == pytest.approx(0.5, abs=0.01)
    assert metrics["trigram_bits_per_token"] > 0.6


def test_sentences_outside_the_language_cost_finite_bits(grammar_of):
    train, test = [Example("a b")], [Example("a b"), Example("b new a"), Example("a " * 2000)]
    for grammar, coverage in ((grammar_of('start: "a" "b"'), 1 / 3), (Grammar((), True), 0)):
        metrics = score_language_model(grammar, test, train).metrics
        assert metrics["coverage"] == coverage
        assert 1 < metrics["bits_per_token"] < 4
