import itertools
import json
import random
import threading

import pytest

import evogram
from evogram.oracle.cache import CachedOracle
from evogram.oracle.command import CommandOracle

NUMBERS = [str(number) for number in range(1000)]


def dying(check, after, into=False):
    calls = itertools.count()
    return lambda text: check(text) if next(calls) < after else into


@pytest.mark.parametrize("workers", [1, 3])
def test_a_dead_oracles_answers_are_dropped_and_it_is_asked_no_more(workers):
    oracle = CachedOracle(dying(str.isdecimal, 40), workers=workers)
    assert False not in oracle.ask(NUMBERS)
    assert "now rejects '0', which it accepted" in str(oracle.fault)
    assert oracle.exhausted and oracle.calls < 100


def test_an_answer_does_not_vouch_for_a_refusal_that_came_after_it():
    has_died = threading.Event()

    def check(text):
        if text == "2":
            has_died.set()
            return True
        if text == "1":
            has_died.wait(60)
        return not has_died.is_set()

    oracle = CachedOracle(check, workers=2)
    oracle.ask(["0"]), oracle.ask(["1", "2"]), oracle.ask_again("0")
    assert oracle.fault and oracle.answers == {"0": True, "2": True}


def test_an_oracle_that_comes_to_accept_everything_is_found_out():
    oracle = CachedOracle(dying(lambda text: text[-1] == "0", 40, into=True))
    for text in NUMBERS:
        oracle.ask([text])
    assert "now accepts '1'" in str(oracle.fault)


def test_one_error_in_twenty_calls_is_found_out():
    rng, found = random.Random(0), 0
    for _ in range(20):
        oracle = CachedOracle(lambda _: rng.random() > 0.05)
        oracle.ask(NUMBERS)
        found += not oracle.is_sound()
    assert found >= 18


def test_a_sound_oracle_is_asked_few_more_questions():
    oracle = CachedOracle(lambda text: text[-1] == "0")
    assert None not in oracle.ask(NUMBERS)
    assert oracle.is_sound() and 1000 < oracle.calls < 1100


@pytest.mark.parametrize(
    ("then", "cause"), [("sleep 9", "now hangs on"), ("echo no $0 here >&2; false", "no ... here")]
)
def test_a_command_that_stops_working_is_quoted_without_its_arguments(tmp_path, then, cause):
    script = f"test ! -e {tmp_path}/dead || {{ {then}; }}"
    with CommandOracle(f"sh -c '{script}' hunter2", timeout=60) as check:
        oracle = CachedOracle(check)
        assert oracle.ask(["a"]) == [True]
        (tmp_path / "dead").touch()
        check.timeout = 0.1 if "sleep" in then else 60
        assert set(oracle.ask(NUMBERS)) == {None}
    assert cause in str(oracle.fault) and not oracle.failures


@pytest.mark.parametrize("after", [3, 120])
def test_a_run_ends_with_the_cause_and_keeps_a_sound_grammar(tmp_path, after):
    samples = ["[1, 2]", "[[], [3]]", "[true, [null]]", '{"a": [4]}']
    corpus = evogram.Corpus("lists", "text", tuple(map(evogram.Example, samples)))
    oracle = dying(lambda text: json.loads(text) is not ..., after)
    with pytest.raises(evogram.OracleFailure, match="which it accepted before") as raised:
        evogram.learn(corpus, oracle=oracle, track=False, workers=1, out=tmp_path)
    assert evogram.load(tmp_path) == raised.value.grammar
    assert all(map(raised.value.grammar.accepts, samples))
