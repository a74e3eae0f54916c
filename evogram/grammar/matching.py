"""Matching many patterns at once.

Each `Chars` in a pattern is a position (Glushkov's automaton). A state of the deterministic
automaton is the set of positions that may come next, and is built when a text first needs it.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import log2
from typing import NamedTuple

from evogram.grammar.patterns import Chars, Choice, Concat, Pattern, Repeat, partition, union

MOST_STATES = 2000


def bits_of(mask: int) -> Iterator[int]:
    """The indexes of the bits that are set, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class _Fragment(NamedTuple):
    first: list[int]
    last: list[int]
    optional: bool


class Positions:
    """Glushkov's automaton: position p reads one of `chars[p]`, then goes on to `follow[p]`."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.chars: list[Chars] = []
        self.follow: list[set[int]] = []
        self.first: list[list[int]] = []
        self.owners: list[int] = []
        """The pattern, by index, that a position is in."""
        self.ends: set[int] = set()
        for index, pattern in enumerate(patterns):
            whole = self._add(pattern)
            self.first.append(whole.first)
            self.ends.update(whole.last)
            self.owners += [index] * (len(self.chars) - len(self.owners))

    def readable_at(self, positions: Iterable[int]) -> Chars:
        return union(self.chars[position] for position in positions)

    def _add(self, pattern: Pattern) -> _Fragment:
        match pattern:
            case Chars():
                self.chars.append(pattern)
                self.follow.append(set())
                return _Fragment([len(self.chars) - 1], [len(self.chars) - 1], False)
            case Concat(parts):
                return self._chain(map(self._add, parts))
            case Choice(options):
                added = [self._add(option) for option in options]
                return _Fragment(
                    [position for one in added for position in one.first],
                    [position for one in added for position in one.last],
                    any(one.optional for one in added),
                )
            case Repeat(part, least, None):
                copies = [self._add(part) for _ in range(max(least, 1))]
                self._link(copies[-1].last, copies[-1].first)
                whole = self._chain(copies)
                return whole._replace(optional=whole.optional or least == 0)
            case Repeat(part, least, most):
                tail = _Fragment([], [], True)
                for _ in range((most or 0) - least):
                    tail = self._chain([self._add(part), tail])._replace(optional=True)
                return self._chain([*(self._add(part) for _ in range(least)), tail])

    def _chain(self, fragments: Iterable[_Fragment]) -> _Fragment:
        first: list[int] = []
        last: list[int] = []
        optional = True
        for fragment in fragments:
            self._link(last, fragment.first)
            first += fragment.first if optional else []
            last = fragment.last + last if fragment.optional else fragment.last
            optional &= fragment.optional
        return _Fragment(first, last, optional)

    def _link(self, sources: list[int], targets: list[int]) -> None:
        for source in sources:
            self.follow[source].update(targets)


class State:
    """What may be read next, and which patterns (`mask`) match what has been read."""

    def __init__(self, positions: Positions, candidates: frozenset[int], mask: int) -> None:
        self._positions = positions
        self.candidates = candidates
        self.mask = mask
        self.moves: dict[str, State] = {}

    @cached_property
    def choice_bits(self) -> float:
        """The cost of one choice among the characters allowed here and, if it may, stopping."""
        return log2(len(self._positions.readable_at(self.candidates)) + bool(self.mask) or 1)


class Matcher:
    """Bit i of a mask stands for pattern i. No pattern matches the empty string."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.positions = Positions(patterns)
        self._states: dict[tuple[frozenset[int], int], State] = {}
        self._starts: dict[int, State] = {}
        self.dead = self._state((), 0)
        self.initial = self._state((p for first in self.positions.first for p in first), 0)

    def matches(self, text: str, start: int = 0) -> list[tuple[int, int]]:
        """Every `(end, mask)` such that the patterns of `mask` match `text[start:end]`."""
        found = []
        state = self.initial
        for at in range(start, len(text)):
            state = state.moves.get(text[at]) or self.step(state, text[at])
            if state.mask:
                found.append((at + 1, state.mask))
            if not state.candidates:
                break
        return found

    def whole(self, text: str) -> int:
        """The mask of the patterns that match all of `text`."""
        end, mask = (self.matches(text) or [(0, 0)])[-1]
        return mask if end == len(text) else 0

    def spellings(self, text: str, start: int = 0) -> Iterator[tuple[int, float]]:
        """The end of every match and its bits, all choices at each character being equal."""
        state, bits = self.initial, 0.0
        for at in range(start, len(text)):
            bits += state.choice_bits
            state = state.moves.get(text[at]) or self.step(state, text[at])
            if state.mask:
                yield at + 1, bits + state.choice_bits
            if not state.candidates:
                return

    def states(self) -> list[State] | None:
        """Every state, with a move for one character of each kind; None if there are too many."""
        order, seen = [self.initial], {self.initial}
        for state in order:
            for kind in partition(self.positions.chars[p] for p in state.candidates):
                target = self.step(state, next(iter(kind)))
                if target not in seen:
                    seen.add(target)
                    order.append(target)
            if len(order) > MOST_STATES + len(self.positions.chars):
                return None
        return order

    def start(self, mask: int) -> State:
        """The state that looks for the patterns of `mask` alone."""
        if mask not in self._starts:
            first = self.positions.first
            self._starts[mask] = self._state((p for i in bits_of(mask) for p in first[i]), 0)
        return self._starts[mask]

    def step(self, state: State, char: str) -> State:
        """Works out `state.moves[char]`."""
        positions = self.positions
        read = [p for p in state.candidates if char in positions.chars[p]]
        mask = sum({1 << positions.owners[p] for p in read if p in positions.ends})
        state.moves[char] = self._state((q for p in read for q in positions.follow[p]), mask)
        return state.moves[char]

    def _state(self, candidates: Iterable[int], mask: int) -> State:
        key = frozenset(candidates), mask
        return self._states.get(key) or self._states.setdefault(key, State(self.positions, *key))
