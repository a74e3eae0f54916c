"""Ctrl-C and SIGTERM as a request to stop, so that the best result so far is kept."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, *filter(None, [getattr(signal, "SIGHUP", None)]))
ECHO_SECONDS = 0.5
"""Launchers such as `uv run` and `timeout` pass on a signal that also reaches us directly."""


class Stop(threading.Event):
    """An event that remembers which signal set it."""

    cause: int | None = None


def heeded_signals() -> list[signal.Signals]:
    """The stopping signals, except those that are ignored on purpose, as under `nohup`."""
    return [n for n in STOPPING_SIGNALS if signal.getsignal(n) not in (signal.SIG_IGN, None)]


@contextmanager
def stopping_on_signals() -> Iterator[Stop]:
    """Set an event at the first signal. A second Ctrl-C raises KeyboardInterrupt."""
    stop = Stop()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return
    first = 0.0

    def handle(number: int, _: FrameType | None) -> None:
        nonlocal first
        if stop.cause is None:
            stop.cause, first = number, time.monotonic()
            stop.set()
        elif number == signal.SIGINT and time.monotonic() - first > ECHO_SECONDS:
            raise KeyboardInterrupt

    before = {number: signal.signal(number, handle) for number in heeded_signals()}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
