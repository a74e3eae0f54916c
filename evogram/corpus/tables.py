"""CSV and TSV: finds the separator and the header, and splits the rows into columns."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from evogram.corpus.columns import LABEL_NAMES, TEXT_NAMES, Column, Table, plain_name
from evogram.corpus.events import EVENT_NAMES, TRACE_NAMES
from evogram.corpus.examples import Reading
from evogram.corpus.exchanges import OF_A_TRACE, read_exchanges
from evogram.corpus.labels import LABELS, USUAL_LABELS, VERDICTS, are_labels, folded
from evogram.corpus.options import ReadingOptions
from evogram.corpus.records import read_records
from evogram.errors import InputError
from evogram.limits import MAX_FILE_BYTES

SEPARATORS = ",;\t"
RARE_SEPARATORS = "|"
"""Only a header shows that one of these is meant."""
TITLE_ROWS = 10
PROBED_ROWS = 200
KNOWN_NAMES = TEXT_NAMES | LABEL_NAMES | EVENT_NAMES | TRACE_NAMES | {*OF_A_TRACE}
Row = list[str]


class Layout(NamedTuple):
    separator: str
    skipped: int
    """Rows of title and header."""
    names: Row
    padded: bool = False
    """Whether a space follows each separator, as in `label, text`."""


def read_table(
    text: str, source: str, options: ReadingOptions, separators: str = SEPARATORS
) -> Reading:
    """A file of one column may hold anything but the `separators`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    if not text.strip():
        return Reading([])
    separator, skipped, names, padded = _find_layout(text, options, separators)
    numbered = list(islice(_rows(text, separator, source, padded), skipped, None))
    for number, row in numbered:
        if "".join(row[len(names) :]).strip():
            cause = (
                f"{len(row)} cells where {len(names)} are expected; "
                f"put quotes around a text that holds {separator!r}"
            )
            raise InputError(source, number, cause)
    columns = [
        Column(name, [row[at] if at < len(row) else "" for _, row in numbered])
        for at, name in enumerate(names)
    ]
    table = Table(source, columns, [number for number, _ in numbered])
    return read_exchanges(table, options) or read_records(table, options)[0]


def names_labels(text: str) -> bool:
    """Whether a file opens with a header that has both the examples and their labels."""
    first = text.lstrip()[:1000].splitlines()[:1]
    headers = (set(map(plain_name, line.split(mark))) for line in first for mark in SEPARATORS)
    return any(names & TEXT_NAMES and names & LABEL_NAMES for names in headers)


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


def _top_rows(text: str, separator: str) -> list[Row]:
    rows = []
    with suppress(InputError):  # with the wrong separator, quotes are often out of place
        for _, row in islice(_rows(text, separator, ""), PROBED_ROWS):
            rows.append(row)
    return rows


def _find_layout(text: str, options: ReadingOptions, separators: str) -> Layout:
    tops = {separator: _top_rows(text, separator) for separator in SEPARATORS + RARE_SEPARATORS}
    known = KNOWN_NAMES | {plain_name(name) for name in options.columns if not name.isdecimal()}
    headed = [found for mark, rows in tops.items() if (found := _by_header(rows, mark, known))]
    if headed:
        return max(headed, key=lambda one: (_count(one.names, known), len(one.names)))
    shaped = [_by_shape(tops[mark], mark) for mark in SEPARATORS if tops[mark]]
    labelled = [layout for layout, has_labels in shaped if has_labels]
    wide = [layout for layout, _ in shaped if layout.separator in separators and layout.names[1:]]
    return next(iter(labelled + wide), Layout(separators[0], 0, ["1"]))


def _count(row: Row, known: set[str]) -> int:
    return sum(plain_name(cell) in known for cell in row)


def _by_header(rows: Sequence[Row], separator: str, known: set[str]) -> Layout | None:
    """The header is the top row with the most names that we know; a title may have one too."""
    above = []
    for at, row in enumerate(rows[:TITLE_ROWS]):
        if any(folded(c) in USUAL_LABELS and folded(c) not in LABEL_NAMES for c in row):
            break  # the data has begun
        if _is_header(row, rows[at + 1 :], known):
            above.append(at)
        if at == 0 and all(len(other) == 1 for other in rows):
            break  # one column: a word further down is an example
    if not above:
        return None
    at = max(above, key=lambda at: (len(_trimmed(rows[at])), -at))
    padded = len(rows[at]) > 1 and all(cell.startswith(" ") for cell in rows[at][1:])
    return Layout(separator, at + 1, [cell.strip() for cell in rows[at]], padded)


def _is_header(row: Row, below: Sequence[Row], known: set[str]) -> bool:
    if _count(row, TEXT_NAMES):
        return True
    return bool(_count(row, known)) and not any(_is_label(row, below, c) for c in range(len(row)))


def _is_label(row: Row, below: Sequence[Row], column: int) -> bool:
    """A word such as "valid" may head a column of labels, or be one, like those below it."""
    (cell,), others = _cells([row], column), set(_cells(below, column))
    if cell in VERDICTS and below:
        return not others.isdisjoint(VERDICTS)
    return cell in USUAL_LABELS or (
        cell in LABELS and (not below or others.isdisjoint(USUAL_LABELS))
    )


def _by_shape(rows: Sequence[Row], separator: str) -> tuple[Layout, bool]:
    """For a table without a name that we know. Also says whether some column holds labels."""
    width = Counter(len(_trimmed(row)) for row in rows).most_common(1)[0][0]
    width = max(width, *(len(row) for row in rows[-1:]))
    full = (at for at, row in enumerate(rows[:TITLE_ROWS]) if len(_trimmed(row)) > 1)
    titles = next(full, 0) if width > 1 else 0
    first, *below = rows[titles:]
    width = max(width, len(first))
    labels = [c for c in range(width) if are_labels(_cells(below or [first], c))] * (width > 1)
    if labels and not any(_is_label(first, below, column) for column in labels):
        return Layout(separator, titles + 1, [cell.strip() for cell in first]), True
    used = max(len(_trimmed(row)) for row in rows[titles:])
    return Layout(separator, titles, [str(c + 1) for c in range(used)]), bool(labels)


def _trimmed(row: Row) -> Row:
    """Spreadsheets pad rows with empty cells."""
    filled = [at for at, cell in enumerate(row) if cell.strip()]
    return row[: filled[-1] + 1]


def _cells(rows: Sequence[Row], column: int) -> list[str]:
    return [folded("".join(row[column : column + 1])) for row in rows]
