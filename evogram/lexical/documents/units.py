"""A file as its brackets fold it."""

from collections.abc import Iterator
from typing import NamedTuple

SLOT = ""
Symbol = tuple[str, ...]
"""Kinds of token, with a SLOT for each section."""


class Section(NamedTuple):
    units: list[Unit]
    start: int
    end: int


class Unit(NamedTuple):
    """A token, or a bracket with all that it holds. Its bounds count tokens."""

    symbol: Symbol
    gap: int
    start: int
    end: int
    sections: tuple[Section, ...] = ()


def sections_of(whole: Section) -> Iterator[Section]:
    todo = [whole]
    while todo:
        yield (section := todo.pop())
        todo += (inner for unit in section.units for inner in unit.sections)
