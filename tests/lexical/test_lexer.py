from itertools import product

import pytest

from evogram.chart.packed import MOST_CLASSES
from evogram.grammar.patterns import exactly
from evogram.grammar.rules import TokenClass
from evogram.lexical.brackets import real_brackets, with_keywords
from evogram.lexical.lexer import fit_lexer, without_templates
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.spacing import free_whitespace, with_free


def lexer_for(texts):
    lexer = fit_lexer(texts)
    return with_free(lexer, free_whitespace(lexer, texts), texts)


@pytest.mark.parametrize(
    ("texts", "tokens"),
    [
        (['f("a \\" (",x1)'], ["f", "(", '"a \\" ("', ",", "x", "1", ")"]),
        (["('a 'b)", "'c"], ["(", "'", "a", " ", "'", "b", ")"]),
        (["x='C:\\'", "y='d'"], ["x", "=", "'C:\\'"]),
        (["# the first one\nk=é\n"], ["# the first one\n", "k", "=", "é", "\n"]),
        (["a//b", "c//2"], ["a", "/", "/", "b"]),
        (["a/* no more */b"], ["a", "/* no more */", "b"]),
    ],
)
def test_quotes_and_comments_are_tokens_only_where_the_examples_bear_them_out(texts, tokens):
    assert lexer_for(texts).tokens(texts[0]) == tokens


@pytest.mark.parametrize(
    ("token", "name", "lookalike"),
    [
        ("f81d4fae-7dec-11d0-a765-00a0c91e6bf6", "uuid", "zzzzzzzz-7dec-11d0-a765-00a0c91e6bf6"),
        ("12:34:56:9A:BC:DE", "mac_address", "12:34:56:9A:BC:DE:F0"),
        ("192.0.2.17", "ip_address", "120.0.6099.71"),
        ("a1" * 20, "digest", "a1" * 21),
    ],
)
def test_an_identifier_is_one_token_unless_its_lookalikes_differ(token, name, lookalike):
    lexicon = Lexicon([f"<{token}>"], fit_lexer([f"<{token}>"]))
    assert lexicon.tokens(f"<{token}>") == ["<", token, ">"]
    assert lexicon.terminal(lexicon.symbol(token)).name == name
    assert len(fit_lexer([token, lookalike]).tokens(token)) > 1


def test_numbers_with_recurring_units_have_a_class():
    texts = ["{\n  a: 12px;\n  b: 3px\n}", "{a: 1em; b: 20em; c: 7th}"]
    lexicon = Lexicon(texts, lexer_for(texts))
    quantities = sum(1 << k for k, one in enumerate(lexicon.classes) if one.name == "quantity")
    fitting = [t for t in ("40px", "1.5em", "7th", "px") if lexicon.matcher.whole(t) & quantities]
    assert fitting == ["40px", "1.5em"]


def test_quotes_around_a_template_are_no_strings():
    requests = [f'"GET /{number} HTTP"' for number in range(20)]
    assert not without_templates(fit_lexer(requests), requests).quotes
    mixed = [*requests, '"any text"', '"more"']
    assert without_templates(fit_lexer(mixed), mixed).quotes


def test_whitespace_is_free_when_its_amount_varies():
    texts = ["{\n  a: 1.5,\n  b_2: 2\n}", "{a: 1, b: 2}"]
    assert lexer_for(texts).tokens("{\n  b_2:  1.5 }") == ["{", "b_2", ":", "1.5", "}"]


def test_line_ends_stay_tokens_where_they_separate_entries():
    texts = ["a  = 1\nb = 2\n", "c = 3\nd  = 4\n"]
    assert lexer_for(texts).tokens("a  = 1\n") == ["a", "=", "1", "\n"]


def test_a_space_that_is_always_there_joins_its_operator():
    assert lexer_for(["a := b", "c := d"]).tokens("x := y") == ["x", " := ", "y"]


def test_brackets_count_only_if_they_balance_everywhere():
    assert set(real_brackets([list("(a<[b])"), list("(a>)")])) == set("()[]")
    assert real_brackets([list("([)]")]).keys() == set("()")


def test_keywords_that_nest_are_brackets_for_newcomers():
    sentences = [text.split() for text in ("if a then if b then c fi fi", "if a then b fi a", "c")]
    brackets = with_keywords({}, [*sentences, sentences[1]])
    assert brackets == {"if": (0, 1), "then": (1, 2), "fi": (2, 0)}


def test_a_star_in_brackets_opens_no_comment():
    assert fit_lexer(["COUNT(*) from these HAVING COUNT(*)"]).block_comment is None


def test_runs_of_a_few_letters_have_a_class_of_those():
    texts = ["".join(letters) for letters in product("ACGT", repeat=3)]
    lexicon = Lexicon(texts, fit_lexer(texts))
    assert lexicon.matcher.whole("GATTACA") & ~lexicon.matcher.whole("GATTAXA")


def test_the_marker_with_the_most_prose_behind_it_begins_comments():
    texts = [f"-- add them up\nfor i = 1, #{name} do\n f(i)\nend\n" for name in ("list", "args")]
    assert fit_lexer(texts).line_comment == "--"


def test_a_short_string_does_not_take_the_line_ends_of_a_long_one():
    texts = ['a = """one\ntwo"""', 'b = "x y"']
    matcher = Lexicon(texts, fit_lexer(texts)).matcher
    assert matcher.whole('"""x\ny"""')
    assert not matcher.whole('"x\ny"')


def test_where_classes_are_too_many_those_that_match_most_are_kept():
    texts = ["{\n  a: -1.5e3;\n  b: 12px;\n  c: 3px\n}"]
    given = [TokenClass("own", exactly(f"@{k}")) for k in range(MOST_CLASSES - 4)]
    lexicon = Lexicon(texts, lexer_for(texts), given=given)
    assert len(lexicon.classes) == MOST_CLASSES
    assert all(map(lexicon.matcher.whole, ["a", "-1.5e3", "12px"]))
