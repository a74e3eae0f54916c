"""Ranks traces by how much they surprise an automaton, and finds the step that is odd in each."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from evogram.corpus import Example
from evogram.dfa.automaton import Automaton


class Anomaly(NamedTuple):
    example: Example
    bits: float
    accepted: bool
    step: int
    """From 1: the first that the automaton does not allow, or else the most surprising."""
    symbol: str | None
    """The one at that step; None if what is odd is that the trace ends there."""
    step_bits: float


def rank(
    automaton: Automaton,
    examples: Sequence[Example],
    top: int | None = None,
    by: Literal["trace", "step"] = "trace",
) -> Iterator[Anomaly]:
    """The most surprising first, `by` the whole trace's bits or by those of its oddest step."""
    join = sum if by == "trace" else max

    @cache
    def bits(text: str) -> float:
        return float(join(automaton.surprises(automaton.symbols(text))))

    count = len(examples) if top is None else top
    for example in heapq.nlargest(count, examples, lambda example: bits(example.text)):
        yield _explained(automaton, example)


def _explained(automaton: Automaton, example: Example) -> Anomaly:
    symbols = automaton.symbols(example.text)
    steps, rejected = automaton.surprises(symbols), automaton.rejects_at(symbols)
    at = steps.index(max(steps)) if rejected is None else rejected
    symbol = symbols[at] if at < len(symbols) else None
    return Anomaly(example, sum(steps), rejected is None, at + 1, symbol, steps[at])
