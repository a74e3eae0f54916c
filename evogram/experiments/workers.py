"""A sweep's runs in processes on this machine. They log nothing, as SQLite wants one writer."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from multiprocessing.connection import Connection
from pathlib import Path

from evogram.experiments.cluster import POLL_SECONDS
from evogram.experiments.execution import execute, failure
from evogram.experiments.jobs import Job
from evogram.memory import collect_seldom
from evogram.terminal import note
from evogram.tracking.record import Record
from evogram.tracking.signals import stopping_on_signals

_stop: threading.Event
_for_life = ExitStack()
"""Both are a worker's own."""


def run_in_workers(
    count: int, jobs: Sequence[Job], checkpoints: Path, stop: threading.Event
) -> Generator[Record]:
    """Each job's record as it ends.

    Each worker is a pool of its own, because a process that dies fails all the jobs of its pool.
    """
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    waiting, records = deque(jobs), list[Record]()
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[Record], tuple[Job, ProcessPoolExecutor]] = {}
    with lifeline, our_end, ExitStack() as ending:
        while True:
            # New jobs go out first, so that no core idles while the records are logged.
            while waiting and len(running) < count and not stop.is_set():
                if not idle:
                    idle.append(ProcessPoolExecutor(1, context, _begin, (lifeline,)))
                    ending.callback(idle[0].kill_workers)
                worker = idle.pop()
                try:
                    running[worker.submit(_do, waiting[0], checkpoints)] = waiting[0], worker
                except BrokenProcessPool:  # it died between two jobs
                    continue
                waiting.popleft()
            yield from records
            if not running:
                return
            if stop.is_set():
                our_end.close()  # Each saves its best result and a checkpoint.
            records = []
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                if error := future.exception():
                    died = isinstance(error, BrokenProcessPool)
                    records.append(failure(job, "its process died" if died else repr(error)))
                    continue
                records.append(record := future.result())
                if record["closing"]["status"] == "KILLED":  # It would stop every later job.
                    worker.kill_workers()
                else:
                    idle.append(worker)


def _begin(lifeline: Connection) -> None:
    global _stop
    collect_seldom()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _stop = _for_life.enter_context(stopping_on_signals())
    threading.Thread(target=_follow_parent, args=[lifeline], daemon=True).start()


def _follow_parent(lifeline: Connection) -> None:
    """Stop the run when the parent lets go of the line, and end when the parent does."""
    lifeline.poll(None)
    _stop.set()
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: Job, checkpoints: Path) -> Record:
    from evogram.compiled import announcing

    with announcing(note):
        return execute(job, checkpoints, _stop)
