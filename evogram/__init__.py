"""Learn small, readable grammars and automata from examples.

Each name is imported on first use, so that using a saved model never loads a learner.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evogram.corpus import Corpus, Example, read_corpus
    from evogram.errors import EvogramError, InputError
    from evogram.grammar import Grammar, read_lark
    from evogram.learning import Result, learn
    from evogram.models import load
    from evogram.oracle.cache import OracleFailure

__version__ = "0.2.0"

__all__ = [
    "Corpus",
    "EvogramError",
    "Example",
    "Grammar",
    "InputError",
    "OracleFailure",
    "Result",
    "learn",
    "load",
    "read_corpus",
    "read_lark",
]

_HOMES = {
    "Corpus": "corpus",
    "EvogramError": "errors",
    "Example": "corpus",
    "Grammar": "grammar",
    "InputError": "errors",
    "OracleFailure": "oracle.cache",
    "Result": "learning",
    "learn": "learning",
    "load": "models",
    "read_corpus": "corpus",
    "read_lark": "grammar",
}


def __getattr__(name: str) -> object:
    if name == "dfa":
        return import_module("evogram.dfa")
    if name not in _HOMES:
        raise AttributeError(f"module 'evogram' has no attribute {name!r}")
    return getattr(import_module(f"evogram.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "dfa"]
