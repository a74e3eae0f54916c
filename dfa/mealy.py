"""Mealy machines, which answer each input with an output. They need neither numba nor numpy."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from evogram.corpus.steps import split_step
from evogram.dfa.automaton import Automaton


class Difference(NamedTuple):
    """A trace on which two machines agree up to the last input."""

    inputs: tuple[str, ...]
    ours: str | None
    theirs: str | None
    """The last outputs; None from a machine that cannot tell."""


class MealyMachine(Automaton):
    """The automaton of a machine's traces: its symbols are `input/output` words.

    Every state accepts, and has at most one word for each input.
    """

    @cached_property
    def reactions(self) -> tuple[Mapping[str, tuple[str, int]], ...]:
        """For each state, the output and the next state for each input."""
        steps = {word: split_step(word) for word in self.alphabet}
        return tuple(
            {steps[word][0]: (steps[word][1], to) for word, to in row.items()}
            for row in self.transitions
        )

    def outputs(self, inputs: Iterable[str]) -> list[str | None]:
        """One output for each input; None from the first transition that it does not have."""
        outputs: list[str | None] = []
        row = self.reactions[0]
        for given in inputs:
            output, to = row.get(given, (None, None))
            row = {} if to is None else self.reactions[to]
            outputs.append(output)
        return outputs

    def difference(self, other: MealyMachine, gaps: bool = True) -> Difference | None:
        """A shortest trace on which they differ, if there is one.

        With `gaps`, a transition that only one of them has is a difference too.
        """
        ways: dict[tuple[int, int], tuple[tuple[int, int], str] | None] = {(0, 0): None}
        pairs = [(0, 0)]
        for pair in pairs:
            mine, yours = self.reactions[pair[0]], other.reactions[pair[1]]
            for given in sorted({*mine, *yours} if gaps else mine.keys() & yours.keys()):
                (ours, here), (theirs, there) = (row.get(given, (None, 0)) for row in (mine, yours))
                if ours != theirs:
                    inputs = [given]
                    while way := ways[pair]:
                        pair = way[0]
                        inputs.append(way[1])
                    return Difference(tuple(reversed(inputs)), ours, theirs)
                if (here, there) not in ways:
                    ways[here, there] = pair, given
                    pairs.append((here, there))
        return None

    def export(self, format: str = "dot") -> str:
        from evogram.dfa.exports import mealy_dot

        return mealy_dot.write(self) if format.lower() == "dot" else super().export(format)

    def _stored(self) -> dict[str, object]:
        return {"mealy": True, **super()._stored()}
