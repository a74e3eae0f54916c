"""Doing one job, wherever that is."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evogram.corpus import Corpus
from evogram.experiments.jobs import Job
from evogram.experiments.sources import Generated
from evogram.tracking import Receipt
from evogram.tracking.record import Closing, MemoryRecorder, Opening, Record, Step, Task

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton
    from evogram.grammar import Grammar

_ONE_AT_A_TIME = threading.Lock()
"""On a Dask worker with several threads, jobs would eat into each other's seconds."""


def learn_from(
    task: Task, source: Corpus | Generated, keywords: dict[str, Any]
) -> tuple[Grammar | Automaton, Receipt]:
    if task == "cfg":
        from evogram.learning import learn

        assert isinstance(source, Corpus)
        evolved = learn(source, **keywords)
        return evolved.grammar, evolved.receipt
    from evogram import dfa

    merged = dfa.learn(source if isinstance(source, Corpus) else dfa.problem(*source), **keywords)
    return merged.automaton, merged.receipt


def perform(job: Job, workers: int | None, checkpoints: Path | None, **options: Any) -> Receipt:
    keywords = {
        **job.settings.model_dump(exclude_defaults=True),
        **job.extras,
        **options,
        "workers": job.settings.workers or workers,
        "experiment": job.experiment,
        "name": job.name,
        "curve": True,
        "params": job.params,
        "tags": job.tags,
        "checkpoint": checkpoints and checkpoints / f"{job.key}.checkpoint.json",
    }
    return learn_from(job.task, job.source, keywords)[1]


def execute(
    job: Job, checkpoints: Path | None = None, stop: threading.Event | None = None
) -> Record:
    """Do a job of a sweep on one core, and return its record, also if it fails."""
    recorder = MemoryRecorder()
    try:
        with _ONE_AT_A_TIME:
            perform(job, 1, checkpoints, recorder=recorder, stop=stop)
    except Exception as error:
        return failure(job, str(error) or repr(error))
    return recorder.record


def failure(job: Job, cause: str) -> Record:
    settings = {name: str(value) for name, value in job.settings.model_dump().items()}
    opening = Opening(
        experiment=job.experiment,
        name=job.name,
        time=time.time(),
        params=settings | job.params,
        tags={"task": job.task, **job.tags},
        dataset="",
        digest="",
    )
    last = Step(step=0, time=time.time(), metrics={})
    closing = Closing(status="FAILED", last=last, tags={"error": cause}, files={}, previews={})
    return Record(opening=opening, steps=[], closing=closing)
