import threading

import pytest

from evogram.clock import Clock


def test_once_time_is_up_a_mapper_that_never_answers_is_not_waited_for():
    clock, released = Clock(), threading.Event()
    with clock.until(0.01):
        assert clock.impatient(lambda work, tasks: released.wait())(abs, [-1, 2]) == [1, 2]
    released.set()


def test_until_then_its_answers_and_errors_come_through():
    spread = Clock().impatient(lambda work, tasks: [work(task) + 10 for task in tasks])
    assert spread(abs, [-1]) == [11]
    with pytest.raises(TypeError):
        spread(abs, ["text"])
