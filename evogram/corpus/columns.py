"""Records with named fields, from CSV or JSON: which holds the examples, and which the labels.

A column that may hold labels is never dropped or guessed at: the user is asked.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evogram.corpus.examples import excerpt
from evogram.corpus.labels import LABELS, UNKNOWN, VERDICTS, are_labels, folded
from evogram.corpus.options import AS_LINES, AS_WHOLE, NO_COLUMN, Ambiguous, ReadingOptions, flags
from evogram.errors import InputError

TEXT_NAMES = {"text", "sentence", "string", "input", "symbols", "sequence", "trace", "example"}
LABEL_NAMES = {"label", "valid", "accepted", "accept", "class"}
LIKELY_LABEL_NAMES = {"labels", "y", "target", "gold", "acceptable", "parses", "validity"} | {
    word for word, valid in VERDICTS.items() if valid
}
"""These name the labels only if their column holds labels."""
INDEX_NAMES = {"", "id", "index", "idx", "n", "no", "nr", "row", "line"}
MOST_CLASSES = 3


def plain_name(written: str) -> str:
    """`valid` for `isValid`, `is_valid` and `Valid?`."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", written).lower())
    return " ".join(words[1:] if words[1:] and words[0] in ("is", "was") else words)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """As written; its number from 1 if there is no header."""
    cells: list[str | None] = field(repr=False)
    """None where a JSON object lacks the key."""

    @property
    def plain(self) -> str:
        return plain_name(self.name)

    @property
    def kinds(self) -> list[str]:
        """Its distinct values, without those that say nothing."""
        distinct = dict.fromkeys(folded(cell or "") for cell in dict.fromkeys(self.cells))
        return [kind for kind in distinct if kind not in ("", UNKNOWN)]


@dataclass(frozen=True)
class Table:
    source: str
    columns: list[Column]
    lines: list[int]
    """The line at which each row starts."""

    def find(self, wanted: str) -> Column:
        """By name, or else by number from 1."""
        names = [folded(column.name) for column in self.columns]
        numbers = [str(number + 1) for number in range(len(names))]
        for keys in (names, numbers):
            if folded(str(wanted)) in keys:
                return self.columns[keys.index(folded(str(wanted)))]
        cause = f"there is no column {excerpt(str(wanted))}; there are {listed(self.columns)}"
        raise InputError(self.source, None, cause)

    def named(self, names: set[str], besides: Iterable[Column | None] = ()) -> list[Column]:
        taken = list(besides)
        return [c for c in self.columns if c.plain in names and c not in taken]

    def ask(self, doubt: str, readings: Mapping[str, str]) -> Ambiguous:
        return Ambiguous.between(self.source, None, doubt, readings)


def listed(columns: Sequence[Column]) -> str:
    return ", ".join(excerpt(column.name, 30) for column in columns[:12])


def text_column(table: Table, options: ReadingOptions, hint: Mapping[str, str]) -> Column:
    if options.text_column is not None:
        return table.find(options.text_column)
    label = table.find(options.label_column) if options.label_column in options.columns else None
    found = table.named(TEXT_NAMES, [label])
    if not found and [column.name for column in table.columns] == ["1"]:
        found = table.columns
    elif not found:
        labels = [label] if label else table.named(LABEL_NAMES)
        labels = labels or [c for c in table.columns if are_labels(c.kinds) and not _is_index(c)]
        others = [c for c in table.columns if c not in labels and c.plain not in INDEX_NAMES]
        found = others if labels and len(others) == 1 else []
    if len(found) == 1:
        return found[0]
    doubt = f"cannot tell which column holds the examples, of {listed(found or table.columns)}"
    naming = {"that column does": "--text-column NAME"}
    raise table.ask(doubt, {**naming, **(hint or AS_LINES | AS_WHOLE)})


def label_column(
    table: Table, text: Column | None, options: ReadingOptions, hint: Mapping[str, str]
) -> Column | None:
    """`hint` has further readings to offer, should the user have to choose."""
    if options.label_column is not None:
        return None if options.label_column == NO_COLUMN else table.find(options.label_column)
    others = [column for column in table.columns if column is not text]
    named = table.named(LABEL_NAMES, [text])
    named += [
        c for c in table.named(LIKELY_LABEL_NAMES, [text]) if c not in named and are_labels(c.kinds)
    ]
    found = named or [column for column in others if _may_hold_labels(column)]
    spelt = [column for column in found if are_labels(column.kinds)]
    found = found if named else spelt or found
    if not found:
        return None
    unlabelled = {"every example is valid": flags(label_column=NO_COLUMN), **hint}
    if len(found) > 1:
        readings = {f"{excerpt(c.name, 30)} does": flags(label_column=c.name) for c in found}
        raise table.ask("several columns may hold the labels", readings | unlabelled)
    (column,) = found
    if named or options.valid_label is not None or _speaks_for_itself(column):
        return column
    readings = {
        f"{excerpt(kind, 30)} marks the valid examples": flags(valid_label=kind)
        for kind in column.kinds[: 2 * MOST_CLASSES]
    }
    doubt = f"the column {excerpt(column.name, 30)} may hold labels, but which value is valid"
    raise table.ask(f"{doubt} is not clear", readings | unlabelled)


def _speaks_for_itself(column: Column) -> bool:
    """No heading, such as `is_error`, can turn the meaning round."""
    known = LABELS if column.name.isdecimal() else VERDICTS
    return all(kind in known for kind in column.kinds)


def _may_hold_labels(column: Column) -> bool:
    kinds = column.kinds
    if _is_index(column):
        return False
    repeats = 1 < len(kinds) <= MOST_CLASSES and len(kinds) < len(column.cells)
    spelt = sum(folded(cell or "") in VERDICTS for cell in column.cells)
    return are_labels(kinds) or repeats or 2 * spelt > len(column.cells)


def _is_index(column: Column) -> bool:
    return column.plain in INDEX_NAMES and len(set(column.cells)) == len(column.cells)
