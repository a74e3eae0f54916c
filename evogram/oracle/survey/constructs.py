"""The parts of a format that an oracle reveals: sorts of phrase, and their constructs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evogram.chart.packed import NONE

Symbols = tuple[int, ...]
"""Terminals, and sorts. A sort is known by a terminal that belongs to it, or else by a number
below WHOLE."""
Sentences = Sequence[Symbols]
Judge = Callable[[Sentences], list[bool]]

WHOLE = NONE  # the sort of whole texts


class Context(NamedTuple):
    before: Symbols
    after: Symbols

    def around(self, inside: Symbols) -> Symbols:
        return self.before + inside + self.after

    @property
    def size(self) -> int:
        return len(self.before) + len(self.after)

    @property
    def neighbours(self) -> tuple[int, int]:
        return (NONE, *self.before)[-1], (*self.after, NONE)[0]


@dataclass(eq=False)
class Construct:
    """One way to make a phrase of some sort, such as `a + a` for the sort of `a`."""

    sort: int
    body: Symbols
    context: Context
    """The shortest that it was found in."""
    parts: set[tuple[int, Construct]] = field(default_factory=set)
    """The constructs that were found in it, by position."""

    def holding(self, at: int, inside: Symbols) -> Symbols:
        return self.context.around(self.body[:at] + inside + self.body[at + 1 :])
