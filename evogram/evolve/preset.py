"""What the generation loop needs of a preset, and the step that both presets take alike."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from deap import base

from evogram.chart.packed import FIRST_CLASS, Array, Rules
from evogram.evolve.accounts import Accounts
from evogram.evolve.control import ControlModule
from evogram.evolve.genome import Genome, terminal_counts
from evogram.evolve.settings import Settings
from evogram.lexical.lexicon import Lexicon

MOST_DIMENSIONS = 32  # of a terminal-count vector; further terminals share them

Draw = Callable[[int], list[Genome]]
"""The parents of a generation: each call selects so many from the population."""
Operation = Callable[[], list[Genome]]
"""Each call gives the offspring of another alternative: other points in the same parents."""


class Interrupted(Exception):
    """Time is up, or the user has asked to stop. The generation under way is dropped."""


class Preset(Protocol):
    trees: dict[str, ControlModule]
    """By what each chooses among. The main one is first."""
    offspring: list[Genome]
    """Of the last generation, each with its MAXPARSE fitness before any repair."""

    @property
    def evaluations(self) -> int: ...

    @property
    def overrides(self) -> int:
        """In the last generation, the operations where a tree chose another than the first."""

    @property
    def accounts(self) -> Accounts: ...

    def refresh(self, population: list[Genome], generation: int) -> list[Genome]:
        """Before a generation: the population, as it stands with any new examples."""

    def toolbox(self, generation: int) -> base.Toolbox:
        """The steps of `next_generation`."""

    def champion(self, best: Genome | None) -> Rules:
        """The rules to hand out if the search were to end now."""

    def is_done(self, best: Genome | None, generation: int) -> bool: ...

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


def alternatives_of(settings: Settings, tree: str) -> int:
    """How many the tree for "crossover" or "mutation" chooses among: 1 if it is switched off."""
    is_on = settings.control and getattr(settings, f"{tree}_control")
    return int(settings.used()["alternatives"]) if is_on else 1


def toolbox_of(**steps: Callable[..., Any]) -> base.Toolbox:
    toolbox = base.Toolbox()
    for name, step in steps.items():
        toolbox.register(name, step)
    return toolbox


class Chooser:
    """Lets a control module choose among the alternatives of a genetic operation.

    The paper's sees a genome's terminal counts. The default's sees how they, and the size, differ
    from the parent's: what the donor's subtree brings, and what goes with the one it replaces.
    """

    def __init__(self, lexicon: Lexicon, settings: Settings) -> None:
        words = sorted(lexicon.frequency, key=lambda word: (-lexicon.frequency[word], word))
        self._dimension = {lexicon.literal(w): k % MOST_DIMENSIONS for k, w in enumerate(words)}
        self._width, self._extended = min(len(words), MOST_DIMENSIONS), settings.preset != "paper"
        features = [f"count {' '.join(words[k::MOST_DIMENSIONS][:3])}" for k in range(self._width)]
        features += ["nodes", "rules", "undefined"] if self._extended else []
        memory = 400 if self._extended else 6000
        self.control = ControlModule(features, memory, 24, settings.classifier)

    def vectors(self, genomes: Sequence[Genome]) -> Array:
        vectors = np.array([self._vector(genome) for genome in genomes], np.float32)
        if self._extended:
            vectors -= [self._vector(genome.parent or genome) for genome in genomes]
        return vectors

    def _vector(self, genome: Genome) -> list[int]:
        vector = [0] * self._width
        for symbol, count in terminal_counts(genome).items():
            vector[self._dimension.get(symbol, symbol % self._width)] += count
        if self._extended:
            heads = [node.symbol for node in genome if node.arity and not node.choice]
            names = {node.symbol for node in genome if node.symbol < FIRST_CLASS}
            vector += len(genome), len(heads), len(names.difference(heads))
        return vector

    def choose(self, operation: Operation, alternatives: int) -> tuple[list[Genome], bool]:
        """The offspring of the most promising alternative, and whether it is not the first."""
        offered = [operation() for _ in range(alternatives if len(self.control.tree) else 1)]
        if len(offered) == 1:
            return offered[0], False
        promises = self.control.promise(self.vectors([one for brood in offered for one in brood]))
        winner = int(promises.reshape(len(offered), -1).mean(axis=1).argmax())
        return offered[winner], winner > 0
