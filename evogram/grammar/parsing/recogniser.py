"""Whether a sequence of terminals is in the language: a left-corner parser with shared stacks.

A `Frame` is one attempt to read a goal nonterminal, with all that may follow once it is read. An
item is a `Place` in the goal's rules, inside a frame. A `Column` is the set of items after some
prefix of the text. Frames and columns are known by their content, not by their position, so:

- right recursion and nested lists come back to the same frame, and take linear time;
- a step that was taken before, in this text or an earlier one, is one dictionary look-up.

Where ambiguity leaves too little to share, it gives up by raising `Overgrown`.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from evogram.grammar.matching import bits_of
from evogram.grammar.parsing.places import Move, Place, Places
from evogram.grammar.parsing.trie import Trie

REMEMBERED_ITEMS = 500_000
WIDEST_COLUMN, PRODUCTIONS_A_WIDTH = 100, 50
"""Items; and so many more for each so many productions, as a large grammar has more in play."""


class Overgrown(Exception):
    """A column has too many items."""


@dataclass(eq=False, slots=True)
class Frame:
    then: frozenset[Entry]


Entry = tuple[Place, Frame]


@dataclass(eq=False, slots=True)
class Column:
    items: frozenset[Entry]
    expected: int
    """The terminals that can come next, and `Plain.end` if the text may end here."""
    shifts: dict[int, Column] = field(default_factory=dict)


class Recogniser:
    def __init__(self, trie: Trie, goal: int) -> None:
        self._widest = WIDEST_COLUMN * (1 + len(trie.plain.productions) // PRODUCTIONS_A_WIDTH)
        self._goal = goal
        self._plain, self.places = trie.plain, Places(trie)
        self._forget()

    def begin(self) -> Column:
        """The column before the first token."""
        if self._remembered > REMEMBERED_ITEMS:
            self._forget()
        return self._initial

    def shift(self, column: Column, terminals: int) -> Column:
        """Works out `column.shifts[terminals]`: the column after a token that is any of them."""
        ready = [item for item in column.items if item[0].expected & terminals]
        ready += self._predict(ready, terminals)
        moves = [
            (self.places.move(place, terminal), frame)
            for place, frame in ready
            for terminal in bits_of(place.expected & terminals)
        ]
        column.shifts[terminals] = self._column(_after(moves))
        return column.shifts[terminals]

    def merge(self, one: Column, other: Column) -> Column:
        if one is other:
            return one
        if (one, other) not in self._merges:
            self._merges[one, other] = self._column(one.items | other.items)
        return self._merges[one, other]

    def _forget(self) -> None:
        self._remembered = 0
        self._frames: dict[frozenset[Entry], Frame] = {}
        self._columns: dict[frozenset[Entry], Column] = {}
        self._merges: dict[tuple[Column, Column], Column] = {}
        accept = frozenset([(Place(-1, frozenset(), (), self._plain.end), Frame(frozenset()))])
        opening = self.places.start(self._goal), self._goal in self._plain.vanishing
        self._initial = self._column(_after([(opening, Frame(accept))]))

    def _predict(self, items: list[Entry], terminals: int) -> list[Entry]:
        """An item at the start of each awaited goal that can begin with one of the terminals."""
        first, predicted = self._plain.first, []
        callers: dict[int, list[tuple[Move, Frame]]] = defaultdict(list)
        for place, frame in items:
            for goal in place.awaited:
                if first[goal] & terminals:
                    move = self.places.move(place, goal)
                    if goal == place.goal and move == self.places.finish(goal):
                        # A tail call, as in `e: e "+" e`: reading the goal again needs no frame.
                        predicted.append((self.places.start(goal), frame))
                    else:
                        callers[goal].append((move, frame))
        for goal, moves in callers.items():
            predicted.append((self.places.start(goal), self._frame(_after(moves))))
        return predicted

    def _frame(self, then: frozenset[Entry]) -> Frame:
        if (frame := self._frames.get(then)) is None:
            self._remembered += len(then)
            frame = self._frames[then] = Frame(then)
        return frame

    def _column(self, items: frozenset[Entry]) -> Column:
        if (column := self._columns.get(items)) is None:
            if len(items) > self._widest:
                raise Overgrown
            self._remembered += len(items)
            expected = 0
            for place, _ in items:
                expected |= place.expected
            column = self._columns[items] = Column(items, expected)
        return column


def _after(moves: Iterable[tuple[Move, Frame]]) -> frozenset[Entry]:
    items, finished = set(), set()
    for (place, done), frame in moves:
        if place:
            items.add((place, frame))
        if done:
            finished.add(frame.then)
    if len(finished) == 1 and not items:
        return finished.pop()
    return frozenset(items.union(*finished))
