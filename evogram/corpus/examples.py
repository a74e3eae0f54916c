"""A corpus: examples with their labels and the places they came from."""

import hashlib
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from evogram.errors import InputError

Tokens = Literal["words", "text", "chars"]
"""Words split at whitespace; raw text; or raw text in which each character is a token."""
Span = tuple[int, int]
"""The first word of a constituent, and the word after its last."""


class Example(NamedTuple):
    text: str
    """Words joined by one space, or raw text exactly as it was given."""
    valid: bool | None = True
    """None if the file marks its label as unknown."""
    source: str = ""
    line: int | None = None
    spans: frozenset[Span] | None = None
    """Its constituents, if it was given as a tree."""

    @property
    def place(self) -> str:
        return self.source if self.line is None else f"{self.source}, line {self.line}"


class Reading(NamedTuple):
    """What a reader found in one file, before its texts are split into words or kept raw."""

    examples: list[Example]
    tokens: Tokens | None = None
    """None if the format leaves it open."""
    notes: tuple[str, ...] = ()
    has_columns: bool = False
    encodings: frozenset[str] = frozenset()
    """Those of the files that are not plain ASCII."""
    has_outputs: bool = False


def joined(readings: Sequence[Reading]) -> Reading:
    """Several files as one. They are words only if no file's format says otherwise."""
    kinds = {one.tokens for one in readings} - {None}
    return Reading(
        [example for one in readings for example in one.examples],
        "text" if len(kinds) > 1 else next(iter(kinds), None),
        tuple(note for one in readings for note in one.notes),
        any(one.has_columns for one in readings),
        frozenset(encoding for one in readings for encoding in one.encodings),
        any(one.has_outputs for one in readings),
    )


@dataclass(frozen=True)
class Corpus:
    name: str
    tokens: Tokens
    examples: tuple[Example, ...] = field(repr=False)
    """In the file's order, duplicates included."""
    test: tuple[Example, ...] = field(default=(), repr=False)
    """Held-out examples, which no search sees."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the file was read."""
    encoding: str = "utf-8"
    """That of the files, and so the one that their own parser expects."""
    has_outputs: bool = False
    """Whether the file gave inputs and outputs, which are now `input/output` words."""

    @cached_property
    def digest(self) -> str:
        """Identifies the texts and their labels, whatever the order of the lines."""
        entries = sorted(f"{e.valid} {len(e.text)} {e.text}" for e in self.examples)
        return hashlib.sha256("\n".join([self.tokens, *entries]).encode()).hexdigest()[:32]

    def symbols(self, example: Example) -> Sequence[str]:
        """An example's words or, in raw text, its characters."""
        return example.text.split() if self.tokens == "words" else example.text

    def check_labels(self) -> None:
        """Refuse a text that is both valid and invalid. Learners call this unless given noise."""
        invalid = {e.text: e for e in reversed(self.examples) if e.valid is False}
        for example in self.examples:
            if example.valid and (other := invalid.get(example.text)):
                cause = (
                    f"{excerpt(example.text)} is valid here but invalid in {other.place}; "
                    "remove one of the two, or allow for mistakes with --noise"
                )
                raise InputError(example.source or self.name, example.line, cause)


def excerpt(text: str, longest: int = 60) -> str:
    """A user's text, quoted and cut short for a message."""
    return repr(text) if len(text) <= longest else f"{text[:longest]!r}..."


def by_length[Text: Sized](text: Text) -> tuple[int, Text]:
    """Sorts the shortest first, in an order that does not depend on the one they came in."""
    return len(text), text
