"""Shares the time limit out among the stages of a run."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator

from evogram.search import Ending

GRACE = 0.02  # of the limit, for which a stage goes on once the oracle is no longer asked
REPORT_SECONDS = 1.0


class Schedule:
    def __init__(self, seconds: float, stop: threading.Event) -> None:
        self._seconds, self._stop = seconds, stop
        self._began = self._due = self._reported = time.monotonic()
        self.cut: Ending | None = None
        """What has cut a stage short, if anything."""

    def until(self, share: float) -> None:
        """Let the next stage run until this share of the limit has passed."""
        self._due = self._began + share * self._seconds

    def grant(self, portion: float, share: float) -> None:
        """Give the next stage a portion of what is left until this share of the limit."""
        now = time.monotonic()
        self._due = now + portion * (self._began + share * self._seconds - now)

    def is_over(self) -> bool:
        if self._stop.is_set():
            self.cut = "stopped"
        elif time.monotonic() > self._due:
            self.cut = "time"
        else:
            return False
        return True

    def has_spare(self, seconds: float) -> bool:
        """For work that may be left undone without changing the result."""
        return not self._stop.is_set() and time.monotonic() + seconds < self._due

    def paced(self, steps: Iterable[object]) -> Iterator[None]:
        """Take steps while there is time, and yield whenever a report is due."""
        for _ in steps:
            if self.is_over() and not self.has_spare(-GRACE * self._seconds):
                if isinstance(steps, Generator):
                    steps.close()
                return
            if time.monotonic() > self._reported + REPORT_SECONDS:
                self._reported = time.monotonic()
                yield
