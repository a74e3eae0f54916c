import random
from functools import cache
from itertools import product

import numpy as np
import pytest

from evogram.chart.packed import FIRST_CLASS, START, PlainRule, pack
from evogram.chart.scoring import NO_TREE, parses, score
from evogram.lexical.lattice import LatticeBuilder
from evogram.lexical.lexicon import Lexicon

LEXICON = Lexicon(["a b"], None)
A, B = LEXICON.literal("a"), LEXICON.literal("b")
ANBN = (PlainRule(START, ((A, 0, 0), (START, 0.5, 0), (B, 0, 0))),)


def lattice_of(texts):
    builder = LatticeBuilder(LEXICON)
    numbers = np.array([builder.add(text, True, lines=1) for text in texts])
    return builder.lattice(), numbers


def random_rules(rng):
    def slot(needed):
        skip = 0 if needed or rng.random() < 0.7 else 0.5
        return rng.choice([A, B, A, B, 1, 2, 3]), skip, 0.5 * (rng.random() < 0.15)

    def body(size):
        needed = rng.randrange(size)
        return tuple(slot(at == needed) for at in range(size))

    heads = [START, *rng.choices([1, 2, 3], k=rng.randint(1, 5))]
    return tuple(PlainRule(head, body(rng.randint(1, 3))) for head in heads)


def spans_by_brute_force(rules, words):
    """Every (symbol, start, end), by applying all rules until nothing is new."""
    found = {(LEXICON.literal(word), at, at + 1) for at, word in enumerate(words)}
    while True:

        @cache
        def fits(body, start, end, known=frozenset(found)):
            if not body:
                return start == end
            (symbol, skip, again), rest = body[0], body[1:]
            after = [rest, ((symbol, 1, again), *rest)] if again else [rest]
            return bool(skip and fits(rest, start, end)) or any(
                (symbol, start, cut) in known and fits(tail, cut, end)
                for cut in range(start + 1, end + 1)
                for tail in after
            )

        spans = [(i, j) for j in range(len(words) + 1) for i in range(j)]
        new = {(rule.head, *span) for rule in rules for span in spans if fits(rule.body, *span)}
        if new <= found:
            return found
        found |= new


@pytest.mark.parametrize("seed", range(40))
def test_parses_and_maxparse_agree_with_brute_force(seed):
    rules = random_rules(random.Random(seed))
    sentences = [words for size in range(1, 6) for words in product("ab", repeat=size)]
    scores = score(pack(rules), *lattice_of(map(" ".join, sentences)))
    for words, bits, maxparse in zip(sentences, scores.bits, scores.maxparse, strict=True):
        spans = spans_by_brute_force(rules, words)
        derived = (START, 0, len(words)) in spans
        widest = max((j - i for symbol, i, j in spans if symbol < FIRST_CLASS), default=0)
        assert np.isfinite(bits) == derived
        assert maxparse == (len(words) if derived else min(widest, len(words) - 1) or NO_TREE)


def test_fitness_is_the_sum_of_length_over_maxparse_less_one():
    lattice, numbers = lattice_of(["a a b b", "a a b", "a b a a b b", "b a"])
    assert score(pack(ANBN), lattice, numbers).fitness == 0 + 0.5 + 0.5 + 3
    assert score(pack(ANBN), lattice, numbers, partial=False).fitness == 0 + 5 + 11 + 3


def test_the_likelier_of_two_parses_is_counted():
    through = [PlainRule(START, ((head, 0, 0),), uses) for head, uses in ((2, 3), (3, 90))]
    grammar = pack([*through, PlainRule(2, ((A, 0, 0),)), PlainRule(3, ((A, 0, 0),))])
    score(grammar, *lattice_of(["a", "a"]))
    assert grammar.rules["tally"].tolist() == [0, 2, 0, 2]


def test_sentences_of_twenty_thousand_tokens_get_whole_and_partial_parses():
    nested = " ".join("a" * 10_000 + "b" * 10_000)
    scores = score(pack(ANBN), *lattice_of([nested, nested + " b"]))
    assert scores.maxparse.tolist() == [20_000, 20_000]
    assert np.isfinite(scores.bits).tolist() == [True, False]


def test_a_grammar_without_rules_parses_nothing():
    assert not parses(pack(()), *lattice_of(["a"])).any()
