"""Adds the cheapest rules that let a sentence parse."""

from evogram.chart.derivation import add_missing_rules
from evogram.chart.layout import Chart, Lattice
from evogram.chart.packed import MOST_CLASSES, Packed
from evogram.chart.parser import AMEND, OVERFLOWED, PATCH, parse
from evogram.chart.scoring import cover, effort
from evogram.compiled import inner

# A style is a sum of these. With none, a start rule is made of the sentence's partial parses.
IN_PLACE = 1  # new rules may go to any nonterminal
WIDE = 2  # and span much of the sentence
NEW_CLASSES = 4  # they may use classes that the grammar lacks
LITERALS = 8  # they avoid classes
ABSTRACT = 16  # they prefer a nonterminal to the terminal that it derives
RESCUE = 32  # sentences that were set aside are repaired too
AMENDING = 64  # IN_PLACE, a rule may also gain an option, or a choice for one of its symbols
STYLES = 128
VERBATIM = 128  # the new start rule is the sentence itself

BEFORE_FAILURE = 7  # tokens before the place of failure at which a new rule may begin
NARROW_TOKENS, WIDE_TOKENS = 12, 40  # in one new rule
ABSTRACTION_BITS = 9.0
ATTEMPTS = 10
MOST_AMENDED = 200  # nonterminals, with those that amending a sentence may add


@inner
def repair(
    chart: Chart, lattice: Lattice, grammar: Packed, s: int, style: int, patient: bool
) -> bool:
    """Call it right after the sentence's parse has failed. False if there is no room."""
    info, length, root = chart.info[0], lattice.sentences[s].length, -1
    info.spare = (1 << MOST_CLASSES) - 1 if style & NEW_CLASSES else 0
    info.literal_penalty = ABSTRACTION_BITS if style & ABSTRACT else 0.0
    info.class_penalty = 100.0 if style & LITERALS else info.literal_penalty
    failure, steps = info.reached, 5 * effort(length) if patient else effort(length) // 2
    has_names = not grammar.size[0].offset and grammar.size[0].top + length < MOST_AMENDED
    mode = AMEND if style & AMENDING and has_names else PATCH
    if style & IN_PLACE and style & WIDE:
        root = _patch(chart, lattice, s, mode, failure, WIDE_TOKENS, steps)
    if style & IN_PLACE and root < 0 and (patient or not style & WIDE):
        root = _patch(chart, lattice, s, mode, failure, NARROW_TOKENS, steps)
    if root < 0 and (patient or (length <= WIDE_TOKENS and not style & IN_PLACE)):
        root = cover(chart, lattice, s, 0 if style & VERBATIM else length)
    if root >= 0:
        add_missing_rules(chart, grammar, root)
    return root >= 0 and not grammar.size[0].broken


@inner
def _patch(
    chart: Chart, lattice: Lattice, s: int, mode: int, failure: int, width: int, steps: int
) -> int:
    """Parse with holes before each place of failure in turn."""
    length, back, root = lattice.sentences[s].length, BEFORE_FAILURE, -1
    limit = chart.info[0].work + 2 * steps
    for j in range(length + 1):
        chart.columns[j].open = 0
    for _ in range(ATTEMPTS):
        # Lookahead leaves the column before the offending token empty, so it is one further on.
        for j in range(max(failure - back, 0), min(failure + 1, length) + 1):
            chart.columns[j].open = 1
        root = parse(chart, lattice, s, mode, width, steps)
        if root >= 0 or root == OVERFLOWED or chart.info[0].work > limit:
            break
        failure, back = chart.info[0].reached, NARROW_TOKENS
    return root
