"""An automaton's JSON file."""

import json
from collections.abc import Mapping
from typing import Any

from evogram.corpus.steps import is_step, split_step
from evogram.errors import InputError

FORMAT = "evogram-automaton"
VERSION = 1
TABLES = ("transitions", "counts")
MOST_COUNT = 2**63


def dumps(fields: Mapping[str, Any]) -> str:
    """One state a line, so that two files can be compared."""
    entries = []
    for key, value in {"format": FORMAT, "version": VERSION, **fields}.items():
        if key in TABLES:
            rows = ",\n  ".join(map(json.dumps, value))
            entries.append(f' "{key}": [\n  {rows}\n ]')
        else:
            entries.append(f' "{key}": {json.dumps(value)}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def loads(text: str, source: str) -> dict[str, Any]:
    """The fields of a file that is whole."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(source, line, "not a whole JSON file") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(source, None, "not an automaton saved by evogram")
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        cause = f"an automaton in format {data['version']}, from a newer evogram"
        raise InputError(source, None, f"{cause}; upgrade to read it")
    if damage := _damage(data):
        raise InputError(source, None, f"a damaged automaton: {damage}")
    return data


def _damage(data: dict[str, Any]) -> str | None:
    kinds = {
        "version": int,
        "words": bool,
        "alphabet": list,
        "accepting": list,
        "transitions": list,
    }
    for key, kind in kinds.items():
        if type(data.get(key)) is not kind:
            return f"'{key}' is missing or of the wrong type"
    rows, alphabet = data["transitions"], data["alphabet"]
    if not all(_is_symbol(symbol, data["words"]) for symbol in alphabet):
        return f"a symbol is not one {'word' if data['words'] else 'character'}"
    symbols = set(alphabet)
    if not rows or not all(isinstance(row, dict) and row.keys() <= symbols for row in rows):
        return "each state's transitions must map symbols of the alphabet to states"
    named = [*data["accepting"], *(to for row in rows for to in row.values())]
    if not all(type(state) is int and 0 <= state < len(rows) for state in named):
        return "it names a state that it does not have"
    if data.get("mealy") and not _is_mealy(data):
        return "each state of a Mealy machine accepts, and has one input/output word for an input"
    if ("counts" in data or "stops" in data) and not _has_counts(data):
        return "'counts' and 'stops' must give a whole number for each transition and state"
    return None


def _is_mealy(data: dict[str, Any]) -> bool:
    rows, inputs = data["transitions"], {word: split_step(word)[0] for word in data["alphabet"]}
    if not (data["words"] and all(map(is_step, inputs)) and len({*data["accepting"]}) == len(rows)):
        return False
    return all(len({inputs[word] for word in row}) == len(row) for row in rows)


def _has_counts(data: dict[str, Any]) -> bool:
    rows, counts, stops = data["transitions"], data.get("counts"), data.get("stops")
    if not (type(counts) is type(stops) is list and len(counts) == len(stops) == len(rows)):
        return False
    if not all(type(c) is dict and c.keys() == r.keys() for c, r in zip(counts, rows, strict=True)):
        return False
    numbers = [*stops, *(count for row in counts for count in row.values())]
    return all(type(count) is int and 0 <= count < MOST_COUNT for count in numbers)


def _is_symbol(symbol: object, words: bool) -> bool:
    if not isinstance(symbol, str) or any("\ud800" <= char <= "\udfff" for char in symbol):
        return False
    return symbol.split() == [symbol] if words else len(symbol) == 1
