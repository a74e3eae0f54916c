"""Adds the cheapest rules that let a sentence parse."""

from __future__ import annotations

from evogram.chart.derivation import add_missing_rules
from evogram.chart.layout import Chart, Lattice
from evogram.chart.packed import MOST_CLASSES, Packed
from evogram.chart.parser import OVERFLOWED, PATCH, parse
from evogram.chart.scoring import cover, effort
from evogram.compiled import inner

# A style is a sum of these. With none, a start rule is made of the sentence's partial parses.
IN_PLACE = 1  # new rules may go to any nonterminal
WIDE = 2  # and span much of the sentence
NEW_CLASSES = 4  # they may use classes that the grammar lacks
LITERALS = 8  # they avoid classes
RESCUE = 16  # sentences that were set aside are repaired too
STYLES = 32
VERBATIM = 32  # the new start rule is the sentence itself

BEFORE_FAILURE = 7  # tokens before the place of failure at which a new rule may begin
ATTEMPTS = 6


@inner
def repair(chart: Chart, lattice: Lattice, grammar: Packed, s: int, style: int) -> bool:
    """Call it right after the sentence's parse has failed. False if there is no room."""
    info, length, root = chart.info[0], lattice.sentences[s].length, -1
    info.spare = (1 << MOST_CLASSES) - 1 if style & NEW_CLASSES else 0
    info.class_toll = 100.0 if style & LITERALS else 0.0
    if style & IN_PLACE:
        width, back = 48 if style & WIDE else 14, BEFORE_FAILURE
        for j in range(length + 1):
            chart.columns[j].open = 0
        for _ in range(ATTEMPTS):
            for j in range(max(info.reached - back, 0), info.reached + 1):
                chart.columns[j].open = 1
            root, back = parse(chart, lattice, s, PATCH, width, 3 * effort(length)), 14
            if root >= 0 or root == OVERFLOWED:
                break
    if root < 0:
        root = cover(chart, lattice, s, 0 if style & VERBATIM else length)
    if root >= 0:
        add_missing_rules(chart, grammar, root)
    return root >= 0 and not grammar.size[0].broken
