"""Where a text leaves the language, and what in its place would let parsing go on."""

from collections.abc import Iterator, Sequence
from itertools import islice, product, takewhile
from math import inf
from typing import NamedTuple

from evogram.grammar.matching import bits_of
from evogram.grammar.parsing.trail import Trail
from evogram.grammar.widening.layout import Span, untidiness
from evogram.grammar.widening.phrases import Body, Phraser
from evogram.grammar.widening.stand_ins import StandIns

BEFORE, AFTER = 16, 40
"""The tokens around a fault at which a repair may begin, and end."""
HORIZON = 100
"""A repair is tried on so many characters more."""
SPANS, STAND_INS = 10, 3
"""So many of the shortest spans that get far are weighed, and as many that do not."""
REPEATED = 0.1
"""The cost of a repair that was made before, in symbols of a new rule."""


class Repair(NamedTuple):
    start: int
    end: int
    stand_in: str
    body: Body
    """The span, in symbols."""


class Offer(NamedTuple):
    cost: float
    unread: int
    """The characters behind the next fault; -1 if none is in sight."""
    repair: Repair


class Repairer:
    def __init__(self, stand_ins: StandIns, phraser: Phraser) -> None:
        self._stand_ins, self._phraser = stand_ins, phraser

    def offers(self, trail: Trail, earlier: Sequence[Repair]) -> Iterator[Offer]:
        """Repairs that get past the fault, and lie behind the earlier ones."""
        made = {(repair.stand_in, repair.body) for repair in earlier}
        weighed = {True: 0, False: 0}
        for start, end, tokens in self._spans(trail, earlier[-1].end if earlier else 0):
            if (extra := untidiness(trail.text, start, end, tokens)) == inf:
                continue
            if not (passing := self._passing(trail, start, end, tokens)):
                continue
            weighed[is_far := passing[0][0] < 0] += 1
            if weighed[is_far] > SPANS:
                if is_far:
                    return
                continue
            body = self._phraser.phrase(trail.text[start:end])
            for rank, (unread, cost, stand_in) in enumerate(passing):
                if (is_made := (stand_in, body) in made) or rank < STAND_INS:
                    cost = REPEATED if is_made else cost + extra + self._stand_ins.length(body)
                    yield Offer(cost, unread, Repair(start, end, stand_in, body))

    def _spans(self, trail: Trail, earliest: int) -> Iterator[tuple[int, int, list[Span]]]:
        """Those with the fewest tokens first."""
        text, is_start = trail.text, self._phraser.is_start
        passed = (at for at in reversed(trail.columns) if at >= earliest and is_start(text, at))
        if not (starts := sorted(islice(passed, BEFORE))):
            return
        tokens = list(islice(self._phraser.tokens(text, starts[0]), BEFORE + AFTER))
        edges = [at for at, _ in tokens] + [len(text)] * (len(tokens) < BEFORE + AFTER)
        firsts = range(len(list(takewhile(lambda at: at <= starts[-1], edges))))
        pairs = product(firsts, range(len(edges)))
        for first, last in sorted(pairs, key=lambda pair: (pair[1] - pair[0], -pair[0])):
            if first <= last and edges[first] in trail.columns:
                yield edges[first], edges[last], tokens[first:last]

    def _passing(
        self, trail: Trail, start: int, end: int, spans: list[Span]
    ) -> list[tuple[int, float, str]]:
        """What each stand-in leaves unread, its cost and its text; the best first."""
        tokens = [self._phraser.kinds(trail.text[first:last]) for first, last in spans]
        expected = trail.columns[start].expected & self._stand_ins.plain.end - 1
        horizon, found = max(trail.fault, end) + HORIZON, []
        for terminal in (*bits_of(expected), None):
            if (reach := trail.reach(start, terminal, end, horizon)) > max(trail.fault, end):
                cost = self._stand_ins.cost(terminal, tokens, trail.after(start, terminal).expected)
                is_cut = reach > horizon - HORIZON // 2 and horizon < len(trail.text)
                unread = -1 if is_cut else len(trail.text) - reach
                found += [(unread, cost, self._stand_ins.text(terminal))] * (cost < inf)
        return sorted(found)
