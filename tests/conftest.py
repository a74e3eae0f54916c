import shutil
import time
from typing import NamedTuple

import pytest

from evogram.cli import main
from evogram.tracking.environment import prepare_environment

prepare_environment()


@pytest.fixture(autouse=True)
def _no_team_server(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from evogram.tracking.database import prepare_database

    folder = tmp_path_factory.mktemp("store")
    prepare_database(folder)
    return folder


@pytest.fixture
def runs(empty_store, tmp_path):
    """A runs folder with an empty MLflow store: copying one is quicker than creating it."""
    return shutil.copytree(empty_store, tmp_path / "runs")


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs the `evogram` command in this process, in a temporary working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as ending:
            status = ending.code
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def eventually():
    """Waits for a condition that another process brings about, and returns its value."""

    def wait(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    return wait
