import pickle

import pytest

from evogram.errors import EvogramError
from evogram.grammar import Gaps, Grammar, Item, Literal, Rule
from evogram.grammar.parsing import recogniser
from evogram.grammar.patterns import chars
from evogram.limits import MAX_INPUT_LENGTH


def test_accepts_agrees_with_brute_force(random_cases, means):
    for grammar, texts in random_cases(120):
        assert [grammar.accepts(t) for t in texts] == [means(grammar, t) for t in texts], grammar


def test_the_recogniser_for_ambiguous_grammars_gives_the_same_answers(random_cases, monkeypatch):
    cases = [(g, texts, [str(g.rejection(t)) for t in texts]) for g, texts in random_cases(120)]

    def overgrow(*_):
        raise recogniser.Overgrown

    monkeypatch.setattr(recogniser.Recogniser, "shift", overgrow)
    for grammar, texts, expected in cases:
        copy = pickle.loads(pickle.dumps(grammar))
        assert [str(copy.rejection(text)) for text in texts] == expected, grammar


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ('start: "a" start | "a"', "a " * 20_000),
        ('start: start "a" | "a"', "a " * 20_000),
        ('start: start start | "a"', "a " * 20_000),
        ('start: x+\nx: "a"+', "a " * 20_000),
        ('start: "(" start ")" | "a"', "( " * 5000 + "a" + " )" * 5000),
        ('start: x y | y x | "a"\nx: start start | "a" | x y\ny: "a" | y start | x x', "a " * 200),
    ],
    ids=["right", "left", "doubling", "lists of lists", "nested", "very ambiguous"],
)
def test_long_and_deep_texts_are_judged(lark_grammar, rules, text):
    grammar = lark_grammar(rules, words=True)
    assert grammar.accepts(text)
    assert not grammar.accepts(text + " )")


def test_tokens_touch_unless_both_sides_are_word_characters():
    body = tuple(Item(Literal(text)) for text in ("if", "x", "("))
    grammar = Grammar((Rule("start", body),), False, Gaps(chars(" "), chars("a-z")))
    assert [grammar.accepts(t) for t in ("if x(", " if  x ( ", "ifx(")] == [True, True, False]


def test_a_rejection_says_where_parsing_stopped_and_what_was_expected(json_grammar):
    rejection = json_grammar.rejection('{"a": 1,\n "b" 2}')
    assert str(rejection) == 'unexpected "2}" at line 2, column 6; expected ":"'
    assert rejection.context() == ' "b" 2}\n     ^'
    assert str(json_grammar.rejection("[1")).startswith("unexpected end of input at column 3")
    assert json_grammar.rejection("1 1").expected == ("end of input",)


def test_a_rejection_shows_control_characters_as_text(json_grammar):
    rejection = json_grammar.rejection("[\x1b[2J]")
    assert "\x1b" not in str(rejection) + rejection.context()


def test_the_grammar_without_rules_accepts_nothing():
    assert "accepts no text" in str(Grammar((), True).rejection(""))


def test_an_input_past_the_limit_is_refused(json_grammar):
    with pytest.raises(EvogramError, match="limit"):
        json_grammar.accepts(" " * (MAX_INPUT_LENGTH + 1))
