"""The shortest texts that one model accepts and another does not, among samples of each."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from evogram.corpus.examples import by_length, excerpt
from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.models import accepts

if TYPE_CHECKING:
    from evogram.evaluation.agreement import Model

LENGTHS = (1, 2, 3, 4, 6, 9, 14, 20, 40, None)
"""Samples are drawn under each of these limits, so that short ones are not missed."""
DRAWS, SHOWN = 100, 3


def differences(first: Model, second: Model, names: Sequence[str], seed: int = 0) -> list[str]:
    """A line for each text, with the name of the model that alone accepts it."""
    lines = []
    for name, (one, other) in zip(names, [(first, second), (second, first)], strict=True):
        alone = (text for text in _texts(one, seed) if not accepts(other, text))
        lines += [f"only {name} accepts {excerpt(text, 200)}" for text in islice(alone, SHOWN)]
    return lines


def _texts(model: Model, seed: int) -> list[str]:
    grammar, texts = model if isinstance(model, Grammar) else model.to_grammar(), set()
    for length in LENGTHS:
        with suppress(EvogramError):  # it has no text that short
            texts.update(grammar.sample(DRAWS, seed, length))
    with suppress(EvogramError):
        texts.update(grammar.cover(seed))
    return sorted(texts, key=by_length)
