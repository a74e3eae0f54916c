import pytest

from evogram.chart.packed import FIRST_LITERAL, START, PlainRule
from evogram.evolve.extrapolating import extrapolate
from evogram.evolve.word_lists import join_word_lists

FEW, MANY = 4, 400


@pytest.mark.parametrize("uses", [FEW, MANY])
@pytest.mark.parametrize(
    ("rules", "seen", "unseen"),
    [
        (["S : < a k? > < a >", "S : < b k > < b >"], "<a><a>", "<b><b>"),
        (["S : < a = > < a >", "S : < b =+ > < b >"], "<a=><a>", "<a==><a>"),
        (["S : [ x T+ ]", "T : , x"], "[x,x]", "[x]"),
        (["S : [ T+ x ]", "T : x ,"], "[x,x]", "[x]"),
        (["S : [ x T? ]", "T : , x"], "[x,x]", "[x,x,x]"),
        (["S : T", "S : ( T )", "T : x", "T : y"], "(x)", "((x))"),
        (["S : # . #"], "1.5", "1.05"),
    ],
)
def test_only_a_gap_that_chance_explains_is_filled(finish, rules, seen, unseen, uses):
    grammar = finish(extrapolate, [seen] * uses, *rules, uses=uses)
    assert grammar.accepts(seen)
    assert grammar.accepts(unseen) == (uses == FEW)


@pytest.mark.parametrize(
    ("rules", "seen", "unseen"),
    [
        (["S : [ T+ ]", "T : x ;"], "[x;]", "[]"),
        (["S : [ x T? ]", "T : < x"], "[x<x]", "[x<x<x]"),
        (["S : T", "S : ! T", "T : x", "T : y"], "!x", "!!x"),
    ],
)
def test_other_gaps_stay(finish, rules, seen, unseen):
    grammar = finish(extrapolate, [seen] * FEW, *rules, uses=FEW)
    assert grammar.accepts(seen)
    assert not grammar.accepts(unseen)


@pytest.mark.parametrize(("draws", "joined"), [(3, True), (60, False)])
def test_a_list_of_words_joins_a_wider_one_if_its_place_had_few_draws(draws, joined):
    def rule(head, symbol, uses):
        return PlainRule(head, ((symbol, 0.0, 0.0),), uses)

    wide, part = START + 1, START + 2
    rules = (
        PlainRule(START, ((wide, 0.0, 0.0), (part, 0.0, 0.0))),
        rule(wide, part, 6),
        *(rule(wide, FIRST_LITERAL + k, 2) for k in range(3)),
        *(rule(part, FIRST_LITERAL + k, 2 + draws / 3) for k in range(3, 6)),
    )
    assert {one.head for one in join_word_lists(rules)} == {START, wide, *[part] * (not joined)}
