"""`evogram generate`"""

from __future__ import annotations

import argparse
import hashlib
import json
import sys
from collections.abc import Iterator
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
    amount("-n", "--count", type=natural, default=10, help="how many (default: 10)")
    amount("--cover", action="store_true", help="a few inputs that between them use every rule")
    add("--seed", type=natural, default=0, help="seed of the random choices (default: 0)")
    add("--max-length", type=natural, metavar="N", help="most tokens in one input")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--jsonl", action="store_true", help="print each input as a JSON string")
    form("--out", type=Path, metavar="DIR", help="write each input to a file of its own")
    add("--suffix", default="", help="the files' ending, such as .json")


def main(args: argparse.Namespace) -> int:
    model = load(args.model)
    grammar = model if isinstance(model, Grammar) else model.to_grammar()
    texts: Iterator[str]
    if args.cover:
        texts = iter(grammar.cover(args.seed, args.max_length))
    else:
        texts = islice(grammar.samples(args.seed, args.max_length), min(args.count, sys.maxsize))
    if args.out:
        _write(texts, args.out, args.suffix)
    else:
        _print(map(json.dumps, texts) if args.jsonl else texts)
    return 0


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
