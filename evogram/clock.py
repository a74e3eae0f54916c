"""Tells kernels, through one shared flag, that time is up or that the user wants to stop."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from evogram.search import Mapper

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

    def impatient(self, mapper: Mapper) -> Mapper:
        """Tasks elsewhere cannot see the flag. Once it is up, do them here, where they can."""

        def spread[Task, Answer](
            work: Callable[[Task], Answer], tasks: Sequence[Task]
        ) -> list[Answer]:
            answers: Future[list[Answer]] = Future()

            def fetch() -> None:
                try:
                    answers.set_result(list(mapper(work, tasks)))
                except BaseException as error:
                    answers.set_exception(error)

            # Unlike an executor's thread, a daemon does not hold up the end of the process.
            threading.Thread(target=fetch, name="evogram-mapper", daemon=True).start()
            while not self.is_over():
                if wait([answers], POLL_SECONDS).done:
                    return answers.result()
            return [work(task) for task in tasks]

        return spread
