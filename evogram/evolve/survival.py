"""Which grammars the default preset keeps: the fittest, with room for some that are unlike them."""

from evogram.evolve.genome import Genome
from evogram.evolve.stopping import SAME

MOST_KIN = 1 / 3  # of the population, so that crossover has unlike grammars to mix

Shape = frozenset[tuple[int, tuple[int, ...]]]


def fittest(genomes: list[Genome], size: int) -> list[Genome]:
    """The best first. Of grammars with the same bits, only one is kept."""
    kept: list[Genome] = []
    shapes: list[Shape] = []
    for genome in sorted(genomes, key=lambda one: (one.cost, one.bits)):
        own = shape(genome)
        kin = sum(_are_kin(own, other) for other in shapes)
        is_new = all(abs(genome.bits - other.bits) > SAME for other in kept)
        if is_new and kin < max(round(MOST_KIN * size), 2) and len(kept) < size:
            kept.append(genome)
            shapes.append(own)
    return kept


def shape(genome: Genome) -> Shape:
    return frozenset((rule.head, tuple(s for s, _, _ in rule.body)) for rule in genome.rules)


def _are_kin(first: Shape, second: Shape) -> bool:
    """Only relatives number their nonterminals alike, and so share many rules."""
    return 3 * len(first & second) > len(first | second)
