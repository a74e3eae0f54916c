"""Finds a format's constructs by reducing short texts, the smallest stretch first.

A stretch belongs to a sort if the two can take each other's places. The first sorts are those of
single tokens, such as names. The others are of what fills a pair of brackets or a whole text.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from evogram.chart.packed import FIRST_LITERAL, NONE
from evogram.oracle.survey.constructs import WHOLE, Brackets, Construct, Context, Judge, Symbols

LONGEST = 14  # symbols in a construct
MOST_TOKEN_SORTS, MOST_SORTS = 5, 14
LEAST_USES, LEAST_ENDING = 3, 0.12  # of a token that gives a sort; the share that ends something
TRIED = 3  # other places for a new construct, and rivals for a new sort
STRIKES = 2  # refusals after which a stretch, or a new pair of neighbours, is not tried again

Text = list[tuple[int, Construct | None]]
"""Symbols, each with the construct that it stands for."""


@dataclass
class Sort:
    symbol: int
    specimens: tuple[Symbols, ...]
    """A place is one of the sort's if it takes all of these."""
    home: Context | None = None
    """A stretch is of the sort if this takes it. A token's sort has many such places."""
    confirmed: Counter[tuple[int, int]] = field(default_factory=Counter)


class Reducer:
    def __init__(self, sentences: Sequence[Symbols], brackets: Brackets, judge: Judge) -> None:
        self._texts: list[Text] = []
        self._brackets, self._judge = brackets, judge
        self._pairs: set[tuple[int, int]] = set()
        self._sorts = {s: Sort(s, ((s,),)) for s in _operands(sentences, brackets)}
        self._strikes: Counter[tuple[object, ...]] = Counter()
        self._found: dict[tuple[int, Symbols], Construct] = {}

    def constructs(self, sentences: Sequence[Symbols]) -> list[Construct]:
        """Take in more texts. Returns all constructs so far, then what is left of the texts."""
        self._texts += [[(s, None) for s in symbols] for symbols in sentences]
        self._pairs.update(pair for one in sentences for pair in pairwise((NONE, *one, NONE)))
        self._found = {key: found for key, found in self._found.items() if found.sort != WHOLE}
        while self._step(plain=True) or self._add_sort() or self._step(plain=False):
            pass
        for text in self._texts:
            self._record(WHOLE, text, 0, len(text))
        return list(self._found.values())

    def judge(self, sentences: Sequence[Symbols]) -> list[bool]:
        """Like the oracle, but a sort may stand in a sentence."""
        return self._judge([self.spelled(symbols) for symbols in sentences])

    def spelled(self, symbols: Symbols) -> Symbols:
        parts = (self.spelled(self._sorts[s].specimens[0]) if s < WHOLE else (s,) for s in symbols)
        return tuple(symbol for part in parts for symbol in part)

    def _takes(self, context: Context, inside: Symbols) -> bool:
        return self.judge([context.around(inside)])[0]

    def _step(self, plain: bool) -> bool:
        """Reduce the smallest stretches. In a `plain` one, no brackets hold several symbols."""
        sizes = range(1, LONGEST + 1)
        return any(self._reduce(sort, n, plain) for n in sizes for sort in self._sorts.values())

    def _reduce(self, sort: Sort, size: int, plain: bool) -> bool:
        """One step in each text. A keyword gives a sort only once it stands for another token."""
        gained = False
        unproven = sort.symbol >= FIRST_LITERAL and all(s != sort.symbol for s, _ in self._found)
        if (unproven and size > 1) or not (sort.home or any(self._places(sort))):
            return False
        for text in self._texts:
            symbols = _symbols(text)
            for at in range(len(text) - size + 1):
                body = symbols[at : at + size]
                if self._is_whole(
                    body, plain and (sort.symbol, body) not in self._found
                ) and self._belongs(sort, symbols, at, at + size):
                    text[at : at + size] = [
                        (sort.symbol, self._record(sort.symbol, text, at, at + size))
                    ]
                    gained = True
                    break
        return gained

    def _belongs(self, sort: Sort, symbols: Symbols, start: int, end: int) -> bool:
        body, context = symbols[start:end], Context(symbols[:start], symbols[end:])
        left, right = context.neighbours
        if self._is_sort(body) and self._rank(body[0]) >= self._rank(sort.symbol):
            return False
        known = (sort.symbol, body) in self._found
        joints = [(left, sort.symbol), (sort.symbol, right)]
        if sort.home:
            first, last = sort.home.neighbours
            joints = (
                [] if known else [(first, self.spelled(body)[0]), (self.spelled(body)[-1], last)]
            )
        doubts: list[tuple[object, ...]] = [pair for pair in joints if pair not in self._pairs]
        stretch, here = (sort.symbol, body), (sort.symbol, body, left, right)
        if len(doubts) > (2 if len(body) == 1 and 0 < sort.symbol < FIRST_LITERAL else 1) or any(
            self._strikes[doubt] >= STRIKES for doubt in [*doubts, stretch, here]
        ):
            return False
        if sort.home and not known and not self._takes(sort.home, body):
            self._strikes.update([*doubts, stretch, stretch])
            return False
        if not all(one == body or self._takes(context, one) for one in sort.specimens):
            blamed = [] if known or sort.home or len(doubts) > 1 else doubts or [stretch]
            self._strikes.update([*blamed, here, here])
            return False
        if not (known or sort.home or self._fits_elsewhere(sort, body, context)):
            self._strikes.update([here, here, stretch])
            return False
        self._pairs.update(joints)
        return True

    def _is_sort(self, body: Symbols) -> bool:
        return len(body) == 1 and body[0] in self._sorts

    def _rank(self, symbol: int) -> int:
        """A sort may reduce only to a higher one, so that reducing ends."""
        age = list(self._sorts).index(symbol)
        return age + 1 if self._sorts[symbol].home else -age

    def _places(self, sort: Sort) -> Iterator[Context]:
        for symbols in map(_symbols, self._texts):
            for at in (at for at, symbol in enumerate(symbols) if symbol == sort.symbol):
                yield Context(symbols[:at], symbols[at + 1 :])

    def _fits_elsewhere(self, sort: Sort, body: Symbols, context: Context) -> bool:
        """In one place a stretch may fit by chance, as `a *` does before a bracket."""
        if self._opens(body[0]) and self._closes(body[-1]):
            return True
        left, right = context.neighbours
        places: dict[tuple[int, int], Context] = {}
        for place in sorted(self._places(sort), key=lambda place: place.size):
            places.setdefault(place.neighbours, place)
        novelty = {sides: (sides[0] != left) + (sides[1] != right) for sides in places}
        others = [sides for sides in places if novelty[sides] == max(1, *novelty.values())]

        def merit(sides: tuple[int, int]) -> tuple[int, int]:
            return 2 * self._closes(sides[1]) + self._opens(sides[0]), sort.confirmed[sides]

        for sides in sorted(others, key=merit, reverse=True)[:TRIED]:
            if self._takes(places[sides], body):
                sort.confirmed[sides] += 1
                return True
        return not others and len(body) == 1

    def _add_sort(self) -> bool:
        """From the shortest filling of a section that another filling can replace."""
        sections = sorted(self._sections(), key=lambda one: (len(one[0]), one[1].size))
        for body, home in sections if len(self._sorts) < MOST_SORTS else ():
            rivals = dict.fromkeys(
                other
                for other, place in sections
                if place.neighbours == home.neighbours
                and other != body
                and not self._is_sort(other)
            )
            if (
                not self._is_whole(body, True)
                or self._strikes[body, home.neighbours]
                or self._is_sort(body)
            ):
                continue
            self._strikes[body, home.neighbours] += 1
            for rival in sorted(
                rivals, key=lambda other: (other[0] == body[0]) + (len(other) == len(body))
            )[:TRIED]:
                if self._takes(home, rival):
                    symbol = WHOLE - 1 - len(self._sorts)
                    self._sorts[symbol] = Sort(symbol, (body, rival), home)
                    return True
        return False

    def _sections(self) -> Iterator[tuple[Symbols, Context]]:
        for symbols in map(_symbols, self._texts):
            opened = [0]
            for at, symbol in enumerate((*symbols, NONE)):
                if self._closes(symbol) and opened and (start := opened.pop()) < at:
                    yield symbols[start:at], Context(symbols[:start], symbols[at:])
                opened += [at + 1] * self._opens(symbol)

    def _opens(self, symbol: int) -> bool:
        return symbol == NONE or self._brackets.get(symbol, (0, 0))[1] > 0

    def _closes(self, symbol: int) -> bool:
        return symbol == NONE or self._brackets.get(symbol, (0, 0))[0] > 0

    def _is_whole(self, body: Symbols, plain: bool) -> bool:
        opened: list[int] = []
        for at, symbol in enumerate(body):
            if self._closes(symbol) and (not opened or (at - opened.pop() > 2 and plain)):
                return False
            opened += [at] * self._opens(symbol)
        return not opened

    def _record(self, sort: int, text: Text, start: int, end: int) -> Construct:
        symbols = _symbols(text)
        new = Construct(sort, symbols[start:end], Context(symbols[:start], symbols[end:]))
        known = self._found.setdefault((sort, new.body), new)
        known.context = min(known.context, new.context, key=lambda context: context.size)
        known.parts |= {(at, part) for at, (_, part) in enumerate(text[start:end]) if part}
        return known


def _symbols(text: Text) -> Symbols:
    return tuple(symbol for symbol, _ in text)


def _operands(sentences: Sequence[Symbols], brackets: Brackets) -> list[int]:
    """Tokens that often end a text or a bracket. Classes come first, then the commonest."""
    uses = Counter(symbol for one in sentences for symbol in one if symbol not in brackets)
    ending = Counter(
        symbol
        for one in sentences
        for symbol, following in pairwise((*one, NONE))
        if following == NONE or brackets.get(following, (0, 0))[0]
    )
    fit = [s for s, n in uses.items() if n >= LEAST_USES and ending[s] >= LEAST_ENDING * n]
    return sorted(fit, key=lambda s: (s >= FIRST_LITERAL, -uses[s], s))[:MOST_TOKEN_SORTS]
