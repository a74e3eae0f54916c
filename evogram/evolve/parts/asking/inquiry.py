"""The rounds in which a tree grammar is learned from the oracle."""

import random
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from evogram.evolve.parts.asking.covering import cover
from evogram.evolve.parts.asking.generalising import merge, widen
from evogram.evolve.parts.asking.operators import add_operators
from evogram.evolve.parts.asking.refuting import Refuter
from evogram.evolve.parts.asking.sites import Sites
from evogram.evolve.parts.forest import Kinds
from evogram.evolve.parts.tree_grammar import START, TreeGrammar
from evogram.lexical.documents.fitting import Unanswered

MOST_ROUNDS, WIDENINGS = 5, 2
DRAWS = 800  # in a round
FEW_FAULTS = 2


class Inquiry:
    """Its stages may be left at any step: the grammar is then that of the last whole round."""

    def __init__(
        self,
        grammar: TreeGrammar,
        is_valid: Callable[[Kinds], bool],
        is_sound: Callable[[], bool],
        seed: int,
    ) -> None:
        self._grammar, self._is_sound = grammar, is_sound
        self._sites, self._rng = Sites(grammar, is_valid), random.Random(seed)
        self._covered: list[int] = []

    def cover(self) -> Iterator[None]:
        """The smallest files first. If it is left early, the later stages do without the rest."""
        forest = self._grammar.forest
        for file in sorted(set(forest.files), key=lambda file: (forest.sizes[file], file)):
            yield
            with self._whole():
                if self._sites.takes(START, file) and cover(self._sites, file):
                    self._covered.append(file)

    def refine(self) -> Iterator[None]:
        self._grammar.recount()
        for _ in range(MOST_ROUNDS):
            if (yield from self._round(merge, widen)) < FEW_FAULTS:
                break

    def conclude(self) -> Iterator[None]:
        """Splits leave narrow slots, and each generalisation brings faults. So both die down."""
        for _ in range(WIDENINGS):
            yield from self._round(widen)
        for _ in range(MOST_ROUNDS):
            if (yield from self._round()) < FEW_FAULTS:
                break

    def _round(self, *steps: Callable[[Sites], Iterator[None]]) -> Generator[None, None, int]:
        with self._whole():
            for step in steps:
                yield from step(self._sites)
            faults = yield from Refuter(self._sites, self._rng).refute(DRAWS)
            for file in self._covered:
                yield
                cover(self._sites, file)
            self._grammar.settle()
        return faults

    def add_operators(self, comments: tuple[str, ...]) -> Iterator[None]:
        with self._whole():
            yield from add_operators(self._sites, comments)

    @contextmanager
    def _whole(self) -> Iterator[None]:
        before = self._grammar.snapshot()
        try:
            yield
            if not self._is_sound():
                raise Unanswered
        except BaseException:
            self._grammar.restore(before)
            raise
