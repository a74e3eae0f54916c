import random

import evogram
from evogram import Corpus, Example


def verdict(texts, **options):
    corpus = Corpus("lines", "words", tuple(map(Example, texts)))
    return evogram.learn(corpus, workers=1, track=False, **options)


def test_a_grammar_whose_rules_are_shared_generalises():
    texts = [" ".join("a" * n + "b" * n) for n in range(1, 12)]
    assert verdict(texts, generations=4).verdict.word == "generalises"


def test_a_grammar_that_lists_its_examples_memorises():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(10**6)}" for _ in range(3)) for _ in range(12)]
    assert verdict(texts, generations=0).verdict.word == "memorises"
