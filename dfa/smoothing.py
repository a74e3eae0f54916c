"""Gives every string a probability, from an automaton's counts. It needs no numpy.

Each state has one imagined visit more, which is shared among the symbols, ending and unknown
symbols by how common they are in the whole sample. A step without a transition goes on from the
state to which that symbol most often leads or, if it leads nowhere, from where it is.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import log2

END = ""
"""Ending, as one of a state's choices. No symbol is empty."""
Choices = Mapping[str, float]
"""How often a state's strings take each of its transitions, or END."""


class Smoothed:
    def __init__(
        self, transitions: Sequence[Mapping[str, int]], choices: Sequence[Choices]
    ) -> None:
        uses: dict[str, float] = {END: 1}
        arrivals: Counter[tuple[str, int]] = Counter()
        for row, counts in zip(transitions, choices, strict=True):
            for symbol, count in counts.items():
                uses[symbol] = uses.get(symbol, 1) + count
                if symbol != END:
                    arrivals[symbol, row[symbol]] += int(count)
        total = sum(uses.values()) + 1
        self._unknown = 1 / total
        self._shares = {symbol: count / total for symbol, count in uses.items()}
        ranked = sorted(arrivals, key=lambda arrival: (arrivals[arrival], -arrival[1]))
        self._usual = dict(ranked)
        self._choices = choices
        self._visits = [sum(counts.values()) + 1 for counts in choices]
        self._moves = [
            {symbol: (self._bits(state, symbol), to) for symbol, to in row.items()}
            for state, row in enumerate(transitions)
        ]
        self._endings = [self._bits(state, END) for state in range(len(choices))]

    def steps(self, symbols: Iterable[str]) -> list[float]:
        """The bits of each symbol, and last, those of ending."""
        moves, state, steps = self._moves, 0, []
        for symbol in symbols:
            bits, state = moves[state].get(symbol) or self._stray(state, symbol)
            steps.append(bits)
        steps.append(self._endings[state])
        return steps

    def _stray(self, state: int, symbol: str) -> tuple[float, int]:
        return self._bits(state, symbol), self._usual.get(symbol, state)

    def _bits(self, state: int, symbol: str) -> float:
        weight = self._choices[state].get(symbol, 0) + self._shares.get(symbol, self._unknown)
        return log2(self._visits[state] / weight)
