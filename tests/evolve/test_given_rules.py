import random

import pytest

import evogram
from evogram.chart.packed import FIRST_LITERAL, START, PlainRule
from evogram.evolve.crossover import aligned, cross
from evogram.evolve.genome import from_rules

GIVEN = {
    "json": r"""
        start: value
        value: STRING | NUMBER | "true" | "[" (value ("," value)*)? "]"
             | "{" (pair ("," pair)*)? "}"
        pair: STRING ":" value
        STRING: /"[a-z]*"/
        NUMBER: /[0-9]+/
        %ignore /[\n ]+/
    """,
    "exported": r"""
        start: content
        content: STRING | NUMBER | "\"A. Author\"" | "false" | "true"
               | "[" (value ("," value)*)? "]" | "{" (pair ("," pair)*)? "}"
        value: STRING | content
        pair: STRING ":" value
        STRING: /"[^"\\]*"/
        NUMBER: /-?[0-9]+/
        %ignore /[\t\n\r ]+/
    """,
    "touching": 'start: ("do" NAME | "0".."9"+ ";")*\nNAME: /[xy]/\n%ignore /#[^\\n]*\\n/',
    "nested": 'start: a? b*\na: "(" start ")" | "x"\nb: "y" a | unknown',
}
ADDED = [['{"a": null, "b": 1e3}'], ["do it now", "do that 12", "let x be 3", "let  y be it"]]


@pytest.mark.parametrize("added", range(len(ADDED)))
@pytest.mark.parametrize("name", GIVEN)
def test_the_result_accepts_all_that_the_given_rules_did(tmp_path, name, added):
    (tmp_path / "given.lark").write_text(GIVEN[name])
    given = evogram.read_lark(tmp_path / "given.lark")
    corpus = evogram.Corpus("added", "text", tuple(map(evogram.Example, ADDED[added])))
    result = evogram.learn(corpus, start_from=given, generations=5, seed=added, track=False)
    drawn = given.sample(100, max_length=12) + given.cover()
    drawn += [text.replace(" ", gap) for text in drawn for gap in ("", "#\n", "\n")]
    for text in [*filter(given.accepts, drawn), *ADDED[added]]:
        assert result.grammar.accepts(text), text


def test_crossover_leaves_given_rules_alone():
    def rule(head, symbol, pinned=False):
        return PlainRule(head, ((symbol, 0.0, 0.0),), 1.0, pinned)

    given = rule(START, START + 1, True), rule(START + 1, FIRST_LITERAL, True)
    recipient = from_rules((*given, rule(START + 1, FIRST_LITERAL + 1)))
    donor = from_rules((rule(START, START + 1), rule(START + 1, FIRST_LITERAL + 2)))
    random.seed(0)
    children = [cross(recipient, aligned(donor, recipient, START + 2))[0] for _ in range(30)]
    assert all(set(given) <= set(child.rules) for child in children)
    assert any(child.rules != recipient.rules for child in children)
