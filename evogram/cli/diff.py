"""`evogram diff`"""

import argparse
import os
import re

from evogram.cli.options import add_runs, natural
from evogram.cli.output import note, show
from evogram.evaluation.differences import differences
from evogram.models import load

RUN_ID = re.compile("[0-9a-f]{32}")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs=2, metavar="MODEL", help="a grammar or automaton, or an MLflow run's id")
    add("--seed", type=natural, default=0, help="seed of the samples (default: 0)")
    add_runs(parser)


def main(args: argparse.Namespace) -> int:
    from evogram.experiments.recorded import recorded_model

    first, second = (
        recorded_model(args.runs, name)
        if RUN_ID.fullmatch(name) and not os.path.lexists(name)
        else load(name)
        for name in args.models
    )
    if lines := differences(first, second, args.models, args.seed):
        show("\n".join(lines))
    else:
        note("They agree on every text that was tried.")
    return int(bool(lines))
