import os
import threading

import pytest

from evogram.oracle.cache import CachedOracle
from evogram.oracle.command import CommandOracle


def test_each_text_is_asked_once():
    asked = []
    oracle = CachedOracle(lambda text: asked.append(text) or text == "a")
    assert oracle.ask(["a", "b", "a"]) == [True, False, True]
    assert oracle.ask(["b", "c"]) == [False, False]
    assert (asked, oracle.calls) == (["a", "b", "c"], 3)


@pytest.mark.parametrize("workers", [1, 3])
def test_the_budget_goes_to_the_first_texts(workers):
    oracle = CachedOracle(str.isalpha, workers=workers, budget=2)
    assert not oracle.exhausted
    assert oracle.ask(["a", "1", "b", "a"]) == [True, False, None, True]
    assert oracle.exhausted
    assert oracle.ask(["c", "1"]) == [None, False]


def test_asking_stops_when_told():
    oracle = CachedOracle(str.isalpha)
    assert oracle.ask(["a", "b", "c"], until=lambda: oracle.calls == 2) == [True, True, None]


@pytest.mark.parametrize("workers", [None, 1])
def test_a_function_stays_on_the_asking_thread(workers):
    here = threading.get_ident()
    oracle = CachedOracle(lambda _: threading.get_ident() == here, workers=workers)
    assert oracle.ask(list("abcd")) == [True] * 4


def test_workers_call_side_by_side():
    meeting = threading.Barrier(2, timeout=30)
    oracle = CachedOracle(lambda _: meeting.wait() >= 0, workers=2)
    assert oracle.ask(["a", "b"]) == [True, True]


def test_a_command_answers_in_the_order_asked():
    texts = ["sleep 0.2", "false", "true"]
    with CommandOracle("sh {}") as check:
        oracle = CachedOracle(check, workers=3)
        assert oracle.ask(texts) == [True, False, True]
    assert list(oracle.answers) == texts


def test_an_exception_is_a_crash():
    oracle = CachedOracle(lambda text: int(text) > 0)
    assert oracle.ask(["1", "x"]) == [True, False]
    assert oracle.failures == {"x": "crash"}
    assert isinstance(oracle.first_error, ValueError)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_a_command_gets_only_the_cores_that_this_process_may_use():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        with CommandOracle("true") as command:
            assert CachedOracle(command, workers=None).workers == 1
    finally:
        os.sched_setaffinity(0, allowed)
