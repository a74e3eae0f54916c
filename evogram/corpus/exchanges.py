"""Input/output traces in JSON and tables. Each step becomes one `input/output` word."""

from collections.abc import Iterable, Mapping

from evogram.corpus.columns import LABEL_NAMES, TEXT_NAMES, Column, Table, plain_name
from evogram.corpus.events import TRACE_NAMES, grouped, trace_columns
from evogram.corpus.examples import Example, Reading
from evogram.corpus.options import NO_COLUMN, ReadingOptions, flags
from evogram.corpus.steps import join_step
from evogram.errors import InputError

OF_A_TRACE, OF_A_STEP = ("inputs", "outputs"), ("input", "output")
Record = tuple[int, Mapping[str, object]]
"""A line's number, and its fields."""


def has_fields(names: Iterable[str], wanted: tuple[str, str], options: ReadingOptions) -> bool:
    """Whether records have both fields, and nothing that makes them ordinary examples."""
    plain = set(map(plain_name, names))
    others = (plain - {*wanted} - TRACE_NAMES) & (TEXT_NAMES | LABEL_NAMES)
    return plain >= {*wanted} and not others and options.text_column is None


def read_trace_records(records: Iterable[Record], source: str) -> Reading:
    """A record for each trace. Its symbols are in lists, or in strings with spaces between."""
    examples = []
    for line, fields in records:
        plain = {plain_name(name): value for name, value in fields.items()}
        inputs, outputs = (_symbols(plain.get(name), name, source, line) for name in OF_A_TRACE)
        if len(inputs) != len(outputs):
            cause = f"{len(inputs)} inputs but {len(outputs)} outputs; each input needs one output"
            raise InputError(source, line, cause)
        steps = (_step(*pair, source, line) for pair in zip(inputs, outputs, strict=True))
        examples.append(Example(" ".join(steps), True, source, line))
    return Reading(examples, "words", has_columns=True, has_outputs=True)


def read_exchanges(table: Table, options: ReadingOptions) -> Reading | None:
    """A table with a row for each trace, or for each step; None if it is neither."""
    names = [column.name for column in table.columns]
    if has_fields(names, OF_A_TRACE, options):
        rows = zip(*(column.cells for column in table.columns), strict=True)
        records = (dict(zip(names, row, strict=True)) for row in rows)
        return read_trace_records(zip(table.lines, records, strict=True), table.source)
    if options.trace_column == NO_COLUMN or not has_fields(names, OF_A_STEP, options):
        return None
    if not (traces := trace_columns(table, options)):
        return None
    if len(traces) > 1:
        readings = {f"{column.name!r} does": flags(trace_column=column.name) for column in traces}
        raise table.ask("several columns may say which trace a step belongs to", readings)
    inputs, outputs = (table.named({name})[0].cells for name in OF_A_STEP)
    words: list[str | None] = [
        _step((given or "").strip(), (output or "").strip(), table.source, line)
        for given, output, line in zip(inputs, outputs, table.lines, strict=True)
    ]
    table, texts = grouped(table, traces[0], Column("steps", words), None)
    places = zip(texts.cells, table.lines, strict=True)
    examples = [Example(str(text), True, table.source, line) for text, line in places]
    return Reading(examples, "words", has_columns=True, has_outputs=True)


def _symbols(value: object, name: str, source: str, line: int) -> list[str]:
    if isinstance(value, str):
        return value.split()
    if isinstance(value, list) and all(type(symbol) in (str, int, bool) for symbol in value):
        return list(map(str, value))
    raise InputError(source, line, f"'{name}' must be a list of strings or whole numbers")


def _step(given: str, output: str, source: str, line: int) -> str:
    if not given:
        raise InputError(source, line, "an input is empty")
    word = join_step(given, output)
    try:
        word.encode()
    except UnicodeError:
        raise InputError(source, line, "half of a surrogate pair is no character") from None
    return word
