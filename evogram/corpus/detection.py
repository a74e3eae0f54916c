"""Which format a file has. One with two sensible readings is refused, and both are named."""

import re
from collections.abc import Sequence, Set
from functools import partial

from evogram.corpus.jsonl import AS_JSON_TEXT, is_entry, json_value
from evogram.corpus.labels import LABELS, USUAL_LABELS, folded
from evogram.corpus.lines import (
    ATTRIBUTES,
    SIGNS,
    Body,
    Line,
    filled_lines,
    find_body,
    find_unlabelled_body,
    first_word,
    has_length,
    has_sign,
    mostly,
    opens_with_length,
)
from evogram.corpus.options import AS_LINES, AS_WHOLE, Ambiguous, flags
from evogram.corpus.tables import names_labels
from evogram.corpus.tokens import choose_tokens

EXTENSIONS = {
    **{f".{name}": name for name in ("jsonl", "csv", "tsv", "conllu", "trees")},
    **{".ndjson": "jsonl", ".conll": "conllu", ".conllx": "conllu"},
    **dict.fromkeys((".mrg", ".ptb", ".tree"), "trees"),
}
DOCUMENTS = {
    *(".json", ".xml", ".html", ".htm", ".svg", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf"),
    *(
        ".css",
        ".js",
        ".ts",
        ".py",
        ".c",
        ".h",
        ".cpp",
        ".hpp",
        ".java",
        ".go",
        ".rs",
        ".rb",
        ".lua",
    ),
    *(".sh", ".sql", ".graphql", ".proto", ".md", ".tex", ".j2", ".jinja"),
}
"""Extensions of files that are often one input."""
LISTINGS = {".txt", ".log", ".dat", ".train", ".test"}
AS_LABELLED = {"each line has a label": flags(format="labelled")}
AMOUNT = re.compile(r"[^\w\s]?([0-9]{2,}|[0-9]+[.,][0-9.,]+)\W?")
MOST_NUMBERED_SYMBOLS = 50
FEWEST_FOR_A_PATTERN = 4


def detect_format(
    text: str, source: str, extension: str, several: bool, openers: Set[str] = frozenset()
) -> str:
    """`several` says that other files were named with it; `openers` are signs known to be text."""
    if extension in EXTENSIONS:
        return EXTENSIONS[extension]
    lines = filled_lines(text)
    if not lines:
        return "lines"
    if extension in DOCUMENTS and not find_body(lines).is_counted:
        return _of_json(text, lines, source, several) or _of_text(lines, source, extension, several)
    return (
        _of_json(text, lines, source, several)
        or _of_labelled(lines, source, openers)
        or _of_table(text, lines, source)
        or _of_text(lines, source, extension, several)
    )


def _of_json(text: str, lines: list[Line], source: str, several: bool) -> str | None:
    ask = partial(Ambiguous.between, source, lines[0][0])
    if lines[0][1].lstrip()[0] not in "[{":
        return None
    if mostly(lambda line: is_entry(json_value(line), labelled=True), lines, share=1):
        records = {"each line holds an example and its label": flags(format="jsonl")}
        raise ask("these lines may be records with labels", records | AS_JSON_TEXT)
    whole = json_value(text)
    if isinstance(whole, list) and whole and all(map(is_entry, whole)) and not several:
        raise ask("this may be a list of examples", {"it is": flags(format="json")} | AS_WHOLE)
    if len(lines) > 1 and whole is not None:
        return "whole"
    are_values = mostly(lambda line: json_value(line) is not None, lines)
    return "lines" if len(lines) > 1 and are_values else None


def _of_labelled(lines: list[Line], source: str, openers: Set[str]) -> str | None:
    ask = partial(Ambiguous.between, source, lines[0][0])
    body, unlabelled = find_body(lines), find_unlabelled_body(lines)
    if unlabelled.promised is not None and not mostly(has_length, body.lines, share=1):
        share = 0.5 if unlabelled.is_counted and not mostly(has_length, body.lines) else 1
        if mostly(opens_with_length, unlabelled.lines, share):
            return "pautomac"
    if _gives_lengths(body):
        if not body.is_counted and not _has_both_labels(body.lines) and _is_binary(body.lines):
            raise ask("each line may open with a label and a length", AS_LABELLED | AS_LINES)
        return _with_or_without_attributes(body, source)
    if _gives_signs(body, has_title=len(lines) > len(body.lines) and not body.is_counted):
        if {first_word(line) for _, line in lines} <= openers:
            return "lines"
        if body.is_counted or (_has_both_labels(body.lines) and not _signs_may_be_text(body.lines)):
            return "labelled"
        if _has_both_labels(body.lines) or not _has_inner_signs(body.lines):
            raise ask("the signs may be labels or part of the text", AS_LABELLED | AS_LINES)
    if len(lines) >= FEWEST_FOR_A_PATTERN and mostly(opens_with_length, lines, share=1):
        counted = {"it is not part of the example": flags(format="pautomac")}
        raise ask("each line may open with its length", counted | AS_LINES)
    return None


def _of_table(text: str, lines: list[Line], source: str) -> str | None:
    """Labels in a column of their own, in a file whose name does not say so."""
    ask = partial(Ambiguous.between, source, lines[0][0])
    if _has_label_column(lines, "\t"):
        return "tsv"
    if names_labels(text):
        return "csv"
    if _has_label_column(lines, ",") or _has_label_column(lines, ";"):
        raise ask("one column may hold labels", {"it does": flags(format="csv")} | AS_LINES)
    if _only_at(0, lines) or (len(lines) >= FEWEST_FOR_A_PATTERN and _only_at(-1, lines)):
        raise ask("each line may have a label", AS_LABELLED | AS_LINES)
    return None


def _of_text(lines: list[Line], source: str, extension: str, several: bool) -> str:
    is_document = extension in DOCUMENTS
    if len(lines) == 1:
        return "whole" if several and extension not in LISTINGS else "lines"
    if not (is_document or several):
        return "lines"
    spans = _spans_lines(lines)
    if extension in LISTINGS and not spans:
        return "lines"
    if extension not in LISTINGS and (spans or (is_document and several)):
        return "whole"
    doubt = "this may be one example, or one on each line"
    raise Ambiguous.between(source, None, doubt, AS_WHOLE | AS_LINES)


def _spans_lines(lines: list[Line]) -> bool:
    """Lines are indented, or brackets close on other lines than they open on."""
    depths = [sum(map(line.count, "([{")) - sum(map(line.count, ")]}")) for _, line in lines]
    indented = sum(line[0].isspace() for _, line in lines)
    return (any(depths) and not sum(depths)) or len(lines) <= 5 * indented < 5 * len(lines)


def _has_both_labels(lines: list[Line]) -> bool:
    kinds = {first_word(line) for _, line in lines}
    meanings = {False if kind == "-1" else USUAL_LABELS.get(kind) for kind in kinds}
    return {True, False} <= meanings


def _is_binary(lines: list[Line]) -> bool:
    """Plain strings of 0 and 1 fit a label and a length by chance."""
    return mostly(lambda line: set(line.split()) <= {"0", "1"}, lines, share=1)


def _gives_lengths(body: Body) -> bool:
    """A few wrong lengths are mistakes to report, not a reason to read labels as words."""
    opens = re.compile(r"\s*(-?1|0)\s+[0-9]+(\s|$)")
    if body.is_counted and mostly(lambda line: bool(opens.match(line)), body.lines):
        return True
    strict = _is_binary(body.lines) or not _has_both_labels(body.lines)
    return mostly(has_length, body.lines, share=1 if strict else 0.5)


def _with_or_without_attributes(body: Body, source: str) -> str:
    """The header's size of the alphabet tells whether `a:1` is a symbol, or `a` with a value."""
    marked = any(":" in line or "/" in line for _, line in body.lines)
    symbols = {symbol for _, line in body.lines * marked for symbol in line.split()[2:]}
    bare = {ATTRIBUTES.sub("", symbol) for symbol in symbols}
    if bare == symbols:
        return "labelled"
    everywhere, size = bare.isdisjoint(symbols), body.alphabet or 0
    if body.attributed or len(symbols) > size >= len(bare) or (everywhere and len(bare) == size):
        return "flexfringe"
    if not everywhere or len(symbols) == size:
        return "labelled"
    readings = {
        "they are attributes, to be left out": flags(format="flexfringe"),
        "they belong to the symbols": flags(format="labelled"),
    }
    raise Ambiguous.between(source, None, "the symbols have parts after ':' or '/'", readings)


def _gives_signs(body: Body, has_title: bool) -> bool:
    if not mostly(has_sign, body.lines, share=0.9):
        return False
    every = not has_title and all(has_sign(line) for _, line in body.lines)
    return every or not _has_inner_signs(body.lines)


def _has_inner_signs(lines: list[Line]) -> bool:
    return any(word in SIGNS[:2] for _, line in lines for word in line.split()[1:])


def _signs_may_be_text(lines: list[Line]) -> bool:
    """They also stand further on, as in prefix notation, or before amounts, or in a patch."""
    rests = [words[1] for _, line in lines if len(words := line.split(None, 1)) > 1]
    amounts = {word for rest in rests if AMOUNT.fullmatch(word := rest.split()[0])}
    numbered = all(word.isdecimal() and int(word[:9]) < MOST_NUMBERED_SYMBOLS for word in amounts)
    if 2 * len(amounts) > len(rests) and not numbered:
        return True
    return _has_inner_signs(lines) or (bool(rests) and choose_tokens(rests) == "text")


def _has_label_column(lines: list[Line], separator: str) -> bool:
    """Below any header, one separator parts each example from its label, and both labels occur."""
    if len(lines) < 2 or not all(line.count(separator) == 1 for _, line in lines):
        return False
    columns = zip(*(line.split(separator) for _, line in lines), strict=True)
    return sum(_are_both_labels(one) or _are_both_labels(one[1:]) for one in columns) == 1


def _are_both_labels(cells: Sequence[str]) -> bool:
    kinds = set(map(folded, set(cells)))
    meanings = {False if kind == "-1" else LABELS.get(kind, kind) for kind in kinds}
    return meanings - {None} == {True, False}


def _only_at(place: int, lines: list[Line]) -> bool:
    """Each line has a word such as `yes` or `0` there, and none has one of those elsewhere."""
    if not mostly(lambda line: line.split()[place].lower() in LABELS, lines, share=1):
        return False
    rows = [line.lower().split() for _, line in lines]
    labels = [words.pop(place) for words in rows]
    kinds = set(labels)
    return any(rows) and _are_both_labels(labels) and all(map(kinds.isdisjoint, rows))
