"""Learn real formats from a few dozen samples each, and score them with their own parsers.

The samples are model-written. JSON's are the bundled `json` corpus; the rest are in `formats/`.
"""

from __future__ import annotations

import argparse
import ast
import json
import re
import sqlite3
import sys
import time
import tomllib
import warnings
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean

import graphql
import jinja2

import evogram
from evogram.corpus import Corpus, read_corpus
from evogram.evaluation import score_with_judge

SAMPLES = Path(__file__).parent / "formats"
SQL_SYNTAX_ERRORS = ("syntax error", "unrecognized token", "incomplete input", "one statement")


def parse_select(text: str) -> None:
    """Only syntax counts: the tables, columns and functions need not exist."""
    if not re.match(r"\s*select\b", text, re.IGNORECASE):
        raise ValueError("not a SELECT")
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"EXPLAIN {text}")
        except sqlite3.Error as error:
            if any(sign in str(error) for sign in (*SQL_SYNTAX_ERRORS, "null character")):
                raise


PARSERS: dict[str, Callable[[str], object]] = {
    "json": json.loads,
    "toml": tomllib.loads,
    "python": partial(ast.parse, mode="eval"),
    "regex": re.compile,
    "sql": parse_select,
    "graphql": graphql.parse,
    "jinja": jinja2.Environment().parse,
}
REFUSALS = (
    *(ValueError, SyntaxError, OverflowError, RecursionError, re.error, sqlite3.Error),
    *(graphql.GraphQLSyntaxError, jinja2.TemplateSyntaxError),
)


def is_valid(name: str, text: str) -> bool:
    try:
        PARSERS[name](text)
    except REFUSALS:
        return False
    return True


def read_samples(name: str) -> Corpus:
    if name == "json":
        return read_corpus(name)
    return read_corpus(SAMPLES / name / "train.jsonl", test=SAMPLES / name / "test.jsonl")


def measure(name: str, options: argparse.Namespace) -> dict[str, float]:
    corpus, judge, asked = read_samples(name), partial(is_valid, name), []

    def oracle(text: str) -> bool:
        asked.append(text)
        return judge(text)

    started = time.perf_counter()
    grammar = evogram.learn(
        corpus,
        oracle=None if options.no_oracle else oracle,
        seconds=options.seconds,
        workers=options.workers,
        seed=options.seed,
        track=False,
    ).grammar
    seconds = time.perf_counter() - started
    test, train = ([example.text for example in part] for part in (corpus.test, corpus.examples))
    report = score_with_judge(grammar, judge, test, train=train)
    if options.show:
        print(grammar, *report.disagreements, sep="\n", file=sys.stderr)
    return report.metrics | {"calls": len(asked), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(PARSERS), help="formats, separated by commas")
    parser.add_argument("--seconds", type=float, default=300, help="time limit for each format")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-oracle", action="store_true", help="learn from the samples alone")
    parser.add_argument("--show", action="store_true", help="print each grammar and its mistakes")
    options = parser.parse_args()
    names = options.only.split(",")
    if not set(names) <= PARSERS.keys():
        parser.error(f"--only takes {', '.join(PARSERS)}")
    for about_samples in (SyntaxWarning, DeprecationWarning, FutureWarning):
        warnings.simplefilter("ignore", about_samples)
    rows = []
    for name in names:
        rows.append(measure(name, options))
        figures = "  ".join(f"{key} {value:.3f}" for key, value in rows[-1].items())
        print(f"{name:8}{figures}", file=sys.stderr, flush=True)
    print(json.dumps({key: round(mean(row[key] for row in rows), 4) for key in rows[0]}))


if __name__ == "__main__":
    main()
