"""One writer for each format that other tools read."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module

from evogram.errors import EvogramError
from evogram.grammar.analysis.pruning import alphabet_of, pruned
from evogram.grammar.exports import indented
from evogram.grammar.indentation import Indentation
from evogram.grammar.rules import BETWEEN_WORDS, Gaps, Literal, Rule

_WRITERS = {
    "lark": ("lark", "write"),
    "lark-greedy": ("lark", "write_greedy"),
    "lark-lalr": ("deterministic", "write"),
    "antlr": ("antlr", "write"),
    "gbnf": ("gbnf", "write"),
    "fuzzingbook": ("fuzzingbook", "write"),
    "ebnf": ("ebnf", "write"),
    "nltk": ("nltk", "write"),
    "nltk-pcfg": ("nltk", "write_with_probabilities"),
    "svg": ("svg", "write"),
}
"""A module and its function. A writer is imported when it is asked for."""
FORMATS = tuple(_WRITERS)


def export(
    format: str,
    rules: Sequence[Rule],
    words: bool,
    gaps: Gaps | None,
    indentation: Indentation | None = None,
    characters: str = "",
) -> str:
    """Writers get pruned rules, and words as the gaps `BETWEEN_WORDS`."""
    if format.lower() not in _WRITERS:
        raise EvogramError(f"'{format}' is not a grammar format; choose from {', '.join(FORMATS)}")
    if indentation and gaps:
        if format.lower() in ("lark", "lark-greedy"):
            return indented.write(pruned(rules, alphabet_of(words)), gaps, indentation)
        if format.lower() != "svg":
            raise EvogramError(
                f"this grammar depends on indentation, which {format} cannot express; lark can"
            )
        rules = indented.with_named_marks(rules, Literal)
    module, function = _WRITERS[format.lower()]
    write = getattr(import_module(f"{__name__}.{module}"), function)
    if module in ("fuzzingbook", "nltk"):
        write = partial(write, wanted=characters)
    return str(write(pruned(rules, alphabet_of(words)), BETWEEN_WORDS if words else gaps))
