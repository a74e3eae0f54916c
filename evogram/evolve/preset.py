"""What the generation loop needs of a preset, and the step that both presets take alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from deap import base

from evogram.chart.packed import FIRST_CLASS, Array, Rules
from evogram.evolve.control import ControlModule
from evogram.evolve.genome import Genome, terminal_counts
from evogram.lexical.lexicon import Lexicon

MOST_DIMENSIONS = 32  # of a terminal-count vector; further terminals share them

Draw = Callable[[int], list[Genome]]
"""The parents of a generation: each call selects so many from the population."""
Operation = Callable[[], list[Genome]]
"""Each call gives the offspring of another alternative: other points in the same parents."""


class Interrupted(Exception):
    """Time is up, or the user has asked to stop. The generation under way is dropped."""


class Preset(Protocol):
    evaluations: int
    overrides: int
    """In the last generation, the operations where the tree chose another than the first."""
    control: ControlModule
    offspring: list[Genome]
    """Of the last generation, each with its MAXPARSE fitness before any repair."""

    def toolbox(self, generation: int) -> base.Toolbox:
        """The steps of `next_generation`."""

    def champion(self, best: Genome | None) -> Rules:
        """The rules to hand out if the search were to end now."""

    def is_done(self, best: Genome | None, generation: int) -> bool: ...

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


def toolbox_of(**steps: Callable[..., Any]) -> base.Toolbox:
    toolbox = base.Toolbox()
    for name, step in steps.items():
        toolbox.register(name, step)
    return toolbox


class Chooser:
    """Lets a control module choose among the alternatives of a genetic operation."""

    def __init__(self, lexicon: Lexicon, extended: bool) -> None:
        words = sorted(lexicon.frequency, key=lambda word: (-lexicon.frequency[word], word))
        self._dimension = {lexicon.literal(w): k % MOST_DIMENSIONS for k, w in enumerate(words)}
        self._width, self._extended = min(len(words), MOST_DIMENSIONS), extended
        features = [f"count {' '.join(words[k::MOST_DIMENSIONS][:3])}" for k in range(self._width)]
        features += ["nodes", "rules", "undefined"] if extended else []
        self.control = ControlModule(features, memory=400 if extended else 6000, leaves=24)

    def observe(self, genomes: Sequence[Genome], fitness: Array) -> None:
        """As in the paper, a genome is positive if it is at least as fit as the mean."""
        self.control.observe(self.vectors(genomes), fitness <= fitness.mean() + 1e-9)

    def vectors(self, genomes: Sequence[Genome]) -> Array:
        vectors = np.zeros((len(genomes), len(self.control.features)), np.float32)
        for vector, genome in zip(vectors, genomes, strict=True):
            for symbol, count in terminal_counts(genome).items():
                vector[self._dimension.get(symbol, symbol % self._width)] += count
            if self._extended:
                heads = [node.symbol for node in genome if node.arity and not node.choice]
                names = {node.symbol for node in genome if node.symbol < FIRST_CLASS}
                vector[self._width :] = len(genome), len(heads), len(names.difference(heads))
        return vectors

    def choose(self, operation: Operation, alternatives: int) -> tuple[list[Genome], bool]:
        """The offspring of the most promising alternative, and whether it is not the first."""
        offered = [operation() for _ in range(alternatives if self.control.classifier else 1)]
        if len(offered) == 1:
            return offered[0], False
        promises = self.control.promise(self.vectors([one for brood in offered for one in brood]))
        winner = int(promises.reshape(len(offered), -1).mean(axis=1).argmax())
        return offered[winner], winner > 0
