"""A corpus: examples with their labels and the places they came from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

Tokens = Literal["words", "text", "chars"]
"""Words split at whitespace; raw text; or raw text in which each character is a token."""


class Example(NamedTuple):
    text: str
    """Words joined by one space, or raw text exactly as it was given."""
    valid: bool | None = True
    """None if the file gives no label."""
    source: str = ""
    line: int | None = None


@dataclass(frozen=True)
class Corpus:
    name: str
    tokens: Tokens
    examples: tuple[Example, ...]
    """In the file's order, duplicates included."""
    test: tuple[Example, ...] = ()
    """Held-out examples, which no search sees."""
