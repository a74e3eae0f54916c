import json
import random

import pytest

from evogram.evolve.loop import next_generation
from evogram.evolve.parts.checkpoints import described, restored
from evogram.evolve.parts.corpus import Parts
from evogram.evolve.parts.fitness import Scorer, first_rules
from evogram.evolve.parts.genome import ANYWHERE, Genome, Rule
from evogram.evolve.parts.precedence import EAGER, INFIX, PREFIX
from evogram.evolve.parts.preset import PartsPreset
from evogram.evolve.parts.treebank import parse_files
from evogram.evolve.seeding import seeded
from evogram.evolve.settings import Settings
from evogram.lexical.documents.lexing import Lexing

TEXTS = ["a = b + c*d\ne = -f + g(h + i, j)\n", "k = l*m + n\no = p(q, r*s) + t\n"]


def prepared(texts):
    documents = Lexing(texts, None).documents
    parts = Parts([document.whole for document in documents])
    return documents, parts, parts.sample(10_000)


def rules_for(parts, ranks):
    rules = first_rules(parts)
    for (sign, role), rank in ranks.items():
        rules[parts.symbols[sign,]] += (Rule(ANYWHERE, role, rank, EAGER),)
    return rules


@pytest.mark.parametrize(("times", "phrase"), [(30, "c * d"), (15, "b + c")])
def test_ranks_decide_the_tree(times, phrase):
    documents, parts, data = prepared(TEXTS)
    rules = rules_for(parts, {("=", INFIX): 10, ("+", INFIX): 20, ("*", INFIX): times})
    table = Scorer(parts, data, rules, True).table.entries
    trees = parse_files([documents[0].whole], parts, table, {})
    words = [token.text for token in documents[0].tokens]
    phrases = {" ".join(words[a:b]) for a, b in zip(trees.start, trees.end, strict=True)}
    assert phrases & {"c * d", "b + c"} == {phrase}


def test_maxparse_is_the_longest_stretch_without_a_hole():
    _, parts, data = prepared(["a + b + c * d"])
    assert Scorer(
        parts, data, rules_for(parts, {("+", INFIX): 20}), True
    ).maxparse == pytest.approx(7 / 5 - 1)


def test_scoring_a_change_gives_what_scoring_anew_does():
    _, parts, data = prepared(TEXTS)
    rng, scorer = random.Random(0), Scorer(parts, data, first_rules(parts), True)
    for _ in range(20):
        ranks = {
            (sign, rng.choice([INFIX, PREFIX])): rng.randint(1, 39)
            for sign in rng.sample("=+*-,", 3)
        }
        rules = rules_for(parts, ranks)
        assert scorer.load(rules) == pytest.approx(Scorer(parts, data, rules, True).bits)


def test_a_graft_takes_the_donors_subtree_and_nothing_else():
    _, parts, _ = prepared(TEXTS)
    recipient = Genome.of(rules_for(parts, {("=", INFIX): 10, ("-", INFIX): 5}))
    donor = Genome.of(rules_for(parts, {("-", PREFIX): 30, ("+", INFIX): 20}))
    child = recipient.grafted(donor, [parts.symbols["-",]])
    assert child.rules == rules_for(parts, {("=", INFIX): 10, ("-", PREFIX): 30})


def test_a_generation_grafts_what_restarts_learn_until_everything_parses():
    _, parts, data = prepared(TEXTS)
    settings = Settings(crossover_rate=1.0)
    preset = PartsPreset(parts, data, settings, bool)
    with seeded("0"):
        (best, *_) = next_generation(preset.toolbox, [])
    assert preset.gained_by_grafts > 0
    assert best.cost < Scorer(parts, data, first_rules(parts), True).bits


def test_a_checkpoint_finds_its_symbols_by_name():
    _, parts, _ = prepared(TEXTS)
    _, others, _ = prepared(["x = -y % z\n", *TEXTS[::-1]])
    ranks = {("=", INFIX): 10, ("*", INFIX): 30, ("-", PREFIX): 35}
    stored = json.loads(json.dumps(described(Genome.of(rules_for(parts, ranks)), parts)))
    assert parts.symbols["*",] != others.symbols["*",]
    assert restored(stored, others).rules == rules_for(others, ranks)
