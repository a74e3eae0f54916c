import pytest

from evogram.corpus import Example, bundled_corpora, read_corpus
from evogram.dfa.automaton import Automaton
from evogram.errors import EvogramError
from evogram.evaluation import Disagreement, compare_models, score, score_examples
from evogram.grammar import Grammar, read_lark

ANBN = 'start: "a" start? "b"'


def test_labelled_examples_give_the_usual_measures(grammar_of):
    labels = {"a b": True, "a a b b": True, "a": True, "b": False, "a a a b b b": False, "c": None}
    report = score_examples(grammar_of(ANBN), [Example(*pair) for pair in labels.items()])
    assert report.metrics == pytest.approx(
        {"recall": 2 / 3, "rejection": 1 / 2, "accuracy": 3 / 5, "f1": 2 / 3, "bcr": 4 / 7}
    )
    assert list(map(str, report.disagreements)) == [
        "wrongly rejected: 'a'",
        "wrongly accepted: 'a a a b b b'",
    ]


def test_unlabelled_examples_cannot_be_scored(grammar_of):
    with pytest.raises(EvogramError, match="label"):
        score_examples(grammar_of(ANBN), [Example("a", None)])


def test_the_same_language_is_solved(grammar_of):
    report = compare_models(grammar_of('start: "a" "b" | "a" start "b"'), grammar_of(ANBN))
    assert (set(report.metrics.values()), report.disagreements) == ({1.0}, ())


def test_a_language_too_wide_is_shown_by_a_short_sentence(grammar_of):
    report = compare_models(grammar_of('start: "a"+ "b"+'), grammar_of(ANBN))
    assert report.metrics["recall"] == 1
    assert report.metrics["f1"] < 0.4
    assert report.disagreements[0] == Disagreement("a a b", False)


def test_with_a_test_file_and_a_reference_f1_follows_from_the_figures_shown(grammar_of):
    test = [Example("a b"), Example("a a a b b b"), Example("b a", False)]
    metrics = score(grammar_of('start: "a" "b" | "a" "a" "b" "b"'), test, grammar_of(ANBN)).metrics
    shown = [metrics[name] for name in ("recall", "precision", "rejection", "f1")]
    assert shown == pytest.approx([0.5, 1, 1, 2 / 3])


def test_memorising_scores_nothing(grammar_of):
    train = [Example("a b"), Example("a a b b")]
    report = compare_models(
        grammar_of('start: "a" "b" | "a" "a" "b" "b"'), grammar_of(ANBN), 0, train
    )
    assert report.metrics["f1"] == 0
    assert report.disagreements[0] == Disagreement("a a a b b b", True)


def test_a_finite_language_that_was_seen_whole_can_be_solved(grammar_of):
    grammar = grammar_of('start: "a" "b"')
    assert compare_models(grammar, grammar, train=[Example("a b")]).metrics["solved"] == 1


def test_the_empty_language_scores_nothing(grammar_of):
    assert compare_models(Grammar((), words=True), grammar_of(ANBN)).metrics["f1"] == 0


@pytest.mark.parametrize("name", bundled_corpora())
def test_each_reference_is_right_on_its_own_test_set(name):
    corpus = read_corpus(name)
    reference = read_lark(bundled_corpora()[name].reference, words=corpus.tokens == "words")
    assert set(score_examples(reference, corpus.test).metrics.values()) == {1.0}


def test_a_reference_that_ignores_spaces_is_read_as_words_like_the_model():
    path = bundled_corpora()["mirror"].reference
    assert compare_models(read_lark(path, words=True), read_lark(path)).metrics["f1"] == 1


def test_an_automaton_is_scored_like_a_grammar(grammar_of):
    corpus = read_corpus("thirds")
    moves = tuple({bit: (2 * rest + int(bit)) % 3 for bit in "01"} for rest in range(3))
    automaton = Automaton(("0", "1"), moves, frozenset({0}))
    assert score_examples(automaton, corpus.test).metrics["accuracy"] == 1
    report = compare_models(automaton, grammar_of('start: ("0" | "1")+'))
    assert report.disagreements[0] == Disagreement("1", True)
