"""Finds a format's constructs by reducing short texts, the smallest stretch first.

A stretch belongs to a sort if the two can take each other's places. The first sorts are those of
single tokens, such as names. The others are of what fills a pair of brackets or a whole text.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from evogram.chart.packed import FIRST_LITERAL, NONE
from evogram.oracle.survey.constructs import WHOLE, Construct, Context, Judge, Sentences, Symbols
from evogram.oracle.survey.nesting import Nesting

LONGEST = 14  # symbols in a construct
MOST_TOKEN_SORTS, MOST_SORTS = 5, 14
TRIED = 3  # other places for a new construct, and rivals for a new sort
ABSORBED = 0.6  # of a token's uses
STRIKES = 2  # refusals after which a stretch, or a new pair of neighbours, is not tried again


@dataclass
class Sort:
    symbol: int
    rank: int
    """It may itself reduce only to a sort of higher rank, so that reducing ends."""
    specimens: tuple[Symbols, ...]
    """A place is one of the sort's if it takes all of these."""
    home: Context | None = None
    """A stretch is of the sort if this takes it. A token's sort has many such places."""
    places: dict[tuple[int, int], Context] = field(default_factory=dict)
    """By their neighbours, the shortest contexts that the token has been seen in."""
    confirmed: Counter[tuple[int, int]] = field(default_factory=Counter)
    """By the neighbours of such a place, the constructs that it has taken."""


@dataclass
class Text:
    symbols: Symbols
    parts: list[Construct | None]
    """For each symbol, what has been reduced to it."""


class Reducer:
    def __init__(
        self, operands: Sequence[int], nesting: Nesting, judge: Judge, touching: bool
    ) -> None:
        """`touching` says that nothing stands between two tokens."""
        self._nesting, self._judge, self._touching = nesting, judge, touching
        self._sorts = {s: Sort(s, -k, ((s,),)) for k, s in enumerate(operands[:MOST_TOKEN_SORTS])}
        self._texts: list[Text] = []
        self._pairs: set[tuple[int, int]] = set()
        self._uses: Counter[int] = Counter()
        self._absorbed: Counter[int] = Counter()
        self._strikes: Counter[Hashable] = Counter()
        self._found: dict[tuple[int, Symbols], Construct] = {}

    def constructs(self, sentences: Sentences) -> list[Construct]:
        """Take in more texts. Returns all constructs so far, then what is left of the texts."""
        self._texts += [Text(symbols, [None] * len(symbols)) for symbols in sentences]
        self._uses.update(symbol for one in sentences for symbol in one)
        self._pairs.update(pair for one in sentences for pair in pairwise((NONE, *one, NONE)))
        self._found = {key: found for key, found in self._found.items() if found.sort != WHOLE}
        while self._step(plain=True) or self._add_sort() or self._step(plain=False):
            pass
        for text in self._texts:
            self._record(WHOLE, text, 0, len(text.symbols))
        return list(self._found.values())

    def judge(self, sentences: Sentences) -> list[bool]:
        """Like the oracle, but a sort may stand in a sentence."""
        return self._judge([self.spelled(symbols) for symbols in sentences])

    def spelled(self, symbols: Symbols) -> Symbols:
        parts = (self.spelled(self._sorts[s].specimens[0]) if s < WHOLE else (s,) for s in symbols)
        spelled = [symbol for part in parts for symbol in part]
        for at in range(1, len(spelled) if self._touching else 0):
            if spelled[at] == spelled[at - 1]:  # two names would run together
                members = (body for s, body in self._found if s == spelled[at] and len(body) == 1)
                spelled[at] = next(members, spelled[at:])[0]
        return tuple(spelled)

    def _takes(self, context: Context, inside: Symbols) -> bool:
        return self.judge([context.around(inside)])[0]

    def _step(self, plain: bool) -> bool:
        """Reduce the smallest stretches that can be. Says whether there were any."""
        self._note_places()
        proven = {symbol for symbol, _ in self._found}
        sorts = [sort for sort in self._sorts.values() if sort.home or not self._is_absorbed(sort)]
        for size in range(1, LONGEST + 1):
            for sort in sorts:
                # A keyword gives a sort only once it has stood for another token.
                usable = size == 1 or sort.symbol < FIRST_LITERAL or sort.symbol in proven
                if usable and sum(self._reduce(text, sort, size, plain) for text in self._texts):
                    return True
        return False

    def _reduce(self, text: Text, sort: Sort, size: int, plain: bool) -> bool:
        symbols = text.symbols
        for start in range(len(symbols) - size + 1):
            end, body = start + size, symbols[start : start + size]
            if self._nesting.is_balanced(body, plain and (sort.symbol, body) not in self._found):
                context = Context(symbols[:start], symbols[end:])
                if self._belongs(sort, body, context):
                    text.parts[start:end] = [self._record(sort.symbol, text, start, end)]
                    self._absorbed.update(body if size == 1 and not sort.home else ())
                    text.symbols = context.around((sort.symbol,))
                    return True
        return False

    def _belongs(self, sort: Sort, body: Symbols, context: Context) -> bool:
        """Each refusal counts against what was new in the question, which spares most others."""
        stretch, here = (sort.symbol, body), (sort.symbol, body, context.neighbours)
        is_lower = not self._is_sort(body) or self._sorts[body[0]].rank < sort.rank
        if not is_lower or self._strikes[here] or self._strikes[stretch] >= STRIKES:
            return False
        known = stretch in self._found
        joints = [] if known and sort.home else self._joints(sort, body, context)
        doubts: list[Hashable] = [pair for pair in joints if pair not in self._pairs]
        most = 2 if len(body) == 1 and WHOLE < sort.symbol < FIRST_LITERAL else 1
        if len(doubts) > most or any(self._strikes[doubt] >= STRIKES for doubt in doubts):
            return False
        if sort.home and not known and not self._takes(sort.home, body):
            blamed = [*doubts, *[stretch] * STRIKES]
        elif not all(one == body or self._takes(context, one) for one in sort.specimens):
            blamed = [] if known or sort.home or len(doubts) > 1 else doubts or [stretch]
        elif not (known or sort.home or self._fits_elsewhere(sort, body, context)):
            blamed = [stretch]
        else:
            self._pairs.update(joints)
            return True
        self._strikes.update([*blamed, here])
        return False

    def _joints(self, sort: Sort, body: Symbols, context: Context) -> list[tuple[int, int]]:
        """The pairs of neighbours that the first question about a stretch makes."""
        inside = self.spelled(body) if sort.home else (sort.symbol,)
        left, right = (sort.home or context).neighbours
        return [(left, inside[0]), (inside[-1], right)]

    def _is_sort(self, body: Symbols) -> bool:
        return len(body) == 1 and body[0] in self._sorts

    def _is_absorbed(self, sort: Sort) -> bool:
        """Whether the token is merely a member of another token's sort, as numbers of names'."""
        return self._absorbed[sort.symbol] > ABSORBED * self._uses[sort.symbol]

    def _note_places(self) -> None:
        for symbols in (text.symbols for text in self._texts):
            for at in (at for at, symbol in enumerate(symbols) if symbol in self._sorts):
                place, known = (
                    Context(symbols[:at], symbols[at + 1 :]),
                    self._sorts[symbols[at]].places,
                )
                if place.size < known.setdefault(place.neighbours, place).size:
                    known[place.neighbours] = place

    def _fits_elsewhere(self, sort: Sort, body: Symbols, context: Context) -> bool:
        """In one place a stretch may fit by chance, as `a *` does before a bracket."""
        opens, closes = self._nesting.opens, self._nesting.closes
        (left, right), places = context.neighbours, sort.places
        novelty = {sides: (sides[0] != left) + (sides[1] != right) for sides in places}
        others = [sides for sides in places if novelty[sides] == max(1, *novelty.values())]
        enclosed = [sides for sides in others if opens(sides[0]) and closes(sides[1])]
        if opens(body[0]) and closes(body[-1]) and not any(map(sort.confirmed.get, enclosed)):
            return True
        others = enclosed or others
        others.sort(key=lambda s: (closes(s[1]), opens(s[0]), sort.confirmed[s]), reverse=True)
        for sides in others[:TRIED]:
            if self._takes(places[sides], body):
                sort.confirmed[sides] += 1
                return True
        return not others and len(body) == 1

    def _add_sort(self) -> bool:
        """From the shortest filling of a section that another filling can replace."""
        found = (one for text in self._texts for one in self._nesting.sections(text.symbols))
        sections = [(body, home) for body, home in found if not self._is_sort(body)]
        sections.sort(key=lambda one: (len(one[0]), one[1].size))
        for body, home in sections if len(self._sorts) < MOST_SORTS else ():
            if self._strikes[body, home.neighbours] or not self._nesting.is_balanced(body, True):
                continue
            self._strikes[body, home.neighbours] += 1
            alike = (other for other, place in sections if place.neighbours == home.neighbours)
            rivals = [other for other in dict.fromkeys(alike) if other != body]
            rivals.sort(key=lambda other: (other[0] == body[0]) + (len(other) == len(body)))
            for rival in rivals[:TRIED]:
                if self._takes(home, rival):
                    rank = len(self._sorts) + 1
                    self._sorts[WHOLE - rank] = Sort(WHOLE - rank, rank, (body, rival), home)
                    return True
        return False

    def _record(self, sort: int, text: Text, start: int, end: int) -> Construct:
        symbols = text.symbols
        new = Construct(sort, symbols[start:end], Context(symbols[:start], symbols[end:]))
        known = self._found.setdefault((sort, new.body), new)
        known.context = min(known.context, new.context, key=lambda context: context.size)
        known.parts |= {(at, part) for at, part in enumerate(text.parts[start:end]) if part}
        return known
