"""Records a run while it goes on, through a second process that talks to MLflow.

MLflow takes seconds to import and can hang on a locked store. In a process of its own it holds
up no search, and when the search is killed outright it is still there to mark the run KILLED.
"""

import json
import logging
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from evogram.tracking.record import Closing, Opening, Step

log = logging.getLogger("evogram")

USUAL_SECONDS, PATIENCE_SECONDS = 10, 90
"""How long a finished run waits for the store."""


class LiveRecorder:
    """Sends events as lines of JSON to `evogram.tracking.scribe`, which answers with one line."""

    def __init__(self, runs: Path) -> None:
        self._runs = runs
        self._events: queue.SimpleQueue[tuple[str, object]] = queue.SimpleQueue()
        self._answer = {"error": f"no answer in {PATIENCE_SECONDS} s"}
        self._process: subprocess.Popen[str] | None = None
        self._sender = threading.Thread(target=self._converse, daemon=True)

    def open(self, opening: Opening) -> None:
        self._events.put(("opening", opening))
        self._sender.start()

    def step(self, step: Step) -> None:
        self._events.put(("step", step))

    def close(self, closing: Closing) -> str | None:
        self._events.put(("closing", closing))
        self._sender.join(USUAL_SECONDS)
        if self._sender.is_alive():
            log.info("The work is done; waiting for the MLflow store.")
            self._sender.join(PATIENCE_SECONDS - USUAL_SECONDS)
        if "error" not in self._answer:
            return self._answer["run_id"]
        if self._process:
            self._process.kill()
        log.warning("this run is not in MLflow: %s", self._answer["error"])
        return None

    def _converse(self) -> None:
        try:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "evogram.tracking.scribe", str(self._runs)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,  # Ctrl-C is for the search; the scribe records it.
            )
        except OSError as error:
            self._answer = {"error": str(error)}
            return
        assert process.stdin and process.stdout
        # A scribe that has failed stops reading, and its answer says why.
        with suppress(OSError), process.stdin:
            kind = ""
            while kind != "closing":
                kind, event = self._events.get()
                print(json.dumps([kind, event]), file=process.stdin, flush=True)
        with process.stdout:
            answer = process.stdout.readline()
        status = process.wait()
        self._answer = json.loads(answer) if answer else {"error": f"it ended with status {status}"}
