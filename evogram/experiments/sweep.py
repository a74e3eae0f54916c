"""Runs what is missing of an experiment."""

import logging
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from evogram.cores import usable_cores
from evogram.corpus import Corpus
from evogram.experiments.cluster import DaskMapper, connect, run_on_cluster
from evogram.experiments.execution import perform
from evogram.experiments.jobs import Job
from evogram.experiments.ledger import Ledger
from evogram.experiments.workers import run_in_workers
from evogram.terminal import reporting
from evogram.tracking.inputs import keep_examples
from evogram.tracking.record import Record

log = logging.getLogger("evogram")


class Tally(NamedTuple):
    finished: int
    earlier: int
    failed: int
    left: int


def run_sweep(
    jobs: Sequence[Job],
    runs: Path,
    stop: threading.Event,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Tally:
    """Do the jobs that have no finished run, `workers` at a time or on a scheduler's workers.

    An experiment of one run gets all the workers, and is recorded while it goes on.
    """
    with Ledger(runs, jobs[0].experiment) as ledger, ExitStack() as stack:
        missing = [job for job in jobs if job.key not in ledger.done]
        if not missing:
            statuses: Counter[str] = Counter()
        elif len(jobs) == 1:
            mapper = DaskMapper(stack.enter_context(connect(scheduler))) if scheduler else None
            options = {"runs": runs, "stop": stop, "progress": progress, "mapper": mapper}
            receipt = perform(jobs[0], workers or None, ledger.folder, keep=True, **options)
            log.info("Saved in %s", receipt.folder)
            statuses = Counter(["KILLED" if receipt.ended == "stopped" else "FINISHED"])
        else:
            missing = _with_kept_examples(missing, runs)
            records: Iterable[Record]
            if scheduler:
                records = run_on_cluster(scheduler, missing, stop)
            else:
                count = min(workers or _workers_that_fit(jobs), len(missing))
                done = run_in_workers(count, missing, ledger.folder, stop)
                records = stack.enter_context(closing(done))
            statuses = _collect(records, ledger, len(missing), progress)
    finished, failed = statuses["FINISHED"], statuses["FAILED"]
    return Tally(finished, len(jobs) - len(missing), failed, len(missing) - finished - failed)


def _workers_that_fit(jobs: Sequence[Job]) -> int:
    return max(1, usable_cores() // max(job.settings.workers or 1 for job in jobs))


def _with_kept_examples(jobs: Sequence[Job], runs: Path) -> list[Job]:
    corpora = {id(job.source): job.source for job in jobs if isinstance(job.source, Corpus)}
    tags = {key: {"examples": keep_examples(runs, corpus)} for key, corpus in corpora.items()}
    return [job._replace(tags=job.tags | tags.get(id(job.source), {})) for job in jobs]


def _collect(records: Iterable[Record], ledger: Ledger, total: int, shown: bool) -> Counter[str]:
    statuses: Counter[str] = Counter()
    with reporting(shown, total) as report:
        report(f"0/{total} runs", 0)
        for record in records:
            ledger.add(record)
            name, end = record["opening"]["name"], record["closing"]
            statuses[end["status"]] += 1
            if end["status"] == "FAILED":
                log.warning("%s failed: %s", name, end["tags"]["error"])
            done = statuses.total() - statuses["KILLED"]
            report(f"{done}/{total} runs, last: {name}", done)
    return statuses
