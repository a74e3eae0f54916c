"""The distinct sentences of each part, as arrays."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evogram.chart.packed import Array, record
from evogram.grammar.indentation import DEDENT
from evogram.lexical.documents.headers import PARENS
from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import BROKEN, INDENTED, SPACED
from evogram.lexical.documents.units import Section, Symbol, Unit

JOINTS = INDENTED + 1
"""The first symbols stand for no token: they join two operands across each kind of gap."""
WHOLE = 0
"""The part that the files themselves are sentences of."""
SENTENCE = record("part start end", "weight")
UNIT = record("symbol gap sort")
BRACKET, BLOCK, ASSIGNMENT, DIVIDER = range(1, 5)
"""The sorts of unit whose gaps do not tell how tightly they bind."""
ASSIGNING = re.compile(r"([-+*/%&|^:]{0,2}|<<|>>)=")
OWN_SHARE = 0.8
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
        self._gaps: defaultdict[tuple[int, Symbol, Symbol], Counter[int]] = defaultdict(Counter)
        sections = [found for file in files for found in self.sections(file)]
        for part, section in sections:
            for left, right in pairwise(section.units):
                self._gaps[part, left.symbol, right.symbol][max(right.gap, SPACED)] += 1
        self._dividers = set(_dividers(sections, [bracket for bracket, _ in self.parts]))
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
        counts = self._gaps[part, left.symbol, right.symbol]
        breaks = counts[BROKEN] + counts[INDENTED]
        if right.gap >= BROKEN and counts[SPACED] > CUSTOM * max(breaks, 1):
            return SPACED
        if right.gap < BROKEN and breaks > CUSTOM * max(counts[SPACED], 1):
            return BROKEN
        return right.gap

    def _unit(self, unit: Unit, gap: int) -> Entry:
        sort = BLOCK if unit.symbol[-1] == DEDENT else BRACKET * bool(unit.sections)
        sort = ASSIGNMENT if ASSIGNING.fullmatch(unit.symbol[0]) else sort
        sort = DIVIDER if unit.symbol in self._dividers else sort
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


def _dividers(sections: list[tuple[int, Section]], brackets: list[Symbol]) -> Iterator[Symbol]:
    """Words at a line's edge that one keyword's block has to itself, as `if` has `else`."""
    totals, inside = Counter[Symbol](), Counter[tuple[Symbol, int]]()
    for part, (units, _, _) in sections:
        totals.update(unit.symbol for unit in units)
        if any(map(is_keyword, brackets[part][:2])) and brackets[part][1:] != PARENS:
            for unit, following in pairwise(units):
                inside[unit.symbol, part] += max(unit.gap, following.gap) >= BROKEN
    for (symbol, _), count in inside.items():
        if any(map(is_keyword, symbol[:2])) and count > OWN_SHARE * totals[symbol] > 2:
            yield symbol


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
