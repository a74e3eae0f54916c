"""`evogram generate`"""

from __future__ import annotations

import argparse
import hashlib
import json
from pathlib import Path

from evogram.cli.options import add_model, natural
from evogram.cli.output import note, show
from evogram.files import write_atomically
from evogram.grammar import Grammar
from evogram.models import load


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
    if args.cover:
        texts = grammar.cover(args.seed, args.max_length)
    else:
        texts = grammar.sample(args.count, args.seed, args.max_length)
    if args.out:
        _write(texts, args.out, args.suffix)
        return 0
    if args.jsonl:
        texts = [json.dumps(text) for text in texts]
    elif any("\n" in text or "\r" in text for text in texts):
        note("note: some inputs span lines; --jsonl or --out keeps them apart")
    if texts:
        show("\n".join(texts) + "\n")
    return 0


def _write(texts: list[str], folder: Path, suffix: str) -> None:
    """Files are named by their content, as fuzzers do, so no other input is overwritten."""
    distinct = dict.fromkeys(texts)
    for text in distinct:
        write_atomically(folder / (hashlib.sha256(text.encode()).hexdigest()[:16] + suffix), text)
    note(f"Wrote {len(distinct):,} distinct inputs to {folder}")
