"""The nodes of a treebank by construct. A construct's nodes may be parted into variants."""

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.treebank import EMPTY, Treebank
from evogram.lexical.documents.units import SLOT

Slot = tuple[int, int]
"""A variant, and a place in it."""


class Variants:
    def __init__(self, trees: Treebank) -> None:
        self.trees = trees
        constructs, self.of = np.unique(trees.construct, return_inverse=True)
        bounds = np.cumsum(np.bincount(self.of))[:-1]
        self.members = np.split(np.argsort(self.of, kind="stable"), bounds)
        self.constructs = [trees.constructs[number] for number in constructs]

    @property
    def empty(self) -> int:
        return self.constructs.index(EMPTY) if EMPTY in self.constructs else NONE

    def arity(self, variant: int) -> int:
        return self.constructs[variant].body.count(SLOT)

    def may_hold(self, slot: Slot, variant: int) -> bool:
        return self.constructs[slot[0]].may_hold(slot[1], self.constructs[variant])

    def fillers(self, variant: int, place: int) -> Array:
        """The nodes in one of a variant's slots."""
        return np.asarray(self.trees.children[self.members[variant], place])

    def slots_of(self, nodes: Array | int) -> Array:
        trees = self.trees
        return np.asarray(
            self.of[trees.parent[nodes]] * trees.children.shape[1] + trees.place[nodes]
        )

    def part(self, variant: int, leaving: Array) -> int:
        nodes = self.members[variant]
        self.of[nodes[leaving]] = len(self.members)
        self.members[variant] = nodes[~leaving]
        self.members.append(nodes[leaving])
        self.constructs.append(self.constructs[variant])
        return len(self.members) - 1
