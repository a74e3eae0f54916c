"""From a name or a path to a corpus: picks the reader, and checks what it read."""

from __future__ import annotations

import difflib
import os
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from evogram.corpus.bundled import Bundled, bundled_corpora
from evogram.corpus.examples import Corpus, Example, Reading, Tokens
from evogram.corpus.folders import read_folder
from evogram.corpus.jsonl import read_jsonl
from evogram.corpus.lines import read_labelled, read_lines, read_plain
from evogram.corpus.tables import read_table
from evogram.corpus.tokens import choose_tokens
from evogram.corpus.treebanks import read_conllu, read_trees
from evogram.errors import EvogramError, InputError
from evogram.files import STANDARD_INPUT, PathLike, read_text, source_name
from evogram.limits import MAX_ALPHABET, MAX_INPUT_LENGTH, MAX_LINES
from evogram.memory import collector_paused

READERS: dict[str, Callable[[str, str], Reading]] = {
    "lines": read_plain,
    "labelled": read_labelled,
    "jsonl": read_jsonl,
    "csv": read_table,
    "tsv": partial(read_table, separators="\t"),
}
TREEBANK_READERS = {"conllu": read_conllu, "trees": read_trees}
FORMATS = (*READERS, *TREEBANK_READERS)
TOKENS: tuple[Tokens, ...] = get_args(Tokens)
EXTENSIONS = {f".{name}": name for name in ("jsonl", "csv", "tsv", "conllu", "trees")}
EXTENSIONS[".ndjson"] = "jsonl"
BATCH = 100
"""Sentences are checked this many at a time, as most need no change."""


@collector_paused()
def read_corpus(
    name_or_path: PathLike,
    *,
    format: str | None = None,
    tokens: Tokens | None = None,
    encoding: str = "utf-8",
    invalid: PathLike | None = None,
    test: PathLike | None = None,
    tags: bool = False,
) -> Corpus:
    """Read a file, a folder of samples, standard input (`-`) or a bundled corpus.

    `format` and `tokens` override what is detected. `invalid` names more examples, all invalid,
    and `test` held-out ones. `tags` reads a treebank's tags in place of its words.
    """
    _check_choice("format", format, FORMATS)
    _check_choice("tokens", tokens, TOKENS)
    name, path = _name(name_or_path), name_or_path
    if bundled := find_bundled(name_or_path):
        path, test = bundled.train, test or bundled.test
    read = partial(_read, format=format, encoding=encoding, tags=tags)
    found = read(path)
    chosen = tokens or found.tokens or choose_tokens(e.text for e in found.examples)
    examples = found.examples + (_all_invalid(read(invalid).examples) if invalid else [])
    held_out = _prepare(read(test).examples, chosen) if test else ()
    prepared = _prepare(examples, chosen)
    hints = _label_hints(prepared) + (() if tokens else _token_hints(prepared, chosen))
    return Corpus(name, chosen, prepared, held_out, found.notes + hints)


def find_bundled(name_or_path: PathLike) -> Bundled | None:
    """The bundled corpus of this name, unless a file or folder has the name."""
    name = os.fspath(name_or_path)
    if name == STANDARD_INPUT or os.path.lexists(name):
        return None
    bundled = bundled_corpora()
    if name.lower() in bundled:
        return bundled[name.lower()]
    nearest = difflib.get_close_matches(name.lower(), bundled, 1, cutoff=0.7)
    hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
    raise InputError(name, None, f"no such file, folder or bundled corpus{hint}")


def _name(path: PathLike) -> str:
    return "stdin" if os.fspath(path) == STANDARD_INPUT else Path(os.path.realpath(path)).stem


def _check_choice(option: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise EvogramError(f"--{option} must be one of {', '.join(choices)}, not {value!r}")


def _read(path: PathLike, format: str | None, encoding: str, tags: bool) -> Reading:
    source = source_name(path)
    format = format or EXTENSIONS.get(Path(path).suffix.lower(), "")
    if tags and format not in TREEBANK_READERS:
        raise InputError(source, None, "--tags needs a CoNLL-U file or bracketed trees")
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises in a folder that is closed to us
        found = read_folder(Path(path), encoding)
    elif format in TREEBANK_READERS:
        found = TREEBANK_READERS[format](_read_lines(path, encoding), source, tags)
    else:
        found = READERS.get(format, read_lines)(_read_lines(path, encoding), source)
    if not found.examples:
        raise InputError(source, None, "empty: it holds no examples")
    return found


def _read_lines(path: PathLike, encoding: str) -> str:
    text = read_text(path, encoding)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(source_name(path), None, f"more than the limit of {MAX_LINES:,} lines")
    return text


def _all_invalid(examples: list[Example]) -> list[Example]:
    if len({example.valid for example in examples}) > 1:
        raise InputError(examples[0].source, None, "given as --invalid, but it has mixed labels")
    return [example._replace(valid=False) for example in examples]


def _prepare(examples: list[Example], tokens: Tokens) -> tuple[Example, ...]:
    """Check the limits, and put sentences into one spelling."""
    longest = max(examples, key=lambda example: len(example.text))
    if len(longest.text) > MAX_INPUT_LENGTH:
        cause = f"longer than the limit of {MAX_INPUT_LENGTH:,} characters for one example"
        raise InputError(longest.source, longest.line, cause)
    if tokens != "words":
        return tuple(examples)
    alphabet: set[str] = set()
    for at in range(0, len(examples), BATCH):
        batch = examples[at : at + BATCH]
        joined = " ".join(example.text for example in batch if example.text)
        words = _words(joined)
        alphabet.update(words)
        if len(alphabet) > MAX_ALPHABET:
            cause = f"more than the limit of {MAX_ALPHABET:,} distinct words; try --tokens text"
            raise InputError(batch[-1].source, None, cause)
        if " ".join(words) != joined:
            examples[at : at + BATCH] = [e._replace(text=" ".join(_words(e.text))) for e in batch]
    return tuple(examples)


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _label_hints(examples: Sequence[Example]) -> tuple[str, ...]:
    unknown = sum(example.valid is None for example in examples)
    if unknown in (0, len(examples)):
        return ()
    return (f"{unknown} examples are marked -1 or ?, which means unknown, not invalid",)


def _token_hints(examples: Sequence[Example], tokens: Tokens) -> tuple[str, ...]:
    if tokens != "words" or any(" " in example.text for example in examples):
        return ()
    return ("every example is a single word; to learn how they are spelt, use --tokens chars",)
