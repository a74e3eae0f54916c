"""How sweeps and single searches scale from one core to two, and how long `compare` takes.

python benchmarks/sweeps.py [--only sweep,cores,compare] [--count 100]

At full size it takes about eight minutes. It needs two idle cores.
"""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import EVOGRAM, measure

import evogram
from evogram import dfa
from evogram.tracking.record import MemoryRecorder
from evogram.tracking.store import Store

SWEEP = """
name = "timed"
[settings]
corpus = "examples.txt"
seconds = 2
[sweep]
seed = {{ from = 1, to = {count} }}
"""
CORPUS = "english"
"""No search on it ends by itself within two seconds."""


def sweep(folder: Path, count: int) -> None:
    """Overhead is all that is not search: start-up, a new store, tracking, and idle cores."""
    examples = evogram.read_corpus(CORPUS).examples
    (folder / "examples.txt").write_text("\n".join(example.text for example in examples))
    (folder / "timed.toml").write_text(SWEEP.format(count=count))
    evogram.learn(CORPUS, generations=1, track=False)
    walls = []
    for workers in (1, 2):
        runs = folder / f"runs-{workers}"
        command = [*EVOGRAM, "run", "timed.toml", "--workers", workers, "--runs", runs]
        walls.append(wall := measure(command, folder).seconds)
        with closing(sqlite3.connect(runs / "mlflow.db")) as store:
            query = "SELECT sum(value) FROM latest_metrics WHERE key = 'seconds'"
            searching = store.execute(query).fetchone()[0] / workers
        print(
            f"{count} runs, {workers} at a time: {wall:.1f} s, {1 - searching / wall:.1%} overhead"
        )
    print(f"two workers against one: {walls[0] / walls[1]:.2f} times")


def cores(folder: Path, count: int) -> None:
    """The same generations on one core and on two: the cost of an evaluation changes as they go."""
    problem = dfa.problem(states=64, strings=1521, seed=0)
    searches = {
        "evolution": lambda **given: evogram.learn(CORPUS, **given),
        "SAGE": lambda **given: dfa.learn(problem, method="sage", **given),
    }
    for name, search in searches.items():
        generations = search(seconds=8, workers=2, track=False).generations
        results = [search(generations=generations, workers=n, track=False) for n in (1, 2)]
        one, two = (r.receipt.metrics["evaluations"] / r.receipt.seconds for r in results)
        print(f"{name}: {one:,.0f} and {two:,.0f} evaluations a second, {two / one:.2f} times")


def compare(folder: Path, count: int) -> None:
    """The runs are copies of two real ones, under other seeds."""
    store = Store(folder / "runs")
    for control in (True, False):
        recorder = MemoryRecorder()
        evogram.learn(CORPUS, control=control, generations=20, experiment="many", recorder=recorder)
        recorder.record["closing"] |= {"files": {}, "previews": {}}
        for seed in range(5 * count):
            recorder.record["opening"]["params"]["seed"] = str(seed)
            store.write(recorder.record)
    cost = measure([*EVOGRAM, "compare", "many"], folder)
    print(f"compare on {10 * count:,} runs: {cost.seconds:.1f} s, {cost.cpu:.1f} s of CPU")


if __name__ == "__main__":
    parts = {"sweep": sweep, "cores": cores, "compare": compare}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(parts))
    parser.add_argument("--count", type=int, default=100, help="runs in the sweep")
    args = parser.parse_args()
    for part in args.only.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch), args.count)
