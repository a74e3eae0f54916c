"""`evogram ui`"""

import argparse
import signal
from collections.abc import Callable
from functools import partial

from evogram.cli.options import add_runs, natural
from evogram.cli.output import note, show

MOST_SETTINGS, MOST_METRICS = 3, 2
"""Columns that fit a small screen."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", nargs="?", help="the one to open (default: the latest)")
    parser.add_argument("--run", metavar="ID", help="open this run")
    parser.add_argument("--port", type=natural, help="default: 5000, or any that is free")
    add_runs(parser)


def main(args: argparse.Namespace) -> int:
    from evogram.errors import EvogramError
    from evogram.tracking.database import prepare_database
    from evogram.tracking.environment import chosen_uri, store_errors, team_server
    from evogram.tracking.server import HOST, free_port, serving
    from evogram.tracking.signals import heeded_signals

    link = _link(args)
    if server := team_server():
        show(link(server))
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
            show(link(f"http://{HOST}:{port}"))
            note("Ctrl-C ends it.")
            status = process.wait()
    except KeyboardInterrupt:
        return 0
    raise EvogramError(f"the MLflow server ended by itself, with status {status}")


def _link(args: argparse.Namespace) -> Callable[[str], str]:
    """Makes the link from a server's address."""
    from evogram.experiments.table import USUAL_METRICS, distinguishing
    from evogram.tracking.environment import store_errors
    from evogram.tracking.reading import find_experiment, reading_runs, require_store
    from evogram.tracking.server import run_link, runs_link

    if args.run:
        require_store(args.runs)
        with store_errors(args.runs):
            from evogram.tracking.store import Store

            experiment = Store(args.runs).find(args.run).info.experiment_id
        return partial(run_link, experiment_id=experiment, run_id=args.run)
    with reading_runs(args.runs) as reader:
        named = find_experiment(reader, args.experiment) if args.experiment else reader.latest()
        runs = reader.finished(named) if named else []
    logged = [name for name in USUAL_METRICS if any(name in run.metrics for run in runs)]
    metrics = sorted(logged, key=lambda name: not name.startswith("test_"))[:MOST_METRICS]
    settings = [name for name in distinguishing(runs) if name != "digest"][:MOST_SETTINGS]
    return partial(runs_link, experiment_id=named or "0", settings=settings, metrics=metrics)
