"""`evogram dfa learn`, `problem`, `label` and `score`"""

import argparse
import json
from collections import Counter
from itertools import islice
from pathlib import Path

from evogram import dfa
from evogram.cli import options
from evogram.cli.inputs import read_for
from evogram.cli.output import conclude, note, note_reading, note_set_aside, show
from evogram.dfa.problems import TEST_STRINGS
from evogram.dfa.sample import abbadingo
from evogram.errors import InputError
from evogram.files import write_atomically
from evogram.models import accepts, load
from evogram.terminal import one_line
from evogram.tracking.options import validate

MOST_SHOWN = 100
BATCH = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    learn = commands.add_parser("learn", help="learn an automaton from strings")
    learn.set_defaults(action=_learn)
    add = learn.add_argument
    options.add_examples(
        learn,
        "file",
        "files of labelled strings, valid traces or input/output traces, or - for stdin",
        invalid="strings that the automaton must reject",
        test="held-out labelled strings to score the result on",
    )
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
    label.add_argument("file", nargs="+", help="the strings to label, or - for stdin")
    options.add_reading(label)

    score = commands.add_parser("score", help="rank traces by surprise, each with its odd step")
    score.set_defaults(action=_score)
    options.add_model(score)
    add = score.add_argument
    add("file", nargs="+", help="the traces to rank, or - for stdin")
    add("--top", type=number, default=20, help="how many to show; 0 for all (default: 20)")
    add(
        "--by",
        choices=("trace", "step"),
        default="trace",
        help="rank by the bits of the whole trace (the default), or of its most surprising step",
    )
    add("--json", action="store_true", help="print JSON Lines")
    options.add_reading(score)


def main(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _learn(args: argparse.Namespace) -> int:
    settings = options.given_settings(args, dfa.Settings)
    validate(dfa.Settings, settings)
    sample = dfa.read_sample(
        args.file, tokens=args.tokens, invalid=args.invalid, test=args.test, **options.reading(args)
    )
    labels = Counter(example.valid for example in sample.examples)
    if sample.has_outputs:
        note(f"Read {labels[True]:,} input/output traces.")
    else:
        note(f"Read {labels[True]:,} valid and {labels[False]:,} invalid strings.")
    note_reading(sample)
    with options.run_options(args) as run_options:
        result = dfa.learn(sample, **settings, **run_options)
    try:
        if len(result.automaton) <= MOST_SHOWN:
            show(str(result.automaton))
        kind = " (a Mealy machine)" * isinstance(result.automaton, dfa.MealyMachine)
        show(f"States: {len(result.automaton):,}{kind}\nVerdict: {result.verdict}")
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


def _score(args: argparse.Namespace) -> int:
    model = load(args.model)
    if not isinstance(model, dfa.Automaton):
        raise InputError(args.model, None, "a grammar; this command needs an automaton")
    examples = read_for(model, args.file, args).examples
    ranked = dfa.rank(model, examples, args.top or None, args.by)
    lines = map(_as_json if args.json else _as_row, ranked)
    while batch := list(islice(lines, BATCH)):
        show("\n".join(batch))
    if 0 < args.top < len(examples):
        note(f"The {args.top:,} most surprising of {len(examples):,} traces; --top 0 shows all.")
    return 0


def _as_row(found: dfa.Anomaly) -> str:
    example, symbol = found.example, "the end" if found.symbol is None else repr(found.symbol)
    why = f"takes {found.step_bits:.1f} bits" if found.accepted else "is not allowed"
    place = example.source if example.line is None else f"line {example.line}"
    cells = f"{found.bits:.1f}", place, f"step {found.step}: {symbol} {why}", example.text
    return "\t".join(map(one_line, cells))


def _as_json(found: dfa.Anomaly) -> str:
    fields, example = found._asdict(), found.example
    del fields["example"]
    return json.dumps(
        fields | {"source": example.source, "line": example.line, "text": example.text}
    )
