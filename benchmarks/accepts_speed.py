"""Time `accepts` and `parse` on JSON of growing length, beside Lark's Earley parser.

Usage: python benchmarks/accepts_speed.py [--kilobytes 10 100 1000] [--lark-up-to 100]

Lark reads this grammar's own export. Times are CPU seconds, and each of ours starts from a
freshly loaded grammar, so it includes building the tables. Memory is the peak of a second run.
"""

import argparse
import json
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lark import Lark

from evogram.grammar import Grammar, read_lark

JSON = r"""
start: value
value: "{" (pair ("," pair)*)? "}" | "[" (value ("," value)*)? "]"
     | STRING | NUMBER | "true" | "false" | "null"
pair: STRING ":" value
STRING: /"(?:[^"\\\0-\037]|\\["\\\/bfnrt]|\\(?:u)[0-9a-fA-F]{4})*"/
NUMBER: /-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?/
%ignore /[ \t\n\r]+/
"""


def random_value(rng: random.Random, depth: int) -> object:
    def word() -> str:
        return "".join(rng.choices('abcdefghijklmnopqrstuvwxyz é"', k=rng.randint(1, 10)))

    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(6))]
    if kind == 5:
        return {word(): random_value(rng, depth - 1) for _ in range(rng.randrange(6))}
    return [word(), rng.randint(-999, 99999), rng.random(), rng.choice([True, False, None])][kind]


def document(size: int) -> str:
    """An array of at most `size` characters, and nearly that many."""
    rng, values = random.Random(0), []
    while (size := size - len(value := json.dumps(random_value(rng, 6))) - 2) >= 0:
        values.append(value)
    return "[" + ",\n".join(values) + "]"


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    if not work():
        raise SystemExit("a valid document was rejected")
    return time.process_time() - started


def megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def json_grammar() -> Grammar:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "json.lark").write_text(JSON)
        return read_lark(Path(folder, "json.lark"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kilobytes", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--lark-up-to", type=int, default=100, help="kilobytes")
    args = parser.parse_args()
    grammar = json_grammar()
    earley = Lark(grammar.export("lark"))
    print("| kB | accepts, s | accepts, MB | parse, s | Lark's Earley, s | Lark / accepts |")
    print("|---|---|---|---|---|---|")
    for kilobytes in args.kilobytes:
        text = document(1000 * kilobytes)
        ours = seconds(partial(replace(grammar).accepts, text))
        memory = megabytes(partial(replace(grammar).accepts, text))
        tree = seconds(partial(replace(grammar).parse, text))
        peer = " | "
        if kilobytes <= args.lark_up_to:
            theirs = seconds(partial(earley.parse, text))
            peer = f"{theirs:.2f} | {theirs / ours:.0f}"
        print(f"| {kilobytes} | {ours:.3f} | {memory:.1f} | {tree:.2f} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
