"""Files with one example a line: plain, `label length symbols`, or `+ symbols`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evogram.corpus.examples import Example, Reading
from evogram.corpus.labels import LABELS, read_label
from evogram.corpus.tables import read_table
from evogram.errors import InputError
from evogram.files import split_lines

Line = tuple[int, str]
SIGNS = ("+", "-", "?")
HEADER = re.compile(r"\s*([0-9]{1,12})\s+[0-9]+(:\S*)?\s*")
"""The number of strings, then the size of the alphabet."""
TITLE_LINES = 5
PROBED_LINES = 1000
NOT_LABELLED = "if the file has no labels, use --format lines"


class Layout(NamedTuple):
    """A file's lines below any title and header, and the number of them that a header gives."""

    body: list[Line]
    promised: int | None


def read_plain(text: str, source: str) -> Reading:
    return _plain(_filled_lines(text), source)


def read_labelled(text: str, source: str) -> Reading:
    layout = _find_body(_filled_lines(text))
    counted = layout.promised is not None and not _mostly(_has_sign, layout.body)
    return _labelled(layout, source, signed=not counted and not _mostly(_has_length, layout.body))


def read_lines(text: str, source: str) -> Reading:
    """Labelled strings if the lines look like them, and otherwise one example a line."""
    lines = _filled_lines(text)
    layout = _find_body(lines)
    counted = layout.promised == len(layout.body)
    if _gives_lengths(layout.body, counted):
        signed = False
    elif _gives_signs(layout.body, has_title=len(lines) > len(layout.body) and not counted):
        signed = True
    elif _is_table(lines):
        return read_table(text, source, "\t")
    else:
        return _plain(lines, source, doubtful=_gives_labels(lines))
    if counted or all(_occurs(label, layout.body) for label in (True, False)):
        return _labelled(layout, source, signed)
    return _plain(lines, source, doubtful=True)


def _filled_lines(text: str) -> list[Line]:
    return [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]


def _plain(lines: list[Line], source: str, doubtful: bool = False) -> Reading:
    notes = [f"{source}: if each line starts with a label, use --format labelled"] * doubtful
    return Reading([Example(line, True, source, number) for number, line in lines], None, (*notes,))


def _is_table(lines: list[Line]) -> bool:
    """Below any header, one tab parts each example from its label, and both labels occur."""
    if len(lines) < 2 or not all(line.count("\t") == 1 for _, line in lines):
        return False
    cells = (line.lower().split("\t") for _, line in lines[len(lines) > 2 :])
    columns = [{LABELS.get(cell.strip(), cell) for cell in one} for one in zip(*cells, strict=True)]
    return columns.count({True, False}) == 1


def _gives_labels(lines: list[Line]) -> bool:
    """Each line starts with a word such as `yes` or `0`, and none has one further on."""

    def only_first(line: str) -> bool:
        first, *others = line.lower().split()
        return first in LABELS and LABELS.keys().isdisjoint(others)

    return _mostly(only_first, lines, share=1) and _occurs(True, lines) and _occurs(False, lines)


def _find_body(lines: list[Line]) -> Layout:
    for at, (_, line) in enumerate(lines[: TITLE_LINES + 1]):
        header, labelled = HEADER.fullmatch(line), line.split(None, 1)[0].lower() in LABELS
        if header and not _has_length(line):
            promised = int(header[1])
            if not labelled or promised == len(lines) - at - 1:
                return Layout(lines[at + 1 :], promised)
        if labelled:
            return Layout(lines[1:] if at else lines, None)
    return Layout(lines, None)


def _occurs(label: bool, body: list[Line]) -> bool:
    return any(LABELS.get(line.split(None, 1)[0].lower()) is label for _, line in body)


def _has_sign(line: str) -> bool:
    return line.split(None, 1)[0] in SIGNS


def _has_length(line: str) -> bool:
    fields = line.split()
    return len(fields) > 1 and fields[0].lower() in LABELS and fields[1] == str(len(fields) - 2)


def _mostly(holds: Callable[[str], bool], lines: Sequence[Line], share: float = 0.5) -> bool:
    probed = lines[:: 1 + len(lines) // PROBED_LINES]
    return bool(probed) and sum(holds(line) for _, line in probed) >= share * len(probed)


def _gives_lengths(body: list[Line], counted: bool) -> bool:
    """A few wrong lengths are mistakes to report, not a reason to read labels as words."""
    if counted and _mostly(lambda line: bool(re.match(r"\s*(-?1|0)\s+[0-9]+(\s|$)", line)), body):
        return True
    if not _mostly(_has_length, body):
        return False
    # Plain strings of 0 and 1 fit by chance, but only with the lengths 0 and 1.
    binary = _mostly(lambda line: set(line.split()) <= {"0", "1"}, body, share=1)
    return not binary or all(_has_length(line) for _, line in body)


def _gives_signs(body: list[Line], has_title: bool) -> bool:
    if not _mostly(_has_sign, body, share=0.9):
        return False
    if not has_title and all(_has_sign(line) for _, line in body):
        return True
    # Sentences in prefix notation start with signs as well, but also have them further on.
    return not any(word in SIGNS for _, line in body for word in line.split()[1:])


def _labelled(layout: Layout, source: str, signed: bool) -> Reading:
    read = _signed_example if signed else _counted_example
    examples = [read(line.split(), source, number) for number, line in layout.body]
    notes: tuple[str, ...] = ()
    if layout.promised not in (None, len(examples)):
        notes = (
            f"{source}: the header says {layout.promised} strings, but {len(examples)} follow",
        )
    return Reading(examples, "words", notes)


def _signed_example(fields: list[str], source: str, number: int) -> Example:
    if fields[0].lower() not in LABELS:
        raise InputError(source, number, f"expected a lone +, - or ? first; {NOT_LABELLED}")
    return Example(" ".join(fields[1:]), LABELS[fields[0].lower()], source, number)


def _counted_example(fields: list[str], source: str, number: int) -> Example:
    label = read_label(fields[0], source, number)
    if len(fields) < 2 or not fields[1].isdecimal():
        raise InputError(source, number, f"expected 'label length symbols'; {NOT_LABELLED}")
    if fields[1] != str(len(fields) - 2):
        cause = f"the length field says {fields[1][:20]}, but {len(fields) - 2} symbols follow"
        raise InputError(source, number, f"{cause}; {NOT_LABELLED}")
    return Example(" ".join(fields[2:]), label, source, number)
