import pytest

from evogram import Corpus, Example
from evogram.evolve import unread

USUAL = [f"{number}+{number * 7}" for number in range(1, 200)]
RARE = ["", "(1é)", "1+\n2", "½", "4*5"]


@pytest.fixture(autouse=True)
def _little_is_read(monkeypatch):
    monkeypatch.setattr(unread, "READ_CHARACTERS", 100)


def test_what_is_read_does_not_depend_on_the_order_and_has_every_invalid_example():
    examples = (*map(Example, USUAL), Example("1+", False))
    (read, left), (again, _) = (
        unread.split_off_unread(Corpus("", "text", order)) for order in (examples, examples[::-1])
    )
    assert set(read.examples) == set(again.examples) and Example("1+", False) in read.examples
    assert len(left) > 150 and {*read.examples, *left} == set(examples)


@pytest.mark.parametrize("limit", [{"generations": 4}, {"generations": 0}, {"seconds": 0.001}])
def test_the_grammar_accepts_the_unread_examples_too(evolve, limit):
    grammar = evolve(USUAL + RARE, tokens="text", **limit).grammar
    assert all(map(grammar.accepts, USUAL + RARE))
    assert len(grammar.rules) < len(USUAL) / 2


def test_an_unread_mistake_is_set_aside_within_the_whole_corpus_s_allowance(evolve):
    outcome = evolve([*USUAL, "(1é)", "4*5"], tokens="text", generations=4, noise=0.01)
    assert [example.text for example in outcome.set_aside] == ["(1é)", "4*5"]
