from contextlib import suppress
from operator import le

import pytest
from lark import Lark, UnexpectedInput

from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.grammar.exports import deterministic
from evogram.grammar.exports.deterministic.automaton import TooLarge


def verdicts_of(parser, texts):
    def parses(text):
        try:
            parser.parse(text)
        except UnexpectedInput:
            return False
        return True

    return [parses(text) for text in texts]


def test_lark_gives_the_same_verdicts_and_so_does_lalr_where_the_export_says_so(cases):
    lalr = 0
    for grammar, texts, verdicts in cases(90):
        exported = grammar.export("lark")
        assert verdicts_of(Lark(exported), texts) == verdicts, exported
        if 'parser="lalr" also works' in exported:
            lalr += 1
            assert verdicts_of(Lark(exported, parser="lalr"), texts) == verdicts, exported
    assert lalr > 10


def test_the_empty_language_loads():
    assert verdicts_of(Lark(Grammar((), True).export("lark")), ["", "a"]) == [False, False]


def test_classes_are_regular_expressions_where_that_is_exact(json_grammar):
    exported = json_grammar.export("lark")
    assert "\nNUMBER: /" in exported
    assert "%ignore" in exported
    assert 'parser="lalr" also works' in exported


def test_a_class_that_what_follows_could_continue_is_spelled_out(lark_grammar):
    exported = lark_grammar('start: NAME "s"\nNAME: /[a-z]+/').export("lark")
    assert "name: /[a-z]/+" in exported
    assert verdicts_of(Lark(exported), ["dogs", "dog"]) == [True, False]
    assert 'Do not use parser="lalr"' in exported


def test_many_options_in_one_rule_do_not_multiply(lark_grammar):
    rule = " ".join(f'"w{n}"?' for n in range(30))
    assert len(Lark(lark_grammar(f"start: {rule}", words=True).export("lark")).rules) < 100


def test_an_unknown_format_is_refused_with_the_known_ones(json_grammar):
    with pytest.raises(EvogramError, match="lark, lark-greedy, lark-lalr"):
        json_grammar.export("yacc")


def test_the_greedy_export_accepts_nothing_that_the_grammar_rejects(cases):
    accepted = 0
    for grammar, texts, verdicts in cases(30):
        greedy = verdicts_of(Lark(grammar.export("lark-greedy")), texts)
        assert all(theirs <= ours for theirs, ours in zip(greedy, verdicts, strict=True)), grammar
        accepted += sum(greedy)
    assert accepted > 30


def test_the_lalr_export_lacks_little_and_adds_nothing_or_is_refused(cases, monkeypatch):
    monkeypatch.setattr(deterministic, "WORK_WITH_NAMES", 1000)
    monkeypatch.setattr(deterministic, "MOST_WORK", 1000)
    monkeypatch.setattr(deterministic, "MOST_FLATTENING", 0)
    ours, theirs, refused = [], [], 0
    for grammar, texts, verdicts in cases(30):
        try:
            exported = grammar.export("lark-lalr")
        except EvogramError as error:
            refused += "too ambiguous" in str(error)
            continue
        found = verdicts_of(Lark(exported, parser="lalr"), texts)
        assert all(map(le, found, verdicts, strict=True)), exported
        ours, theirs = ours + verdicts, theirs + found
    assert sum(theirs) > 0.9 * sum(ours) and 0 < refused < 15


AMBIGUOUS = """
start: block
block: statement | block block
statement: "if" value "then" block "end" | names "=" value | call
         | "<" "b" ">" block "</" "b" ">" | "<" NAME "/>"
names: NAME ("," NAME)*
value: NAME | call | value "+" value | "-" value | "(" value ")" | "(" names ")" "->" value
call: NAME "(" (value ("," value)*)? ")"
NAME: /[a-c]+\\b/
%ignore " "
"""


def test_an_ambiguous_grammar_gets_an_lalr_parser_with_named_nodes(lark_grammar):
    grammar = lark_grammar(AMBIGUOUS)
    parser = Lark(grammar.export("lark-lalr"), parser="lalr")
    texts = [*grammar.sample(100, max_length=40), "<b/>", "a = " + "(" * 9 + "a" + ")" * 9]
    texts += [text[:at] + text[at + 1 :] for text in texts for at in (1, len(text) // 2)]
    assert verdicts_of(parser, texts) == list(map(grammar.accepts, texts))
    values = parser.parse("if a then b(c) end").find_data("value")
    assert sorted(value.children for value in values) == [["a"], ["c"]]


def test_flattened_rules_keep_their_language(cases, lark_grammar, monkeypatch):
    def too_large(_):
        raise TooLarge

    monkeypatch.setattr(deterministic, "Stacks", too_large)
    grammar = lark_grammar(AMBIGUOUS)
    texts = [*grammar.sample(100, max_length=40), "a = " + "-" * 9 + "a" + "+(-a)" * 9]
    texts += [text[:at] + text[at + 1 :] for text in texts for at in (1, len(text) // 2)]
    parser = Lark(grammar.export("lark-lalr"), parser="lalr")
    assert verdicts_of(parser, texts) == list(map(grammar.accepts, texts))
    monkeypatch.setattr(deterministic, "MOST_WORK", 1000)
    monkeypatch.setattr(deterministic, "MOST_FLATTENING", 20_000)
    accepted = 0
    for grammar, texts, verdicts in cases(30):
        with suppress(EvogramError):
            found = verdicts_of(Lark(grammar.export("lark-lalr"), parser="lalr"), texts)
            assert all(map(le, found, verdicts, strict=True)), grammar
            accepted += sum(found)
    assert accepted > 30


def test_rules_without_a_conflict_stay_as_they_are_for_lalr(json_grammar):
    rules = json_grammar.export("lark").split("\n")[1]
    assert rules in json_grammar.export("lark-lalr")


def test_the_greedy_export_keeps_its_rules_and_ignores_gaps(lark_grammar):
    rules = 'start: "if" N (SIGN N)* COMMENT?\nN: /[0-9]+/\nSIGN: /<|<=/\nCOMMENT: /#[^\\n]*/\n'
    grammar = lark_grammar(rules + '%ignore " "')
    assert "%ignore" not in grammar.export("lark")
    exported = grammar.export("lark-greedy")
    assert ': "if" N (SIGN N)* COMMENT?\n' in exported
    assert verdicts_of(Lark(exported), ["if 1 <= 20 # a b", "if 1 <"]) == [True, False]
