"""Times every command and public function on a small and a large input, with peak memory.

python benchmarks/everything.py

Each row is a process of its own. A command's time is the whole process's; a function's is the
call's alone. Searches get a limit of seconds or generations. Compilation is done beforehand.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import EVOGRAM, measure

LANGUAGE = r"""
start: step+
step: "set" NAME "to" value | "when" value "do" step+ "end" | "log" value ("and" value)*
value: NAME | "none" | "not" value | "(" value ("plus" | "minus") value ")"
NAME: "alpha" | "beta" | "gamma" | "delta"
"""
SIZES = {
    "small": {"sentences": 100, "depth": 10, "states": 16, "strings": 1000, "runs": 2},
    "large": {"sentences": 20_000, "depth": 1000, "states": 256, "strings": 100_000, "runs": 12},
}
SWEEP = 'name = "timed"\n[settings]\ncorpus = "anbn"\ngenerations = 1\n[sweep]\nseed = {seeds}'

COMMANDS = {
    "learn": "learn sentences.txt --seconds 5 --no-track --out learned",
    "learn, tracked": "learn sentences.txt --generations 1 --seconds 5",
    "replay": "replay {run} --no-track",
    "check": "check model.json sentences.txt",
    "parse": "parse model.json --file deep.txt",
    "generate": "generate model.json --count {sentences}",
    "generate --cover": "generate listed.json --cover",
    "export": "export listed.json --to antlr",
    "evaluate": "evaluate model.json sentences.txt --reference model.json",
    "dfa problem": "dfa problem --states {states} --strings {strings} --out problem",
    "dfa learn": "dfa learn problem/train.txt --seconds 5 --no-track --out automaton",
    "dfa label": "dfa label automaton problem/train.txt",
    "check, automaton": "check automaton problem/train.txt",
    "generate, automaton": "generate automaton --count {sentences}",
    "export, automaton": "export automaton --to svg",
    "evaluate, automaton": "evaluate automaton problem/train.txt",
    "run": "run timed.toml",
    "compare": "compare timed",
}
WITHOUT_INPUT = ["--help", "learn --help", "corpora"]

SETUP = """
import time, evogram
from pathlib import Path
from evogram import dfa
texts = Path("sentences.txt").read_text().splitlines()
deep = Path("deep.txt").read_text()
grammar, listed, automaton = map(evogram.load, ["model.json", "listed.json", "automaton"])
"""
EARLEY = "from lark import Lark; earley = Lark(grammar.export('lark'))"
SAMPLE = "sample = dfa.read_sample('problem/train.txt')"
FUNCTIONS = {
    "read_corpus": ("", "evogram.read_corpus('sentences.txt')"),
    "read_lark": ("", "evogram.read_lark('listed.lark')"),
    "load": ("", "evogram.load('listed.json')"),
    "Grammar.accepts": ("", "assert all(map(grammar.accepts, texts))"),
    "Grammar.accepts, deep": ("", "assert grammar.accepts(deep)"),
    "Grammar.parse, deep": ("import lark", "grammar.parse(deep)"),
    "  Lark's Earley, deep": (EARLEY, "earley.parse(deep)"),
    "Grammar.parse, partial": ("import lark", "grammar.parse('end ' + deep, partial=True)"),
    "Grammar.bits": ("", "[grammar.bits(text) for text in texts[:2000]]"),
    "Grammar.sample": ("", "grammar.sample(len(texts))"),
    "Grammar.export, all": ("", "[listed.export(to) for to in evogram.grammar.FORMATS]"),
    "dfa.read_sample": ("", SAMPLE),
    "dfa.learn, edsm": (SAMPLE, "dfa.learn(sample, method='edsm', seconds=5, track=False)"),
    "Automaton.accepts": (SAMPLE, "[automaton.accepts(e.text.split()) for e in sample.examples]"),
}


def write_inputs(size: str) -> None:
    import evogram
    from evogram import dfa

    amounts = SIZES[size]
    Path("model.lark").write_text(LANGUAGE)
    grammar = evogram.read_lark("model.lark", words=True)
    grammar.save("model.json")
    sentences = grammar.sample(amounts["sentences"], 11, 30)
    Path("sentences.txt").write_text("\n".join(sentences))
    # A grammar that grows with the input: one rule for each tenth sentence.
    bodies = (" ".join(f'"{word}"' for word in text.split()) for text in sentences[::10])
    Path("listed.lark").write_text("start: " + "\n    | ".join(dict.fromkeys(bodies)))
    evogram.read_lark("listed.lark", words=True).save("listed.json")
    depth = amounts["depth"]
    Path("deep.txt").write_text("when none do " * depth + "log alpha" + " end" * depth)
    Path("timed.toml").write_text(SWEEP.format(seeds=list(range(amounts["runs"]))))
    evogram.learn("anbn", generations=1, track=False)
    dfa.learn(dfa.problem(states=8, strings=100, seed=0), seconds=1, track=False)


def time_command(line: str, size: str, folder: Path) -> tuple[float, float]:
    run = next(folder.glob("runs/artifacts/*"), Path()).name
    cost = measure([*EVOGRAM, *shlex.split(line.format(run=run, **SIZES[size]))], folder)
    return cost.seconds, cost.megabytes


def time_function(parts: tuple[str, str], size: str, folder: Path) -> tuple[float, float]:
    setup, call = parts
    timed = f"began = time.perf_counter()\n{call}\nprint(time.perf_counter() - began)"
    cost = measure([sys.executable, "-c", f"{SETUP}\n{setup}\n{timed}"], folder)
    return float(cost.output), cost.megabytes


def time_ui(folder: Path) -> float:
    began = time.perf_counter()
    command = [*EVOGRAM, "ui", "--port", "0"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as ui:
        link = ui.stdout.readline()
        seconds = time.perf_counter() - began
        ui.terminate()
    assert link.startswith(b"http"), "the UI did not start"
    return seconds


def show(name: str, *costs: tuple[float, float]) -> None:
    cells = "".join(f"{seconds:9.3f} s {megabytes:5.0f} MB" for seconds, megabytes in costs)
    print(f"{name:28}{cells}", flush=True)


def main(scratch: Path) -> None:
    folders = {size: scratch / size for size in SIZES}
    for size, folder in folders.items():
        folder.mkdir()
        # In another process: a child's peak memory starts from its parent's.
        measure([sys.executable, Path(__file__).resolve(), "--write", size], folder)
        print(f"{size}: {SIZES[size]}")
    print(f"{'':28}{'small':>20}{'large':>20}")
    for line in WITHOUT_INPUT:
        show(f"evogram {line}", time_command(line, "small", folders["small"]))
    for name, line in COMMANDS.items():
        show(f"evogram {name}", *(time_command(line, *each) for each in folders.items()))
    rules = [(f / "learned/grammar.lark").read_text().count("\n") for f in folders.values()]
    print(f"{'  lines of learned grammar':28}{rules[0]:20}{rules[1]:20}")
    print(f"{'evogram ui, to its link':28}{time_ui(folders['small']):9.3f} s")
    for name, parts in FUNCTIONS.items():
        show(name, *(time_function(parts, *each) for each in folders.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", choices=SIZES, help="only write these inputs, here")
    if size := parser.parse_args().write:
        write_inputs(size)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(temporary))
