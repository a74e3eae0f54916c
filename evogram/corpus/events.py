"""Event logs: a row for each event, and a column that says which trace it belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from evogram.corpus.columns import LABEL_NAMES, TEXT_NAMES, Column, Table, listed
from evogram.corpus.examples import excerpt
from evogram.corpus.labels import folded
from evogram.corpus.options import NO_COLUMN, ReadingOptions, flags
from evogram.errors import InputError

_GROUPS = ("trace", "case", "session", "sequence", "run", "request", "process", "thread")
TRACE_NAMES = {"id", "pid", "case concept name", *_GROUPS, *(f"{name} id" for name in _GROUPS)}
TRACE_NAMES |= {f"{name}id" for name in _GROUPS}
EVENT_NAMES = {"event", "event name", "event type", "symb", "symbol", "activity", "action"}
EVENT_NAMES |= {"concept name", "operation", "op", "call", "syscall"}
TIME_NAMES = {"time", "timestamp", "time timestamp", "ts", "step", "position"}
MOST_DISTINCT = 0.9


def find_log(table: Table, options: ReadingOptions) -> tuple[Column, Column] | None:
    """The columns of the traces and of the events, if the table is a log."""
    if options.trace_column == NO_COLUMN:
        return None
    chosen = table.find(options.text_column) if options.text_column else None
    traces = trace_columns(table, options, chosen)
    events = [chosen] if chosen else table.named(EVENT_NAMES, traces)
    sure = bool(events) and events[0].plain in EVENT_NAMES
    sure &= not table.named(TEXT_NAMES, [*traces, *events]) or bool(chosen)
    passed = [*traces, *table.named(LABEL_NAMES | TIME_NAMES)]
    events = events or [column for column in table.columns if column not in passed]
    if not traces or not (events or options.trace_column):
        return None
    if len(traces) == len(events) == 1 and (sure or options.trace_column):
        return traces[0], events[0]
    event = events[0].name if len(events) == 1 else "NAME"
    readings = {
        f"rows with the same {excerpt(column.name, 30)} are the events of one trace": flags(
            trace_column=column.name, text_column=event
        )
        for column in traces
    }
    readings["each row is an example"] = flags(trace_column=NO_COLUMN)
    raise table.ask(
        f"this may be a log of events, with the columns {listed(table.columns)}", readings
    )


def trace_columns(
    table: Table, options: ReadingOptions, besides: Column | None = None
) -> list[Column]:
    """Those that may say which trace a row belongs to."""
    if options.trace_column:
        return [table.find(options.trace_column)]
    return [column for column in table.named(TRACE_NAMES, [besides]) if _groups_rows(column)]


def _groups_rows(column: Column) -> bool:
    """Its values repeat, and are not themselves sentences."""
    kinds = column.kinds
    are_texts = column.plain in TEXT_NAMES and any(len(kind.split()) > 2 for kind in kinds)
    return 0 < len(kinds) <= MOST_DISTINCT * len(column.cells) and not are_texts


def grouped(table: Table, trace: Column, event: Column, label: str | None) -> tuple[Table, Column]:
    """A row for each trace, and its column of texts. Columns that vary within a trace are gone."""
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row in _in_time_order(table):
        for column in (trace, event):
            if not (column.cells[row] or "").strip():
                cause = f"the cell in the column {excerpt(column.name, 30)} is blank"
                raise InputError(table.source, table.lines[row], cause)
        rows[str(trace.cells[row]).strip()].append(row)
    groups = sorted(rows.values(), key=min)
    symbols = ["_".join(str(cell).split()) for cell in event.cells]
    texts = Column(event.name, [" ".join(symbols[row] for row in group) for group in groups])
    labels = [table.find(label)] if label else table.named(LABEL_NAMES)
    kept = [texts]
    for column in table.columns:
        if column in (trace, event) or column.plain in TIME_NAMES:
            continue
        values = [_values(column, group) for group in groups]
        if mixed := next((value for value in values if len(value) > 1), None):
            if column in labels:
                cause = "this event's label differs from that of an earlier one in its trace"
                raise InputError(table.source, table.lines[list(mixed.values())[1]], cause)
        else:
            # `type` is FlexFringe's name for the label.
            name = "label" if column.plain == "type" and not labels else column.name
            kept.append(Column(name, [next(iter(value), "") for value in values]))
    return Table(table.source, kept, [table.lines[min(group)] for group in groups]), texts


def _values(column: Column, rows: Sequence[int]) -> dict[str, int]:
    """Each with a row that has it. A trace's label may stand on just one of its rows."""
    return {value: row for row in rows if (value := folded(column.cells[row] or ""))}


def _in_time_order(table: Table) -> Sequence[int]:
    rows = range(len(table.lines))
    for column in table.named(TIME_NAMES):
        for read in (float, datetime.fromisoformat):
            with suppress(ValueError, TypeError):
                times: list[Any] = [read(str(cell).strip()) for cell in column.cells]
                return sorted(rows, key=times.__getitem__)
    return rows
