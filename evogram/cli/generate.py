"""`evogram generate`"""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from evogram.cli.options import add_model, natural
from evogram.cli.output import note, show
from evogram.files import write_atomically
from evogram.grammar import Grammar
from evogram.models import load

BATCH = 200


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    amount = parser.add_mutually_exclusive_group().add_argument
    add_count(amount)
    amount("--cover", action="store_true", help="a few inputs that between them use every rule")
    add("--max-length", type=natural, metavar="N", help="most tokens in one input")
    add_delivery(parser, "the files' ending, such as .json")


def add_count(add: Callable[..., object]) -> None:
    add("-n", "--count", type=natural, default=10, help="how many (default: 10)")


def add_delivery(parser: argparse.ArgumentParser, suffix_help: str) -> None:
    add = parser.add_argument
    add("--seed", type=natural, default=0, help="seed of the random choices (default: 0)")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--jsonl", action="store_true", help="print each input as a JSON string")
    form("--out", type=Path, metavar="DIR", help="write each input to a file of its own")
    add("--suffix", help=suffix_help)


def main(args: argparse.Namespace) -> int:
    model = load(args.model)
    grammar = model if isinstance(model, Grammar) else model.to_grammar()
    texts: Iterator[str]
    if args.cover:
        texts = iter(grammar.cover(args.seed, args.max_length))
    else:
        texts = islice(grammar.samples(args.seed, args.max_length), min(args.count, sys.maxsize))
    deliver(texts, args)
    return 0


def deliver(texts: Iterator[str], args: argparse.Namespace) -> None:
    if args.out:
        _write(texts, args.out, args.suffix or "")
    else:
        _print(map(json.dumps, texts) if args.jsonl else texts)


def _print(texts: Iterator[str]) -> None:
    """In batches, so that a reader gets the first at once, however many are asked for."""
    warned = False
    while batch := list(islice(texts, BATCH)):
        if not warned and (warned := any("\n" in text or "\r" in text for text in batch)):
            note("note: some inputs span lines; --jsonl or --out keeps them apart")
        show("\n".join(batch) + "\n")


def _write(texts: Iterator[str], folder: Path, suffix: str) -> None:
    """Files are named by their content, as fuzzers do, so no other input is overwritten."""
    names = set()
    for text in texts:
        if (name := hashlib.sha256(text.encode()).hexdigest()[:16]) not in names:
            names.add(name)
            write_atomically(folder / (name + suffix), text)
    note(f"Wrote {len(names):,} distinct inputs to {folder}")
