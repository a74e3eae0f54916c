"""The MLflow UI, served to this machine alone."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil

from evogram.errors import EvogramError
from evogram.tracking.environment import prepare_environment, tracking_uri

HOST = "127.0.0.1"
USUAL_PORT = 5000
START_SECONDS = 180
OUR_VIEW = "workflowType=machine_learning"
"""MLflow opens on another, which hides the runs."""
LEAN = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_ENABLE_AI_GATEWAY": "false"}


def runs_link(
    server: str, experiment_id: str, settings: Sequence[str], metrics: Sequence[str]
) -> str:
    """A link to a table of an experiment's runs, with these columns and none of MLflow's own."""
    columns = [*(f"params.`{name}`" for name in settings), *(f"metrics.`{m}`" for m in metrics)]
    view = urlencode({"selectedColumns": ",".join(columns), "compareRunsMode": "TABLE"})
    return f"{_runs_page(server, experiment_id)}?{OUR_VIEW}&{view}"


def run_link(server: str, experiment_id: str, run_id: str) -> str:
    return f"{_runs_page(server, experiment_id)}/{run_id}?{OUR_VIEW}"


def _runs_page(server: str, experiment_id: str) -> str:
    return f"{server.rstrip('/')}/#/experiments/{experiment_id}/runs"


def free_port(wanted: int | None) -> int:
    """The wanted port; or, if none is, the usual one or any other."""
    for port in (USUAL_PORT, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise EvogramError(f"port {wanted} is not free; choose another with --port")


@contextmanager
def serving(runs: Path, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Start the server, wait until it answers, and end it with its children afterwards."""
    prepare_environment()
    command = [
        *(sys.executable, "-P", "-m", "mlflow", "server", "--workers", "1"),
        *("--app-name", "evogram"),
        *("--host", HOST, "--port", str(port), "--backend-store-uri", tracking_uri(runs)),
        *("--artifacts-destination", (runs.resolve() / "artifacts").as_uri()),
    ]
    with tempfile.TemporaryFile() as output:
        server = subprocess.Popen(command, env=os.environ | LEAN, stdout=output, stderr=output)
        try:
            if not _comes_up(server, port):
                output.seek(0)
                last = output.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise EvogramError(f"the MLflow server did not start: {last}")
            yield server
        finally:
            _end(server)


def _comes_up(server: subprocess.Popen[bytes], port: int) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"http://{HOST}:{port}/health", timeout=2):
            return True
        time.sleep(0.2)
    return False


def _end(server: subprocess.Popen[bytes]) -> None:
    family = []
    if server.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(server.pid).children(recursive=True)
    server.terminate()
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    server.wait()
