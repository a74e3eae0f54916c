"""`evogram run`"""

import argparse
from pathlib import Path

from evogram.cli.options import add_runs, add_scheduler, natural
from evogram.cli.output import STOPPED, next_command, note, show


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="a TOML file")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="replace a setting or the name; a list, such as seed=[0,1], is swept",
    )
    parser.add_argument("--dry-run", action="store_true", help="check and list the runs only")
    parser.add_argument(
        "--workers", type=natural, metavar="N", help="runs at a time (default: one a core)"
    )
    add_runs(parser)
    add_scheduler(parser)
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def main(args: argparse.Namespace) -> int:
    from evogram.experiments.config import read_config
    from evogram.experiments.jobs import plan
    from evogram.experiments.ledger import finished_keys
    from evogram.experiments.sweep import run_sweep
    from evogram.tracking.signals import stopping_on_signals

    config = read_config(args.config, args.set)
    jobs = plan(config)
    if args.dry_run:
        done = finished_keys(args.runs, config.name)
        show("\n".join(f"{'done ' if job.key in done else 'to do'}  {job.name}" for job in jobs))
        note(f"{sum(job.key not in done for job in jobs)} of {len(jobs)} runs are still to do.")
        return 0
    with stopping_on_signals() as stop:
        tally = run_sweep(jobs, args.runs, stop, args.workers, args.scheduler, not args.quiet)
    show(
        f"{config.name}: {tally.finished} finished, {tally.earlier} done before,"
        f" {tally.failed} failed, {tally.left} left"
    )
    if tally.left or tally.failed:
        note("The same command again does what is missing.")
    note(f"Compare the runs with: {next_command(args.runs, 'compare', config.name)}")
    return STOPPED if tally.left else 1 if tally.failed else 0
