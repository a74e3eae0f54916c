import math
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from evogram.errors import EvogramError
from evogram.tracking.environment import store_errors, tracking_uri
from evogram.tracking.live import LiveRecorder
from evogram.tracking.reading import reading_runs
from evogram.tracking.store import Store


def record(name="one", experiment="trial"):
    def step(number, **metrics):
        return {"step": number, "time": time.time(), "metrics": metrics}

    return {
        "opening": {
            **{"experiment": experiment, "name": name, "time": time.time()},
            **{"params": {"seed": "1", "long": "x" * 9000}, "tags": {"task": "cfg"}},
            **{"dataset": "it's; DROP TABLE runs", "digest": "f" * 64},
        },
        "steps": [step(0, bits=math.inf), step(1, bits=9), step(2, bits=7, rules=3)],
        "closing": {
            **{"status": "FINISHED", "last": step(2, bits=6), "tags": {"ended": "converged"}},
            **{"files": {"grammar.json": "{}"}, "previews": {"grammar.txt": "start: ü"}},
        },
    }


def statuses(runs):
    with closing(sqlite3.connect(runs / "mlflow.db")) as connection:
        return [status for (status,) in connection.execute("SELECT status FROM runs")]


def test_direct_queries_and_mlflow_read_the_same(runs, monkeypatch):
    store = Store(runs)
    kept, deleted = store.write(record()), store.write(record("two"))
    store.client.delete_run(deleted)
    store.open(record("unfinished")["opening"])

    def read():
        with reading_runs(runs) as reader:
            return reader.finished(reader.experiments()["trial"]), reader.curves([kept], "bits")

    direct = read()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    assert read() == direct
    assert [run.metrics for run in direct[0]] == [{"bits": 6, "rules": 3}]
    assert direct[1] == {kept: [(1, 9), (2, 6)]}


def test_a_moved_folder_keeps_its_artifacts(runs, tmp_path):
    run_id = Store(runs).write(record())
    moved = runs.rename(tmp_path / "50% of ü's runs?")
    path = Store(moved).client.download_artifacts(run_id, "grammar.txt", tmp_path)
    assert Path(path).read_text(encoding="utf-8") == "start: ü"
    assert not runs.exists()


def test_a_percent_sign_reaches_an_sqlalchemy_that_does_not_unquote(monkeypatch):
    prefix, path = "sqlite:///", Path("/50% of/mlflow.db")
    url = SimpleNamespace(create=lambda _, database: prefix + database)
    old = SimpleNamespace(
        URL=url, make_url=lambda uri: SimpleNamespace(database=uri[len(prefix) :])
    )
    monkeypatch.setitem(sys.modules, "sqlalchemy", old)
    assert tracking_uri(path.parent) == prefix + path.resolve().as_posix()


def test_only_runs_whose_process_is_gone_are_closed(runs):
    store = Store(runs)
    alive, dead = store.open(record()["opening"]), store.open(record()["opening"])
    store.client.set_tag(dead, "process", store.client.get_run(dead).data.tags["process"] + "1")
    Store(runs).experiment("trial")
    assert [store.client.get_run(r).info.status for r in (alive, dead)] == ["RUNNING", "KILLED"]


def test_the_name_of_a_deleted_experiment_can_be_used_again(runs):
    store = Store(runs)
    store.client.delete_experiment(old := store.experiment("trial"))
    assert store.client.get_run(Store(runs).write(record())).info.experiment_id != old


def test_the_databases_own_cause_is_dug_out_of_the_errors_around_it(tmp_path):
    with pytest.raises(EvogramError, match=r"failed: database is locked$"), store_errors(tmp_path):
        raise RuntimeError("autoflush") from sqlite3.OperationalError("database is locked")


def test_two_runs_started_at_once_on_a_new_store_are_both_recorded(tmp_path):
    def live(name):
        recorder, whole = LiveRecorder(tmp_path), record(name)
        recorder.open(whole["opening"])
        recorder.step(whole["steps"][1])
        return recorder.close(whole["closing"])

    with ThreadPoolExecutor() as pool:
        assert all(pool.map(live, "ab"))
    assert statuses(tmp_path) == ["FINISHED", "FINISHED"]


def test_a_run_that_is_killed_outright_ends_as_killed(runs, eventually):
    program = (
        "import sys; from evogram.tracking.live import LiveRecorder;"
        f"LiveRecorder({str(runs)!r}).open({record()['opening']!r}); sys.stdin.read()"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as process:
        eventually(lambda: statuses(runs) == ["RUNNING"])
        process.kill()
    eventually(lambda: statuses(runs) == ["KILLED"])


def test_every_page_of_experiments_is_read_and_the_newest_run_names_the_latest(runs, monkeypatch):
    store = Store(runs)
    for name in ("a", "b", "c", "a", "b compared"):
        store.open(record(experiment=name)["opening"])
    monkeypatch.setattr("evogram.tracking.store.PAGE", 2)
    for uri in ("", store.uri):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        with reading_runs(runs) as reader:
            assert {"a", "b", "c"} < reader.experiments().keys()
            assert reader.latest() == store.experiment("a")


def test_a_store_without_the_default_experiment_works_and_can_be_moved(runs, tmp_path):
    run_id = Store(runs).write(record())
    with closing(sqlite3.connect(runs / "mlflow.db")) as connection, connection:
        connection.execute("DELETE FROM experiments WHERE experiment_id = 0")  # as `mlflow gc` does
    store = Store(runs.rename(tmp_path / "moved"))
    assert Path(store.client.download_artifacts(run_id, "grammar.txt", tmp_path)).exists()


def test_a_model_describes_the_environment_that_serves_it(runs, tmp_path):
    from mlflow.models import Model
    from mlflow.utils.virtualenv import _get_python_env

    store = Store(runs)
    folder = Path(store.client.download_artifacts(store.write(record()), "model", tmp_path))
    files = Model.load(folder).flavors["python_function"]["env"].values()
    assert files and all((folder / name).exists() for name in files)
    assert _get_python_env(folder).dependencies == ["-r requirements.txt"]
