import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest

from evogram.experiments.config import read_config
from evogram.experiments.execution import execute
from evogram.experiments.jobs import plan
from evogram.experiments.ledger import Ledger, finished_keys
from evogram.experiments.workers import run_in_workers
from evogram.tracking.store import Store

CONFIG = """
name = "trial"
[settings]
corpus = "anbn"
generations = 2
[sweep]
seed = [0, 1, 2, 3]
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "trial.toml").write_text(CONFIG)
    return tmp_path / "trial.toml"


def recorded(runs, status):
    with closing(sqlite3.connect(runs / "mlflow.db")) as connection:
        rows = connection.execute("SELECT name FROM runs WHERE status = ?", [status])
        return sorted(name for (name,) in rows)


def test_after_a_kill_only_what_is_missing_is_done(command, config, runs, eventually):
    arguments = ["run", config, "--workers", "1", "--runs", runs]
    with subprocess.Popen([sys.executable, "-m", "evogram", *arguments]) as process:
        eventually(lambda: finished_keys(runs, "trial"))
        children = psutil.Process(process.pid).children()
        process.kill()
    eventually(lambda: all(map(has_ended, children)))
    done = len(finished_keys(runs, "trial"))
    assert command(*arguments, "--dry-run").out.count("done ") == done
    assert f"{4 - done} finished, {done} done before" in command(*arguments).out
    assert recorded(runs, "FINISHED") == [f"seed={seed}" for seed in range(4)]
    assert recorded(runs, "RUNNING") == []

    one = command("compare", "trial", "--where", "seed=2", "--no-track")
    assert one.out.splitlines()[1].startswith("1 ")
    compared = command("compare", "trial", "--runs", runs, "--out", "report")
    assert compared.out.splitlines()[1].startswith("4 ")
    run_id = compared.err.split()[-1]
    logged = {artifact.path for artifact in Store(runs).client.list_artifacts(run_id)}
    assert logged >= {"summary.csv", "runs.csv", "convergence.svg"}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_process_that_dies_fails_its_own_run_only(config, tmp_path):
    first, second, *_ = plan(read_config(config))
    jobs = [first._replace(source=Fatal()), second]
    died, done = (one["closing"] for one in run_in_workers(1, jobs, tmp_path, threading.Event()))
    assert died["tags"]["error"] == "its process died"
    assert done["status"] == "FINISHED"


def test_a_stop_ends_the_run_that_is_going_on_and_begins_no_other(config, tmp_path):
    stop, (first, *others) = threading.Event(), plan(read_config(config, ["generations=1000"]))
    records = run_in_workers(1, [first._replace(source=Fatal()), *others], tmp_path, stop)
    next(records)
    stop.set()
    assert [record["closing"]["status"] for record in records] == ["KILLED"]


def test_a_run_that_raises_is_recorded_as_failed_and_is_not_done(config, runs):
    job = plan(read_config(config, ["preset=paper"]))[0]
    job = job._replace(settings=job.settings.model_copy(update={"noise": 0.1}))
    with Ledger(runs, "trial") as ledger:
        ledger.add(execute(job))
    assert recorded(runs, "FAILED") == ["seed=0"] and not finished_keys(runs, "trial")


def test_runs_wait_on_disk_while_the_store_fails(config, runs, monkeypatch):
    record = execute(plan(read_config(config))[0])
    with monkeypatch.context() as patch:
        patch.setattr(Store, "write", lambda *_: sqlite3.connect(runs))
        with pytest.raises(Exception, match="No run is lost"), Ledger(runs, "trial") as ledger:
            ledger.add(record)
    with Ledger(runs, "trial") as ledger:
        assert ledger.done == {record["opening"]["tags"]["job"]}
    assert recorded(runs, "FINISHED") == ["seed=0"]


def test_a_run_that_cannot_be_put_on_record_still_leaves_its_result(config, runs):
    record = execute(plan(read_config(config))[0])
    with pytest.raises(Exception, match="cannot write"), Ledger(runs, "trial") as ledger:
        ledger.folder = config
        ledger.add(record)
    (saved,) = runs.glob("results/*/grammar.json")
    assert saved.read_text() == record["closing"]["files"]["grammar.json"]


def test_an_experiment_is_run_by_one_process_at_a_time(command, config, runs):
    with Ledger(runs, "trial"):
        assert "another process" in command("run", config, "--runs", runs).err
