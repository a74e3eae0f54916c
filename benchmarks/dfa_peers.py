"""Time evogram, FlexFringe and AALpy on the Abbadingo problems, with their peak memory.

    python benchmarks/dfa_peers.py FOLDER --flexfringe BINARY [--problems 1,2,6] [--seconds 120]

FOLDER holds train.1, train.2 and so on. AALpy runs if it is installed. Each learner gets one core
and a process of its own. Times include reading the file, but not Python's imports.
"""

import argparse
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

FLEXFRINGE = "--heuristic-name evidence_driven --data-name edsm_data --sinkson 0 --lowerbound 0"
UNHINDERED = "--printwhite 0 --largestblue 0 --extend 1"
"""The first are the settings of its edsm.ini; the last two are changed, as it is better so."""


def by_evogram(path: Path, method: str, seconds: float) -> tuple[int, float]:
    from evogram import dfa

    given = {"method": method, "workers": 1, "track": False}
    dfa.learn(dfa.problem(8, 100), generations=1, **given)  # loads the kernels
    started = time.perf_counter()
    result = dfa.learn(dfa.read_sample(path), seconds=seconds, **given)
    return len(result.automaton), time.perf_counter() - started


def by_aalpy(path: Path) -> tuple[int, float]:
    from aalpy.learning_algs import run_EDSM

    started = time.perf_counter()
    rows = [line.split() for line in path.read_text().splitlines()[1:]]
    examples = [(tuple(row[2:]), row[0] == "1") for row in rows]
    automaton = run_EDSM(examples, automaton_type="dfa", print_info=False)
    return len(automaton.states), time.perf_counter() - started


def measure(command: list[str], folder: str, limit: float) -> tuple[str | None, float, float]:
    """A command's output (None if it failed or was too slow), seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, seconds = status, time.perf_counter() - started
        timer.cancel()
        output.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        return None if status else output.read(), seconds, usage.ru_maxrss * unit / 1e6


def row(learner: str, path: Path, args: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as folder:
        if learner == "flexfringe":
            copy = Path(folder, "train.dat")  # it writes its results beside its input
            copy.write_bytes(path.read_bytes())
            options = f"{FLEXFRINGE} {UNHINDERED}".split()
            command = [str(args.flexfringe.resolve()), *options, str(copy)]
        else:
            command = [sys.executable, str(Path(__file__).resolve()), str(path.resolve())]
            command += ["--alone", learner, "--seconds", str(args.seconds)]
        output, seconds, megabytes = measure(command, folder, args.seconds + 5)
        if output is None:
            states = "timed out" if seconds >= args.seconds else "failed"
        elif learner == "flexfringe":
            picture = next(Path(folder).glob("*final.dot")).read_text()
            states = str(len(set(re.findall(r"^\s*(-?\d+) \[", picture, re.M))))
        else:
            states, seconds = output.split()[0], float(output.split()[1])
    return f"| {path.suffix[1:]} | {learner} | {states} | {seconds:.2f} | {megabytes:,.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="the competition's files")
    parser.add_argument("--flexfringe", type=Path, metavar="BINARY")
    parser.add_argument("--problems", default="1,2,3,6,r")
    parser.add_argument("--methods", default="edsm,default", help="evogram's")
    parser.add_argument("--seconds", type=float, default=120, help="for each run")
    parser.add_argument("--alone", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.alone == "aalpy":
        return print(*by_aalpy(args.folder))
    if args.alone:
        return print(*by_evogram(args.folder, args.alone, args.seconds))
    learners = args.methods.split(",") + ["flexfringe"] * bool(args.flexfringe)
    learners += ["aalpy"] * bool(importlib.util.find_spec("aalpy"))
    print("| Problem | Learner | States | Seconds | Peak MB |\n|---|---|---|---|---|")
    for name in args.problems.split(","):
        for learner in learners:
            print(row(learner, args.folder / f"train.{name}", args), flush=True)


if __name__ == "__main__":
    main()
