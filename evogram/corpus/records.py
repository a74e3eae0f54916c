"""From a table of records to examples: the one path for CSV, TSV and JSON."""

from collections.abc import Mapping
from dataclasses import replace

from evogram.corpus.columns import INDEX_NAMES, Column, Table, label_column, listed, text_column
from evogram.corpus.events import find_log, grouped
from evogram.corpus.examples import Example, Reading, excerpt
from evogram.corpus.labels import read_labels
from evogram.corpus.options import NO_COLUMN, ReadingOptions, flags
from evogram.errors import InputError


def read_records(
    table: Table, options: ReadingOptions, whole_rows: Mapping[str, str] = {}
) -> tuple[Reading, Column]:
    """Also gives the examples' column. `whole_rows` is a reading that further fields suggest."""
    if log := find_log(table, options):
        chosen = options.label_column if options.label_column in options.columns else None
        if chosen:  # by name, as the numbers change
            options = replace(options, label_column=table.find(chosen).name)
        table, text = grouped(table, *log, options.label_column if chosen else None)
        layout, whole_rows = f"events in {listed([text])}, grouped by {listed(log[:1])}", {}
    else:
        text = text_column(table, options, whole_rows)
        layout = f"examples in column {listed([text])}"
    label = label_column(table, text, options, whole_rows)
    unread = [c for c in table.columns if c is not text and c.plain not in INDEX_NAMES]
    if whole_rows and unread and not (label or options.text_column or options.label_column):
        alone = {f"{excerpt(text.name, 30)} holds the examples": flags(text_column=text.name)}
        raise table.ask(f"the records also have {listed(unread)}", {**alone, **whole_rows})
    if None in text.cells:
        cause = f"this record has no {excerpt(text.name, 30)}"
        raise InputError(table.source, table.lines[text.cells.index(None)], cause)
    if text.cells and not any(text.cells) and not whole_rows:
        raise InputError(table.source, None, f"the examples' column, {listed([text])}, is empty")
    written = label.cells if label else [None] * len(table.lines)
    try:
        labels = read_labels(written, table.lines, table.source, options.valid_label)
    except InputError as error:
        assert label
        unlabelled = f"if {listed([label])} holds no labels, use {flags(label_column=NO_COLUMN)}"
        raise InputError(error.source, error.line, f"{error.cause}; {unlabelled}") from None
    examples = [
        Example(str(cell), valid, table.source, line)
        for cell, valid, line in zip(text.cells, labels, table.lines, strict=True)
    ]
    layout += f", labels in column {listed([label])}" if label else ", no labels"
    notes = (f"{table.source}: read with {layout}",)
    return Reading(examples, "words" if log else None, notes, has_columns=True), text
