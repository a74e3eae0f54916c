import pytest

from evogram.evolve.narrowing import narrow

WITH_A_CLASS = "S : a =", "S : b -", "S : ! @"


def test_a_class_that_matched_only_keywords_is_narrowed_to_them(finish):
    grammar = finish(narrow, ["a=", "b-", "!a", "!b"], *WITH_A_CLASS)
    assert grammar.accepts("!b")
    assert not grammar.accepts("!z")


def test_a_class_that_matched_another_word_stays(finish):
    assert finish(narrow, ["a=", "b-", "!a", "!c"], *WITH_A_CLASS).accepts("!z")


@pytest.mark.parametrize(
    ("rules", "stray"),
    [(["S : [ x? T?+ ]", "T : , x"], "[,x]"), (["S : [ T?+ x? ]", "T : x ,"], "[x,]")],
)
def test_a_separator_stands_between_items_unless_an_example_has_it_alone(finish, rules, stray):
    texts = ["[]", "[x]", "[x,x,x]"]
    grammar = finish(narrow, texts, *rules)
    assert all(map(grammar.accepts, texts))
    assert not grammar.accepts(stray)
    assert finish(narrow, [*texts, stray], *rules).accepts(stray)
