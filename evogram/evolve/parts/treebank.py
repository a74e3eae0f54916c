"""The tree of every file, as arrays by node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from evogram.chart.packed import NONE, Array
from evogram.evolve.parts.corpus import JOINTS, Key, Parts, as_arrays
from evogram.evolve.parts.precedence import ATOM, POSTFIX, ROLES, new_tally, recount
from evogram.lexical.documents.scanner import BROKEN, LINE_END
from evogram.lexical.documents.units import SLOT, Section, Symbol


class Construct(NamedTuple):
    own: Symbol
    """Without its operands. A joint has nothing, and tied tokens have one slot for all of them."""
    role: int = ATOM
    rank: int = 0
    number: int = NONE
    """The parser's."""
    tied: int = NONE
    """For a token that shares another's construct, the number of that."""

    @property
    def has_left(self) -> bool:
        return self.role >= POSTFIX

    @property
    def has_right(self) -> bool:
        return bool(self.role & 1)

    @property
    def body(self) -> Symbol:
        return (SLOT,) * self.has_left + self.own + (SLOT,) * self.has_right

    @property
    def gap(self) -> int | None:
        """The kind of gap that it joins its operands across, if it is a joint."""
        return self.number // ROLES if 0 <= self.number < ROLES * JOINTS else None

    def may_hold(self, place: int, operand: Construct) -> bool:
        """Whether the parser could put that construct in this slot."""
        if self.own == (SLOT,) and self != ROOT and place == self.has_left:
            return operand.tied == self.number
        if operand.tied != NONE or operand == ROOT:
            return False
        if place == 0 and self.has_left:
            return operand != EMPTY and not (operand.has_right and operand.rank < self.rank)
        if self.has_right and place == self.body.count(SLOT) - 1:
            return operand != EMPTY and not (operand.has_left and operand.rank <= self.rank)
        return True


ROOT, EMPTY = Construct((SLOT,)), Construct(())
"""A whole file, and the inside of a bracket that has nothing."""

Span = tuple[int, int, int]
"""A file, and the bounds of some of its tokens."""
Shape = list[tuple[int, int, int, int, int, int, int]]
"""A sentence's nodes, the root first: construct, rank, parent, side; own, first and last unit."""


@dataclass(frozen=True)
class Treebank:
    constructs: list[Construct]
    construct: Array
    parent: Array
    place: Array
    """Which of its parent's slots a node fills."""
    children: Array
    file: Array
    start: Array
    end: Array
    """Its tokens in the file."""

    def span(self, node: int) -> Span:
        return self.file[node], self.start[node], self.end[node]


def parse_files(
    files: Sequence[Section],
    parts: Parts,
    table: Array,
    ties: Mapping[int, int],
    ends_lines: bool = False,
) -> Treebank:
    """`ties` gives, for some of the parser's constructs, the one whose form they share.

    If it `ends_lines`, a joint across a line break has that as its token.
    """
    symbols, numbers = list(parts.symbols), {ROOT: 0, EMPTY: 1}

    @cache
    def described(number: int, rank: int, is_broken: bool) -> tuple[int, int, int]:
        """The construct's number here, that of its token if it is tied, and its last slot."""
        symbol, role = divmod(number, ROLES)
        joint = (LINE_END,) * (is_broken and symbol >= BROKEN)
        own = (SLOT,) if number in ties else joint if symbol < JOINTS else symbols[symbol]
        one = Construct(own, role, rank * (role != ATOM), ties.get(number, number))
        token = Construct(symbols[symbol], number=number, tied=one.number)
        return (
            numbers.setdefault(one, len(numbers)),
            numbers.setdefault(token, len(numbers)) if number in ties else NONE,
            one.body.count(SLOT) - 1,
        )

    shapes = _shapes(parts, table)
    rows: list[tuple[int, int, int, int, int, int]] = []
    for at, file in enumerate(files):
        homes = {id(file): (len(rows), 0)}
        rows.append((0, NONE, 0, at, file.start, file.end))
        for part, section in parts.sections(file):
            home, units, made = homes.pop(id(section)), section.units, list[tuple[int, int]]()
            if not units:
                rows.append((1, *home, at, section.start, section.end))
                continue
            for number, rank, parent, side, own, first, last in shapes[parts.key(part, section)]:
                is_broken = ends_lines and units[own].gap >= BROKEN
                (construct, token, last_slot), node = described(number, rank, is_broken), len(rows)
                above = home if parent == NONE else (made[parent][0], side * made[parent][1])
                made.append((node, last_slot))
                rows.append((construct, *above, at, units[first].start, units[last].end))
                place = int(number % ROLES >= POSTFIX)
                if token != NONE:
                    rows.append((token, node, place, at, units[own].start, units[own].end))
                elif number >= ROLES * JOINTS:
                    for later, inner in enumerate(units[own].sections, place):
                        homes[id(inner)] = node, later
    kinds, parents, places, *rest = np.array(rows, np.int64).T.copy()
    children = np.full((len(rows), places.max() + 1), NONE, np.int32)
    below = np.flatnonzero(parents != NONE)
    children[parents[below], places[below]] = below
    return Treebank(list(numbers), kinds, parents, places, children, *rest)


def _shapes(parts: Parts, table: Array) -> dict[Key, Shape]:
    keys = [key for key in parts.counts if key[1]]
    data = as_arrays((key, 0.0) for key in keys)
    tally, shapes = new_tally(data, table), {}
    for s, key in enumerate(keys):
        recount(data, np.array([s]), table, -1.0, tally)
        nodes = tally.nodes[["construct", "left", "right", "rank"]][: 2 * len(key[1])].tolist()
        shape: Shape = []
        todo = [(int(tally.totals["root"][0]), NONE, 0, 0, len(key[1]) - 1)]
        while todo:
            n, parent, side, first, last = todo.pop()
            (construct, left, right, rank), (unit, is_unit) = nodes[n], divmod(n, 2)
            if left != NONE:
                todo.append((left, len(shape), 0, first, unit - 1))
            if right != NONE:
                todo.append((right, len(shape), 1, unit + is_unit, last))
            shape.append((construct, rank, parent, side, unit, first, last))
        shapes[key] = shape
    return shapes
