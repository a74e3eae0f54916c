import random
from math import fsum

import pytest

from evogram import Corpus, Example, learn
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar
from evogram.ngram.fitting import fit_chain
from evogram.ngram.phrases import find_phrases
from evogram.ngram.rules import chain_rules
from evogram.ngram.states import END, PrefixTree, find_states
from evogram.tracking.record import MemoryRecorder

TAGS = ["det", "adj", "noun", "name", "verb", "with"]


def tagged(count):
    """Sentences with a usual order, and one word in five at random."""
    rng = random.Random(0)

    def sentence():
        things = [rng.choice(["det noun", "det noun", "det adj noun", "name"]) for _ in range(3)]
        words = (
            rng.choice(["{}", "{} verb", "{} verb {}", "{} verb {} with {}"])
            .format(*things)
            .split()
        )
        return " ".join(word if rng.random() < 0.8 else rng.choice(TAGS) for word in words)

    return [sentence() for _ in range(count)]


def chained(texts, is_over=bool):
    lexicon = Lexicon(texts, None)
    sentences = [tuple(map(lexicon.literal, text.split())) for text in texts]
    rules, names = chain_rules(fit_chain(sentences, is_over))
    return to_grammar(rules, lexicon, names)


def test_a_phrase_can_begin_and_end_a_sentence():
    phrases = find_phrases([tuple(text.split()) for text in tagged(400)])
    assert ("det", "noun") in phrases
    assert not phrases & {("noun", "verb"), ("verb", "det"), ("det", "adj")}


def test_states_remember_what_matters_later():
    table = find_states(PrefixTree([[1, 3, 1], [2, 3, 2]] * 50, 4), bool)
    assert table[table[END, 1], 3] != table[table[END, 2], 3]


@pytest.mark.parametrize("time_is_over", [False, True])
def test_a_chain_accepts_its_corpus(time_is_over):
    texts = tagged(300)
    assert all(map(chained(texts, lambda: time_is_over).accepts, texts))


def test_a_chain_gives_its_sentences_nearly_all_the_probability():
    texts = ["a", "a b", "b", "a b c", "b c"] * 20
    assert 0.99 < fsum(2 ** -chained(texts).bits(text) for text in set(texts)) <= 1


def test_a_corpus_without_an_exact_grammar_gets_a_chain_with_its_own_figures():
    texts, recorder = [Example(text) for text in tagged(1530)], MemoryRecorder()
    corpus = Corpus("tags", "words", tuple(texts[:1500]), tuple(texts[1500:]))
    result = learn(corpus, generations=8, recorder=recorder)
    grammar, metrics, closing = result.grammar, result.metrics, recorder.record["closing"]
    assert result.method == closing["tags"]["method"] == "chain"
    assert metrics["rules"] == metrics["size"] == len(grammar.rules) and metrics["chain_states"]
    assert metrics["test_bits_per_token"] < 1.2 * metrics["test_trigram_bits_per_token"]
    assert "control_tree.svg" not in closing["previews"]
    assert any(rule.head.startswith("state_") for rule in grammar.rules)
    assert grammar.bits("det noun verb name") + 4 < grammar.bits("verb det name noun")


def test_a_language_that_counts_keeps_its_grammar(evolve):
    rng = random.Random(0)
    texts = [
        " ".join(rng.choices(["a b", "b a"], [5, 1], k=rng.randint(1, 12))) for _ in range(400)
    ]
    grammar = evolve([*texts, "a a b b", "b b a a"], generations=6).grammar
    assert not any(rule.head.startswith("state_") for rule in grammar.rules)
