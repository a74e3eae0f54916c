"""`evogram dfa learn`, `problem` and `label`"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from evogram import dfa
from evogram.cli import options
from evogram.cli.inputs import read_for
from evogram.cli.output import conclude, note, note_set_aside, show
from evogram.dfa.problems import TEST_STRINGS
from evogram.dfa.sample import abbadingo
from evogram.errors import InputError
from evogram.files import write_atomically
from evogram.models import accepts, load
from evogram.tracking.options import validate

MOST_SHOWN = 100


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    learn = commands.add_parser("learn", help="learn an automaton from strings")
    learn.set_defaults(action=_learn)
    add = learn.add_argument
    add("file", help="labelled strings, valid traces, or - for stdin")
    add("--invalid", metavar="FILE", help="strings that the automaton must reject")
    add("--test", metavar="FILE", help="held-out labelled strings to score the result on")
    add("--tokens", choices=("words", "chars"), help="what a symbol is (default: detected)")
    options.add_reading(learn)
    options.add_settings(learn, dfa.Settings)
    options.add_run_options(learn)

    problem = commands.add_parser("problem", help="write a random problem, as in Abbadingo One")
    problem.set_defaults(action=_problem)
    add, number = problem.add_argument, options.natural
    add("--states", type=number, default=64, help="about the target's size (default: 64)")
    add("--strings", type=number, default=4456, help="training strings (default: 4456)")
    add("--test", type=number, default=TEST_STRINGS, help="test strings (default: %(default)s)")
    add("--seed", type=number, default=0, help="seed of the random choices (default: 0)")
    add("--out", type=Path, metavar="DIR", help="default: a new folder, named for the problem")

    label = commands.add_parser("label", help="answer a test file as one line of 0s and 1s")
    label.set_defaults(action=_label)
    options.add_model(label)
    label.add_argument("file", help="the strings to label, or - for stdin")
    options.add_reading(label)


def main(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _learn(args: argparse.Namespace) -> int:
    settings = options.given_settings(args, dfa.Settings)
    validate(dfa.Settings, settings)
    sample = dfa.read_sample(
        args.file, tokens=args.tokens, invalid=args.invalid, test=args.test, **options.reading(args)
    )
    labels = Counter(example.valid for example in sample.examples)
    note(f"Read {labels[True]:,} valid and {labels[False]:,} invalid strings.")
    for remark in sample.notes:
        note(f"note: {remark}")
    with options.run_options(args) as run_options:
        result = dfa.learn(sample, **settings, **run_options)
    try:
        if len(result.automaton) <= MOST_SHOWN:
            show(str(result.automaton))
        show(f"States: {len(result.automaton):,}\nVerdict: {result.verdict}")
    finally:
        _report(result)
        status = conclude(result.receipt, args.runs)
    return status


def _report(result: dfa.Result) -> None:
    note_set_aside(result.set_aside)
    if "test_accuracy" in result.metrics:
        note(f"Held out: accuracy {result.metrics['test_accuracy']:.3f}")


def _problem(args: argparse.Namespace) -> int:
    made = dfa.problem(args.states, args.strings, args.seed, args.test)
    folder = args.out or Path(made.name)
    if args.out is None and folder.exists():
        raise InputError(folder, None, "it exists; name it with --out to overwrite it")
    write_atomically(folder / "train.txt", abbadingo(made.examples))
    write_atomically(folder / "test.txt", abbadingo(made.test))
    made.target.save(folder / "target.json")
    note(f"Wrote train.txt, test.txt and target.json ({len(made.target)} states) to {folder}")
    return 0


def _label(args: argparse.Namespace) -> int:
    model = load(args.model)
    examples = read_for(model, args.file, args).examples
    show("".join(f"{accepts(model, example.text):d}" for example in examples))
    return 0
