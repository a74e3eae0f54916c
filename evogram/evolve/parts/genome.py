"""The genome of a grammar of constructs: a tree with a subtree of rules for each symbol."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from deap import gp

from evogram.evolve.genome import Fitness

ANYWHERE = -1


class Rule(NamedTuple):
    """A role that a symbol may have. One for a part overrides the one for anywhere."""

    part: int
    role: int
    rank: int
    cost: float


Rules = tuple[Rule, ...]
"""Of one symbol, sorted."""


class Node(NamedTuple):
    arity: int
    rule: Rule | None = None


class Genome(gp.PrimitiveTree):  # type: ignore[misc]
    """Nodes in prefix order: the root, then each symbol with its rules below it."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        super().__init__(nodes)
        self.fitness = Fitness()
        self.maxparse = 0.0
        """The paper's fitness: 0 once every sentence parses."""
        self.changed: list[int] = []
        """The symbols in which it differs from its parent."""

    @classmethod
    def of(cls, rules: Sequence[Rules]) -> Genome:
        below = (node for own in rules for node in (Node(len(own)), *(Node(0, r) for r in own)))
        return cls([Node(len(rules)), *below])

    @property
    def cost(self) -> float:
        return float(self.fitness.values[0])

    @cached_property
    def rules(self) -> list[Rules]:
        """By symbol. Do not change a genome after reading them."""
        return [tuple(n.rule for n in self[at + 1 : at + 1 + self[at].arity]) for at in self._homes]

    @cached_property
    def _homes(self) -> list[int]:
        return [at for at, node in enumerate(self) if at and node.rule is None]

    def grafted(self, donor: Genome, symbols: Sequence[int]) -> Genome:
        """Subtree crossover: a copy with the donor's subtrees for these symbols."""
        child, ours, theirs = Genome(self), self._homes, donor._homes
        for symbol in sorted(symbols, reverse=True):
            child[child.searchSubtree(ours[symbol])] = donor[donor.searchSubtree(theirs[symbol])]
        child.changed = list(symbols)
        return child
