"""Whether the examples lack something by chance, or because the language does."""

from itertools import islice
from math import e, log2

from evogram.chart.packed import Rules
from evogram.evolve.dataset import TrainingSet
from evogram.lexical.numbering import to_grammar

MOST_SURPRISE = 6.0  # in bits: that no example has a thing, if the language does
MOST_EXPECTED = MOST_SURPRISE / log2(e)  # examples with that thing, by Poisson's law
SAMPLES_A_LINE = 6
MOST_DRAWN = 100_000  # characters of samples, for all questions together


def may_go_untaken(uses: float, probability: float) -> bool:
    """Whether an option this likely may well go untaken so many times."""
    return -uses * log2(1 - probability) <= MOST_SURPRISE


class Trials:
    """Judges a wider grammar by its samples, since counts mislead where it is ambiguous."""

    def __init__(self, training: TrainingSet) -> None:
        sentences = training.builder.lattice().sentences[training.all_valid]
        self._samples = SAMPLES_A_LINE * int(sentences["lines"].sum())
        self._longest = 2 * int(sentences["length"].max(initial=0))
        self._lexicon, self._allowed = training.lexicon, MOST_DRAWN
        if SAMPLES_A_LINE * sentences["lines"] @ sentences["length"] > MOST_DRAWN:
            self._allowed = 0

    def may_go_unseen(self, narrow: Rules, wide: Rules) -> bool:
        """Whether examples of `wide` may well all fit `narrow`. No, if it takes long to tell."""
        if self._allowed <= 0:
            return False
        source, judge = (to_grammar(rules, self._lexicon) for rules in (wide, narrow))
        misses = 0
        for text in islice(source.samples(0, self._longest), self._samples):
            self._allowed -= len(text) + 1
            misses += not judge.accepts(text)
            if misses > SAMPLES_A_LINE * MOST_EXPECTED or self._allowed <= 0:
                return False
        return True
