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
RARE_SEPARATORS = "|"
"""Only a header shows that one of these is meant."""
TITLE_ROWS = 10
PROBED_ROWS = 200
INDEXES = ("", "id", "index")
Row = list[str]


class Columns(NamedTuple):
    separator: str
    skipped: int
    """Rows of title and header."""
    width: int
    text: int
    label: int | None
    padded: bool = False
    """Whether a space follows each separator, as in `label, text`."""


def read_table(text: str, source: str, separators: str = SEPARATORS) -> Reading:
    """A file of one column may hold anything but the `separators`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    if not text.strip():
        return Reading([])
    columns = _find_columns(text, source, separators)
    rows = islice(_rows(text, columns.separator, source, columns.padded), columns.skipped, None)
    examples = [_example(row, columns, source, number) for number, row in rows]
    if examples and not any(example.text for example in examples):
        raise InputError(source, None, f"the examples' column, number {columns.text + 1}, is empty")
    layout = "no labels" if columns.label is None else f"labels in column {columns.label + 1}"
    header = "" if columns.skipped else ", no header"
    note = f"{source}: read with examples in column {columns.text + 1}, {layout}{header}"
    return Reading(examples, None, (note,))


def _rows(
    text: str, separator: str, source: str, padded: bool = False
) -> Iterator[tuple[int, Row]]:
    """The rows that are not blank, each with the number of its first line."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=padded)
    number = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(source, number, f"the quotes do not pair up ({error})") from None


def _find_columns(text: str, source: str, separators: str) -> Columns:
    tops = {separator: _top_rows(text, separator) for separator in SEPARATORS + RARE_SEPARATORS}
    named = [found for separator, rows in tops.items() if (found := _by_header(rows, separator))]
    if named:
        return max(named, key=lambda columns: (columns.label is not None, columns.width))
    for separator in SEPARATORS:
        if found := _by_labels(tops[separator], separator):
            return found
    single = all(len(row) == 1 for separator in separators for row in tops[separator])
    if single and not _cells(tops[separators[0]][:1], 0).intersection(LABEL_NAMES):
        return Columns(separators[0], 0, 1, 0, None)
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
        names, below = [cell.strip().lower() for cell in row], rows[at + 1 :]
        if any(name in LABELS and name not in LABEL_NAMES for name in names):
            return None  # the data has begun
        label = next((names.index(name) for name in LABEL_NAMES if name in names), None)
        text = next((names.index(name) for name in TEXT_NAMES if name in names), None)
        padded = len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])
        if text is not None:
            label = _unnamed_label(names, below, text) if label is None else label
            return Columns(separator, at + 1, len(row), text, label, padded)
        # A row of data may hold the word "valid" too, but then so do the rows below it.
        pair = len(row) == 2 and not {*names} & {*INDEXES[1:]}
        if label is not None and pair and not _cells(below, label) & {"valid", "invalid"}:
            return Columns(separator, at + 1, 2, 1 - label, label, padded)
    return None


def _unnamed_label(names: Row, rows: Sequence[Row], text: int) -> int | None:
    others = (column for column, name in enumerate(names) if column != text and name not in INDEXES)
    return next((column for column in others if _holds_labels(rows, column)), None)


def _by_labels(rows: Sequence[Row], separator: str) -> Columns | None:
    """Two columns with no names that we know, of which just one holds labels."""
    titles = next((at for at, row in enumerate(rows[:TITLE_ROWS]) if len(row) > 1), 0)
    rows = rows[titles:]
    candidates = [column for column in (0, 1) if _holds_labels(rows[1:] or rows, column)]
    if len(candidates) != 1 or len(rows[0]) < 2 or rows[0][0].strip().lower() in INDEXES[1:]:
        return None
    label = candidates[0]
    return Columns(separator, titles + (not _holds_labels(rows[:1], label)), 2, 1 - label, label)


def _cells(rows: Sequence[Row], column: int) -> set[str]:
    return {"".join(row[column : column + 1]).strip().lower() for row in rows}


def _holds_labels(rows: Sequence[Row], column: int) -> bool:
    return bool(rows) and _cells(rows, column) <= LABELS.keys()


def _example(row: Row, columns: Columns, source: str, number: int) -> Example:
    if len(row) <= max(columns.text, columns.label or 0) or "".join(row[columns.width :]).strip():
        cause = (
            f"{len(row)} cells where {columns.width} are expected; "
            f"put quotes around a text that holds {columns.separator!r}"
        )
        raise InputError(source, number, cause)
    label = True if columns.label is None else read_label(row[columns.label], source, number)
    return Example(row[columns.text], label, source, number)
