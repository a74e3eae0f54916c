"""Finite automata over a grammar's symbols: put together, made deterministic, and minimised."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from evogram.grammar.analysis.graphs import reachable, spread
from evogram.grammar.matching import bits_of

Row = dict[int, int]
"""By symbol, the next state."""


class Regular(NamedTuple):
    """A minimal automaton, numbered so that equal languages are equal. State 0 is the start."""

    rows: tuple[Row, ...] = ()
    final: tuple[bool, ...] = ()


@cache
def single(symbol: int, optional: bool = False) -> Regular:
    return Regular(({symbol: 1}, {}), (optional, True))


class Network:
    """A nondeterministic automaton. `spend` is told of the work, and may raise."""

    def __init__(self, states: int, spend: Callable[[int], None]) -> None:
        self._rows: list[Row] = [{} for _ in range(states)]
        self._skips: defaultdict[int, list[int]] = defaultdict(list)
        """For each state, those from which it is reached without a symbol."""
        self._copies: dict[tuple[int, int], int] = {}
        self._spend = spend

    def link(self, source: int, parts: Sequence[Regular], target: int) -> None:
        """Adds a way through all the parts, in their order."""
        for part in reversed(parts):
            if (key := (id(part), target)) not in self._copies:
                first = self._copies[key] = len(self._rows)
                self._rows += [{s: first + to for s, to in row.items()} for row in part.rows]
                self._rows += [{}] * (not part.rows)
                self._skips[target] += [first + n for n, final in enumerate(part.final) if final]
            target = self._copies[key]
        self._skips[target].append(source)

    def languages(self, ends: Sequence[tuple[int, int]]) -> list[Regular]:
        """For each pair of states, what leads from the one to the other."""
        needed = {target for _, target in ends}
        own = [bool(row or n in needed) << n for n, row in enumerate(self._rows)]
        closures = spread(own, self._skips)
        subsets = list(dict.fromkeys(closures[source] for source, _ in ends))
        numbers, rows = {subset: n for n, subset in enumerate(subsets)}, list[Row]()
        for subset in subsets:
            moves: defaultdict[int, int] = defaultdict(int)
            for state in bits_of(subset):
                for symbol, to in self._rows[state].items():
                    moves[symbol] |= closures[to]
            self._spend(len(moves) * (len(ends) + subset.bit_count()))
            for after in moves.values():
                if numbers.setdefault(after, len(subsets)) == len(subsets):
                    subsets.append(after)
            rows.append({symbol: numbers[moves[symbol]] for symbol in sorted(moves)})
        return [
            _minimal(rows, numbers[closures[source]], [bool(s >> target & 1) for s in subsets])
            for source, target in ends
        ]


def _minimal(rows: list[Row], start: int, final: list[bool]) -> Regular:
    """Moore's refinement, of the states that lie between the start and an end."""
    sources = defaultdict(list)
    states = reachable([start], lambda state: rows[state].values())
    for state in states:
        for to in set(rows[state].values()):
            sources[to].append(state)
    alive = set(reachable(filter(final.__getitem__, states), sources.__getitem__))
    kept = {n: {s: to for s, to in rows[n].items() if to in alive} for n in states if n in alive}
    kinds: dict[object, int] = {}
    block = {n: kinds.setdefault((final[n], *row), len(kinds)) for n, row in kept.items()}
    count = -1
    while count != (count := len(kinds)):
        kinds, of = {}, block.__getitem__
        block = {
            n: kinds.setdefault((of(n), *map(of, row.values())), len(kinds))
            for n, row in kept.items()
        }
    members = {number: state for state, number in block.items()}.values()
    return Regular(
        tuple({s: block[to] for s, to in kept[state].items()} for state in members),
        tuple(final[state] for state in members),
    )
