"""Real `dask scheduler` and `dask worker` processes on loopback, each in a folder of its own."""

import json
import signal
import subprocess
import sys
import threading
import time

import pytest

import evogram
from evogram import dfa
from evogram.experiments.cluster import (
    POLL_SECONDS,
    DaskMapper,
    connect,
    count_workers,
    run_on_cluster,
    submit,
    wait_briefly,
)
from evogram.experiments.config import read_config
from evogram.experiments.execution import execute
from evogram.experiments.jobs import plan

WORKER = ["--nthreads", "1", "--no-nanny"]


class Cluster:
    def __init__(self, folders):
        self.folders, self.processes = folders, []

    def start(self, *arguments):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *private]
        folder = self.folders.mktemp("dask")
        self.processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, eventually):
    cluster = Cluster(tmp_path_factory)
    file = tmp_path_factory.mktemp("scheduler") / "scheduler.json"
    try:
        cluster.start("scheduler", "--port", "0", "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().strip().endswith("}"))
        cluster.address = json.loads(file.read_text())["address"]
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def evolve(mapper=None):
    result = evogram.learn("anbn", generations=3, track=False, mapper=mapper)
    return result.grammar.to_json(), result.metrics["evaluations"]


def test_without_workers_this_machine_does_the_work(cluster, caplog):
    with connect(cluster.address) as client:
        assert DaskMapper(client)(abs, [-1, 2]) == [1, 2]
    assert "no workers" in caplog.text


def test_waiting_for_a_task_does_not_spin(cluster):
    with connect(cluster.address) as client:
        began = time.monotonic()
        wait_briefly(client, submit(client, [list]), "ALL_COMPLETED")  # No worker has joined yet.
        assert time.monotonic() - began >= POLL_SECONDS / 2


def test_one_worker_is_killed_another_joins_and_the_results_are_the_same(
    cluster, eventually, tmp_path, caplog
):
    (tmp_path / "a.txt").write_text("a b\na a b b\na a a b b b\n")
    sweep = '[settings]\ncorpus = "a.txt"\ngenerations = 1\n[sweep]\nseed = [0, 1, 2]'
    (tmp_path / "trial.toml").write_text(sweep)
    jobs = plan(read_config(tmp_path / "trial.toml"))
    (tmp_path / "a.txt").unlink()  # No worker may need the file.

    def replace_worker():
        with connect(cluster.address) as client:
            eventually(lambda: any(client.processing().values()))
        cluster.processes[-1].kill()
        cluster.start("worker", cluster.address, *WORKER)

    cluster.start("worker", cluster.address, *WORKER)
    (replacing := threading.Thread(target=replace_worker)).start()
    records = list(run_on_cluster(cluster.address, jobs, threading.Event()))
    replacing.join()
    assert len(cluster.processes) == 3
    assert results(records) == results(map(execute, jobs))

    def losing_a_worker(work, tasks):
        if len(cluster.processes) == 3:
            (leaving := cluster.processes[-1]).send_signal(signal.SIGSTOP)  # Its tasks stay out.
            cluster.start("worker", cluster.address, *WORKER)
            threading.Thread(target=kill_once_relieved, args=[leaving]).start()
        return DaskMapper(client)(work, tasks)

    def kill_once_relieved(worker):
        eventually(lambda: count_workers(client) == 2)
        worker.kill()

    with connect(cluster.address) as client:
        assert count_workers(client) == 1
        assert evolve(DaskMapper(client)) == evolve()
        assert sage(losing_a_worker) == sage()
    assert "this machine does the work" not in caplog.text


def results(records):
    return {r["opening"]["name"]: r["closing"]["files"]["grammar.json"] for r in records}


def sage(mapper=None):
    problem = dfa.problem(states=8, strings=100, seed=0)
    result = dfa.learn(problem, method="sage", generations=3, track=False, mapper=mapper)
    return result.automaton.to_json()


def test_a_scheduler_that_is_not_there_gets_one_line(command):
    ran = command("learn", "anbn", "--scheduler", "nonsense://")
    assert ran.status == 2 and "cannot reach a Dask scheduler" in ran.err
