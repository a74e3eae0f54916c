"""JSON Lines: a string, a list of symbols, or an object that holds one, on each line."""

from __future__ import annotations

import json

from evogram.corpus.examples import Example, Reading, excerpt
from evogram.corpus.labels import LABEL_NAMES, TEXT_NAMES, read_label
from evogram.errors import InputError
from evogram.files import split_lines


def read_jsonl(text: str, source: str) -> Reading:
    examples, kinds = [], set()
    for number, line in enumerate(split_lines(text), 1):
        if line.strip():
            content, label = _entry(_parse(line, source, number), source, number)
            kinds.add(isinstance(content, list))
            if len(kinds) > 1:
                raise InputError(source, number, "strings and lists of symbols are mixed")
            examples.append(Example(_text(content, source, number), label, source, number))
    return Reading(examples, "words" if True in kinds else "text")


def _parse(line: str, source: str, number: int) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(source, number, f"not JSON: {error.msg} (column {error.colno})") from None
    except (RecursionError, ValueError):
        raise InputError(source, number, "the JSON is too deep, or a number too long") from None


def _entry(value: object, source: str, number: int) -> tuple[object, bool | None]:
    if not isinstance(value, dict):
        return value, True
    fields = {key.strip().lower(): field for key, field in value.items()}
    content = next((fields[name] for name in TEXT_NAMES if name in fields), None)
    label = next((fields[name] for name in LABEL_NAMES if name in fields), True)
    return content, None if label is None else read_label(str(label), source, number)


def _text(content: object, source: str, number: int) -> str:
    if isinstance(content, list) and all(type(symbol) in (str, int) for symbol in content):
        symbols = list(map(str, content))
        if odd := [symbol for symbol in symbols if symbol.split() != [symbol]]:
            raise InputError(source, number, f"the symbol {excerpt(odd[0])} is empty or has spaces")
        content = " ".join(symbols)
    if not isinstance(content, str):
        cause = (
            'expected a string, a list of symbols or {"text": ...}; '
            "to learn from the JSON itself, use --format lines --tokens text"
        )
        raise InputError(source, number, cause)
    try:
        content.encode()
    except UnicodeError:
        raise InputError(source, number, "half of a surrogate pair is no character") from None
    return content
