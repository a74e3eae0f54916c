"""The texts that a saved model is tried on."""

from __future__ import annotations

import argparse
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evogram.cli.options import reading
from evogram.corpus import Corpus, Example, Tokens, read_corpus
from evogram.files import read_text, source_name

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton
    from evogram.grammar import Grammar


def read_for(
    model: Grammar | Automaton, path: str, args: argparse.Namespace, invalid: str | None = None
) -> Corpus:
    """The model, and not the look of the file, decides between words and raw text."""
    tokens: Tokens = "words" if model.words else "text"
    return read_corpus(path, tokens=tokens, invalid=invalid, **reading(args))


def read_inputs(model: Grammar | Automaton, args: argparse.Namespace) -> Sequence[Example]:
    if not args.whole:
        return read_for(model, args.file, args).examples
    text = as_read(model, read_text(args.file, args.encoding))
    return [Example(text, source=source_name(args.file))]


def as_read(model: Grammar | Automaton, text: str) -> str:
    """Words in the Unicode form that the readers give them."""
    return unicodedata.normalize("NFC", text) if model.words else text
