import pytest

from evogram.corpus import Example
from evogram.evaluation import score_brackets


def test_brackets_are_scored_beside_right_branching_trees(grammar_of):
    grammar = grammar_of('start: np vp\nnp: "D" "N"\nvp: "V" np')
    trees = [
        Example("D N V D N", spans=frozenset({(0, 5), (0, 2), (2, 5), (3, 5), (2, 3)})),
        Example("V V D N", spans=frozenset({(0, 2), (2, 4)})),
    ]
    assert score_brackets(grammar, trees).metrics == pytest.approx(
        {"bracket_f1": 2 * 4 / 10, "right_branching_f1": 2 * 3 / 10}
    )


def test_sentences_without_trees_give_no_figures(grammar_of):
    assert score_brackets(grammar_of('start: "a"'), [Example("a")]).metrics == {}
