"""One run of a search, from its first event to its saved and recorded result."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol, Self

from evogram import __version__
from evogram.errors import EvogramError
from evogram.memory import require_room
from evogram.search import Checkpoint, Progress, SearchSettings
from evogram.terminal import reporting
from evogram.tracking.checkpoints import BUDGETS, Saved, load_checkpoint, owner_of, save_checkpoint
from evogram.tracking.folders import require_writable, save_result
from evogram.tracking.inputs import keep_examples
from evogram.tracking.live import LiveRecorder
from evogram.tracking.options import Options
from evogram.tracking.receipt import Receipt
from evogram.tracking.record import Closing, Opening, Recorder, Step
from evogram.tracking.signals import Stop, stopping_on_signals
from evogram.tracking.subject import Subject

log = logging.getLogger("evogram")

CHECKPOINT_SECONDS = 5.0
LEAST_ADDRESS_SPACE = {"cfg": 900 * 10**6, "dfa": 600 * 10**6}
DEFAULT_EXPERIMENTS = {"cfg": "grammars", "dfa": "automata"}


class Search[Outcome](Protocol):
    def prepare(self) -> None: ...

    def __iter__(self) -> Iterator[Progress]: ...

    def checkpoint(self) -> Checkpoint: ...

    def outcome(self) -> Outcome: ...


class Run[Settings: SearchSettings]:
    """Inside `with`: build a search, `drive` it, `save` its files, then `finish`."""

    def __init__(self, subject: Subject, settings: Settings, options: Options) -> None:
        self._created = time.monotonic()
        self._subject, self._options, self._given = subject, options, settings
        self._out = None if options.out is None else Path(options.out)
        self._checkpoint = None if options.checkpoint is None else Path(options.checkpoint)
        saved = self._checkpoint and load_checkpoint(self._checkpoint, subject, settings)
        self._history = saved.steps if saved else []
        self._seconds = saved.seconds if saved else 0.0
        self._costs: dict[str, float] = {}
        self._files: dict[str, str] = {}
        self._folder: Path | None = None
        self._recorder: Recorder | None = None
        self._signals = ExitStack()
        self.resumed: Checkpoint | None = saved.search if saved else None
        self.stop = options.stop or threading.Event()
        self.recorded = options.track or options.recorder is not None
        self.wants_files = self.recorded or options.keep or options.out is not None

    @property
    def settings(self) -> Settings:
        """The given settings, with the time that is left."""
        left = max(self._given.seconds - self._seconds, 1e-3)
        return self._given.model_copy(update={"seconds": left})

    def __enter__(self) -> Self:
        require_room(LEAST_ADDRESS_SPACE[self._subject.task])
        if self.recorded and not self._given.noise:  # A mistake in the file is no failed run.
            self._subject.corpus.check_labels()
        if self._out is not None:
            require_writable(self._out)
        if self._options.stop is None:
            self.stop = self._signals.enter_context(stopping_on_signals())
        if self.recorded:
            self._recorder = self._options.recorder or LiveRecorder(Path(self._options.runs))
            self._recorder.open(self._opening())
            for step, metrics in self._history:
                self._recorder.step(Step(step=step, time=time.time(), metrics=metrics))
        if self.resumed is not None:
            log.info("Resuming from %s, after %.0f s of search.", self._checkpoint, self._seconds)
        self._seconds += time.monotonic() - self._created  # seconds, for a million examples
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        with self._signals:
            if error is not None:
                if self._folder:
                    log.info("Saved in %s", self._folder)
                self._close(error, Step(step=0, time=time.time(), metrics={}), {}, {})
        # Ctrl-C asks for the result so far. Other signals ask for the process to end.
        cause = self.stop.cause if isinstance(self.stop, Stop) else None
        if self._options.stop is None and cause not in (None, signal.SIGINT):
            signal.raise_signal(cause)

    def drive[Outcome](
        self, search: Search[Outcome], watch: Callable[[int], None] | None = None
    ) -> Outcome:
        """Run a search to its end. The clock starts once its kernels are ready."""
        from evogram.compiled import announcing

        with announcing(log.info):
            search.prepare()
        began, cpu_before = time.monotonic() - self._seconds, time.process_time()
        due = self._seconds + CHECKPOINT_SECONDS
        with reporting(self._options.progress) as report:
            for progress in search:
                self._seconds = time.monotonic() - began
                self._note(progress)
                if watch:
                    watch(progress.step)
                report(f"generation {progress.step}: {progress.summary}", 0)
                if self._seconds >= due:
                    self._save_checkpoint(search)
                    due = time.monotonic() - began + CHECKPOINT_SECONDS
        if self.stop.is_set():
            self._seconds = time.monotonic() - began
            self._save_checkpoint(search)
        outcome = search.outcome()
        self._seconds = time.monotonic() - began
        if self.resumed is None and self._options.mapper is None:  # or part was spent elsewhere
            self._costs["cpu_seconds"] = time.process_time() - cpu_before
        return outcome

    def save(self, files: Mapping[str, str]) -> None:
        """Write the result's files at once, before anything else can go wrong."""
        self._files.update(files)
        if self._out or self._options.keep:
            runs = Path(self._options.runs)
            self._folder = save_result(self._files, self._out, runs, self._subject.corpus.name)

    def log_earlier(self, metric: str, values: Mapping[int, float]) -> None:
        """Add a metric to steps that have passed."""
        if self._recorder:
            for step, value in values.items():
                self._recorder.step(Step(step=step, time=time.time(), metrics={metric: value}))

    def finish(
        self,
        ended: str,
        generations: int,
        metrics: Mapping[str, float],
        previews: Callable[[], Mapping[str, str]] = dict,
        tags: Mapping[str, str] = {},
    ) -> Receipt:
        """Record the end. `previews` draws further artifacts, if the run is recorded."""
        final = _floats(
            {**metrics, **self._costs, "generations": generations, "seconds": self._seconds}
        )
        step = max([generations, *(step for step, _ in self._history[-1:])])
        last = Step(step=step, time=time.time(), metrics=final)
        run_id = None
        if self.recorded:
            run_id = self._close(None, last, {**tags, "ended": ended}, previews())
        wanted = self._out is not None or self._options.keep
        misplaced = wanted and (self._folder is None or self._out not in (None, self._folder))
        if self._checkpoint and ended != "stopped" and not misplaced:
            self._checkpoint.unlink(missing_ok=True)
        return Receipt(ended, generations, self._seconds, final, self._folder, run_id, misplaced)

    def _note(self, progress: Progress) -> None:
        metrics = _floats({**progress.metrics, "seconds": self._seconds})
        self._history.append((progress.step, metrics))
        if self._recorder:
            self._recorder.step(Step(step=progress.step, time=time.time(), metrics=metrics))

    def _close(
        self,
        error: BaseException | None,
        last: Step,
        tags: dict[str, str],
        previews: Mapping[str, str],
    ) -> str | None:
        recorder, self._recorder = self._recorder, None
        if recorder is None:
            return None
        closing = Closing(
            status="FINISHED", last=last, tags=tags, files=self._files, previews=dict(previews)
        )
        if isinstance(error, Exception):
            closing.update({"status": "FAILED", "tags": {"error": str(error) or repr(error)}})
        elif error is not None or tags["ended"] == "stopped":
            closing["status"] = "KILLED"
        return recorder.close(closing)

    def _opening(self) -> Opening:
        subject, corpus, options = self._subject, self._subject.corpus, self._options
        params = {"corpus": corpus.name, **subject.params, **self._given.model_dump()}
        tags = {"task": subject.task, "digest": corpus.digest, "version": __version__}
        if options.recorder is None:
            tags["examples"] = keep_examples(Path(options.runs), corpus)
        unusual = self._given.model_dump(exclude_defaults=True, exclude={*BUDGETS, "seed"})
        chosen = [f"{name}={value}" for name, value in unusual.items()]
        return Opening(
            experiment=options.experiment or DEFAULT_EXPERIMENTS[subject.task],
            name=options.name or " ".join([corpus.name, *chosen, f"seed={self._given.seed}"]),
            time=time.time(),
            params={name: str(value) for name, value in params.items()} | dict(options.params),
            tags={**tags, **options.tags},
            dataset=corpus.name,
            digest=corpus.digest,
        )

    def _save_checkpoint(self, search: Search[object]) -> None:
        if self._checkpoint is None:
            return
        owner, state = owner_of(self._subject, self._given), search.checkpoint()
        saved = Saved(owner=owner, seconds=self._seconds, steps=self._history, search=state)
        try:
            save_checkpoint(self._checkpoint, saved)
        except (OSError, EvogramError) as error:
            log.warning("going on without checkpoints: %s", error)
            self._checkpoint = None


def _floats(metrics: Mapping[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items()}
