"""Tells kernels, through one shared flag, that time is up or that the user wants to stop."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

POLL_SECONDS = 0.02


class Clock:
    def __init__(self) -> None:
        self.halt = np.zeros(1, np.int64)
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def is_over(self) -> bool:
        return bool(self.halt[0])

    @contextmanager
    def until(self, seconds: float, stop: threading.Event | None = None) -> Iterator[None]:
        """Raise the flag once `seconds` have elapsed or `stop` is set, and when the block ends."""
        ended = threading.Event()

        def is_due() -> bool:
            return self.elapsed >= seconds or (stop is not None and stop.is_set())

        def watch() -> None:
            while not ended.wait(POLL_SECONDS) and not is_due():
                pass
            self.halt[0] = 1

        self.halt[0] = is_due()
        watcher = threading.Thread(target=watch, name="evogram-clock", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
