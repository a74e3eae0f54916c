"""Mealy machines in the DOT of AALpy and LearnLib: an `input/output` label on each edge.

Characters that Graphviz or those readers would act on are escaped as in a URL.
"""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

from evogram.corpus.examples import excerpt
from evogram.corpus.steps import join_step
from evogram.dfa.mealy import MealyMachine
from evogram.errors import InputError

START = "__start0"
RISKY = re.compile(r'["\\]|&(?=#?\w+;)|%(?=[0-9A-Fa-f]{2})|^[ {]| $|_(?=_start)')
QUOTED = r'"(?:[^"\\]|\\.)*+"'
NAME = rf"{QUOTED}|[\w.]++"
STATEMENT = re.compile(
    rf"//[^\n]*|/\*.*?\*/|^#[^\n]*"
    rf'|(?P<source>{NAME})(?:\s*->\s*(?P<target>{NAME}))?\s*(?:\[(?P<rest>(?:{QUOTED}|[^]"])*+)])?',
    re.DOTALL | re.MULTILINE,
)
ATTRIBUTE = re.compile(rf"({NAME})\s*=\s*({NAME})", re.DOTALL)


def write(machine: MealyMachine) -> str:
    lines = [f's{state} [label="s{state}"]' for state in range(len(machine))]
    for state, row in enumerate(machine.reactions):
        for given, (output, to) in row.items():
            label = f"{_escaped(given).replace('/', '%2F')}/{_escaped(output)}"
            lines.append(f's{state} -> s{to} [label="{label}"]')
    lines += [f'{START} [label="", shape=none]', f'{START} -> s0 [label=""]']
    return "digraph machine {\n" + "".join(f"{line};\n" for line in lines) + "}\n"


def _escaped(symbol: str) -> str:
    def percent(text: str) -> str:
        return "".join(f"%{byte:02X}" for byte in text.encode())

    safe = RISKY.sub(lambda found: percent(found[0]), symbol)
    return "".join(char if char.isprintable() else percent(char) for char in safe)


def read(text: str, source: str) -> MealyMachine:
    """The start is where the edge from `__start0` leads or, without one, where the first begins."""
    edges = list(_edges(text))
    starts = [to for _, origin, to, _ in edges if origin.startswith("__start")]
    edges = [edge for edge in edges if not edge[1].startswith("__start")]
    if not starts and not edges:
        raise InputError(source, None, "no edges: not a Mealy machine in DOT")
    numbers = {starts[0] if starts else edges[0][1]: 0}
    moves: dict[tuple[int, str], tuple[str, int]] = {}
    for line, *ends, label in edges:
        state, to = (numbers.setdefault(name, len(numbers)) for name in ends)
        parts = unicodedata.normalize("NFC", label).partition("/")
        given, slash, output = (unquote(part.strip()) for part in parts)
        if not given or not slash:
            cause = f'a Mealy machine\'s edges are labelled "input/output", not {excerpt(label)}'
            raise InputError(source, line, cause)
        move = join_step(given, output), to
        if moves.setdefault((state, given), move) != move:
            cause = f"{excerpt(ends[0])} has another edge for the input {excerpt(given)}"
            raise InputError(source, line, cause)
    rows: tuple[dict[str, int], ...] = tuple({} for _ in numbers)
    for (state, _), (word, to) in moves.items():
        rows[state][word] = to
    alphabet = tuple(sorted({word for word, _ in moves.values()}))
    return MealyMachine(alphabet, rows, frozenset(range(len(rows))))


def _edges(text: str) -> Iterator[tuple[int, str, str, str]]:
    """Each one's line, source, target and label."""
    line, counted = 1, 0
    for found in STATEMENT.finditer(text):
        if found["target"]:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            label = dict(ATTRIBUTE.findall(found["rest"] or "")).get("label", "")
            yield line, _unquoted(found["source"]), _unquoted(found["target"]), _unquoted(label)


def _unquoted(name: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", name[1:-1]) if name.startswith('"') else name
