"""An automaton as arrays: taken out of the engine, put back into it, and run on strings."""

import math
from typing import NamedTuple

import numpy as np

from evogram.compiled import kernel
from evogram.dfa.engine.merging import (
    ACCEPTED,
    FIRST_EDGE,
    IMPOSSIBLE,
    PROMOTE,
    RED_COUNT,
    REJECTED,
    ROW,
    SIBLING,
    SYMBOL,
    TARGET,
    USES,
    Engine,
    edge_of,
    get,
    has_room,
    is_blue,
    move,
    rank_of,
    undo,
)
from evogram.dfa.engine.strings import Array, Strings

SOURCE, LABEL, DESTINATION, TRAFFIC = range(4)


class Graph(NamedTuple):
    """State 0 is the start. A missing transition rejects."""

    edges: Array
    """A row for each: SOURCE, LABEL, DESTINATION and TRAFFIC, the strings that use it."""
    accepting: Array

    @property
    def states(self) -> int:
        return len(self.accepting)

    @classmethod
    def of(cls, edges: object, accepting: object) -> Graph:
        return cls(np.array(edges, np.int32).reshape(-1, 4), np.array(accepting, np.bool_))

    def plain(self) -> list[object]:
        """As JSON values, for `Graph.of`."""
        return [self.edges.tolist(), self.accepting.tolist()]


class Counts(NamedTuple):
    uses: Array
    stops: Array
    """How often strings take each edge, and end at each state."""


NO_HINT = Graph.of([], [False])


def structure_bits(states: int, edges: int) -> float:
    """Each transition makes a new state, or names an old one."""
    return edges + max(edges - states + 1, 0) * math.log2(max(states, 1))


def automaton_bits(graph: Graph, strings: int = 0, mistakes: int = 0) -> float:
    """With the states' labels, and with which of the strings it gets wrong."""
    exceptions = mistakes * math.log2(math.e * max(strings / mistakes, 1)) if mistakes else 0.0
    return structure_bits(graph.states, len(graph.edges)) + graph.states + exceptions


def extract(engine: Engine) -> Graph:
    """The engine's automaton. Undecided trees stay in it, so it fits the sample at any time."""
    nodes = len(engine.blues)
    graph = Graph(np.empty((nodes, 4), np.int32), np.empty(nodes, np.bool_))
    states, edges = _extract(engine, graph)
    return Graph(graph.edges[:edges].copy(), graph.accepting[:states].copy())


@kernel
def _extract(engine: Engine, graph: Graph) -> tuple[int, int]:
    nodes, states, edges, state = engine.blues, get(engine, RED_COUNT), 0, 0
    for rank in range(states):
        nodes[rank] = engine.reds[rank]
    while state < states:
        node = nodes[state]
        graph.accepting[state] = get(engine, node + ACCEPTED) > get(engine, node + REJECTED)
        edge = get(engine, node + FIRST_EDGE)
        while edge:
            target, row = get(engine, edge + TARGET), graph.edges[edges]
            if get(engine, edge + USES):
                row[SOURCE], row[LABEL] = state, get(engine, edge + SYMBOL)
                row[TRAFFIC] = get(engine, edge + USES)
                edges += 1
                if get(engine, target + ROW):
                    row[DESTINATION] = rank_of(engine, target)
                else:
                    row[DESTINATION], nodes[states] = states, target
                    states += 1
            edge = get(engine, edge + SIBLING)
        state += 1
    return states, edges


def follow(engine: Engine, hint: Graph) -> float:
    """Start again, and make those of a hint's transitions that the sample uses and allows.

    Returns their evidence.
    """
    waiting = np.argsort(-hint.edges[:, TRAFFIC], kind="stable")
    return _follow(engine, hint.edges, waiting, np.full(hint.states, PROMOTE))


@kernel
def _follow(engine: Engine, edges: Array, waiting: Array, ranks: Array) -> float:
    undo(engine, 0)
    ranks[0], total, count, before = 0, 0.0, len(waiting), -1
    while count != before and not engine.halt[0]:
        before, count = count, 0
        for i in range(before):
            row = edges[waiting[i]]
            source, destination = ranks[row[SOURCE]], ranks[row[DESTINATION]]
            edge = 0 if source == PROMOTE else edge_of(engine, engine.reds[source], row[LABEL])
            if not (edge and is_blue(engine, edge) and has_room(engine)):
                waiting[count] = waiting[i]  # a later merge may bring strings here
                count += 1
                continue
            if destination == PROMOTE:
                ranks[row[DESTINATION]] = get(engine, RED_COUNT)
            gain = move(engine, edge, destination)
            total += 0.0 if gain == IMPOSSIBLE else gain
    return total


def verdicts(graph: Graph, strings: Strings) -> Array:
    """Whether it accepts each string."""
    ends, _ = trace(graph, strings)
    return np.asarray((ends >= 0) & graph.accepting[ends])


def covered_share(graph: Graph, strings: Strings) -> float:
    """The share of strings that it accepts using only edges and endings that others use too."""
    ends, path = trace(graph, strings)
    owner = np.repeat(np.arange(strings.size, dtype=np.int32), np.diff(strings.starts))
    first, last = (np.full(len(graph.edges) + 1, none, np.int32) for none in (strings.size, -1))
    np.minimum.at(first, path, owner)
    np.maximum.at(last, path, owner)
    covered = (ends >= 0) & (np.bincount(ends + 1)[ends + 1] > 1)
    covered[first[first == last]] = False
    return float(covered.mean())


def count(graph: Graph, strings: Strings) -> Counts:
    """Of the valid lines that it accepts."""
    ends, path = trace(graph, strings)
    lines = strings.accepted * ((ends >= 0) & graph.accepting[ends])
    counts = Counts(np.zeros(len(graph.edges), np.int64), np.zeros(graph.states, np.int64))
    _count(strings, lines, ends, path, counts)
    return counts


@kernel
def _count(strings: Strings, lines: Array, ends: Array, path: Array, counts: Counts) -> None:
    for i in range(len(lines)):
        if lines[i]:
            counts.stops[ends[i]] += lines[i]
            for edge in path[strings.starts[i] : strings.starts[i + 1]]:
                counts.uses[edge] += lines[i]


def in_order(graph: Graph) -> Array:
    """The edges' numbers, by source and then by label."""
    return np.lexsort((graph.edges[:, LABEL], graph.edges[:, SOURCE]))


def trace(graph: Graph, strings: Strings) -> tuple[Array, Array]:
    """The state at which each string ends, and the edge that each symbol takes; or -1."""
    order = in_order(graph)
    edges = graph.edges[order]
    firsts = np.searchsorted(edges[:, SOURCE], np.arange(graph.states + 1))
    ends, path = np.empty(strings.size, np.int64), np.full(len(strings.symbols), -1, np.int32)
    _run(edges, firsts, strings, ends, path)
    return ends, np.append(order, -1).astype(np.int32)[path]


@kernel
def _run(edges: Array, firsts: Array, strings: Strings, ends: Array, path: Array) -> None:
    for i in range(len(ends)):
        start, shared, state = strings.starts[i], strings.shared[i], 0
        for depth in range(shared):  # it begins as the one before does
            path[start + depth] = path[strings.starts[i - 1] + depth]
        if shared:
            last = path[start + shared - 1]
            state = edges[last, DESTINATION] if last >= 0 else -1
        for at in range(start + shared, strings.starts[i + 1] if state >= 0 else 0):
            low, high, symbol = firsts[state], firsts[state + 1], strings.symbols[at]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if edges[middle, LABEL] <= symbol else (low, middle)
            if low == high or edges[low, LABEL] != symbol:
                state = -1
                break
            state, path[at] = edges[low, DESTINATION], low
        ends[i] = state
