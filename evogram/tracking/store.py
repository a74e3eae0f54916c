"""The MLflow store: SQLite in the runs folder, or what MLFLOW_TRACKING_URI names."""

import json
import math
import socket
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import psutil

from evogram.errors import EvogramError
from evogram.tracking.environment import chosen_uri, prepare_environment, tracking_uri

prepare_environment()

# ruff: noqa: E402
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Experiment, InputTag, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.entities import PagedList

from evogram.tracking.database import prepare_database
from evogram.tracking.notes import NOTE, OWN_RUN, PRIVATE, report
from evogram.tracking.pyfunc import describe_model
from evogram.tracking.record import Closing, Opening, Record, Step

LONGEST_VALUE = 5000
LONGEST_DIGEST = 32
PAGE = 1000


class Store:
    def __init__(self, runs: Path) -> None:
        self.runs = runs.resolve()
        self.uri = tracking_uri(runs)
        if not chosen_uri():
            prepare_database(self.runs)
        self.client = MlflowClient(self.uri)
        self._experiments: dict[str, str] = {}

    def experiment(self, name: str) -> str:
        """The id of an experiment, created if need be and cleared of dead runs."""
        if name not in self._experiments:
            self._experiments[name] = self._find_or_create(name)
            self.close_dead_runs([self._experiments[name]])
        return self._experiments[name]

    def open(self, opening: Opening) -> str:
        writer = {"host": socket.gethostname(), "process": _identity(psutil.Process())}
        run = self.client.create_run(
            self.experiment(opening["experiment"]),
            start_time=_milliseconds(opening["time"]),
            tags={**_fitted(opening["tags"]), **writer, "mlflow.source.name": "evogram"},
            run_name=_fit(opening["name"])[:250],
        )
        run_id: str = run.info.run_id
        params = [Param(name, value) for name, value in _fitted(opening["params"]).items()]
        self.client.log_batch(run_id, params=params)
        if name := _fit(opening["dataset"])[:250]:
            source = json.dumps({"uri": name})
            dataset = Dataset(name, opening["digest"][:LONGEST_DIGEST], "local", source)
            context = InputTag("mlflow.data.context", "training")
            self.client.log_inputs(run_id, [DatasetInput(dataset, [context])])
        return run_id

    def log(self, run_id: str, steps: Sequence[Step], tags: Mapping[str, str] = {}) -> None:
        """MLflow would store infinity as 1.8e308, and so flatten the chart."""
        metrics = [
            Metric(name, value, _milliseconds(step["time"]), step["step"])
            for step in steps
            for name, value in step["metrics"].items()
            if math.isfinite(value)
        ]
        self.client.log_batch(run_id, metrics, tags=[RunTag(*t) for t in _fitted(tags).items()])

    def close(self, run_id: str, steps: Sequence[Step], closing: Closing) -> None:
        last = closing["last"]
        # Where a name and step occur twice, the final value is the one to keep.
        same = [step["metrics"] for step in (*steps, last) if step["step"] == last["step"]]
        last = {**last, "metrics": {name: value for one in same for name, value in one.items()}}
        steps = [step for step in steps if step["step"] != last["step"]]
        previews = {
            k: v for k, v in closing["previews"].items() if k != PRIVATE or not chosen_uri()
        }
        closing = {**closing, "previews": previews}
        note = closing["tags"].get(NOTE) or report(previews, last["metrics"])
        note = note.replace(OWN_RUN, f"&run_uuid={run_id}")
        self.log(run_id, [*steps, last], closing["tags"] | ({NOTE: note} if note else {}))
        if closing["files"] or closing["previews"]:
            self._log_files(run_id, closing)
        self.client.set_terminated(run_id, closing["status"], _milliseconds(last["time"]))

    def write(self, record: Record) -> str:
        """Log a whole run that has already ended."""
        run_id = self.open(record["opening"])
        self.close(run_id, record["steps"], record["closing"])
        return run_id

    def find(self, run_id: str) -> Run:
        try:
            return self.client.get_run(run_id)
        except MlflowException as error:
            if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                raise EvogramError(f"no run has the id {run_id!r}") from None
            raise

    def search(self, experiment_ids: list[str], status: str) -> list[Run]:
        return _every(partial(self.client.search_runs, experiment_ids, f"status = '{status}'"))

    def experiments(self) -> list[Experiment]:
        return _every(self.client.search_experiments)

    def close_dead_runs(self, experiment_ids: list[str]) -> None:
        """Mark as KILLED the runs of this machine whose process is gone."""
        for run in self.search(experiment_ids, "RUNNING"):
            tags = run.data.tags
            ours = tags.get("host") == socket.gethostname() and "process" in tags
            if ours and not _is_alive(tags["process"]):
                self.client.set_terminated(run.info.run_id, "KILLED")

    def _find_or_create(self, name: str) -> str:
        found = self.client.get_experiment_by_name(name)
        if found is None:
            remote = self.uri.startswith(("http", "databricks"))
            location = None if remote else (self.runs / "artifacts").as_uri()
            tags = {"mlflow.experimentKind": "custom_model_development"}
            try:
                return self.client.create_experiment(name, location, tags)
            except MlflowException:
                # Another process may have been quicker.
                if (found := self.client.get_experiment_by_name(name)) is None:
                    raise
        if found.lifecycle_stage == "deleted":
            # MLflow keeps a deleted experiment's name taken.
            self.client.restore_experiment(found.experiment_id)
            self.client.rename_experiment(found.experiment_id, f"{name} ({found.experiment_id})")
            self.client.delete_experiment(found.experiment_id)
            return self._find_or_create(name)
        return str(found.experiment_id)

    def _log_files(self, run_id: str, closing: Closing) -> None:
        files = closing["files"] | closing["previews"]
        if closing["files"]:
            name, text = next(iter(closing["files"].items()))
            model = {name: text, **describe_model(name, run_id)}
            files |= {f"model/{name}": text for name, text in model.items()}
        with tempfile.TemporaryDirectory() as staging:
            for name, text in files.items():
                Path(staging, name).parent.mkdir(exist_ok=True)
                Path(staging, name).write_bytes(text.encode(errors="backslashreplace"))
            self.client.log_artifacts(run_id, staging)


def _every[Entry](search: Callable[..., PagedList[Entry]]) -> list[Entry]:
    found: list[Entry] = []
    token = None
    while True:
        found += (page := search(max_results=PAGE, page_token=token))
        if not (token := page.token):
            return found


def _identity(process: psutil.Process) -> str:
    """A process id with its start, since ids are used again."""
    return f"{process.pid}@{process.create_time() - psutil.boot_time():.0f}"


def _is_alive(identity: str) -> bool:
    try:
        process = psutil.Process(int(identity.partition("@")[0]))
        return _identity(process) == identity and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error, ValueError:
        return False


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000)


def _fit(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()[:LONGEST_VALUE]


def _fitted(values: Mapping[str, str]) -> dict[str, str]:
    return {name: _fit(value) for name, value in values.items()}
