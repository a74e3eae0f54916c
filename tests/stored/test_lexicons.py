"""A checkpoint of evogram 0.1.0 numbers its terminals as the lexer of that release did."""

import json
from pathlib import Path

import pytest

from evogram.corpus import Corpus, Example
from evogram.evolve.preparation import prepare_material
from evogram.evolve.settings import Settings
from evogram.grammar.regex_reader import read_regex

STORED = json.loads((Path(__file__).parent / "version_1" / "lexicons.json").read_text())


@pytest.mark.parametrize("stored", STORED.values(), ids=STORED)
def test_a_resumed_search_keeps_its_numbers_however_often_it_is_saved(stored):
    corpus = Corpus("", "text", tuple(map(Example, stored["texts"])))

    def prepared(saved):
        return prepare_material(corpus, Settings(), None, None, lambda: False, saved)

    def terminals(material):
        lexicon = material.training.lexicon
        return lexicon.literals, [one.pattern for one in lexicon.classes]

    then = stored["literals"], [read_regex(pattern)[0] for pattern in stored["classes"]]
    resumed = prepared(stored["saved"])
    assert terminals(resumed) == terminals(prepared(resumed.state())) == then
    assert terminals(prepared({})) != then
