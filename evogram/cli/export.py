"""`evogram export`"""

import argparse
from pathlib import Path

from evogram.cli.options import add_model
from evogram.cli.output import show
from evogram.dfa import automaton
from evogram.errors import EvogramError
from evogram.files import write_atomically
from evogram.grammar import FORMATS, Grammar
from evogram.models import load


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--to",
        required=True,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)}, json; for an automaton also {', '.join(automaton.FORMATS)}",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument(
        "--rename",
        action="append",
        type=_renaming,
        default=[],
        metavar="OLD=NEW",
        help="a new name for a rule or a token class; may be repeated",
    )


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old or not new:
        raise argparse.ArgumentTypeError(f"'{text}' is not OLD=NEW")
    return old, new


def main(args: argparse.Namespace) -> int:
    model = load(args.model)
    if args.rename:
        if not isinstance(model, Grammar):
            raise EvogramError("--rename is for a grammar; an automaton's states have no names")
        model = model.renamed(dict(args.rename))
    text = model.to_json() if args.to.lower() == "json" else model.export(args.to)
    if args.out:
        write_atomically(args.out, text)
    else:
        show(text)
    return 0
