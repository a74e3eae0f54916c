"""`evogram corpora`"""

import argparse

from evogram.cli.output import show, show_table
from evogram.corpus import bundled_corpora
from evogram.errors import EvogramError
from evogram.files import read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=list(bundled_corpora()), metavar="NAME")
    parser.add_argument(
        "--part",
        choices=["train", "test", "reference"],
        default="train",
        help="what to print of the named corpus (default: train)",
    )


def main(args: argparse.Namespace) -> int:
    corpora = bundled_corpora()
    if args.name is None:
        show_table([(name, corpus.description) for name, corpus in corpora.items()])
    elif path := getattr(corpora[args.name], args.part):
        show(read_text(path))
    else:
        raise EvogramError(f"{args.name} has no {args.part}")
    return 0
