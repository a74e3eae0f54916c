"""The rounds in which a tree grammar is learned from the oracle."""

import random
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager

from evogram.evolve.parts.asking.covering import cover
from evogram.evolve.parts.asking.generalising import merge, widen
from evogram.evolve.parts.asking.operators import add_operators
from evogram.evolve.parts.asking.questions import Questions
from evogram.evolve.parts.asking.refuting import Refuter
from evogram.evolve.parts.asking.sites import Sites
from evogram.evolve.parts.tree_grammar import START, TreeGrammar
from evogram.lexical.documents.fitting import Unanswered

MOST_ROUNDS, WIDENINGS = 5, 2
DRAWS, DRAWS_A_CELL = 800, 5  # in a round, at most
SHORT = 5  # rounds, with the draws of one
FEW_FAULTS = 2


class Inquiry:
    """Its stages may be left at any step: the grammar then still derives the files."""

    def __init__(
        self,
        grammar: TreeGrammar,
        questions: Questions,
        is_sound: Callable[[], bool],
        seed: int,
    ) -> None:
        self._grammar, self._is_sound = grammar, is_sound
        self._sites, self._rng = Sites(grammar, questions), random.Random(seed)
        self._covered: set[int] = set()
        self.refused: set[int] = set()
        """The files that are invalid as samples would spell them, as after a fault in lexing."""

    def cover(self) -> Iterator[None]:
        """The smallest files first. If it is left early, the later stages do without the rest."""
        for file in self._smallest_first(self._grammar.forest.files):
            yield
            with self._whole():
                is_covered = self._sites.takes(START, file) and cover(self._sites, file)
            (self._covered if is_covered else self.refused).add(file)

    def generalise(self) -> Iterator[None]:
        """Merges bring most faults, and their splits leave narrow slots to widen afterwards."""
        self._grammar.recount()
        for _ in range(MOST_ROUNDS):
            if (yield from self._round(self._draws, merge, widen)) < FEW_FAULTS:
                break
        for _ in range(WIDENINGS):
            yield from self._round(self._draws, widen)

    def correct(self) -> Iterator[None]:
        """In short rounds, for there may be few answers left."""
        faults: list[int] = []
        while len(faults) < SHORT or sum(faults[-SHORT:]) >= FEW_FAULTS:
            faults.append((yield from self._round(self._draws // SHORT)))
            if len(faults) >= MOST_ROUNDS * SHORT:
                break

    @property
    def _draws(self) -> int:
        return min(DRAWS, DRAWS_A_CELL * len(list(self._grammar.cells())))

    def _round(
        self, draws: int, *steps: Callable[[Sites], Iterator[None]]
    ) -> Generator[None, None, int]:
        for step in steps:
            with self._whole(keeps=step is merge):
                yield from step(self._sites)
        with self._whole():
            faults = yield from Refuter(self._sites, self._rng).refute(draws)
            for file in self._smallest_first(self._covered):
                yield
                cover(self._sites, file)
            self._grammar.settle()
        return faults

    def add_operators(self, comments: tuple[str, ...]) -> Iterator[None]:
        with self._whole():
            yield from add_operators(self._sites, comments)

    def _smallest_first(self, files: Iterable[int]) -> list[int]:
        return sorted(set(files), key=lambda file: (self._grammar.forest.sizes[file], file))

    @contextmanager
    def _whole(self, keeps: bool = False) -> Iterator[None]:
        """Undoes work that rests on an oracle that failed or, unless it `keeps`, is cut short."""
        before, is_done = self._grammar.snapshot(), keeps
        try:
            yield
            is_done = True
        finally:
            if not (is_done and self._is_sound()):
                self._grammar.restore(before)
        if not self._is_sound():
            raise Unanswered
