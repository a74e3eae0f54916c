"""The oracle, as it is asked about kinds of token."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from evogram.evolve.parts.forest import Kinds
from evogram.lexical.documents.fitting import Unanswered
from evogram.oracle.cache import LONG_TEXT, CachedOracle

LARGEST_BATCH = 8  # for each worker


def answer(oracle: CachedOracle, text: str, is_over: Callable[[], bool]) -> bool:
    if (is_valid := oracle.ask_once(text, is_over)) is None:
        raise Unanswered
    return is_valid


class Questions:
    def __init__(
        self,
        oracle: CachedOracle,
        spell: Callable[[Kinds], str | None],
        is_over: Callable[[], bool],
    ) -> None:
        self._oracle, self._spell, self._is_over = oracle, spell, is_over

    def is_valid(self, kinds: Kinds) -> bool:
        text = self._spell(kinds)
        return text is not None and answer(self._oracle, text, self._is_over)

    def ahead[T](self, items: Iterable[T], about: Callable[[T], Iterable[Kinds]]) -> Iterator[T]:
        """The items, each after the oracle's workers have answered what it is likely to ask.

        Answers do not depend on this, but some may turn out not to be needed.
        """
        workers, rest = self._oracle.workers, iter(items)
        size = workers
        # The longer no answer has ended the loop, the more are asked at once.
        while batch := list(islice(rest, size)):
            if workers > 1 and len(batch) > 1:
                texts = (self._spell(kinds) for item in batch for kinds in about(item))
                self._oracle.ask([t for t in texts if t and len(t) < LONG_TEXT], self._is_over)
            yield from batch
            size = min(2 * size, LARGEST_BATCH * workers)
