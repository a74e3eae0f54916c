"""Where a sweep's runs are done: in processes on this machine, or on a Dask cluster.

Both give each job's record as it ends. They log nothing, as SQLite wants one writer.
"""

import logging
import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from evogram.errors import EvogramError
from evogram.experiments.cluster import POLL_SECONDS, connect, count_workers, submit, wait_briefly
from evogram.experiments.execution import execute, failure
from evogram.experiments.jobs import Job
from evogram.memory import collect_seldom
from evogram.terminal import note
from evogram.tracking.record import Record
from evogram.tracking.signals import stopping_on_signals

log = logging.getLogger("evogram")

SPARE_JOBS = 2
"""How many jobs each of a cluster's workers has waiting. More would only fill its memory."""


class Lane:
    """A process that does one job after another. If it dies, it takes only its own job along."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, other_end = context.Pipe()
        self.process = context.Process(target=_work, args=[other_end], daemon=True)
        self.process.start()
        other_end.close()

    def give(self, job: Job, checkpoints: Path) -> None:
        self.job = job
        if self.connection.closed:
            self._start()
        with suppress(OSError):  # `take` reports a dead process.
            self.connection.send((job, checkpoints))

    def take(self) -> Record:
        job, self.job = self.job, None
        assert job is not None
        try:
            record: Record = self.connection.recv()
        except EOFError, OSError:
            self.close()
            return failure(job, f"its process died with status {self.process.exitcode}")
        if record["closing"]["status"] == "KILLED":  # It would stop every later job at once.
            self.close()
        return record

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _work(connection: Connection) -> None:
    collect_seldom()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with stopping_on_signals() as stop, suppress(EOFError, OSError, KeyboardInterrupt):
        from evogram.compiled import announcing

        with announcing(note):
            while True:
                job, checkpoints = connection.recv()
                connection.send(execute(job, checkpoints, stop))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_in_lanes(
    lanes: Sequence[Lane], jobs: Sequence[Job], checkpoints: Path, stop: threading.Event
) -> Iterator[Record]:
    waiting = deque(jobs)
    records: list[Record] = []
    told = False
    while True:
        # New jobs go out first, so that no core idles while the records are logged.
        for lane in lanes:
            if lane.job is None and waiting and not stop.is_set():
                lane.give(waiting.popleft(), checkpoints)
        yield from records
        busy = [lane for lane in lanes if lane.job]
        if not busy:
            return
        if stop.is_set() and not told:
            told = True
            for lane in busy:
                lane.process.terminate()  # It saves its best result and a checkpoint.
        ready = wait([lane.connection for lane in busy], POLL_SECONDS)
        records = [lane.take() for lane in busy if lane.connection in ready]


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
