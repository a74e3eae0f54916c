"""`evogram ui`"""

from __future__ import annotations

import argparse
import signal

from evogram.cli.options import add_runs, natural
from evogram.cli.output import note, show


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", nargs="?", help="the one to open (default: the latest)")
    parser.add_argument("--port", type=natural, help="default: 5000, or any that is free")
    add_runs(parser)


def main(args: argparse.Namespace) -> int:
    from evogram.errors import EvogramError
    from evogram.tracking.database import prepare_database
    from evogram.tracking.environment import chosen_uri, store_errors, team_server
    from evogram.tracking.reading import find_experiment, reading_runs
    from evogram.tracking.server import HOST, free_port, runs_link, serving
    from evogram.tracking.signals import heeded_signals

    with reading_runs(args.runs) as reader:
        if args.experiment:
            experiment = find_experiment(reader, args.experiment)
        else:
            experiment = reader.latest() or "0"
    if server := team_server():
        show(runs_link(server, experiment))
        return 0
    if not chosen_uri():
        with store_errors(args.runs):
            prepare_database(args.runs.resolve())
    for number in heeded_signals():
        signal.signal(number, signal.default_int_handler)
    port = free_port(args.port)
    note("Starting MLflow; this takes a few seconds.")
    try:
        with serving(args.runs, port) as process:
            show(runs_link(f"http://{HOST}:{port}", experiment))
            note("Ctrl-C ends it.")
            status = process.wait()
    except KeyboardInterrupt:
        return 0
    raise EvogramError(f"the MLflow server ended by itself, with status {status}")
