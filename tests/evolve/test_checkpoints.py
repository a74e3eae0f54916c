import json
import random
import threading

import numpy as np

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, START
from evogram.evolve.checkpoints import described, restored
from evogram.evolve.control import ControlModule
from evogram.evolve.seeding import seeded
from evogram.grammar import TokenClass
from evogram.grammar.patterns import chars
from evogram.lexical.lexicon import Lexicon

DIGIT, LETTER = TokenClass("digit", chars("0-9")), TokenClass("letter", chars("a-z"))


def test_features_are_restored_by_name():
    before, after = ControlModule(["a", "b"], 9, 2), ControlModule(["new", "b", "a"], 9, 2)
    before.observe(np.array([[1, 2]]), np.array([True]))
    after.restore(json.loads(json.dumps(before.state())))
    assert after.history.tolist() == [[0, 2, 1, 1, 1]]


def test_terminals_are_restored_by_name():
    def rule(symbol):
        return [START, [[symbol, 0, 0]], 1, False]

    before, after = (
        Lexicon(["b"], None, given=[LETTER, DIGIT]),
        Lexicon(["a b"], None, given=[DIGIT]),
    )
    genome = {"rules": [rule(FIRST_CLASS), rule(FIRST_CLASS + 1), rule(FIRST_LITERAL)]}
    saved = described({"population": [genome], "hall": [], "preset": {}}, before)
    (back,) = restored(saved, after)["population"]
    assert back["rules"] == [rule(FIRST_CLASS), rule(after.literal("b"))]


def test_a_search_and_another_thread_do_not_share_random_numbers():
    theirs, plain = [], random.random
    random.seed(1)
    with seeded("a"):
        first = random.random()
        other = threading.Thread(target=lambda: theirs.append(random.random()))
        other.start(), other.join()
        second = random.random()
    own = random.Random("a")
    assert [first, second] == [own.random(), own.random()]
    assert theirs == [random.Random(1).random()] and random.random is plain
