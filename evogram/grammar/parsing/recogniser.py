"""Whether a sequence of terminals is in the language: a left-corner parser with shared stacks.

A `Frame` is one attempt to read a goal nonterminal, with all that may follow once it is read. An
item is a `Place` in the goal's rules, inside a frame. A `Column` is the set of items after some
prefix of the text. Frames and columns are known by their content, not by their position, so:

- right recursion and nested lists come back to the same frame, and take linear time;
- a step that was taken before, in this text or an earlier one, is one dictionary look-up.

Where ambiguity leaves too little to share, it gives up by raising `Overgrown`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from evogram.grammar.matching import bits_of
from evogram.grammar.parsing.trie import Trie

REMEMBERED_ITEMS = 500_000
WIDEST_COLUMN, PRODUCTIONS_A_WIDTH = 100, 50
"""Items; and so many more for each so many productions, as a large grammar has more in play."""


class Overgrown(Exception):
    """A column has too many items."""


@dataclass(eq=False, slots=True)
class Place:
    """Trie nodes that are waiting for more. With no nodes, the start of the goal."""

    goal: int
    nodes: frozenset[int]
    awaited: tuple[int, ...]
    """The nonterminals that can come next."""
    expected: int
    """The terminals that can come next, at any depth."""
    moves: dict[int, Move] = field(default_factory=dict)


Move = tuple[Place | None, bool]
"""What is still waiting after a symbol, and whether the goal has been read."""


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
        self._trie, self._plain = trie, trie.plain
        self._places: dict[tuple[int, frozenset[int]], Place] = {}
        self._finishes: dict[int, Move] = {}
        self.work = 0
        """A measure of the time spent, the same on every machine."""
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
            (self._move(place, terminal), frame)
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
        opening = self._place(self._goal, frozenset()), self._goal in self._plain.vanishing
        self._initial = self._column(_after([(opening, Frame(accept))]))

    def _predict(self, items: list[Entry], terminals: int) -> list[Entry]:
        """An item at the start of each awaited goal that can begin with one of the terminals."""
        first, predicted = self._plain.first, []
        callers: dict[int, list[tuple[Move, Frame]]] = defaultdict(list)
        for place, frame in items:
            for goal in place.awaited:
                if first[goal] & terminals:
                    move = self._move(place, goal)
                    if goal == place.goal and move == self._finish(goal):
                        # A tail call, as in `e: e "+" e`: reading the goal again needs no frame.
                        predicted.append((self._place(goal, frozenset()), frame))
                    else:
                        callers[goal].append((move, frame))
        for goal, moves in callers.items():
            predicted.append((self._place(goal, frozenset()), self._frame(_after(moves))))
        return predicted

    def _move(self, place: Place, symbol: int) -> Move:
        if symbol not in place.moves:
            edges = self._trie.edges
            nodes = [edges[node][symbol] for node in place.nodes if symbol in edges[node]]
            place.moves[symbol] = self._settle(
                place.goal, nodes if place.nodes else self._opened(place.goal, symbol)
            )
        return place.moves[symbol]

    def _finish(self, goal: int) -> Move:
        if goal not in self._finishes:
            self._finishes[goal] = self._settle(goal, self._opened(goal, goal))[0], True
        return self._finishes[goal]

    def _opened(self, goal: int, symbol: int) -> list[int]:
        corners, openings = self._trie.left_corners(goal), self._trie.openings.get(symbol, ())
        self.work += len(openings) // 10
        return [node for head, node, _ in openings if head in corners]

    def _settle(self, goal: int, nodes: list[int]) -> Move:
        """Finishes every rule that can end at the nodes, and opens the rules that it begins."""
        trie, finished, waiting = self._trie, set(), set()
        for reached in nodes:
            for node in trie.skipping(reached):
                if trie.edges[node]:
                    waiting.add(node)
                if node in trie.ending and trie.head[node] not in finished:
                    finished.add(trie.head[node])
                    nodes += self._opened(goal, trie.head[node])
        self.work += len(nodes) + 1
        return self._place(goal, frozenset(waiting)) if waiting else None, goal in finished

    def _place(self, goal: int, nodes: frozenset[int]) -> Place:
        if (goal, nodes) not in self._places:
            symbols = {symbol for node in nodes for symbol in self._trie.edges[node]}
            expected = 0
            for symbol in symbols or {goal}:
                expected |= self._plain.first[symbol]
            awaited = tuple(symbol for symbol in symbols if symbol >= self._plain.start)
            self._places[goal, nodes] = Place(goal, nodes, awaited, expected)
        return self._places[goal, nodes]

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
