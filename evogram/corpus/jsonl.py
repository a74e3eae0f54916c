"""JSON Lines and JSON lists. An entry is a string, a list of symbols, or an object with either."""

import json
from collections.abc import Sequence

from evogram.corpus.columns import LABEL_NAMES, TEXT_NAMES, Column, Table, plain_name
from evogram.corpus.examples import Example, Reading, excerpt
from evogram.corpus.exchanges import OF_A_TRACE, has_fields, read_exchanges, read_trace_records
from evogram.corpus.labels import UNKNOWN, folded
from evogram.corpus.options import AS_WHOLE, ReadingOptions, flags
from evogram.corpus.records import read_records
from evogram.errors import InputError
from evogram.files import split_lines

AS_JSON_TEXT = {"each line's JSON is an example": flags(format="lines", tokens="text")}
MOST_KEYS = 1000
Entry = tuple[int, object]
"""A line's number, and its value."""


def read_jsonl(text: str, source: str, options: ReadingOptions) -> Reading:
    lines = [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]
    entries = [(number, _parse(line, source, number)) for number, line in lines]
    return _read_entries(entries, source, options, AS_JSON_TEXT)


def read_json_list(text: str, source: str, options: ReadingOptions) -> Reading:
    """Entries are numbered from 1, in place of lines."""
    if not isinstance(entries := _parse(text, source, 1), list):
        raise InputError(source, 1, "expected a JSON list of examples")
    return _read_entries(list(enumerate(entries, 1)), source, options, AS_WHOLE)


def json_value(text: str) -> object:
    """None if the text is not JSON."""
    try:
        return _parse(text, "", 1)
    except InputError:
        return None


def is_entry(value: object, labelled: bool = False) -> bool:
    """Whether this is an object with an example in it."""
    names = set(map(plain_name, value)) if isinstance(value, dict) else set()
    return (bool(names & TEXT_NAMES) or names >= {*OF_A_TRACE}) and (
        bool(names & LABEL_NAMES) or not labelled
    )


def _parse(text: str, source: str, number: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"not JSON: {error.msg} (column {error.colno})"
        raise InputError(source, number + error.lineno - 1, cause) from None
    except RecursionError, ValueError:
        raise InputError(source, number, "the JSON is too deep, or a number too long") from None


def _read_entries(
    entries: Sequence[Entry], source: str, options: ReadingOptions, whole: dict[str, str]
) -> Reading:
    records = [(number, _fields(value)) for number, value in entries if isinstance(value, dict)]
    found = Reading([])
    contents: dict[int | None, object] = {n: v for n, v in entries if not isinstance(v, dict)}
    examples = [Example("", True, source, number) for number in contents]
    if records and not contents and has_fields(records[0][1], OF_A_TRACE, options):
        return read_trace_records(records, source)
    if records:
        table = _table(records, source, options)
        if not contents and (traces := read_exchanges(table, options)):
            return traces
        found, column = read_records(table, options, whole)
        if found.tokens and not contents:  # a log of events
            return found
        contents |= {number: _field(fields, column.name) for number, fields in records}
        examples = sorted(examples + found.examples, key=lambda example: example.line or 0)
    words = bool(examples) and isinstance(contents[examples[0].line], list)
    for at, example in enumerate(examples):
        content = contents[example.line]
        examples[at] = example._replace(text=_text(content, example, whole))
        if isinstance(content, list) != words:
            raise InputError(source, example.line, "strings and lists of symbols are mixed")
    notes = found.notes if any(len(fields) > 1 for _, fields in records) else ()
    return found._replace(examples=examples, tokens="words" if words else "text", notes=notes)


def _fields(value: dict[str, object]) -> dict[str, object]:
    """Names that we know are put into one spelling."""
    known = TEXT_NAMES | LABEL_NAMES
    return {folded(key) if folded(key) in known else key: field for key, field in value.items()}


def _field(fields: dict[str, object], key: str) -> object:
    """Records may call their one text by different names."""
    if key in fields or key not in TEXT_NAMES:
        return fields.get(key)
    return next((field for name, field in fields.items() if name in TEXT_NAMES), None)


def _table(
    records: list[tuple[int, dict[str, object]]], source: str, options: ReadingOptions
) -> Table:
    keys = list(dict.fromkeys(key for _, fields in records for key in fields))[:MOST_KEYS]
    columns = {key: [_cell(fields, key) for _, fields in records] for key in keys}
    for names in (TEXT_NAMES, LABEL_NAMES):
        alike = [key for key in keys if key in names and key not in options.columns]
        if len(alike) > 1 and all(len(names & fields.keys()) < 2 for _, fields in records):
            rows = zip(*map(columns.pop, alike), strict=True)
            columns[alike[0]] = [next((c for c in row if c is not None), None) for row in rows]
    return Table(source, [Column(*item) for item in columns.items()], [n for n, _ in records])


def _cell(fields: dict[str, object], key: str) -> str | None:
    if key not in fields:
        return None
    return UNKNOWN if fields[key] is None else str(fields[key])


def _text(content: object, place: Example, whole: dict[str, str]) -> str:
    source, number = place.source, place.line
    if isinstance(content, list) and all(type(symbol) in (str, int) for symbol in content):
        symbols = list(map(str, content))
        if odd := [symbol for symbol in symbols if symbol.split() != [symbol]]:
            raise InputError(source, number, f"the symbol {excerpt(odd[0])} is empty or has spaces")
        content = " ".join(symbols)
    if not isinstance(content, str):
        cause = (
            'expected a string, a list of symbols or {"text": ...}; '
            f"to learn from the JSON itself, use {next(iter(whole.values()))}"
        )
        raise InputError(source, number, cause)
    try:
        content.encode()
    except UnicodeError:
        raise InputError(source, number, "half of a surrogate pair is no character") from None
    return content
