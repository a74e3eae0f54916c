"""CSV and TSV: a column of examples, and perhaps one of labels."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from evogram.corpus.examples import Example, Reading
from evogram.corpus.labels import LABEL_NAMES, LABELS, TEXT_NAMES, read_label
from evogram.errors import InputError
from evogram.limits import MAX_FILE_BYTES

SEPARATORS = ",;\t"
TITLE_ROWS = 10
PROBED_ROWS = 200
Row = list[str]


class Columns(NamedTuple):
    separator: str
    skipped: int
    """Rows of title and header."""
    width: int
    text: int
    label: int | None


def read_table(text: str, source: str) -> Reading:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    if not text.strip():
        return Reading([])
    columns = _find_columns(text, source)
    rows = islice(_rows(text, columns.separator, source), columns.skipped, None)
    return Reading([_example(row, columns, source, number) for number, row in rows])


def _rows(text: str, separator: str, source: str) -> Iterator[tuple[int, Row]]:
    """The rows that are not blank, each with the number of its first line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    number = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(source, number, f"the quotes do not pair up ({error})") from None


def _find_columns(text: str, source: str) -> Columns:
    tops = {separator: _top_rows(text, separator) for separator in SEPARATORS}
    named = [found for separator, rows in tops.items() if (found := _by_header(rows, separator))]
    if named:
        return max(named, key=lambda columns: (columns.label is not None, columns.width))
    for separator, rows in tops.items():
        if found := _by_labels(rows, separator):
            return found
    if all(len(row) == 1 for rows in tops.values() for row in rows):
        return Columns(",", 0, 1, 0, None)
    cause = "cannot tell which column is which; add a header that names 'text' and any 'label'"
    raise InputError(source, 1, cause)


def _top_rows(text: str, separator: str) -> list[Row]:
    rows = []
    with suppress(InputError):  # with the wrong separator, quotes are often out of place
        for _, row in islice(_rows(text, separator, ""), PROBED_ROWS):
            rows.append(row)
    return rows


def _by_header(rows: Sequence[Row], separator: str) -> Columns | None:
    for at, row in enumerate(rows[:TITLE_ROWS]):
        names = [cell.strip().lower() for cell in row]
        if any(name in LABELS and name not in LABEL_NAMES for name in names):
            return None  # the data has begun
        label = next((names.index(name) for name in LABEL_NAMES if name in names), None)
        text = next((names.index(name) for name in TEXT_NAMES if name in names), None)
        if text is None and label is not None and len(names) == 2:
            text = 1 - label
        if text is not None:
            if label is None and len(names) == 2 and _holds_labels(rows[at + 1 :], 1 - text):
                label = None if names[1 - text] in ("", "id") else 1 - text
            return Columns(separator, at + 1, len(row), text, label)
    return None


def _by_labels(rows: Sequence[Row], separator: str) -> Columns | None:
    """Two columns with no names that we know, of which just one holds labels."""
    candidates = [column for column in (0, 1) if _holds_labels(rows[1:] or rows, column)]
    if len(candidates) != 1:
        return None
    label = candidates[0]
    return Columns(separator, int(not _holds_labels(rows[:1], label)), 2, 1 - label, label)


def _holds_labels(rows: Sequence[Row], column: int) -> bool:
    return bool(rows) and all(
        len(row) > 1 and not "".join(row[2:]).strip() and row[column].strip().lower() in LABELS
        for row in rows
    )


def _example(row: Row, columns: Columns, source: str, number: int) -> Example:
    if len(row) <= max(columns.text, columns.label or 0) or "".join(row[columns.width :]).strip():
        cause = (
            f"{len(row)} cells where {columns.width} are expected; "
            f"put quotes around a text that holds {columns.separator!r}"
        )
        raise InputError(source, number, cause)
    label = True if columns.label is None else read_label(row[columns.label], source, number)
    return Example(row[columns.text], label, source, number)
