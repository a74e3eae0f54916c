"""When the default search has stopped improving."""

from dataclasses import dataclass

from evogram.chart.packed import Rules
from evogram.errors import EvogramError
from evogram.evolve.genome import Genome
from evogram.evolve.island import Report
from evogram.lexical.lexicon import Lexicon
from evogram.lexical.numbering import to_grammar

SAME = 0.5  # bits within which two grammars count as one
NEAR = 0.04  # of the bits, within which two grammars may well have one language
LEAST_PATIENCE, PATIENCE = 10, 16  # generations
# Restarts go astray together among mistakes, and most of all to a grammar that accepts anything.
WARY_OF_NOISE, WARY_OF_CATCH_ALL = 2, 4
CONFIRMATIONS, AGREEMENTS, GRADUATES = 4, 6, 30
SAMPLES, LONGEST_SAMPLE = 100, 60


@dataclass
class Stall:
    """What has happened since the best grammar last changed for the better."""

    since: int = 0
    graduates: int = 0
    """Restarts that have finished."""
    agreements: int = 0
    """Finished restarts that came to the best grammar's language."""
    confirmations: int = 0
    """Those that came to its very bits, starting from nothing."""
    gaining: bool = False
    """The last generation gained so much that it is too early to question the oracle."""

    def count(self, restart: Report, best: Genome, lexicon: Lexicon) -> None:
        self.graduates += 1
        self.confirmations += restart.bits < best.bits + SAME and not restart.lineage.returning
        if restart.bits < (1 + NEAR) * best.bits:
            self.agreements += _agree(restart.lineage.rules, best.rules, lexicon)

    def is_final(self, generation: int, wariness: int) -> bool:
        """`wariness` multiplies the patience."""
        idle = generation - self.since
        if idle >= wariness * LEAST_PATIENCE and self.confirmations >= CONFIRMATIONS:
            return True
        tried = self.agreements >= AGREEMENTS or self.graduates >= GRADUATES
        return tried and idle >= max(wariness * PATIENCE, self.since)


def is_progress(old: Genome, new: Genome, lexicon: Lexicon) -> bool:
    """A small gain counts only if it changes the language."""
    gain = abs(old.bits - new.bits)  # a fitness of the user's may prefer more bits
    return gain > SAME and (gain > NEAR * old.bits or not _agree(old.rules, new.rules, lexicon))


def _agree(first: Rules, second: Rules, lexicon: Lexicon) -> bool:
    """Whether each accepts the other's samples."""
    a, b = to_grammar(first, lexicon), to_grammar(second, lexicon)
    try:
        return all(
            judge.accepts(text)
            for source, judge in ((a, b), (b, a))
            for text in source.sample(SAMPLES, 0, LONGEST_SAMPLE)
        )
    except EvogramError:  # it has no text that short
        return False
