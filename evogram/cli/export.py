"""`evogram export`"""

from __future__ import annotations

import argparse
from pathlib import Path

from evogram.cli.options import add_model
from evogram.cli.output import show
from evogram.dfa import automaton
from evogram.files import write_atomically
from evogram.grammar import FORMATS
from evogram.models import load


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--to",
        required=True,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)}; for an automaton also {', '.join(automaton.FORMATS)}",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")


def main(args: argparse.Namespace) -> int:
    text = load(args.model).export(args.to)
    if args.out:
        write_atomically(args.out, text)
    else:
        show(text)
    return 0
