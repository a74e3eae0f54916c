from dataclasses import replace

import pytest

import evogram


@pytest.fixture
def grammar(lark_grammar):
    grammar = lark_grammar('start: item+\nitem: "x" | NUMBER | "(" start ")"\nNUMBER: /[0-9]+/')
    weighted = (replace(rule, weight=9 - k) for k, rule in enumerate(grammar.rules))
    return replace(grammar, rules=tuple(weighted))


def test_renaming_keeps_the_probabilities(grammar, command):
    grammar.save("old.json")
    renames = "--rename", "item=entry", "--rename", "NUMBER=port"
    assert command("export", "old.json", "--to", "json", "--out", "new.json", *renames).status == 0
    renamed = evogram.load("new.json")
    assert str(renamed) == str(grammar).replace("item", "entry").replace("NUMBER", "PORT")
    assert renamed.bits("x(12)") == grammar.bits("x(12)")
    assert renamed.sample(20) == grammar.sample(20)


def test_two_names_can_be_swapped(grammar):
    swap = {"start": "item", "item": "start"}
    assert grammar.renamed(swap).rules[0].head == "item"
    assert grammar.renamed(swap).renamed(swap) == grammar


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"itme": "entry"}, "did you mean 'item'"),
        ({"number": "port"}, "did you mean 'NUMBER'"),
        ({"item": "start"}, "another has that name"),
        ({"item": 'a: "b"'}, "is no name"),
    ],
)
def test_a_bad_name_is_refused(grammar, names, message):
    with pytest.raises(evogram.EvogramError, match=message):
        grammar.renamed(names)
