"""Finds what a chain should remember: the automaton that describes sequences in the fewest bits.

It starts with a state for each symbol, which remembers the last one. Then it merges states, and
sends single steps to another state or to a new one, for as long as that saves bits.
"""

from collections.abc import Callable, Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from evogram.chart.packed import Array

END = 0  # the symbol after a sequence's last; also the state before its first
NEW = -1  # as a target: a copy of the state that the step leads to now
STEP_BITS, GROUP_STEP_BITS = 4.0, 20.0  # for each symbol that a state allows, or a group
MOST_STATES = 600
LEAST_GAIN = 0.001  # of the bits, in a round that is followed by another


class Move(NamedTuple):
    change: float
    """In bits, as far as the next symbol shows."""
    state: int
    symbol: int | None
    """None merges the whole state into the target."""
    target: int


class PrefixTree:
    """The sequences with their common beginnings shared, as arrays by node, level after level."""

    def __init__(self, sequences: Sequence[Sequence[int]], width: int) -> None:
        lengths = np.array([len(sequence) + 1 for sequence in sequences])
        stream = np.array([symbol for sequence in sequences for symbol in (*sequence, END)])
        self.width = width
        at, nodes = np.cumsum(lengths) - lengths, np.zeros(len(sequences), np.int64)
        steps, weights, self._levels = [np.zeros(1, np.int64)], [np.zeros(1, np.int64)], []
        size = 1
        while len(at):
            level, nodes, times = np.unique(
                nodes * self.width + stream[at], return_inverse=True, return_counts=True
            )
            steps, weights = [*steps, level], [*weights, times]
            self._levels.append((slice(size, size + len(level)), *np.divmod(level, self.width)))
            going = stream[at] != END
            at, nodes, size = at[going] + 1, nodes[going] + size, size + len(level)
        self.parent, self.symbol = np.divmod(np.concatenate(steps), self.width)
        self.weight = np.concatenate(weights).astype(float)

    def steps(self, table: Array) -> Array:
        """By node, the cell of the table that leads to it."""
        cells, states, targets = (*np.zeros((2, len(self.parent)), np.int64), table.ravel())
        for nodes, parents, symbols in self._levels:
            cells[nodes] = level = states[parents] * self.width + symbols
            states[nodes] = targets[level]
        return np.asarray(cells)

    def counts(self, table: Array) -> Array:
        """How often each state is followed by each symbol."""
        return np.bincount(self.steps(table), self.weight, table.size).reshape(table.shape)


def find_states(tree: PrefixTree, is_over: Callable[[], bool]) -> Array:
    """The table of next states, by state and symbol. It has no gaps, so it suits any sequence."""
    table = np.tile(np.arange(tree.width), (tree.width, 1))
    bits, before = description_length(tree.counts(table)), np.inf
    while bits < (1 - LEAST_GAIN) * before and not is_over():
        before = bits
        for move in sorted(_promising(tree, table, is_over), key=lambda move: move.change):
            if is_over():
                break
            trial = _moved(table, move)
            if (found := description_length(tree.counts(trial))) < bits - 1e-6:
                table, bits = trial, found
    return table


def group_states(counts: Array, is_over: Callable[[], bool]) -> list[list[int]]:
    """Groups of states that allow much the same symbols, by merging the likest two in turn."""
    groups = [[state] for state in np.flatnonzero(counts.any(axis=1))[1:].tolist()]
    rows = counts[[state for (state,) in groups]]
    bits, changes = _bits(rows, GROUP_STEP_BITS), np.full((len(groups),) * 2, np.inf)
    stale = list(range(len(groups)))
    while not is_over():
        if stale:
            k = stale.pop()
            changes[k] = changes[:, k] = _bits(rows + rows[k], GROUP_STEP_BITS) - bits - bits[k]
            changes[k, k] = np.inf
            continue
        if changes.min() >= 0:
            break
        kept, gone = divmod(int(changes.argmin()), len(groups))
        groups[kept], groups[gone] = groups[kept] + groups[gone], []
        rows[kept] += rows[gone]
        bits[kept], bits[gone] = _bits(rows[[kept]], GROUP_STEP_BITS)[0], -np.inf
        changes[gone] = changes[:, gone] = np.inf
        stale.append(kept)
    return [group for group in groups if len(group) > 1]


def description_length(counts: Array) -> float:
    return float(_bits(counts).sum())


def _bits(counts: Array, step_bits: float = STEP_BITS) -> Array:
    """By row: the symbols that it allows, and the Dirichlet-multinomial code of their uses."""
    rows, columns = np.nonzero(counts)
    allowed = np.bincount(rows, minlength=len(counts))
    order = np.bincount(rows, gammaln(counts[rows, columns] + 1), len(counts))
    some = np.maximum(allowed, 1)
    nats = gammaln(counts.sum(axis=1) + some) - gammaln(some) - order
    return np.asarray(nats / log(2) + step_bits * (allowed + (allowed > 0)))


def _promising(tree: PrefixTree, table: Array, is_over: Callable[[], bool]) -> Iterator[Move]:
    counts = tree.counts(table)
    live = np.flatnonzero(counts.any(axis=1))
    bits = _bits(counts)

    def nearest(following: Array, old: int, saved: float) -> Iterator[tuple[float, int]]:
        changes = _bits(counts[live] + following) - bits[live] - saved
        ranked = (k for k in np.argsort(changes, kind="stable")[:2] if changes[k] < 0)
        return ((changes[k], live[k]) for k in ranked if live[k] not in (old, END))

    for state in live[1:]:
        yield from (
            Move(c, state, None, to) for c, to in nearest(counts[state], state, bits[state])
        )
    cells, which = np.unique(tree.steps(table)[tree.parent], return_inverse=True)
    after = np.bincount(which * tree.width + tree.symbol, tree.weight, len(cells) * tree.width)
    for cell, following in zip(cells[1:], after.reshape(-1, tree.width)[1:], strict=True):
        if is_over():
            return
        (state, symbol), old = divmod(cell, tree.width), table.flat[cell]
        rest, alone = _bits(np.array([counts[old] - following, following]))
        yield from (
            Move(c, state, symbol, to) for c, to in nearest(following, old, bits[old] - rest)
        )
        if rest + alone < bits[old]:
            yield Move(rest + alone - bits[old], state, symbol, NEW)


def _moved(table: Array, move: Move) -> Array:
    if move.symbol is None:
        return np.where(table == move.state, move.target, table)
    if move.target != NEW:
        table = table.copy()
        table[move.state, move.symbol] = move.target
    elif len(table) < MOST_STATES:
        table = np.vstack([table, table[table[move.state, move.symbol]]])
        table[move.state, move.symbol] = len(table) - 1
    return table
