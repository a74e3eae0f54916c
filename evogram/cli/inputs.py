"""The texts that a saved model is tried on."""

import argparse
import unicodedata
from typing import TYPE_CHECKING

from evogram.cli.options import reading
from evogram.cli.output import note_reading
from evogram.corpus import Corpus, Tokens, read_corpus
from evogram.corpus.lines import SIGNS
from evogram.corpus.sources import Sources
from evogram.grammar import Grammar

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton


def read_for(
    model: Grammar | Automaton,
    paths: Sources,
    args: argparse.Namespace,
    invalid: Sources | None = None,
) -> Corpus:
    """The model, and not the look of the file, decides between words and raw text."""
    tokens: Tokens = "words" if model.words else "text"
    keywords = reading(args) | ({"format": "whole"} if getattr(args, "whole", False) else {})
    openers = {sign for sign in SIGNS if _may_open(model, sign)}
    corpus = read_corpus(paths or "-", tokens=tokens, invalid=invalid, openers=openers, **keywords)
    note_reading(corpus)
    return corpus


def _may_open(model: Grammar | Automaton, sign: str) -> bool:
    if not isinstance(model, Grammar):
        return sign in model.alphabet and _may_open(model.to_grammar(), sign)
    rejection = model.rejection(sign)
    return rejection is None or rejection.offset > 0


def as_read(model: Grammar | Automaton, text: str) -> str:
    """Words in the Unicode form that the readers give them."""
    return unicodedata.normalize("NFC", text) if model.words else text
