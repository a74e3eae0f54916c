"""Work spread over a Dask cluster, whose workers may join and leave at any time."""

import logging
import operator
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from weakref import WeakSet

from evogram.errors import EvogramError
from evogram.experiments.execution import execute, failure
from evogram.experiments.jobs import Job
from evogram.tracking.record import Record

log = logging.getLogger("evogram")

CONNECT_SECONDS = 10
POLL_SECONDS = 0.25
SPARE_JOBS = 2
"""How many jobs each worker has waiting. More would only fill its memory."""
_dismissed: WeakSet[Any] = WeakSet()
"""Clients that were closed on purpose. A search that ran out of time may have left tasks there."""


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client for the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise EvogramError("a scheduler needs Dask: install evogram's `dask` extra") from None
    for name in ("distributed", "distributed.client"):  # They log tracebacks and lost keys.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EvogramError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield client
        finally:
            _dismissed.add(client)


def submit(client: Any, calls: Sequence[Callable[[], object]]) -> list[Any]:
    """Calls travel whole: Dask would otherwise search their arguments for keys of its own."""
    return list(client.map(operator.call, calls, pure=False))


def wait_briefly(client: Any, futures: Sequence[Any], until: str) -> None:
    from distributed import wait

    # A time-out or a lost task; the futures' status tells which.
    with client.as_current(), suppress(TimeoutError, CancelledError):
        wait(futures, timeout=POLL_SECONDS, return_when=until)


def count_workers(client: Any) -> int | None:
    """None if the scheduler is gone."""
    with suppress(OSError):
        if client.status == "running":
            return len(client.nthreads())
    return None


def run_on_cluster(address: str, jobs: Sequence[Job], stop: threading.Event) -> Iterator[Record]:
    """Dask gives the job of a worker that leaves to another."""
    waiting = deque(jobs)
    running: dict[Any, Job] = {}
    told = False
    with connect(address) as client:
        while (waiting or running) and not stop.is_set():
            workers = count_workers(client)
            if workers is None:
                raise EvogramError("the scheduler is gone; run this again to do what is missing")
            if not workers and not told:
                told = True
                log.info("Waiting for a worker to join %s", address)
            while waiting and len(running) < SPARE_JOBS * max(workers, 1):
                job = waiting.popleft()
                running[submit(client, [partial(execute, job)])[0]] = job
            wait_briefly(client, list(running), "FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                job = running.pop(future)
                try:
                    record = future.result()
                except Exception as error:
                    record = failure(job, str(error) or repr(error))
                yield record


class DaskMapper:
    """Runs a search's tasks on the cluster, and here whenever the cluster cannot.

    Tasks are pure, so the answers do not depend on where they ran, or how often.
    """

    def __init__(self, client: Any) -> None:
        self._client = client
        self._warned = False

    def __call__[Task, Answer](
        self, work: Callable[[Task], Answer], tasks: Sequence[Task]
    ) -> list[Answer]:
        calls = [partial(work, task) for task in tasks]
        if not self._has_workers():
            return [call() for call in calls]
        futures = submit(self._client, calls)
        while True:
            wait_briefly(self._client, futures, "ALL_COMPLETED")
            if all(future.done() for future in futures) or not self._has_workers():
                return list(map(self._answer, futures, calls, strict=True))

    def _answer[Answer](self, future: Any, call: Callable[[], Answer]) -> Answer:
        if future.done():
            try:
                answer: Answer = future.result(timeout=CONNECT_SECONDS)
                return answer
            except Exception as error:  # If the task is at fault, it fails again below.
                self._warn(f"a task failed on the cluster ({error!r})")
        return call()

    def _has_workers(self) -> bool:
        count = count_workers(self._client)
        if not count:
            self._warn("the scheduler is gone" if count is None else "the cluster has no workers")
        return bool(count)

    def _warn(self, cause: str) -> None:
        if not self._warned and self._client not in _dismissed:
            self._warned = True
            log.warning("%s; this machine does the work that the cluster cannot", cause)
