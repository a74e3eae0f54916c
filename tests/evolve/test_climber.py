import random

import numpy as np
import pytest

from evogram import read_corpus
from evogram.chart.packed import START, PlainRule
from evogram.corpus import Corpus, Example
from evogram.evolve.annealing.climb import KICK
from evogram.evolve.annealing.mutation import KIND, KINDS, MUTATIONS
from evogram.evolve.annealing.parse_cache import LARGE
from evogram.evolve.annealing.repair import IN_PLACE, NEW_CLASSES, VERBATIM
from evogram.evolve.climber import Climber
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.preparation import prepare_material
from evogram.evolve.settings import Settings
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar


def climber_for(training, rules=(), seed=0):
    return Climber(training.batch(), rules, seed, np.zeros(1, np.int64))


@pytest.fixture(scope="module")
def halfway():
    """A training set in raw text, and a grammar on its way there."""
    corpus = read_corpus("requirements")
    training = prepare_material(corpus, Settings(), None, None, lambda: False, {}).training
    climber = climber_for(training)
    climber.show(climber.batch.valid[:12], 1.0)
    climber.admit([NEW_CLASSES])
    climber.climb(500_000, 2)
    return training, climber.rules


@pytest.mark.parametrize("kind", range(KINDS), ids=[mutation.name for mutation in MUTATIONS])
def test_after_any_mutation_repair_restores_every_sentence(halfway, kind):
    training, rules = halfway
    climber = climber_for(training, rules, seed=kind)
    shown = climber.batch.valid[:20]
    climber.show(shown, 1.0)
    climber.favour(np.eye(KINDS)[kind])
    climber.disturb(KICK, 3)
    climber.admit([IN_PLACE])
    grammar = to_grammar(climber.rules, training.lexicon)
    assert all(grammar.accepts(training.texts[s]) for s in shown)
    assert all(rule.uses > 0 for rule in climber.rules)
    assert len({rule[:2] for rule in climber.rules}) == len(climber.rules)


def test_a_climb_shortens_the_description(halfway):
    climber = climber_for(*halfway)
    climber.admit([IN_PLACE])
    before = climber.bits
    climber.climb(10_000_000, 2)
    assert climber.bits < before


def test_equal_rules_pool_their_skips_and_repeats():
    """Else one rule's rates pass for both's, and the corpus seems cheaper than it is."""
    training = TrainingSet(Corpus("", "words", (Example("a b"),)), Lexicon(["a b"], None), 0, 0)
    a, b = map(training.lexicon.literal, "ab")
    twins = (
        PlainRule(START, ((a, 0.0, 0.0), (b, 0.9, 0.5)), uses=100),  # 20 of b, in 10 runs
        PlainRule(START, ((a, 0.0, 0.0), (b, 0.1, 0.75)), uses=300),  # 1,080 in 270
    )
    climber = climber_for(training, twins)
    climber.favour(np.eye(KINDS)[KIND.rescue])  # which only tidies
    climber.disturb(KICK, 1)
    ((_, (_, (_, skip, again)), uses, _),) = climber.rules
    assert (uses, skip, again) == pytest.approx((400, 120 / 400, 820 / 1100))


@pytest.mark.parametrize("seed", range(3))
def test_remembered_parses_hide_nothing_from_a_large_grammars_climb(seed):
    """Random labels leave the grammar large, and make nearly each generalisation a wrong one."""
    rng = random.Random(seed)
    texts = sorted({" ".join(rng.choices("abcdefgh", k=rng.randint(2, 4))) for _ in range(500)})
    examples = tuple(Example(text, rng.random() < 0.3) for text in texts)
    valid = [example.text for example in examples if example.valid]
    training = TrainingSet(Corpus("", "words", examples), Lexicon(valid, None), 0, 0)
    climber = climber_for(training, seed=seed)
    climber.admit([VERBATIM])
    before = climber.bits
    climber.climb(25_000_000, 2)
    claimed, grammar = climber.bits, to_grammar(climber.rules, training.lexicon)
    assert claimed < before
    assert sum(len(rule.body) for rule in climber.rules) > LARGE
    shown = [*training.valid, *training.invalid]
    assert [training.texts[s] for s in shown if grammar.accepts(training.texts[s])] == [
        training.texts[s] for s in training.valid
    ]
    climber.admit([IN_PLACE])
    assert climber.bits < 1.01 * claimed
