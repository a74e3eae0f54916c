"""Natural language: CoNLL-U files and bracketed trees, as words or as their tags."""

import re
from collections.abc import Iterator
from itertools import groupby

from evogram.corpus.examples import Example, Reading, Span, excerpt
from evogram.corpus.options import ReadingOptions
from evogram.errors import InputError
from evogram.files import split_lines
from evogram.limits import MAX_NESTING

CONLLU_COLUMNS = 10
ID, FORM, UPOS, XPOS = 0, 1, 3, 4
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
TREE_PIECE = re.compile(
    r"\(\s*(?P<tag>[^\s()]+)\s+(?P<word>[^\s()]+)\s*\)"
    r"|(?P<open>\()\s*[^\s()]*|(?P<close>\))|(?P<bare>[^\s()]+)"
)
TRACE = "-NONE-"
LONGEST_PREAMBLE = 100


def read_conllu(text: str, source: str, options: ReadingOptions) -> Reading:
    rows = [(number, line.strip()) for number, line in enumerate(split_lines(text), 1)]
    if not any(line.split()[:1] == ["1"] for _, line in rows[:LONGEST_PREAMBLE]):
        return _read_unnumbered(rows, source, options.tags)
    sentences: list[tuple[int, list[str]]] = []
    for number, line in rows:
        if not line or line.startswith("#"):
            continue
        fields = line.split("\t") if "\t" in line else line.split()
        if len(fields) != CONLLU_COLUMNS or not WORD_ID.fullmatch(fields[ID]):
            cause = f"expected a word's number and {CONLLU_COLUMNS - 1} more columns, split by tabs"
            raise InputError(source, number, cause)
        if not fields[ID].isdecimal():  # a multiword token or an empty node
            continue
        if fields[ID] == "1":
            sentences.append((number, []))
        elif not sentences or fields[ID] != str(len(sentences[-1][1]) + 1):
            raise InputError(source, number, f"word {fields[ID][:20]} is out of order")
        word = _tag(fields, source, number) if options.tags else fields[FORM]
        sentences[-1][1].append("_".join(word.split()) or "_")
    examples = [Example(" ".join(words), True, source, number) for number, words in sentences]
    return Reading(examples, "words")


def _read_unnumbered(rows: list[tuple[int, str]], source: str, tags: bool) -> Reading:
    """The form of the CoNLL tasks before 2006: each line has a word, then its tag."""
    examples = []
    for filled, group in groupby(rows, lambda row: bool(row[1])):
        words = [(number, line.split()) for number, line in group]
        if short := [number for number, fields in words if filled and len(fields) < 2]:
            raise InputError(source, short[0], "expected a word and its tag")
        if filled and words[0][1][0] != "-DOCSTART-":
            text = " ".join(fields[tags] for _, fields in words)
            examples.append(Example(text, True, source, words[0][0]))
    return Reading(examples, "words")


def _tag(fields: list[str], source: str, number: int) -> str:
    for column in (UPOS, XPOS):
        if fields[column] != "_":
            return fields[column]
    raise InputError(source, number, f"the word {excerpt(fields[FORM])} has no tag")


def read_trees(text: str, source: str, options: ReadingOptions) -> Reading:
    """Trees in the Penn Treebank's notation, each on one line or on several."""
    examples: list[Example] = []
    words: list[str] = []
    opened: list[int] = []
    spans: set[Span] = set()
    first_line = 1
    for number, piece in _pieces(text):
        if not opened:
            if piece["close"] or piece["bare"]:
                raise InputError(source, number, f"{excerpt(piece[0])} stands outside any tree")
            words, spans, first_line = [], set(), number
        if piece["open"]:
            opened.append(len(words))
            if len(opened) > MAX_NESTING:
                raise InputError(source, number, f"nested deeper than the limit of {MAX_NESTING:,}")
        elif piece["close"]:
            if (start := opened.pop()) < len(words):
                spans.add((start, len(words)))
        elif piece["bare"] and options.tags:
            raise InputError(source, number, f"the word {excerpt(piece[0])} has no tag")
        elif piece["tag"] != TRACE:
            words.append(piece["bare"] or piece["tag" if options.tags else "word"])
        if words and not opened:
            examples.append(Example(" ".join(words), True, source, first_line, frozenset(spans)))
    if opened:
        raise InputError(source, first_line, "the tree that starts here is never closed")
    return Reading(examples, "words")


def _pieces(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    text, number, counted = "\n".join(split_lines(text)), 1, 0
    for piece in TREE_PIECE.finditer(text):
        number += text.count("\n", counted, piece.start())
        counted = piece.start()
        yield number, piece
