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
PATIENCE = 10  # generations
WARINESS = 3  # a factor on it, where restarts tend to go astray together
ENOUGH_VOTES, AGREEMENT = 30, 6  # a restart has one, or so many if it comes to the same language
SAMPLES, LONGEST_SAMPLE = 100, 60


@dataclass
class Stall:
    """What has happened since the best grammar last changed for the better."""

    since: int = 0
    votes: int = 0
    """Of the restarts that have finished without beating it."""
    gaining: bool = False
    """The last generation gained so much that it is too early to question the oracle."""

    def count(self, restart: Report, best: Genome, lexicon: Lexicon) -> None:
        is_near = self.votes < ENOUGH_VOTES and restart.bits < (1 + NEAR) * best.bits
        agrees = is_near and _agree(restart.lineage.rules, best.rules, lexicon)
        self.votes += AGREEMENT if agrees else 1

    def is_final(self, generation: int, is_wary: bool) -> bool:
        """The longer the best grammar took to find, the longer it must stand."""
        patience = max(PATIENCE * (WARINESS if is_wary else 1), self.since)
        return generation - self.since >= patience and self.votes >= ENOUGH_VOTES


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
