"""`evogram check`"""

import argparse
from typing import TYPE_CHECKING

from evogram.cli.inputs import read_for
from evogram.cli.options import add_model, add_reading
from evogram.cli.output import note, show
from evogram.corpus import Example
from evogram.grammar import Grammar
from evogram.models import accepts, load
from evogram.terminal import one_line

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton

BATCH = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("file", nargs="*", help="inputs: files, folders, or by default stdin")
    parser.add_argument("--whole", action="store_true", help="each whole file is one input")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if any is rejected")
    add_reading(parser)


def main(args: argparse.Namespace) -> int:
    model = load(args.model)
    examples = read_for(model, args.file, args).examples
    accepted = 0
    for first in range(0, len(examples), BATCH):
        lines = [_verdict(model, example) for example in examples[first : first + BATCH]]
        accepted += sum(line[0] == "1" for line in lines)
        show("\n".join(lines))
    note(f"{accepted:,} of {len(examples):,} accepted")
    return int(args.strict and accepted < len(examples))


def _verdict(model: Grammar | Automaton, example: Example) -> str:
    """1 or 0, the input or its file, and why a grammar rejects it."""
    shown = one_line(example.source if example.line is None else example.text)
    if isinstance(model, Grammar):
        rejection = model.rejection(example.text)
        return f"0\t{shown}\t{one_line(str(rejection))}" if rejection else f"1\t{shown}"
    return f"{accepts(model, example.text):d}\t{shown}"
