"""The stacks of a top-down parser, bounded so that there are only finitely many."""

from collections.abc import Iterable
from functools import cache

from evogram.grammar.parsing.places import Move, Place, Places
from evogram.grammar.parsing.trie import Trie

Stack = tuple[Move, ...]
"""The outermost entry first. Each has a place to go on from, and says whether it may end there."""
Reading = tuple[int, Stack]
"""A goal, and one way to be on the way through it."""


class Stacks(Places):
    """Only left recursion stays within a goal's places. Any other first symbol is awaited."""

    def __init__(self, trie: Trie) -> None:
        super().__init__(trie)
        self._ring, self._start = cache(self._find_ring), cache(self._find_start)
        self.shifted, self.awaited = cache(self._shifted), cache(self._awaited)

    def begun(self, goal: int, below: Stack = ()) -> list[Stack]:
        return _pushed(below, (self._start(goal), False))

    def _awaited(self, stack: Stack) -> list[tuple[int, Stack]]:
        """Each symbol that can come next, with the stack after it."""
        found = []
        for at in reversed(range(len(stack))):
            place, done = stack[at]
            for symbol in self._symbols(place) if place else ():
                assert place
                found += [
                    (symbol, after) for after in _pushed(stack[:at], self.move(place, symbol))
                ]
            if not done:
                break
        return found

    def _shifted(self, stack: Stack, token: int) -> list[Stack]:
        found = []
        for symbol, after in self.awaited(stack):
            if symbol == token:
                found.append(after)
            elif self._plain.first[symbol] >> token & 1:
                found += [
                    s for inner in self.begun(symbol, after) for s in self.shifted(inner, token)
                ]
        return found

    def _symbols(self, place: Place) -> Iterable[int]:
        nodes = (self._trie.edges[node] for node in place.nodes)
        return {symbol for edges in nodes for symbol in edges} or place.awaited

    def _corners(self, goal: int) -> frozenset[int]:
        return self._ring(goal)

    def _find_ring(self, goal: int) -> frozenset[int]:
        corners = self._trie.left_corners
        return frozenset(head for head in corners(goal) if goal in corners(head))

    def _find_start(self, goal: int) -> Place:
        trie, ring = self._trie, self._ring(goal)
        nodes = (node for head in ring for node in trie.skipping(trie.roots[head]))
        symbols = {symbol for node in nodes for symbol in trie.edges[node]} - ring
        return Place(goal, frozenset(), tuple(symbols), self._plain.first[goal])


def _pushed(below: Stack, move: Move) -> list[Stack]:
    """None or one. No place is in a stack twice: what was optional since the first is given up."""
    place, done = move
    if not place:
        return [below] if done else []
    if move not in below:
        return [(*below, move)]
    first = below.index(move)
    return [(*below[:first], move)] if all(optional for _, optional in below[first:]) else []


def widest(readings: set[Reading]) -> frozenset[Reading]:
    """Without those that are another less some of its optional entries."""
    kept: list[Reading] = []
    for goal, stack in sorted(readings, key=lambda reading: -len(reading[1])):
        if not any(goal == other and _covers(longer, stack) for other, longer in kept):
            kept.append((goal, stack))
    return frozenset(kept)


def _covers(longer: Stack, stack: Stack) -> bool:
    at = 0
    for move in longer:
        if at < len(stack) and move == stack[at]:
            at += 1
        elif not move[1]:
            return False
    return at == len(stack)
