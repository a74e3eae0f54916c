"""`evogram mutate`"""

import argparse
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from evogram.cli.generate import add_count, add_delivery, deliver
from evogram.cli.inputs import read_for
from evogram.cli.options import add_model, add_reading
from evogram.grammar import Grammar
from evogram.models import load


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("samples", nargs="+", help="the inputs to vary: files, folders, or - for stdin")
    add_count(parser.add_argument)
    add("--near-valid", action="store_true", help="break each in one place")
    add("--whole", action="store_true", help="each whole file is one input")
    add_delivery(parser, "the files' ending (default: that of the samples)")
    add_reading(parser)


def main(args: argparse.Namespace) -> int:
    model = load(args.model)
    grammar = model if isinstance(model, Grammar) else model.to_grammar()
    examples = [e for e in read_for(model, args.samples, args).examples if e.valid is not False]
    if args.suffix is None:
        suffixes = Counter(Path(e.source).suffix for e in examples if e.line is None)
        args.suffix = max(suffixes, key=suffixes.__getitem__, default="")
    mutants = grammar.mutants({e.place: e.text for e in examples}, args.seed, args.near_valid)
    deliver(islice(mutants, min(args.count, sys.maxsize)), args)
    return 0
