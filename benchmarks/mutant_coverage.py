"""Count the branches of a real parser that mutants reach, beside random edits of characters.

MODEL is a grammar learned from SAMPLES. A gain is the number of branches that 1,000 inputs reach
and the samples do not. A third of the mutants are near-valid.
"""

import argparse
import random
import string
import sys
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean
from types import CodeType

import jinja2
import packaging.requirements

import evogram

COUNT = 1000
PARSERS: dict[str, tuple[Callable[[str], object], Path]] = {
    "toml": (tomllib.loads, Path(tomllib.__file__).parent),
    "requirements": (packaging.requirements.Requirement, Path(packaging.__file__).parent),
    "jinja": (jinja2.Environment(extensions=["jinja2.ext.do"]).parse, Path(jinja2.__file__).parent),
}
"""Each parser, and the folder whose branches count."""
Branch = tuple[CodeType, int, int]


def accepts(name: str, text: str) -> bool:
    try:
        PARSERS[name][0](text)
    except ValueError, RecursionError, jinja2.TemplateError:
        return False
    return True


def reached(name: str, texts: Iterable[str]) -> set[Branch]:
    monitoring, folder, found = sys.monitoring, str(PARSERS[name][1]), set[Branch]()
    tool, events = monitoring.COVERAGE_ID, monitoring.events

    def note(code: CodeType, source: int, destination: int) -> object:
        if code.co_filename.startswith(folder):
            found.add((code, source, destination))
        return monitoring.DISABLE

    monitoring.use_tool_id(tool, "evogram")
    for event in (events.BRANCH_LEFT, events.BRANCH_RIGHT):
        monitoring.register_callback(tool, event, note)
    monitoring.restart_events()
    monitoring.set_events(tool, events.BRANCH_LEFT | events.BRANCH_RIGHT)
    for text in texts:
        accepts(name, text)
    monitoring.free_tool_id(tool)
    return found


def edited(text: str, rng: random.Random) -> str:
    """With one to three characters lost, replaced or added."""
    for _ in range(rng.randint(1, 3)):
        at, char = rng.randrange(len(text) + 1), rng.choice(string.printable)
        text = text[:at] + rng.choice((text[at + 1 :], char + text[at + 1 :], char + text[at:]))
    return text


def measure(name: str, grammar: evogram.Grammar, texts: list[str], seed: int) -> dict[str, float]:
    rng, before = random.Random(seed), reached(name, texts)
    varied = grammar.mutate(texts, COUNT - COUNT // 3, seed)
    broken = grammar.mutate(texts, COUNT // 3, seed, near_valid=True)
    edits = [edited(rng.choice(texts), rng) for _ in range(COUNT)]
    return {
        "samples": len(before),
        "gain of edits": len(reached(name, edits) - before),
        "gain of mutants": len(reached(name, varied + broken) - before),
        "valid": mean(accepts(name, text) for text in varied),
        "distinct": len({*varied, *broken}) / COUNT,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parser", choices=PARSERS)
    parser.add_argument("model")
    parser.add_argument("samples")
    parser.add_argument("--seeds", type=int, default=5, help="runs to take the mean of")
    parser.add_argument("--most", type=int, help="samples to vary, drawn anew for each run")
    options = parser.parse_args()
    grammar = evogram.load(options.model)
    texts = [example.text for example in evogram.read_corpus(options.samples).examples]
    reached(options.parser, texts)  # fills the parser's caches, which only a first call would
    count = min(options.most or len(texts), len(texts))
    rows = [
        measure(options.parser, grammar, random.Random(seed).sample(texts, count), seed)
        for seed in range(options.seeds)
    ]
    for key in rows[0]:
        print(f"{key:18}{mean(row[key] for row in rows):8.2f}")


if __name__ == "__main__":
    main()
