"""Scores one grammar after another on some sentences. Only what changes is parsed again."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from itertools import chain

import numpy as np

from evogram.chart.packed import Array
from evogram.evolve.parts.corpus import JOINTS, Parts, Sentences
from evogram.evolve.parts.genome import ANYWHERE, Rule, Rules
from evogram.evolve.parts.precedence import (
    ATOM,
    BARRED,
    EAGER,
    ENTRY,
    INFIX,
    LINES,
    MISSING,
    POSTFIX,
    PREFIX,
    RELUCTANT,
    ROLES,
    USUAL_RANKS,
    Tally,
    copy_tally,
    new_tally,
    recount,
)
from evogram.grammar.indentation import DEDENT
from evogram.lexical.documents.angles import OPEN
from evogram.lexical.documents.headers import PARENS
from evogram.lexical.documents.scanner import LINE_END, TAIL, is_class
from evogram.lexical.documents.units import SLOT, Symbol

Change = Mapping[int, Rules]
"""New rules for some symbols."""

RULE_BITS, EXCEPTION_BITS, RANK_BITS = 10.0, 30.0, 12.0
HOLE_BITS = 12.0
CELL_BITS = 2.0  # for each construct in each slot: the grammar will have to list it
UNUSUAL_BITS = 0.2  # for each rank off the usual one, which settles it for a rare operator
JOINT_RANKS = (USUAL_RANKS[0], USUAL_RANKS[1], USUAL_RANKS[LINES], USUAL_RANKS[LINES] - 2)


def possible_roles(symbol: Symbol) -> tuple[int, ...]:
    """The likeliest first. Names, strings and what keywords enclose are always operands."""
    if symbol == (TAIL,) or symbol[-1] == DEDENT:
        return POSTFIX, ATOM
    if symbol == (LINE_END,):
        return POSTFIX, INFIX
    if SLOT not in symbol:
        return (ATOM,) if is_class(symbol[0]) else (INFIX, PREFIX, POSTFIX, ATOM)
    if symbol[0] in ("(", "[", "{", "<", OPEN) and len(symbol) == 3:
        return POSTFIX, ATOM, PREFIX
    if symbol[1:] == PARENS:
        return PREFIX, ATOM, POSTFIX, INFIX
    return (ATOM, INFIX) if symbol.count(SLOT) == 1 and len(symbol) > 3 else (ATOM,)


def first_rules(parts: Parts) -> list[Rules]:
    """What is known before any search: the joints, and the symbols that have only one role."""
    roles = [possible_roles(symbol) for symbol in list(parts.symbols)[JOINTS:]]
    return [
        *((Rule(ANYWHERE, INFIX, rank, EAGER),) for rank in JOINT_RANKS),
        *((Rule(ANYWHERE, ATOM, 0, EAGER),) * (own == (ATOM,)) for own in roles),
    ]


class Table:
    """Rules as the parser reads them."""

    def __init__(self, parts: Parts, rules: Sequence[Rules]) -> None:
        self._holes = np.zeros((len(parts.symbols), ROLES), ENTRY)
        self._holes["cost"] = BARRED
        self.roles = [possible_roles(symbol) for symbol in parts.symbols]
        for number, roles in enumerate(self.roles):
            for order, role in enumerate(roles):
                self._holes["cost"][number, role] = MISSING + 0.1 * order
        for symbol, number in parts.symbols.items():
            if symbol[-1] == DEDENT:  # so that one step makes `else` an operator between blocks
                self._holes["cost"][number, ATOM] = RELUCTANT
        self.entries = np.zeros((len(parts.parts), self._holes.size), ENTRY)
        self.rules: list[Rules] = [()] * len(parts.symbols)
        self.ranks: Counter[int] = Counter()
        self._bits = 0.0
        self.update(dict(enumerate([*rules, *first_rules(parts)[len(rules) :]])))

    @property
    def bits(self) -> float:
        return self._bits + RANK_BITS * len(self.ranks)

    def copy(self) -> Table:
        other = copy(self)
        other.entries, other.rules = self.entries.copy(), self.rules.copy()
        other.ranks = self.ranks.copy()
        return other

    def update(self, change: Change) -> None:
        for symbol, rules in change.items():
            own = self.entries[:, ROLES * symbol : ROLES * (symbol + 1)]
            own[:] = self._holes[symbol]
            for sign, listed in ((-1, self.rules[symbol]), (1, rules)):
                for part, role, rank, cost in listed:
                    self._bits += sign * (RULE_BITS if part == ANYWHERE else EXCEPTION_BITS)
                    self._bits += sign * UNUSUAL_BITS * abs(rank - USUAL_RANKS[1]) * (role != ATOM)
                    self.ranks[rank] += sign
                    if not self.ranks[rank]:
                        del self.ranks[rank]
                    if sign > 0:
                        own[slice(None) if part == ANYWHERE else part, role] = cost, rank
            self.rules[symbol] = rules


class Scorer:
    """Without `partial`, a sentence that has a hole earns nothing for the rest of it."""

    def __init__(
        self, parts: Parts, data: Sentences, rules: Sequence[Rules], partial: bool, workers: int = 1
    ) -> None:
        self.data, self._partial = data, partial
        self.table = Table(parts, rules)
        self.tally = new_tally(data, self.table.entries)
        self._spares = [new_tally(data, self.table.entries) for _ in range(workers)]
        """For trials. Their `missed` is not kept up."""
        self._pool = ThreadPoolExecutor(workers, "evogram-parts")
        self.evaluations = 0
        sentences, units = data
        owners = np.repeat(np.arange(len(sentences)), sentences["end"] - sentences["start"])
        self.uses = np.zeros((len(parts.symbols), len(parts.parts)))
        """The terminal counts of each part."""
        self._having = np.zeros((len(parts.symbols), len(sentences)), bool)
        for symbols in (units["symbol"], units["gap"]):
            np.add.at(self.uses, (symbols, sentences["part"][owners]), 1)
            self._having[symbols, owners] = True
        self.bits = self._with(np.arange(len(sentences)))

    @property
    def maxparse(self) -> float:
        return max(float(self.tally.totals["shortfall"][0]), 0.0)

    @property
    def holes(self) -> Array:
        """By symbol."""
        return np.asarray(self.tally.missed.sum(0).reshape(-1, ROLES).sum(1).round(3))

    def neighbours(self, symbol: int) -> Array:
        """By symbol, the sentences that it shares with this one."""
        return np.asarray(self._having[:, self._having[symbol]].sum(1))

    def load(self, rules: Sequence[Rules]) -> float:
        change = {s: own for s, own in enumerate(rules) if own != self.table.rules[s]}
        if change:
            affected = self._without(change)
            self.table.update(change)
            self.bits = self._with(affected)
        return self.bits

    def take_best(self, symbols: Sequence[int], changes: Sequence[Change]) -> bool:
        """Make the best of these changes to the symbols, if any is a gain."""
        affected, waiting = self._without(symbols), iter(list(enumerate(changes)))

        def trials(tally: Tally) -> list[tuple[float, int]]:
            table, found = self.table.copy(), []
            for number, change in waiting:
                table.update(change)
                copy_tally(self.tally, tally)
                # Rounded, equal costs are equal whichever worker had which change before.
                found.append((round(self._scored(affected, table, tally), 4), number))
            return found

        others = [self._pool.submit(trials, tally) for tally in self._spares[1:]]
        found = chain(trials(self._spares[0]), *(other.result() for other in others))
        bits, best = min(found, default=(self.bits, 0))
        self.evaluations += len(changes)
        if is_gain := bits < self.bits - 0.1:
            self.table.update(changes[best])
        self.bits = self._with(affected)
        return is_gain

    def _without(self, symbols: Iterable[int]) -> Array:
        affected = np.flatnonzero(self._having[list(symbols)].any(0))
        recount(self.data, affected, self.table.entries, -1.0, self.tally)
        return affected

    def _with(self, affected: Array) -> float:
        self.evaluations += 1
        return self._scored(affected, self.table, self.tally)

    def _scored(self, affected: Array, table: Table, tally: Tally) -> float:
        bits = recount(self.data, affected, table.entries, 1.0, tally) + table.bits
        totals = tally.totals[0]
        bits += CELL_BITS * totals["cells"]
        if self._partial:
            return float(bits + HOLE_BITS * totals["holes"] + totals["shortfall"])
        return float(bits + HOLE_BITS * totals["failed"])
