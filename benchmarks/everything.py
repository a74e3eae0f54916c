"""Times every command and public function on a small and a large input, with peak memory.

python benchmarks/everything.py

Each row is a process of its own. A command's time is the whole process's; a function's is the
call's alone. Searches get a limit of seconds or generations. Compilation is done beforehand.
An indented row is a peer, on the same input as the row above it. The DFA learners' peers are in
dfa_peers.py.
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
step: "set" name "to" value | "when" value "do" step+ "end" | "log" value ("and" value)*
value: name | "none" | "not" value | "(" value ("plus" | "minus") value ")"
name: "alpha" | "beta" | "gamma" | "delta"
"""
SIZES = {
    "small": {"sentences": 100, "depth": 10, "states": 16, "strings": 1000, "runs": 2},
    "large": {"sentences": 20_000, "depth": 1000, "states": 256, "strings": 100_000, "runs": 12},
}
SWEEP = 'name = "timed"\n[settings]\ncorpus = "anbn"\ngenerations = 1\n[sweep]\nseed = {seeds}'

COMMANDS = {
    "learn": "learn sentences.txt --seconds 5 --no-track --out learned",
    "learn, oracle": "learn samples --oracle 'grep -q ^[a-z] {{}}' --seconds 3 --no-track",
    "check": "check model.json sentences.txt",
    "parse": "parse model.json --file deep.txt",
    "parse --json": "parse model.json --file sentences.txt --json",
    "mutate": "mutate model.json samples --count {sentences}",
    "generate": "generate model.json --count {sentences}",
    "generate --cover": "generate listed.json --cover",
    "export": "export listed.json --to antlr",
    "export --rename": "export listed.json --to json --rename start=text",
    "evaluate": "evaluate model.json sentences.txt --reference model.json",
    "diff": "diff model.json model.json",
    "dfa problem": "dfa problem --states {states} --strings {strings} --out problem",
    "dfa learn": "dfa learn problem/train.txt --seconds 5 --no-track --out automaton",
    "dfa learn, tracked": "dfa learn problem/train.txt --method edsm",
    "replay": "replay {run} --no-track",
    "learn, tracked": "learn sentences.txt --generations 1 --seconds 3",
    "dfa score": "dfa score automaton problem/train.txt",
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
import time, evogram, lark
from pathlib import Path
from evogram import dfa, evaluation
texts = Path("sentences.txt").read_text().splitlines()
few = texts[: len(texts) // 40]
deep = Path("deep.txt").read_text()
run_on = "a " * round(len(deep) ** 0.5 * 0.8)
grammar, listed, automaton = map(evogram.load, ["model.json", "listed.json", "automaton"])
ambiguous = evogram.read_lark("ambiguous.lark", words=True)
"""
EARLEY = "earley = lark.Lark(grammar.export('lark'))"
VITERBI = """
import nltk
peer = nltk.ViterbiParser(nltk.PCFG.fromstring(grammar.export("nltk-pcfg")))
"""
SAMPLE = "sample = dfa.read_sample('problem/train.txt')"
CORPUS = "examples = evogram.read_corpus('sentences.txt').examples"
TREES = "trees = [evogram.Example(text, spans=frozenset({(0, 2)})) for text in texts[::10]]"
FUNCTIONS = {
    "read_corpus": ("", "evogram.read_corpus('sentences.txt')"),
    "read_lark": ("", "evogram.read_lark('listed.lark')"),
    "  Lark": ("", "lark.Lark(Path('listed.lark').read_text())"),
    "load": ("", "evogram.load('listed.json')"),
    "learn": ("", "evogram.learn('sentences.txt', generations=1, seconds=3, track=False)"),
    "readable": ("", "evogram.grammar.readable(listed)"),
    "Grammar.save": ("", "listed.save('saved.json')"),
    "Grammar, printed": ("", "str(listed)"),
    "Grammar.accepts": ("", "assert all(map(grammar.accepts, texts))"),
    "Grammar.accepts, deep": ("", "assert grammar.accepts(deep)"),
    "Grammar.rejection": ("", "assert all(grammar.rejection(t + ' not') for t in texts)"),
    "Grammar.parse": ("", "[grammar.parse(text) for text in few]"),
    "  Lark's Earley": (EARLEY, "[earley.parse(text) for text in few]"),
    "  NLTK's Viterbi": (VITERBI, "[next(peer.parse(t.split())) for t in few]"),
    "Grammar.parse, deep": ("", "grammar.parse(deep)"),
    "  Lark's Earley, deep": (EARLEY, "earley.parse(deep)"),
    "Grammar.parse, ambiguous": ("", "ambiguous.parse(run_on)"),
    "  Lark's Earley, ambiguous": (
        "earley = lark.Lark(ambiguous.export('lark'))",
        "earley.parse(run_on)",
    ),
    "Grammar.parse, partial": ("", "grammar.parse('end ' + deep, partial=True)"),
    "Grammar.bits": ("", "[grammar.bits(text) for text in few]"),
    "Grammar.bits, ambiguous": ("", "ambiguous.bits(run_on)"),
    "Grammar.mutate": ("", "grammar.mutate(texts[:100], len(texts))"),
    "Grammar.sample": ("", "grammar.sample(len(texts))"),
    "Grammar.cover": ("", "listed.cover()"),
    "Grammar.export, every format": ("", "[listed.export(to) for to in evogram.grammar.FORMATS]"),
    "score": (CORPUS, "evaluation.score(listed, examples, grammar)"),
    "score_brackets": (TREES, "evaluation.score_brackets(grammar, trees)"),
    "score_language_model": (
        CORPUS,
        "evaluation.score_language_model(grammar, examples[::10], examples)",
    ),
    "dfa.read_sample": ("", SAMPLE),
    "dfa.sample_of": ("", "dfa.sample_of([text.split() for text in texts], [])"),
    "dfa.problem": ("", "dfa.problem(states=64, strings=len(few) * 20, seed=0)"),
    "dfa.learn, edsm": (SAMPLE, "dfa.learn(sample, method='edsm', seconds=5, track=False)"),
    "Automaton.accepts": (SAMPLE, "[automaton.accepts(e.text.split()) for e in sample.examples]"),
    "Automaton.surprise": (SAMPLE, "[automaton.surprise(e.text.split()) for e in sample.examples]"),
    "Automaton.minimal": ("", "automaton.minimal()"),
    "MealyMachine.outputs, with learning": (
        "traces = [(words, words[:1] + words[:-1]) for words in map(str.split, texts)]",
        "machine = dfa.learn(dfa.traces_of(traces), seconds=5, track=False).automaton; "
        "[machine.outputs(inputs) for inputs, _ in traces]",
    ),
    "AutomatonClassifier": (
        "from evogram.estimators import AutomatonClassifier",
        "AutomatonClassifier(seconds=5).fit(texts).score_samples(texts)",
    ),
    "Automaton.sample": ("", "automaton.sample(len(texts))"),
    "Automaton.complete": ("", "automaton.complete()"),
    "Automaton.to_grammar": ("", "automaton.to_grammar()"),
    "Automaton.save": ("", "automaton.save('saved.json')"),
    "Automaton.export": ("", "[automaton.export(to) for to in ('dot', 'svg', 'complete')]"),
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
    Path("ambiguous.lark").write_text('start: start start | "a"')
    Path("samples").mkdir()
    for number, text in enumerate(sentences[::20]):
        Path("samples", f"{number}.txt").write_text(text)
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
