"""Files with one example a line: plain, `label length symbols`, `+ symbols` or `length symbols`."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evogram.corpus.examples import Example, Reading
from evogram.corpus.labels import LABELS, USUAL_LABELS, read_labels
from evogram.corpus.options import ReadingOptions
from evogram.errors import InputError
from evogram.files import split_lines

Line = tuple[int, str]
SIGNS = ("+", "-", "?")
HEADER = re.compile(r"\s*([0-9]{1,12})(:\S*)?\s+([0-9]{1,12})(:\S*)?\s*")
"""The number of strings, then the size of the alphabet. FlexFringe declares attributes on each."""
ATTRIBUTES = re.compile(r"(?<=\S)[:/]\S*")
TITLE_LINES = 5
PROBED_LINES = 1000
NOT_LABELLED = "if the file has no labels, use --format lines"


class Body(NamedTuple):
    """A file's lines below any title and header, and what the header says."""

    lines: list[Line]
    promised: int | None = None
    alphabet: int | None = None
    attributed: bool = False

    @property
    def is_counted(self) -> bool:
        return self.promised == len(self.lines)


def read_plain(text: str, source: str, options: ReadingOptions) -> Reading:
    return Reading([Example(line, True, source, number) for number, line in filled_lines(text)])


def read_whole(text: str, source: str, options: ReadingOptions) -> Reading:
    return Reading([Example(text, True, source)], "text")


def read_labelled(text: str, source: str, options: ReadingOptions) -> Reading:
    body = find_body(filled_lines(text))
    counted = body.promised is not None and not mostly(has_sign, body.lines)
    rows = [line.split() for _, line in body.lines]
    if counted or mostly(has_length, body.lines):
        symbols = _counted(rows, body, source, "label length symbols")
    else:
        if not options.valid_label and _ends_in_labels(lines := filled_lines(text)):
            body, rows = (
                Body(lines),
                [[*line.split()[-1:], *line.split()[:-1]] for _, line in lines],
            )
        for (number, _), fields in zip(body.lines, rows, strict=True):
            if fields[0].lower() not in LABELS and not options.valid_label:
                raise InputError(source, number, f"expected a lone +, - or ? first; {NOT_LABELLED}")
        symbols = [" ".join(fields[1:]) for fields in rows]
    numbers = [number for number, _ in body.lines]
    labels = read_labels([fields[0] for fields in rows], numbers, source, options.valid_label)
    return _reading(symbols, labels, body, source)


def read_flexfringe(text: str, source: str, options: ReadingOptions) -> Reading:
    """Labelled strings in which `a:1.0` and `a/x` are the symbol `a`."""
    found = read_labelled(text, source, options)
    bare = [example._replace(text=ATTRIBUTES.sub("", example.text)) for example in found.examples]
    return found._replace(examples=bare)


def read_pautomac(text: str, source: str, options: ReadingOptions) -> Reading:
    body = find_unlabelled_body(filled_lines(text))
    symbols = _counted([line.split() for _, line in body.lines], body, source, "length symbols")
    return _reading(symbols, [True] * len(symbols), body, source)


def filled_lines(text: str) -> list[Line]:
    return [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]


def find_body(lines: list[Line]) -> Body:
    for at, (_, line) in enumerate(lines[: TITLE_LINES + 1]):
        header, labelled = HEADER.fullmatch(line), first_word(line) in USUAL_LABELS
        if header and not has_length(line):
            body = _below(header, lines[at + 1 :])
            if not labelled or body.is_counted:
                return body
        if labelled:
            return Body(lines[1:] if at else lines)
    return Body(lines)


def find_unlabelled_body(lines: list[Line]) -> Body:
    for at, (_, line) in enumerate(lines[: TITLE_LINES + 1]):
        if header := HEADER.fullmatch(line):
            body = _below(header, lines[at + 1 :])
            if body.is_counted or not opens_with_length(line):
                return body
        if opens_with_length(line):
            break
    return Body(lines)


def _below(header: re.Match[str], lines: list[Line]) -> Body:
    attributed = any(declared not in (None, ":0") for declared in header.group(2, 4))
    return Body(lines, int(header[1]), int(header[3]), attributed)


def first_word(line: str) -> str:
    return line.split(None, 1)[0].lower()


def has_sign(line: str) -> bool:
    return first_word(line) in SIGNS


def has_length(line: str) -> bool:
    fields = line.split()
    return first_word(line) in USUAL_LABELS and _length(fields[1:]) == str(len(fields) - 2)


def opens_with_length(line: str) -> bool:
    fields = line.split()
    return fields[0] == str(len(fields) - 1)


def mostly(holds: Callable[[str], bool], lines: Sequence[Line], share: float = 0.5) -> bool:
    probed = lines[:: 1 + len(lines) // PROBED_LINES]
    return bool(probed) and sum(holds(line) for _, line in probed) >= share * len(probed)


def _ends_in_labels(lines: list[Line]) -> bool:
    opens = mostly(lambda line: first_word(line) in LABELS, lines)
    return not opens and mostly(lambda line: line.split()[-1].lower() in LABELS, lines)


def _length(fields: list[str]) -> str:
    return fields[0].partition(":")[0] if fields else ""


def _counted(rows: list[list[str]], body: Body, source: str, form: str) -> list[str]:
    """The symbols of each row, which must be as many as it says."""
    at = form.split().index("length")
    for (number, _), fields in zip(body.lines, rows, strict=True):
        said, count = _length(fields[at:]), len(fields) - at - 1
        if not said.isdecimal():
            raise InputError(source, number, f"expected '{form}'; {NOT_LABELLED}")
        if said != str(count):
            cause = f"the length field says {said[:20]}, but {count} symbols follow"
            raise InputError(source, number, f"{cause}; {NOT_LABELLED}")
    return [" ".join(fields[at + 1 :]) for fields in rows]


def _reading(texts: list[str], labels: Sequence[bool | None], body: Body, source: str) -> Reading:
    examples = [
        Example(text, label, source, number)
        for text, label, (number, _) in zip(texts, labels, body.lines, strict=True)
    ]
    miscount = f"{source}: the header says {body.promised} strings, but {len(examples)} follow"
    return Reading(examples, "words", (miscount,) * (body.promised not in (None, len(examples))))
