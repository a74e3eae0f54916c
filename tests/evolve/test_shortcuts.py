import numpy as np

from evogram.chart.packed import START, PlainRule
from evogram.corpus import Corpus, Example
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.fitness import repaired_bits
from evogram.evolve.genome import from_rules
from evogram.evolve.shortcuts import soundest, without_shortcuts
from evogram.lexical.lexicon import Lexicon

TEXTS = ["a < a"] * 200 + ["a < b", "b < a", "b < b"] * 2
LEXICON = Lexicon(TEXTS, None)
BATCH = TrainingSet(Corpus("", "words", tuple(map(Example, TEXTS))), LEXICON, 0, 0).batch()


def rules(*written):
    def slot(word):
        symbol = START + "SX".index(word[0]) if word.isupper() else LEXICON.literal(word)
        return symbol, 0.0, 0.5 * word.endswith("+")

    return tuple(
        PlainRule(slot(head)[0], tuple(map(slot, body))) for head, *body in map(str.split, written)
    )


RIGHT = rules("S X < X", "X a", "X b")
LOOSE = rules("S X+", "X a", "X b", "X <")
SHORTCUT = rules("S a < a")


def test_only_a_rule_that_the_others_cover_is_a_shortcut():
    assert without_shortcuts(SHORTCUT + RIGHT, BATCH) == RIGHT
    given = (SHORTCUT[0]._replace(pinned=True), *RIGHT)
    assert without_shortcuts(given, BATCH) == given


def test_a_loose_grammar_does_not_win_by_a_shortcut():
    bits = repaired_bits(RIGHT, BATCH)
    population = [from_rules(SHORTCUT + LOOSE, bits - 1), from_rules(RIGHT, bits)]
    assert soundest(population, BATCH, np.zeros(1, int)) == population[1].rules


def test_the_best_stays_if_it_needs_no_shortcut_to_win():
    population = [from_rules(one, repaired_bits(one, BATCH)) for one in (SHORTCUT + RIGHT, LOOSE)]
    assert soundest(population, BATCH, np.zeros(1, int)) == population[0].rules
