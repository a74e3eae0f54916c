"""Finds the headers of blocks, such as `while (...)` and `function name(...)`.

A header's inside becomes a part of its own, and no operator reaches from it into the block.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import BROKEN
from evogram.lexical.documents.units import SLOT, Section, Symbol, Unit

PARENS = "(", SLOT, ")"
NEARLY_ALWAYS = 0.9


class Headers:
    def __init__(self, sentences: Sequence[list[Unit]]) -> None:
        totals, followed = Counter[Symbol](), Counter[Symbol]()
        having: defaultdict[Symbol, Counter[Symbol]] = defaultdict(Counter)
        ending: defaultdict[Symbol, Counter[Symbol]] = defaultdict(Counter)
        for units in sentences:
            totals.update(unit.symbol for unit in units)
            followed.update(a.symbol for a, b in pairwise(units) if b.symbol == PARENS)
            for block in (u for u in units if len(u.sections) == 1 and is_keyword(u.symbol[0])):
                inside = block.sections[0].units
                having[block.symbol].update({unit.symbol for unit in inside})
                lines = (a.symbol for a, b in pairwise(inside) if b.gap >= BROKEN)
                ending[block.symbol][next(lines, ())] += 1
        self._keywords = {
            symbol
            for symbol, count in followed.items()
            if _is_word(symbol) and count >= NEARLY_ALWAYS * totals[symbol]
        }
        """Those that parentheses all but always follow."""
        self._ends = {
            block: end
            for block, ends in ending.items()
            for end, count in ends.most_common(1)
            if (end == PARENS or _is_word(end)) and 2 * count > totals[block] == having[block][end]
        }
        """For a block between keywords, what each one has, mostly at the end of its first line."""

    def joined(self, units: list[Unit]) -> list[Unit]:
        joined: list[Unit] = []
        for unit in map(self._parted, units):
            if unit.symbol == PARENS and joined and joined[-1].symbol in self._keywords:
                word = joined.pop()
                unit = Unit(word.symbol + PARENS, word.gap, word.start, unit.end, unit.sections)
            joined.append(unit)
        return joined

    def _parted(self, block: Unit) -> Unit:
        wanted = self._ends.get(block.symbol)
        for at, end in enumerate(block.sections[0].units if wanted else ()):
            if end.symbol == wanted:
                units, first, last = block.sections[0]
                header = Section(units[:at], first, end.start)
                body = Section(units[at + 1 :], end.end, last)
                symbol = (*block.symbol[:2], *end.symbol, *block.symbol[1:])
                return block._replace(symbol=symbol, sections=(header, *end.sections, body))
        return block


def _is_word(symbol: Symbol) -> bool:
    return len(symbol) == 1 and is_keyword(symbol[0])
