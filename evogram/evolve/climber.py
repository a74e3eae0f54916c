"""Drives the compiled climb from Python."""

from collections.abc import Sequence
from math import inf

import numpy as np

from evogram.chart.layout import Lattice
from evogram.chart.packed import Array, Rules, empty, pack, unpack
from evogram.compiled import unshared
from evogram.evolve.annealing.climb import ADMIT, CLIMB, Trail, run
from evogram.evolve.annealing.features import WIDTH, YIELD, Control
from evogram.evolve.annealing.mutation import KINDS, LEXICAL_KINDS, WEIGHTS
from evogram.evolve.annealing.repair import IN_PLACE, VERBATIM
from evogram.evolve.annealing.workspace import (
    CENSUS,
    LEDGER,
    MARKS,
    MEMO,
    MEMO_SIZE,
    ORDERS,
    Evidence,
    new_bench,
)
from evogram.evolve.control import NO_TREE
from evogram.evolve.dataset import Batch

USUAL_SIZE, MOST_BULK = 100, 3.0
HISTORY_ROWS = 1500
MOST_REPAIRED_TOKENS = 100_000


class Climber:
    """Holds one grammar, as `rules`, and its `bits` on the sentences that it was last shown."""

    def __init__(self, batch: Batch, rules: Rules, seed: int, halt: Array) -> None:
        self.batch, self.rules, self.bits = batch, rules, inf
        self.rng = np.random.default_rng(seed)
        room = 4 * size_of(rules) + 3 * min(batch.tokens, MOST_REPAIRED_TOKENS) + 8000
        self._marks = np.zeros(len(batch.lattice.sentences), MARKS)
        orders, ledger = unshared(1, ORDERS), unshared(1, LEDGER)
        self._orders, self._ledger = orders[0], ledger[0]
        evidence = Evidence(batch.valid, batch.invalid.copy(), self._marks, orders, ledger, halt)
        self._bench = new_bench(batch.lattice, evidence, room, seed)
        memo, census = np.zeros(MEMO_SIZE, MEMO), np.zeros(len(batch.lattice.terminals), CENSUS)
        self._trail = Trail(empty(room), empty(room), empty(room), memo, census)
        history = np.zeros((HISTORY_ROWS, WIDTH + 2), np.float32)
        self.yields = np.zeros(KINDS, YIELD)
        self._control = Control(NO_TREE, np.zeros((3, WIDTH), np.float32), history, self.yields)
        self.show(batch.valid, batch.prior_weight, excuse=False)
        self.favour(WEIGHTS)

    @property
    def work(self) -> int:
        return int(self._bench.chart.info["work"][0])

    @property
    def evaluations(self) -> int:
        return int(self._ledger["evaluations"])

    @property
    def overrides(self) -> int:
        return int(self._ledger["overrides"])

    @property
    def history(self) -> Array:
        return self._control.history[: self._ledger["recorded"]]

    def heed(self, tree: Array, alternatives: int) -> None:
        """Let a control module's tree choose among so many mutants at each step."""
        self._control = self._control._replace(tree=tree)
        self._orders["alternatives"] = alternatives

    def favour(self, weights: Array, lexical: bool = True) -> None:
        """Make the kinds of mutation so likely."""
        lexical = lexical and bool(self.batch.lattice.terminals["classes"].any())
        weights = weights * (lexical | (np.arange(KINDS) < KINDS - LEXICAL_KINDS))
        self._bench.draft.odds[:KINDS] = np.cumsum(weights) / weights.sum()

    def show(self, valid: Array, prior_weight: float, excuse: bool = True) -> None:
        """Let these sentences count. With `excuse`, setting one aside comes before repairing."""
        self._bench = self._bench._replace(batch=self._bench.batch._replace(valid=valid.copy()))
        share = min(1.0, 2 * len(valid) / max(len(self.batch.valid), 1))
        self._orders["allowance"] = int(self.batch.allowance * share)
        self._orders["prior_weight"] = prior_weight
        self._marks["was_aside"] |= excuse
        self._marks["was_aside"][self.batch.fresh] = False
        self._trail.memo.fill(0)

    def price_by(self, lattice: Lattice) -> None:
        """Take the prices of terminals from another lattice of the batch's sentences."""
        self._bench = self._bench._replace(lattice=lattice)

    def disturb(self, action: int, steps: int = 0) -> None:
        self._run(action, steps)
        self.rules = unpack(self._trail.current)

    def admit(self, styles: Sequence[int]) -> None:
        """Repair the grammar for every sentence, in whichever style gives the fewest bits.

        More cautious styles are tried if these fail or let an invalid example in.
        """
        before = self._marks.copy()
        bits, rules, marks, sound = inf, self.rules, before, False
        for tried, style in enumerate((*styles, styles[0] & ~IN_PLACE, VERBATIM)):
            if tried >= len(styles) and sound:
                break
            self._marks[:] = before
            if (found := self._run(ADMIT, style)) < bits:
                bits, rules, marks = found, unpack(self._trail.best), self._marks.copy()
                sound = not self._ledger["wrong"]
                if not self._ledger["patched"]:
                    break
        self.bits, self.rules, self._marks[:] = bits, rules, marks

    def climb(
        self, budget: int, temperature: float, patience: float = inf, most_loss: float = inf
    ) -> None:
        """See `ORDERS` for the terms."""
        self._orders["budget"], self._orders["temperature"] = budget, temperature
        self._orders["patience"], self._orders["most_loss"] = patience, most_loss
        if (bits := self._run(CLIMB, IN_PLACE)) < self.bits:
            self.bits, self.rules = bits, unpack(self._trail.best)

    def _run(self, action: int, argument: int) -> float:
        named = max([self.batch.named, *(rule.head + 1 for rule in self.rules if rule.pinned)])
        for source, target in zip(pack(self.rules, named), self._trail.current, strict=True):
            target[: len(source)] = source
        return run(self._bench, self._trail, self._control, action, argument)


def size_of(rules: Rules) -> int:
    return sum(len(rule.body) + 1 for rule in rules)


def bulk(rules: Rules) -> float:
    """1 for a grammar of up to the usual size, and more for a larger one."""
    return min(max(size_of(rules) / USUAL_SIZE, 1.0), MOST_BULK)
