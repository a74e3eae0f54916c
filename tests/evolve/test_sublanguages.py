import random

import numpy as np
import pytest

from evogram import read_corpus
from evogram.chart.packed import START, PlainRule, pack
from evogram.chart.scoring import parses
from evogram.corpus import Corpus, Example
from evogram.evolve import default, sublanguages
from evogram.evolve.annealing.repair import IN_PLACE
from evogram.evolve.climber import Climber
from evogram.evolve.control import NO_TREE
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.island import Lineage, Task, develop
from evogram.evolve.sublanguages import cut, graft
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar

TEXTS = ["go ( a , b )", "go ( b , a )", "go ( a , a , b )", "go ( b )", "see a", "see b"] * 9
LIST, NAME = 2, 3


def training_on(texts):
    return TrainingSet(Corpus("", "words", tuple(map(Example, texts))), Lexicon(texts, None), 0, 0)


@pytest.fixture
def training():
    return training_on(TEXTS)


@pytest.fixture
def rules(training):
    def rule(head, *body):
        symbols = (training.lexicon.literal(s) if isinstance(s, str) else s for s in body)
        return PlainRule(head, tuple((symbol, 0.0, 0.0) for symbol in symbols))

    lists = (rule(LIST, *[NAME, ","] * commas, NAME) for commas in range(3))
    starts = rule(START, "go", "(", LIST, ")"), rule(START, "see", NAME)
    return (*starts, *lists, rule(NAME, "a"), rule(NAME, "b"))


@pytest.fixture
def lists(training, rules, monkeypatch):
    monkeypatch.setattr(sublanguages, "_region", lambda rules, taken: {LIST} - taken)
    whole, (part,) = cut(rules, training.batch(), 2)
    return whole, part


def admitted(batch, rules):
    climber = Climber(batch, rules, 0, np.zeros(1, np.int64))
    for _ in range(5):  # until the probabilities have settled
        climber.admit([IN_PLACE])
    return climber


def test_a_parts_sentences_hide_what_other_nonterminals_derive(lists):
    _, part = lists
    sentences = part.batch.lattice.sentences
    assert sentences["length"].tolist() == [2, 4, 6]  # each begins with a mark
    assert sentences["weight"].tolist() == [9, 18, 9]
    assert part.batch.words[0][1:] == [part.tokens + NAME]
    assert parses(pack(part.rules), part.batch.lattice, part.batch.valid).all()


def test_a_graft_brings_what_the_part_has_learned_and_leaves_the_rest(training, lists):
    whole, part = lists
    mark, name = part.rules[0].body[0], (part.tokens + NAME, 0.0, 0.0)
    comma = training.lexicon.literal(","), 0.0, 0.0
    donor = PlainRule(START, (mark, name, (LIST, 0.5, 0.5))), PlainRule(LIST, (comma, name))
    grammar = to_grammar(graft(whole, part, donor, 0), training.lexicon)
    assert grammar.accepts("go ( a , b , a , b , b )") and grammar.accepts("see a")
    assert not grammar.accepts("see a , b")


@pytest.mark.parametrize("seed", range(4))
def test_parts_do_not_overlap_and_their_own_rules_graft_back_unchanged(seed, monkeypatch):
    monkeypatch.setattr(sublanguages, "SMALLEST", 5)
    monkeypatch.setattr(sublanguages, "LARGEST", 15)
    batch = training_on([one.text for one in read_corpus("english").examples[:150]]).batch()
    restart = Task(batch, Lineage((), seen=0), 0, 12_000_000, np.zeros(1, np.int64), NO_TREE)
    before = admitted(batch, develop(restart).lineage.rules)
    random.seed(seed)
    whole, parts = cut(before.rules, batch, 3)
    heads = [head for part in parts for head in part.heads]
    assert len(parts) > 1 and len(heads) == len(set(heads))
    for part in parts:
        whole = graft(whole, part, part.rules, 0)
    assert parses(pack(whole), batch.lattice, batch.valid).all()
    assert admitted(batch, whole).bits == pytest.approx(before.bits, rel=0.01)


def test_the_users_rules_are_in_no_part(training, rules):
    rules = tuple(rule._replace(pinned=rule.head == START) for rule in rules)
    whole, parts = cut(rules, training.batch(), 4)
    assert parts and not any(START in part.heads for part in parts)
    assert whole[:2] == rules[:2]


@pytest.mark.parametrize("rate", [0, 1])
def test_only_crossover_grafts_parts(evolve, small, monkeypatch, rate):
    monkeypatch.setattr(default, "PARTED_BULK", 1)
    outcome = evolve(small, generations=12, crossover_rate=rate)
    for operator in ("part", "graft", "crossover"):
        assert (f"operators/{operator}/tries" in outcome.metrics) == bool(rate)


def test_a_language_of_more_kinds_of_token_gets_more_evidence():
    def tokens(words):
        rng = random.Random(0)
        texts = [" ".join(f"w{rng.randrange(words)}" for _ in range(8)) for _ in range(2500)]
        return training_on(texts).batch().tokens

    assert tokens(60) > 3 * tokens(8)
