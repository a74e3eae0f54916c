import itertools
import json
import math
from collections import Counter
from pathlib import Path

import pytest

from evogram import dfa
from evogram.errors import InputError

# Both states allow everything, so only the frequencies tell them apart.
MOODY = dfa.Automaton(
    ("a", "b"),
    ({"a": 1, "b": 0}, {"a": 0, "b": 1}),
    frozenset({0, 1}),
    counts=({"a": 70, "b": 10}, {"a": 10, "b": 40}),
    stops=(20, 50),
)
SESSIONS = ["open read close"] * 60 + ["open read read close"] * 30 + ["open write close"] * 2


def learn(texts):
    sample = dfa.sample_of(text.split() for text in texts)
    return dfa.learn(sample, track=False, workers=1)


def test_counts_are_those_of_running_every_valid_line():
    problem = dfa.problem(8, 300)
    automaton = dfa.learn(problem, method="edsm", track=False).automaton
    uses, stops = Counter(), Counter()
    for example in (example for example in problem.examples if example.valid):
        state = 0
        for symbol in example.text.split():
            uses[state, symbol] += 1
            state = automaton.transitions[state][symbol]
        stops[state] += 1
    assert Counter({(s, a): automaton.counts[s][a] for s, a, _ in automaton.edges()}) == uses
    assert Counter(dict(enumerate(automaton.stops))) == stops


def test_samples_and_the_grammar_follow_the_counts():
    assert MOODY.sample(2000).count("a") / 2000 == pytest.approx(0.7 * 0.5, abs=0.03)
    assert MOODY.to_grammar().bits("a b") == pytest.approx(-math.log2(0.7 * 0.4 * 0.5))
    assert "a 70%" in MOODY.export("dot") and "ends 50%" in MOODY.export("svg")


def test_states_that_differ_only_in_their_probabilities_are_found_and_kept():
    result = learn(MOODY.sample(3000))
    assert result.automaton == MOODY
    assert result.automaton.surprise("ab") == pytest.approx(MOODY.surprise("ab"), abs=0.2)
    fitted = result.automaton.perplexity(text.split() for text in MOODY.sample(3000))
    assert result.metrics["perplexity"] == pytest.approx(fitted, rel=1e-3)
    one = MOODY.minimal()
    assert (one.counts, one.stops) == (({"a": 80, "b": 50},), (70,))


def test_copying_a_log_adds_no_evidence():
    texts = MOODY.sample(300)
    assert learn(texts * 20).automaton == learn(texts).automaton


@pytest.mark.parametrize("counted", [{}, {"counts": ({"a": 9}, {"b": 0}), "stops": (9, 0)}])
def test_surprise_is_a_distribution_over_all_strings_but_the_language_stays(counted):
    automaton = dfa.Automaton(("a", "b"), ({"a": 1}, {"b": 0}), frozenset({0}), **counted)
    for prefix in itertools.chain(*(itertools.product("ab?", repeat=n) for n in range(4))):
        steps = [automaton.surprises([*prefix, symbol])[-2] for symbol in "ab?"]
        assert sum(2**-bits for bits in [*steps, automaton.surprises(prefix)[-1]]) == pytest.approx(
            1
        )
    assert automaton.surprise("ab") < automaton.surprise("bb") < math.inf
    assert automaton.to_grammar().accepts("a b") and not automaton.to_grammar().accepts("b b")


def test_counts_are_saved_and_checked():
    loaded = dfa.Automaton.from_json(MOODY.to_json())
    assert (loaded.counts, loaded.stops) == (MOODY.counts, MOODY.stops)
    for damage in {"stops": [1]}, {"stops": [1, -1]}, {"counts": [{"a": 1}, {}]}, {"counts": None}:
        with pytest.raises(InputError, match="a whole number for each transition"):
            dfa.Automaton.from_json(json.dumps(json.loads(MOODY.to_json()) | damage))


def test_score_ranks_traces_and_points_at_the_odd_step(command):
    learn(SESSIONS).automaton.save("a.json")
    Path("new.txt").write_text("open read close\nopen write close\nopen drop close\nopen read\n")
    ran = command("dfa", "score", "a.json", "new.txt", "--top", 3)
    rows = [line.split("\t") for line in ran.out.splitlines()]
    assert [row[1] for row in rows] == ["line 3", "line 4", "line 2"]
    assert rows[0][2:] == ["step 2: 'drop' is not allowed", "open drop close"]
    assert rows[1][2] == "step 3: the end is not allowed"
    assert rows[2][2].startswith("step 2: 'write' takes 5.")
    ran = command("dfa", "score", "a.json", "new.txt", "--json", "--by", "step")
    last = json.loads(ran.out.splitlines()[-1])
    assert (last["line"], last["accepted"]) == (1, True)


def test_evaluate_gives_perplexity(command):
    MOODY.save("a.json")
    Path("test.txt").write_text("a b\n")
    figures = json.loads(command("evaluate", "a.json", "test.txt", "--json").out)
    assert figures["perplexity"] == pytest.approx((0.7 * 0.4 * 0.5) ** (-1 / 3), rel=0.01)
