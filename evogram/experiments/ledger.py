"""Which runs of an experiment are done, so that each is recorded exactly once.

A run that has ended goes to a file first, and to MLflow second. Whenever the process is killed,
the next start finds the run in one or the other.
"""

import hashlib
import json
import logging
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from evogram.errors import EvogramError, InputError
from evogram.files import write_atomically
from evogram.tracking.environment import chosen_uri, database, store_errors
from evogram.tracking.folders import require_writable, save_result, slug
from evogram.tracking.reading import reading_runs
from evogram.tracking.record import Record

if TYPE_CHECKING:
    from evogram.tracking.store import Store

log = logging.getLogger("evogram")

PENDING = "*.ended-v1.json"


def finished_keys(runs: Path, experiment: str) -> set[str]:
    """The keys of the jobs that have a finished run, in MLflow or on its way there."""
    pending = []
    for path in _workspace(runs, experiment).glob(PENDING):
        with suppress(FileNotFoundError):  # A sweep that is going on has just moved it to MLflow.
            pending.append(_finished_key(_read(path)))
    return set(filter(None, pending)) | _recorded_keys(runs, experiment)


class Ledger:
    """Inside `with`, this process alone runs the experiment, and a thread writes to MLflow."""

    def __init__(self, runs: Path, experiment: str) -> None:
        self._runs, self._experiment = runs, experiment
        self._error: EvogramError | None = None
        self.folder = _workspace(runs, experiment)
        """Holds the runs on their way to MLflow, and the checkpoints of unfinished ones."""

    def __enter__(self) -> Self:
        require_writable(self.folder)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.folder / "lock", timeout=0))
            except Timeout:
                raise EvogramError(f"{self._experiment} is being run by another process") from None
            self.done = _recorded_keys(self._runs, self._experiment)
            self._writer = stack.enter_context(ThreadPoolExecutor(1))
            self._writer.submit(self._write, None)
            self._recover()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._stack.close()
        if self._error and kind is None:
            raise EvogramError(
                f"{self._error}. No run is lost: they wait in {self.folder},"
                " and the same command records them once the store works"
            )

    def add(self, record: Record) -> None:
        path = self.folder / PENDING.replace("*", uuid.uuid4().hex)
        try:
            write_atomically(path, json.dumps(record))
        except EvogramError:
            name, files = record["opening"]["name"], record["closing"]["files"]
            if files and (folder := save_result(files, None, self._runs, name)):
                log.warning("%s is not recorded; its result is in %s", name, folder)
            raise
        self._writer.submit(self._write, path)

    def _recover(self) -> None:
        for path in sorted(self.folder.glob(PENDING)):
            key = _finished_key(_read(path))
            if key in self.done:
                path.unlink()
                continue
            self.done |= {key} if key else set()
            self._writer.submit(self._write, path)

    @cached_property
    def _store(self) -> Store:
        from evogram.tracking.store import Store

        return Store(self._runs)

    def _write(self, path: Path | None) -> None:
        """Move a run to MLflow. With no path, only open the store, which closes dead runs."""
        if self._error:
            return
        try:
            with store_errors(self._runs):
                self._store.experiment(self._experiment)
                if path:
                    self._store.write(_read(path))
                    path.unlink()
        except EvogramError as error:
            self._error = error
            log.warning("%s; the runs go on", error)


def _workspace(runs: Path, experiment: str) -> Path:
    digest = hashlib.sha256(ascii(experiment).encode()).hexdigest()[:8]
    return runs / "pending" / f"{slug(experiment)}-{digest}"


def _recorded_keys(runs: Path, experiment: str) -> set[str]:
    if not chosen_uri() and not database(runs).exists():
        return set()
    with reading_runs(runs) as reader:
        found = reader.experiments().get(experiment)
        return {run.tags.get("job", "") for run in reader.finished(found)} if found else set()


def _read(path: Path) -> Record:
    try:
        record: Record = json.loads(path.read_bytes())
        _finished_key(record)
    except ValueError, LookupError, TypeError:
        raise InputError(path, None, "damaged; delete it to have its run done again") from None
    return record


def _finished_key(record: Record) -> str | None:
    return record["opening"]["tags"]["job"] if record["closing"]["status"] == "FINISHED" else None
