"""From a name or a path to a corpus: picks the reader, and checks what it read."""

import difflib
import os
import unicodedata
from collections.abc import Sequence, Set
from functools import partial
from pathlib import Path
from typing import Any, get_args

from evogram.corpus.bundled import Bundled, bundled_corpora
from evogram.corpus.examples import Corpus, Example, Reading, Tokens, joined
from evogram.corpus.options import ReadingOptions
from evogram.corpus.sources import READERS, Sources, expand, read_paths
from evogram.corpus.tokens import choose_tokens
from evogram.errors import EvogramError, InputError
from evogram.files import STANDARD_INPUT, PathLike, source_name
from evogram.limits import MAX_ALPHABET, MAX_INPUT_LENGTH
from evogram.memory import collector_paused

FORMATS = tuple(READERS)
TOKENS: tuple[Tokens, ...] = get_args(Tokens)
BATCH = 100
"""Sentences are checked this many at a time, as most need no change."""


@collector_paused()
def read_corpus(
    name_or_path: Sources,
    *,
    tokens: Tokens | None = None,
    invalid: Sources | None = None,
    test: Sources | None = None,
    openers: Set[str] = frozenset(),
    **keywords: Any,
) -> Corpus:
    """Read files, folders of samples, patterns, standard input (`-`) or a bundled corpus.

    `tokens` overrides what is detected. `invalid` names more examples, all invalid, and `test`
    held-out ones. `openers` are signs that examples are known to begin with, and so no labels.
    The other keywords are the fields of `ReadingOptions`.
    """
    options = ReadingOptions(**keywords)
    _check_choice("format", options.format, FORMATS)
    _check_choice("tokens", tokens, TOKENS)
    if not (paths := expand(name_or_path)):
        raise EvogramError("no file of examples is named")
    name = _name(paths)
    if len(paths) == 1 and (bundled := find_bundled(paths[0])):
        paths, test = [bundled.train], test or bundled.test
    read = partial(read_paths, options=options, openers=openers)
    found = read(paths)
    wrong, held_out = (read(expand(more)) if more else Reading([]) for more in (invalid, test))
    everything = joined([found, wrong, held_out])
    _check_applied(options, everything, source_name(paths[0]))
    chosen = tokens or found.tokens or choose_tokens(e.text for e in found.examples)
    examples = _prepare(found.examples + _all_invalid(wrong.examples), chosen)
    hints = _label_hints(examples) + (() if tokens else _token_hints(examples, chosen))
    encoding = options.encoding or (min(found.encodings) if len(found.encodings) == 1 else "utf-8")
    notes = everything.notes + hints
    tests = _prepare(held_out.examples, chosen)
    return Corpus(name, chosen, examples, tests, notes, encoding, found.has_outputs)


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


def _name(paths: Sequence[PathLike]) -> str:
    """That of the file, or of the folder that holds them all."""
    if os.fspath(paths[0]) == STANDARD_INPUT:
        return "stdin"
    return Path(os.path.commonpath(list(map(os.path.realpath, paths)))).stem or "examples"


def _check_choice(option: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise EvogramError(f"--{option} must be one of {', '.join(choices)}, not {value!r}")


def _check_applied(options: ReadingOptions, found: Reading, source: str) -> None:
    if options.columns and not found.has_columns:
        cause = "a column is named, but this is no table; --format csv or jsonl reads it as one"
        raise InputError(source, None, cause)
    if options.valid_label is not None and all(example.valid for example in found.examples):
        raise InputError(source, None, "--valid-label is given, but no example has another label")


def _all_invalid(examples: list[Example]) -> list[Example]:
    if len({example.valid for example in examples}) > 1:
        raise InputError(examples[0].source, None, "given as --invalid, but it has mixed labels")
    return [example._replace(valid=False) for example in examples]


def _prepare(examples: list[Example], tokens: Tokens) -> tuple[Example, ...]:
    """Check the limits, and put sentences into one spelling."""
    longest = max(examples, key=lambda example: len(example.text), default=Example(""))
    if len(longest.text) > MAX_INPUT_LENGTH:
        cause = f"longer than the limit of {MAX_INPUT_LENGTH:,} characters for one example"
        raise InputError(longest.source, longest.line, cause)
    if tokens != "words":
        return tuple(examples)
    alphabet: set[str] = set()
    for at in range(0, len(examples), BATCH):
        batch = examples[at : at + BATCH]
        line = " ".join(example.text for example in batch if example.text)
        words = _words(line)
        alphabet.update(words)
        if len(alphabet) > MAX_ALPHABET:
            cause = f"more than the limit of {MAX_ALPHABET:,} distinct words; try --tokens text"
            raise InputError(batch[-1].source, None, cause)
        if " ".join(words) != line:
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
