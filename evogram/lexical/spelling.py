"""The bits that it takes to spell a token, as a literal or as a member of each class."""

from collections import Counter
from collections.abc import Iterable
from math import log2

import numpy as np
from numpy.typing import NDArray

from evogram.grammar.matching import Matcher, State
from evogram.grammar.patterns import PRINTABLE, Chars

STOP_BITS, GO_ON_BITS = -log2(0.3), -log2(0.7)
UNSEEN, EXOTIC = 1.0, 0.001  # the weight of a printable ASCII character, and of any other


class Speller:
    """Each character is drawn from those that the class allows there, by its share in the corpus.

    A wide class therefore costs little more than a narrow one, unless the corpus uses the rest.
    """

    def __init__(self, matcher: Matcher, tokens: Iterable[str], width: int) -> None:
        self._matcher, self._width = matcher, width
        self._weights = dict.fromkeys(PRINTABLE, UNSEEN)
        for char, count in Counter("".join(sorted(set(tokens)))).items():
            self._weights[char] = self._weights.get(char, 0) + count
        self._total = sum(self._weights.values())
        self._owner: dict[int, int] = {}
        positions = matcher.positions
        for index, first in enumerate(positions.first):
            todo = list(first)
            for position in todo:
                if position not in self._owner:
                    self._owner[position] = index
                    todo += positions.follow[position]
        self._steps: dict[State, tuple[NDArray[np.float32], NDArray[np.float32]]] = {}
        self._masses: dict[Chars, float] = {}

    def as_literal(self, text: str) -> float:
        return len(text) * (log2(self._total) + GO_ON_BITS) - self._weight(text) + STOP_BITS

    def in_classes(self, text: str) -> NDArray[np.float32]:
        """By class. The figures of classes that do not match mean nothing."""
        state, bits = self._matcher.initial, np.full(self._width, -self._weight(text), np.float32)
        for char in text:
            bits += self._step(state)[0]
            state = state.moves.get(char) or self._matcher.step(state, char)
        return np.asarray(np.maximum(bits + self._step(state)[1], 0))

    def _weight(self, text: str) -> float:
        return sum(log2(self._weights.get(char, EXOTIC)) for char in text)

    def _step(self, state: State) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """By class, the bits of going on from this state, and of stopping in it."""
        if state not in self._steps:
            go_on, stop = np.zeros((2, self._width), np.float32)
            for index in {self._owner[position] for position in state.candidates}:
                own = (p for p in state.candidates if self._owner[p] == index)
                go_on[index] = log2(self._mass(self._matcher.positions.readable_at(own)))
                if state.mask >> index & 1:
                    go_on[index], stop[index] = go_on[index] + GO_ON_BITS, STOP_BITS
            self._steps[state] = go_on, stop
        return self._steps[state]

    def _mass(self, allowed: Chars) -> float:
        if allowed not in self._masses:
            known = sum(weight for char, weight in self._weights.items() if char in allowed)
            self._masses[allowed] = known + min(EXOTIC * len(allowed), 1)
        return self._masses[allowed]
