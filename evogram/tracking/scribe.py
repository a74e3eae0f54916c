"""The process that writes one live run to MLflow. See `live` for the other end."""

import json
import os
import queue
import signal
import sys
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from evogram.memory import collect_seldom
from evogram.tracking.environment import store_errors
from evogram.tracking.record import Step
from evogram.tracking.signals import STOPPING_SIGNALS

FLUSH_SECONDS = 1.0
Events = queue.SimpleQueue[tuple[str, Any]]


def listen(events: Events) -> None:
    for line in sys.stdin:
        if line.endswith("\n"):
            events.put(json.loads(line))
    events.put(("gone", None))


def transcribe(runs: Path, events: Events) -> str:
    """Write events in batches until the run ends, and return its id."""
    from evogram.tracking.store import Store

    with store_errors(runs):
        store = Store(runs)
        run_id = store.open(events.get()[1])
        steps: list[Step] = []
        due = 0.0
        while True:
            kind, event = events.get()
            if kind == "closing":
                store.close(run_id, steps, event)
                return run_id
            if kind == "gone":
                store.log(run_id, steps)
                store.client.set_terminated(run_id, "KILLED")
                return run_id
            steps.append(event)
            if events.empty() and time.monotonic() >= due:
                store.log(run_id, steps)
                steps, due = [], time.monotonic() + FLUSH_SECONDS


def main() -> None:
    collect_seldom()
    for number in STOPPING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # It ends when its input does.
    events: Events = queue.SimpleQueue()
    threading.Thread(target=listen, args=[events], daemon=True).start()
    try:
        with redirect_stdout(sys.stderr):
            answer = {"run_id": transcribe(Path(sys.argv[1]), events)}
    except Exception as error:
        answer = {"error": str(error)}
    print(json.dumps(answer), flush=True)
    os._exit(0)  # Everything is committed, and unloading MLflow takes half a second.


if __name__ == "__main__":
    main()
