"""The distinct sentences of each part, as arrays."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evogram.chart.packed import Array, record
from evogram.grammar.indentation import DEDENT
from evogram.lexical.documents.scanner import BROKEN, INDENTED, SPACED
from evogram.lexical.documents.units import Section, Symbol, Unit

JOINTS = INDENTED + 1
"""The first symbols stand for no token: they join two operands across each kind of gap."""
WHOLE = 0
"""The part that the files themselves are sentences of."""
SENTENCE = record("part start end", "weight")
UNIT = record("symbol gap sort")
BRACKET, BLOCK, ASSIGNMENT = 1, 2, 3
"""The sorts of unit whose gaps do not tell how tightly they bind."""
ASSIGNING = re.compile(r"([-+*/%&|^:]{0,2}|<<|>>)=")
CUSTOM = 3  # times as common
LONGEST_COUNTED = 400  # units of a sentence that the search sees: the rest is more of the same

Entry = tuple[int, int, int]
Key = tuple[int, tuple[Entry, ...]]
"""A part, and the symbol and gap of each unit."""


class Sentences(NamedTuple):
    sentences: Array
    units: Array


class Parts:
    """Numbers the symbols and the parts of some files."""

    def __init__(self, files: Sequence[Section]) -> None:
        self.symbols: dict[Symbol, int] = {(str(gap), "joint"): gap for gap in range(JOINTS)}
        self.parts: dict[tuple[Symbol, int], int] = {((), 0): WHOLE}
        self.counts: Counter[Key] = Counter()
        self._breaks: defaultdict[tuple[int, Symbol, Symbol], Counter[bool]] = defaultdict(Counter)
        for part, section in (found for file in files for found in self.sections(file)):
            for left, right in pairwise(section.units):
                self._breaks[part, left.symbol, right.symbol][right.gap >= BROKEN] += 1
        self.add(files)

    def add(self, files: Sequence[Section]) -> None:
        self.counts.update(self.key(*found) for file in files for found in self.sections(file))

    def sections(self, file: Section) -> Iterator[tuple[int, Section]]:
        """Each section with its part, the outer ones first."""
        todo = [(WHOLE, file)]
        for part, section in todo:
            yield part, section
            for unit in section.units:
                for place, inner in enumerate(unit.sections):
                    key = unit.symbol, place
                    todo.append((self.parts.setdefault(key, len(self.parts)), inner))

    def key(self, part: int, section: Section) -> Key:
        units = section.units
        gaps = [unit.gap for unit in units[:1]]
        gaps += (self._usual_gap(part, left, right) for left, right in pairwise(units))
        return part, tuple(map(self._unit, units, gaps, strict=True))

    def _usual_gap(self, part: int, left: Unit, right: Unit) -> int:
        """A line that is broken or joined against custom gets the same tree as the others."""
        is_broken = right.gap >= BROKEN
        counts = self._breaks[part, left.symbol, right.symbol]
        if counts[not is_broken] > CUSTOM * max(counts[is_broken], 1):
            return SPACED if is_broken else BROKEN
        return right.gap

    def _unit(self, unit: Unit, gap: int) -> Entry:
        sort = BLOCK if unit.symbol[-1] == DEDENT else BRACKET * bool(unit.sections)
        sort = ASSIGNMENT if ASSIGNING.fullmatch(unit.symbol[0]) else sort
        return self.symbols.setdefault(unit.symbol, len(self.symbols)), gap, sort

    def sample(self, size: int) -> Sentences:
        """Sentences of about so many units, and those beyond that have a new pair of symbols.

        Repeats count for little, so that rare constructs are heard.
        """
        chosen: dict[Key, float] = {}
        pairs: set[tuple[int, int]] = set()
        for (part, units), count in self.counts.items():
            symbols = [symbol for symbol, _, _ in units]
            own = set(zip([-1 - part, *symbols], [*symbols, -1], strict=True))
            if units and (size > 0 or own - pairs):
                is_new = own - pairs and len(units) > LONGEST_COUNTED
                kept = units if is_new else _cut(units)
                chosen[part, kept] = 1 + np.log(count)
                size -= len(kept)
                pairs |= own
        return as_arrays(chosen.items())


def _cut(units: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """A long sentence up to a place where it could have ended, going by the last symbol."""
    ends = (at for at in range(LONGEST_COUNTED, len(units)) if units[at][0] == units[-1][0])
    return units[: next(ends, len(units)) + 1]


def restricted(data: Sentences, chosen: Array) -> Sentences:
    rows = data.sentences[chosen].tolist()
    units = data.units
    return as_arrays(
        ((part, units[start:end].tolist()), weight) for weight, part, start, end in rows
    )


def as_arrays(weighted: Iterable[tuple[Key, float]]) -> Sentences:
    rows: list[tuple[float, int, int, int]] = []
    units: list[Entry] = []
    for (part, own), weight in weighted:
        rows.append((weight, part, len(units), len(units) + len(own)))
        units += own
    return Sentences(np.array(rows, SENTENCE), np.array(units, UNIT))
