"""Asks the oracle about whole derivations, and takes back the cell that spoils each invalid one.

The fault is at the lowest node that its own site refuses. The subtree there, shrunk, is a witness.
"""

import random
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, batched

from evogram.evolve.parts.asking.sites import Sites
from evogram.evolve.parts.tree_grammar import START, Cell, Place

NODES, WHOLE = (
    40,
    200,
)  # of a derivation, and of one of a file; past them, slots are filled from the files
TEMPER, UNUSED_SHARE = 0.7, 0.3
"""A cell is drawn by this power of its uses, and by its production's uses elsewhere."""
GROWING_TRIES = 8
AT_ONCE = 16  # derivations, however many the oracle can take
WORTH_A_SPLIT, DEEPER, DEEPEST = 2, 4, 32
"""Uses that a cell must have; so many times more for each level to be split; at most."""
MOST_SPLITS = 60  # before the files are covered again


@dataclass(eq=False)
class Derivation:
    head: int
    place: Place
    production: int | None = None
    """None for the plainest tree that the files have there."""
    children: list[Derivation] = field(default_factory=list)

    def cells(self, depth: int = 0) -> Iterator[tuple[Cell, int]]:
        if self.production is not None:
            yield (self.head, self.production), depth
            for child in self.children:
                yield from child.cells(depth + 1)


class Refuter:
    def __init__(self, sites: Sites, rng: random.Random) -> None:
        self._sites, self._grammar, self._rng, self._splits = sites, sites.grammar, rng, 0
        self._heads = [START, *sites.heads]
        self._choices: dict[tuple[int, Place], tuple[list[int], list[float], int]] = {}

    def refute(self, draws: int) -> Generator[None, None, int]:
        """Returns the number of faults."""
        weights, faults = [self._grammar.head_uses[head] ** 0.5 for head in self._heads], 0
        for heads in batched(
            self._rng.choices(self._heads, weights, k=draws), AT_ONCE, strict=False
        ):
            batch = list(map(self._drawn, [*heads, START]))
            for drawn in self._sites.ahead(batch, lambda one: (one.head, self._tree(one))):
                yield
                is_current = all(
                    self._grammar.has(*cell) and cell not in self._grammar.odd
                    for cell, _ in drawn.cells()
                )
                if is_current and self._is_faulty(drawn):
                    faults += 1
                    self._take_back(self._blamed(drawn))
            if self._splits >= MOST_SPLITS:
                break
        return faults

    def _options(self, node: Derivation) -> tuple[list[int], list[float], int]:
        """The productions, their cumulative weights, and the plainest tree."""
        if (key := (head := node.head, node.place)) not in self._choices:
            grammar, sizes = self._grammar, self._grammar.forest.sizes
            options = grammar.sampled(*key) if head in self._sites.own else []
            here = [grammar.uses[head, p] ** TEMPER for p in options]
            anywhere = [grammar.production_uses[p] ** 0.5 for p in options]
            scale = UNUSED_SHARE * (sum(here) or 1) / (sum(anywhere) or 1)
            weights = (own + scale * other for own, other in zip(here, anywhere, strict=True))
            plainest = min(
                (cell for cell in grammar.plainest if cell[0] == head),
                key=lambda cell: (cell[1] not in options, sizes[grammar.plainest[cell]]),
            )
            self._choices[key] = options, list(accumulate(weights)), grammar.plainest[plainest]
        return self._choices[key]

    def _drawn(self, head: int) -> Derivation:
        waiting = [Derivation(head, self._sites.own[head].place)]
        for done, node in zip(range(WHOLE if head == START else NODES), waiting, strict=False):
            options, bounds, _ = self._options(node)
            # A small derivation would waste the question.
            tries = GROWING_TRIES if len(waiting) - done <= 2 else 1
            drawn = self._rng.choices(options, cum_weights=bounds, k=tries) if options else []
            for node.production in drawn:
                construct, *slots = self._grammar.productions[node.production]
                if slots:
                    node.children = [Derivation(n, (construct, at)) for at, n in enumerate(slots)]
                    waiting += node.children
                    break
        return waiting[0]

    def _tree(self, node: Derivation) -> int:
        if node.production is None:
            return self._options(node)[2]
        construct = self._grammar.productions[node.production][0]
        return self._grammar.forest.tree((construct, *map(self._tree, node.children)))

    def _is_faulty(self, node: Derivation) -> bool:
        if node.production is None:
            return False
        site = self._sites.site(node.head, tree := self._tree(node))
        return bool(site and not self._sites.fits(site, tree))

    def _blamed(self, faulty: Derivation) -> Derivation:
        """The lowest node that is invalid by itself, with all that does not matter made plain."""
        is_shrunk = False
        while (lower := next(filter(self._is_faulty, faulty.children), None)) or not is_shrunk:
            faulty, is_shrunk = lower or faulty, not lower
            todo = [] if lower else list(faulty.children)
            while todo:
                node = todo.pop()
                production, node.production = node.production, None
                if production is not None and not self._is_faulty(faulty):
                    node.production = production
                    todo += node.children
        return faulty

    def _take_back(self, faulty: Derivation) -> None:
        grammar, sites, witness = self._grammar, self._sites, self._tree(faulty)
        cells = list(faulty.cells())
        _, production = top = cells[0][0]
        price, rarest = min(
            (grammar.uses[cell] / min(DEEPER**depth, DEEPEST), cell) for cell, depth in cells
        )
        unused = next((cell for cell, _ in cells if not grammar.uses[cell]), None)
        is_worth_it = price > WORTH_A_SPLIT
        is_top_wrong = (unused or is_worth_it) and sites.has_valid_children(production, witness)
        if is_top_wrong:
            sites.note(faulty.head, witness)
        # A guess is given up sooner than a nonterminal is split for its sake.
        if unused and (unused != top or not is_top_wrong):
            grammar.remove(*unused)
            sites.withdrawn.add(unused)
        elif is_top_wrong and (unused or faulty.children):
            self._refute(production, witness)
        else:
            grammar.odd.add(rarest)
        self._choices.clear()

    def _refute(self, production: int, witness: int) -> None:
        """In every nonterminal whose site refuses the witness."""
        grammar, sites, has_split = self._grammar, self._sites, False
        for head in self._heads:
            if grammar.has(head, production) and not sites.takes(head, witness):
                sites.note(head, witness)
                sites.refuted.add((head, production))
                grammar.remove(head, production)
                has_split |= grammar.uses[head, production] > 0
        self._splits += has_split
