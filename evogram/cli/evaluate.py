"""`evogram evaluate`"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from evogram import evaluation
from evogram.cli.inputs import read_for
from evogram.cli.options import add_examples, add_model, add_reading, natural
from evogram.cli.output import show, show_table
from evogram.corpus import find_bundled
from evogram.corpus.sources import expand
from evogram.errors import EvogramError
from evogram.grammar import Grammar, read_lark
from evogram.models import MODEL_FILES, load

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add_examples(
        parser,
        "test",
        "held-out examples, or a bundled corpus for its test and reference",
        "*",
        invalid="more test examples, all invalid",
        train="the training examples; adds bits per token for words",
    )
    add("--reference", metavar="MODEL", help="a right grammar or automaton to compare with")
    add("--seed", type=natural, default=0, help="seed of the samples (default: 0)")
    add("--json", action="store_true", help="print the figures as JSON")
    add_reading(parser)


def main(args: argparse.Namespace) -> int:
    model = load(args.model)
    _resolve_test(args)
    train = read_for(model, args.train, args).examples if args.train else ()
    test = read_for(model, args.test, args, args.invalid).examples if args.test else ()
    reference = _reference(args.reference, model) if args.reference else None
    report = evaluation.score(model, test, reference, train, args.seed)
    if test and isinstance(model, Grammar) and model.words:
        report |= evaluation.score_brackets(model, test)
        if train:
            report |= evaluation.score_language_model(model, test, train)
    if args.json:
        wrong = [disagreement._asdict() for disagreement in report.disagreements]
        show(json.dumps({**report.metrics, "disagreements": wrong}, indent=2))
    else:
        show_table([(name, f"{value:.4g}") for name, value in report.metrics.items()])
        for disagreement in report.disagreements:
            show(str(disagreement))
    return 0


def _resolve_test(args: argparse.Namespace) -> None:
    """The second argument may also be a reference, or a bundled corpus that has both."""
    paths = expand(args.test)
    if not paths and (args.invalid or not args.reference):
        raise EvogramError("name a file of test examples, or a --reference grammar")
    if len(paths) != 1:
        return
    path = Path(paths[0])
    if bundled := find_bundled(paths[0]):
        args.test, args.reference = bundled.test, args.reference or bundled.reference
    elif not args.reference and (path.suffix in (".lark", ".dot") or path.name in MODEL_FILES):
        args.test, args.reference = None, path


def _reference(name: str, model: Grammar | Automaton) -> Grammar | Automaton:
    bundled = find_bundled(name)
    path = Path(bundled.reference if bundled and bundled.reference else name)
    if path.suffix.lower() == ".lark":
        return read_lark(path, words=model.words, complete=True)
    return load(path)
