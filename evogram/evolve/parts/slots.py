"""What each slot takes: by the oracle as far as that answers, and else by chance."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from evogram.evolve.parts.asking.inquiry import Inquiry
from evogram.evolve.parts.asking.trials import Trials
from evogram.evolve.parts.extending import extend
from evogram.evolve.parts.forest import Forest
from evogram.evolve.parts.guessing.guess import Guess
from evogram.evolve.parts.tree_grammar import START, TreeGrammar
from evogram.evolve.parts.treebank import Construct, Treebank
from evogram.lexical.documents.fitting import Unanswered

Stage = tuple[str, float, Iterator[object]]
"""What it is called, the portion of the time left that it may take, and its steps."""


class Slots:
    """After its stages, however early each was left, the grammar derives all of the trees."""

    def __init__(self, trees: Treebank) -> None:
        self._trees, self._forest = trees, Forest()
        self._forest.add(trees)
        self.grammar = TreeGrammar(self._forest)
        self._inquiry: Inquiry | None = None

    def ask(
        self, trials: Trials, inquire: Callable[[TreeGrammar], Inquiry], comments: tuple[str, ...]
    ) -> Iterator[Stage]:
        volatile: set[Construct] = set()
        yield "trying tokens elsewhere", 0.1, _answered(trials.find_volatile(volatile))
        self.grammar.volatile = set(map(self._forest.number, volatile))
        inquiry = inquire(self.grammar)
        yield "finding what each slot takes", 0.3, _answered(inquiry.cover())
        if 2 * sum(map(self._is_derived, self._forest.files)) > len(self._forest.files):
            self._inquiry = inquiry
            yield "generalising", 0.55, _answered(inquiry.generalise())
            yield "trying samples on the oracle", 0.95, _answered(inquiry.correct())
            yield "trying other operators", 1.0, _answered(inquiry.add_operators(comments))
            yield from self._completed()

    def guess(self) -> Iterator[Stage]:
        """Unless the oracle has settled it."""
        if not self._inquiry:
            guess = Guess(self._trees)
            yield "telling constructs apart", 0.5, guess.split()
            yield "finding what each slot takes", 1.0, guess.merge()
            self.grammar = guess.grammar(self._forest)

    def take_in(self, trees: Treebank) -> Iterator[Stage]:
        """Further files. The grammar only ever comes to derive more."""
        self._forest.add(trees)
        return self._completed()

    @property
    def is_checked(self) -> bool:
        return self._inquiry is not None

    def _completed(self) -> Iterator[Stage]:
        tried = set(self.grammar.cells())
        if self._inquiry:
            yield "taking in the files that were missed", 1.0, _answered(self._inquiry.cover())
        refused = self._inquiry.refused if self._inquiry else set[int]()
        extend(self.grammar, [file for file in self._forest.files if file not in refused], False)
        extend(self.grammar, sorted(refused), True)
        if self._inquiry:  # no sample has tried what is new, and it may be wide
            self.grammar.odd.update(set(self.grammar.cells()) - tried)
        self.grammar.recount()

    def _is_derived(self, file: int) -> bool:
        return self.grammar.derives(START, file)


def _answered(steps: Iterator[object]) -> Iterator[object]:
    with suppress(Unanswered):
        yield from steps
