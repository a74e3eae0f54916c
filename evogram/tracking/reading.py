"""Recorded runs, read back in bulk."""

import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol

from evogram.errors import EvogramError
from evogram.tracking.environment import chosen_uri, database, store_errors
from evogram.tracking.options import refuse_unknown

Curve = list[tuple[float, float]]
COMPARED = " compared"
"""An experiment's comparisons are logged to another, which has this after its name."""
MOST_IDS = 500


@dataclass(frozen=True)
class Recorded:
    run_id: str
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    """The last value of each."""


class Reader(Protocol):
    def experiments(self) -> dict[str, str]:
        """Ids by name."""

    def latest(self) -> str | None:
        """The id of the experiment with the newest run, comparisons aside."""

    def finished(self, experiment_id: str, status: str = "FINISHED") -> list[Recorded]:
        """The runs that ended so, oldest first."""

    def curves(self, run_ids: Sequence[str], metric: str) -> dict[str, Curve]: ...


@contextmanager
def reading_runs(runs: Path) -> Iterator[Reader]:
    require_store(runs)
    with store_errors(runs):
        if chosen_uri():
            yield _ThroughMlflow(runs)
        else:
            with closing(sqlite3.connect(database(runs), timeout=20)) as connection:
                yield _ThroughSqlite(connection)


def require_store(runs: Path) -> None:
    if not chosen_uri() and not database(runs).exists():
        raise EvogramError(f"no runs are recorded in {runs}; --runs names another folder")


def find_experiment(reader: Reader, name: str) -> str:
    experiments = reader.experiments()
    refuse_unknown([name], experiments, "experiment")
    return experiments[name]


class _ThroughSqlite:
    """Plain queries read a thousand runs in less time than MLflow takes to import."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def experiments(self) -> dict[str, str]:
        rows = self._execute(
            "SELECT e.name, e.experiment_id FROM experiments e JOIN runs USING (experiment_id)"
            " WHERE e.lifecycle_stage = 'active' GROUP BY 2 ORDER BY max(start_time)"
        )
        return {name: str(number) for name, number in rows}

    def latest(self) -> str | None:
        ids = [number for name, number in self.experiments().items() if not name.endswith(COMPARED)]
        return ids[-1] if ids else None

    def finished(self, experiment_id: str, status: str = "FINISHED") -> list[Recorded]:
        where = "WHERE experiment_id = ? AND status = ? AND lifecycle_stage = 'active'"
        ids = self._execute(
            f"SELECT run_uuid FROM runs {where} ORDER BY start_time", [experiment_id, status]
        )
        runs = {run_id: Recorded(run_id) for (run_id,) in ids}
        for part, table in (("params", "params"), ("tags", "tags"), ("metrics", "latest_metrics")):
            query = f"SELECT run_uuid, key, value FROM {table} JOIN runs USING (run_uuid) {where}"
            for run_id, key, value in self._execute(query, [experiment_id, status]):
                if run_id in runs:  # Another may have finished since the first query.
                    getattr(runs[run_id], part)[key] = value
        return list(runs.values())

    def curves(self, run_ids: Sequence[str], metric: str) -> dict[str, Curve]:
        query = "SELECT step, value FROM metrics WHERE run_uuid = ? AND key = ? ORDER BY step"
        return {run_id: self._execute(query, [run_id, metric]).fetchall() for run_id in run_ids}


class _ThroughMlflow:
    def __init__(self, runs: Path) -> None:
        from evogram.tracking.store import Store

        self._store = Store(runs)

    def experiments(self) -> dict[str, str]:
        return {e.name: e.experiment_id for e in self._store.experiments()}

    def latest(self) -> str | None:
        """A run does not touch its experiment's `last_update_time`, so the runs are asked."""
        ids = [number for name, number in self.experiments().items() if not name.endswith(COMPARED)]
        search = partial(
            self._store.client.search_runs, max_results=1, order_by=["start_time DESC"]
        )
        parts = (ids[at : at + MOST_IDS] for at in range(0, len(ids), MOST_IDS))
        newest = [run.info for part in parts for run in search(part)]
        return max(newest, key=lambda run: run.start_time).experiment_id if newest else None

    def finished(self, experiment_id: str, status: str = "FINISHED") -> list[Recorded]:
        return [
            Recorded(run.info.run_id, run.data.params, run.data.tags, run.data.metrics)
            for run in reversed(self._store.search([experiment_id], status))
        ]

    def curves(self, run_ids: Sequence[str], metric: str) -> dict[str, Curve]:
        def curve(run_id: str) -> Curve:
            history = self._store.client.get_metric_history(run_id, metric)
            return sorted((point.step, point.value) for point in history)

        with ThreadPoolExecutor(8) as pool:
            return dict(zip(run_ids, pool.map(curve, run_ids), strict=True))
