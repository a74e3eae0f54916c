"""`evogram parse`"""

import argparse
import json
import os
from typing import TYPE_CHECKING

from evogram.cli.inputs import as_read, read_for
from evogram.cli.options import add_examples, add_model, add_reading
from evogram.cli.output import note, show
from evogram.cli.records import Recorder
from evogram.corpus import Example
from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.models import load

if TYPE_CHECKING:
    from lark import Token, Tree

DEEPEST_INDENT = 40
BATCH = 200


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    more = "read the inputs from files or folders (default: stdin)"
    add_examples(parser, "text", "the inputs themselves, each in quotes", "*", file=more)
    add("--whole", action="store_true", help="each whole file is one input")
    add("--partial", action="store_true", help="show the fragments of a rejected input")
    add("--json", action="store_true", help="print a line of JSON for each input")
    add_reading(parser)


def main(args: argparse.Namespace) -> int:
    if args.text and args.file:
        raise EvogramError("give either texts or --file")
    model = load(args.model)
    grammar = model if isinstance(model, Grammar) else model.to_grammar()
    examples = [Example(as_read(model, text)) for text in args.text]
    examples = examples or list(read_for(model, args.file, args).examples)
    if args.json:
        recorder = Recorder(grammar, args.partial)
        for first in range(0, len(examples), BATCH):
            show("\n".join(map(recorder.record, examples[first : first + BATCH])))
        if recorder.failures:
            note(f"{recorder.failures:,} of {len(examples):,} could not be parsed")
        return int(bool(recorder.failures))
    status = 0
    for example in examples:
        if rejection := grammar.rejection(example.text):
            status = 1
            note(f"{example.place or 'rejected'}: {rejection}\n{rejection.context()}")
            if args.text and os.path.lexists(example.text):
                note("To parse what that file holds, use --file.")
        if args.partial or not rejection:
            show(outline(grammar.parse(example.text, partial=args.partial)))
    return status


def outline(root: Tree[Token]) -> str:
    """A tree as indented lines. Lark's own `pretty` recurses, and fails on deep trees."""
    lines = []
    stack: list[tuple[Tree[Token] | Token, int]] = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        indent = "  " * min(depth, DEEPEST_INDENT) + (
            f"[{depth}] " if depth > DEEPEST_INDENT else ""
        )
        if isinstance(node, str):
            lines.append(indent + _quoted(node))
        elif all(isinstance(child, str) for child in node.children):
            lines.append(indent + " ".join([node.data, *map(_quoted, node.children)]))
        else:
            lines.append(indent + node.data)
            stack += [(child, depth + 1) for child in reversed(node.children)]
    return "\n".join(lines)


def _quoted(token: object) -> str:
    return json.dumps(str(token), ensure_ascii=False)
