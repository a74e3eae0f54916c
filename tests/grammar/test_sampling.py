from dataclasses import replace

import pytest

from evogram.errors import EvogramError
from evogram.grammar import Gaps, Grammar
from evogram.grammar.patterns import chars
from evogram.grammar.sampling import join_tokens


def test_every_sample_is_accepted(random_cases):
    for grammar, _ in random_cases(120):
        if grammar.rejection("\0").expected:
            assert all(map(grammar.accepts, grammar.sample(10, max_length=30) + grammar.cover()))


def test_the_seed_decides_the_samples(json_grammar):
    assert json_grammar.sample(20, seed=1) == replace(json_grammar).sample(20, seed=1)
    assert json_grammar.sample(20, seed=1) != json_grammar.sample(20, seed=2)


@pytest.mark.parametrize("ending", ['"a"', "", 'start start | "a" "a" "a"'])
def test_sampling_ends_and_keeps_to_the_limit_however_explosive_the_rules(lark_grammar, ending):
    grammar = lark_grammar(f"start: start start start | start~9 | {ending}", words=True)
    assert max(len(text.split()) for text in grammar.sample(50, max_length=12)) <= 12


def test_impossible_requests_are_refused(lark_grammar):
    with pytest.raises(EvogramError, match="accepts no text"):
        Grammar((), True).sample()
    with pytest.raises(EvogramError, match="shortest text has 3 tokens"):
        lark_grammar('start: "a"~3').sample(max_length=2)
    doubling = "\n".join(f"x{n}: x{n + 1} x{n + 1}" for n in range(60)) + '\nx60: "a"'
    with pytest.raises(EvogramError, match="over the limit"):
        lark_grammar(doubling).sample()


def test_gaps_go_where_they_are_needed_or_usual():
    gaps = Gaps(chars("\t\n "), chars("a-z"), frozenset({",a"}))
    assert join_tokens(["if", "x", "(", "y", ",", "z"], False, gaps) == "if x(y, z"
    assert join_tokens(["a", "("], True, None) == "a ("
    assert join_tokens(["a", "b"], False, None) == "ab"


def test_a_cover_needs_every_rule_and_has_few_texts(json_grammar):
    texts = json_grammar.cover()
    assert len(texts) < len(json_grammar.rules)
    for dropped in json_grammar.rules[1:]:
        rest = replace(json_grammar, rules=tuple(r for r in json_grammar.rules if r != dropped))
        assert not all(map(rest.accepts, texts)), dropped


def test_a_cover_keeps_to_the_limit(lark_grammar):
    grammar = lark_grammar('start: "a" | "b" "b" | "c"~5', words=True)
    assert sorted(grammar.cover(max_length=2)) == ["a", "b b"]


def test_a_narrow_option_of_a_token_is_seldom_drawn(lark_grammar):
    numbers = lark_grammar("start: /0|[1-9][0-9]*/").sample(600)
    assert 60 < numbers.count("0") < 140
