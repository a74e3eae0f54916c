import pytest

from evogram.evolve.extrapolating import extrapolate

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
