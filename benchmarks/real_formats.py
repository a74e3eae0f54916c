"""Learn formats from real files, and score the grammars with each format's own parser.

The files are those of the installed packages, so the figures move a little with their versions.
"""

import argparse
import ast
import configparser
import json
import random
import sys
import sysconfig
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

import yaml

import evogram
from evogram import Corpus, Example
from evogram.evaluation import score_with_judge

PACKAGES = Path(sysconfig.get_path("purelib"))
SMALLEST, LARGEST = 100, 6000  # bytes
MOST_SHOWN, MOST_TESTED = 200, 100

FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "json": ("**/*.json", json.loads),
    "ini": ("*/entry_points.txt", lambda text: configparser.RawConfigParser().read_string(text)),
    "yaml": ("**/*.yaml", yaml.safe_load),
    "python": ("mlflow/**/*.py", ast.parse),
}
"""Where a format's files are, and its parser."""
REFUSALS = (ValueError, SyntaxError, RecursionError, configparser.Error, yaml.YAMLError)


def is_valid(name: str, text: str) -> bool:
    try:
        FORMATS[name][1](text)
    except REFUSALS:
        return False
    return True


def read_files(name: str, seed: int) -> tuple[list[str], list[str]]:
    """Those to learn from, and those to test on."""
    paths = (p for p in PACKAGES.glob(FORMATS[name][0]) if SMALLEST <= p.stat().st_size <= LARGEST)
    texts = {path.read_text("utf-8", errors="replace") for path in paths}
    valid = sorted(filter(partial(is_valid, name), texts))
    random.Random(seed).shuffle(valid)
    tested = min(MOST_TESTED, len(valid) // 3)
    return valid[tested : tested + MOST_SHOWN], valid[:tested]


def measure(name: str, options: argparse.Namespace) -> dict[str, float]:
    (train, test), judge = read_files(name, options.seed), partial(is_valid, name)
    started = time.perf_counter()
    result = evogram.learn(
        Corpus(name, "text", tuple(map(Example, train))),
        oracle=None if options.no_oracle else judge,
        seconds=options.seconds,
        workers=options.workers,
        seed=options.seed,
        track=False,
    )
    seconds = time.perf_counter() - started
    report = score_with_judge(result.grammar, judge, test, train=train)
    if options.show:
        print(result.grammar, result.verdict, *report.disagreements, sep="\n", file=sys.stderr)
    costs = {"kB": len(str(result.grammar)) / 1000, "calls": result.metrics.get("oracle_calls", 0)}
    return {"files": len(train), **report.metrics, **costs, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(FORMATS), help="formats, separated by commas")
    parser.add_argument("--seconds", type=float, default=120, help="time limit for each format")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-oracle", action="store_true", help="learn from the files alone")
    parser.add_argument("--show", action="store_true", help="print each grammar and its mistakes")
    options = parser.parse_args()
    names = options.only.split(",")
    if not set(names) <= FORMATS.keys():
        parser.error(f"--only takes {', '.join(FORMATS)}")
    for about_samples in (SyntaxWarning, DeprecationWarning):
        warnings.simplefilter("ignore", about_samples)
    rows = []
    for name in names:
        rows.append(measure(name, options))
        figures = "  ".join(f"{key} {value:.3f}" for key, value in rows[-1].items())
        print(f"{name:8}{figures}", file=sys.stderr, flush=True)
    print(json.dumps({key: round(mean(row[key] for row in rows), 4) for key in rows[0]}))


if __name__ == "__main__":
    main()
