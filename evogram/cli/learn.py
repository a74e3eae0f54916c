"""`evogram learn`"""

import argparse
import sys
from collections import Counter

from evogram.cli import options
from evogram.cli.output import conclude, note, note_reading, note_set_aside, show
from evogram.corpus import TOKENS, Corpus, read_corpus
from evogram.learning import LearningSettings, Result, learn
from evogram.tracking.options import validate

READINGS = {"words": "words", "text": "raw text", "chars": "single characters"}
MOST_LINES, EXCERPT_LINES = 200, 20
MOST_NAMED = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_examples(
        parser,
        "corpus",
        "files of examples, a folder of samples, a bundled corpus, or - for stdin",
        invalid="examples that the grammar must reject",
        test="held-out examples to score the result on",
    )
    add("--reference", metavar="GRAMMAR", help="a right grammar to score the result against")
    add("--start-from", metavar="GRAMMAR", help="a grammar (.lark or .json) to complete or widen")
    add(
        "--oracle",
        metavar="COMMAND",
        help="exits with 0 on valid input, which it gets as a file for {} or else on stdin",
    )
    add("--tokens", choices=TOKENS, help="how examples are split (default: detected)")
    options.add_reading(parser)
    options.add_settings(parser, LearningSettings)
    options.add_run_options(parser)


def main(args: argparse.Namespace) -> int:
    settings = options.given_settings(args, LearningSettings)
    validate(LearningSettings, settings)
    corpus = read_corpus(
        args.corpus,
        tokens=args.tokens,
        invalid=args.invalid,
        test=args.test,
        **options.reading(args),
    )
    if args.oracle:
        settings.setdefault("oracle_encoding", corpus.encoding)
    _introduce(corpus, detected=args.tokens is None)
    with options.run_options(args) as run_options:
        result = learn(
            corpus,
            oracle=args.oracle,
            start_from=args.start_from,
            reference=args.reference,
            **settings,
            **run_options,
        )
    try:
        _print(result)
    finally:
        _report(result)
        status = conclude(result.receipt, args.runs)
    return status


def _introduce(corpus: Corpus, detected: bool) -> None:
    labels = Counter(example.valid for example in corpus.examples)
    invalid = f" and {labels[False]:,} invalid" if labels[False] else ""
    override = " (--tokens overrides this)" if detected else ""
    note(f"Read {labels[True]:,} valid{invalid} examples as {READINGS[corpus.tokens]}{override}.")
    note_reading(corpus)


def _print(result: Result) -> None:
    """On a terminal, only the start of a long grammar, unless saving it went wrong."""
    lines = str(result.grammar).split("\n")
    if len(lines) > MOST_LINES and sys.stdout.isatty() and not result.receipt.misplaced:
        rest = f"// ...and {len(lines) - EXCERPT_LINES:,} more lines; grammar.lark has them all."
        lines[EXCERPT_LINES:] = [rest]
    show("\n".join(lines))


def _report(result: Result) -> None:
    metrics = result.metrics
    if result.method == "chain":
        note("Evolution found no small, exact grammar. This is a chain, counted from the examples.")
    if result.changes:
        note("Changes to the given grammar:")
        for line in result.changes[:MOST_LINES]:
            note(f"  {line}")
    elif result.method == "widening":
        note("The given grammar needed no change.")
    note_set_aside(result.set_aside)
    scores = [f"{k[5:]} {value:.3f}" for k, value in metrics.items() if k.startswith("test_")]
    if scores:
        note(f"Held out: {', '.join(scores)}")
    if "oracle_calls" in metrics:
        note(f"Oracle calls: {metrics['oracle_calls']:,.0f}")
    if "oracle_precision" in metrics:
        note(f"Precision: the oracle accepts {metrics['oracle_precision']:.1%} of fresh samples")
    note(f"Verdict: {result.verdict}")
    if result.pasted:
        places = (
            f"{e.source}:{e.line}" if e.line else e.source for e in result.pasted[:MOST_NAMED]
        )
        more = ", ..." * (len(result.pasted) > MOST_NAMED)
        named = ", ".join(places) + more
        note(f"Listed as they stand, for want of a rule: {len(result.pasted):,} examples ({named})")
    if result.failures:
        note(f"{len(result.failures)} inputs crashed or hung the oracle: see oracle-failures/")
