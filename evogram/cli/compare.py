"""`evogram compare`"""

import argparse
from pathlib import Path

from evogram.cli.options import add_runs
from evogram.cli.output import link_to_run, note, show_table


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("experiment", help="the name in its config")
    add("--where", action="append", default=[], metavar="KEY=VALUE", help="only such runs")
    add("--by", type=_names, metavar="A,B", help="settings to group by (default: all that vary)")
    add("--metrics", type=_names, metavar="A,B", help="the table's metrics")
    add(
        "--baseline",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="the rows to test against",
    )
    add("--curve", metavar="METRIC", help="the metric to plot by generation")
    add("--out", type=Path, metavar="DIR", help="default: a new folder in runs/results")
    add("--no-track", action="store_true", help="do not log the table and plots to MLflow")
    add_runs(parser)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _conditions(typed: list[str]) -> dict[str, str]:
    return dict(condition.partition("=")[::2] for condition in typed)


def main(args: argparse.Namespace) -> int:
    from evogram.experiments.report import compare

    report = compare(
        args.experiment,
        runs=args.runs,
        where=_conditions(args.where),
        baseline=_conditions(args.baseline),
        by=args.by,
        metrics=args.metrics,
        curve=args.curve,
        out=args.out,
        track=not args.no_track,
    )
    show_table(report.table.as_text())
    note("\n".join(report.remarks))
    if report.folder:
        note(f"Saved {', '.join(report.files)} in {report.folder}")
    if report.run_id:
        note(f"Logged to MLflow; see it with: {link_to_run(args.runs, report.run_id)}")
    return 0 if report.folder else 1
