"""Hopcroft's minimisation, for automata with missing transitions."""

from typing import NamedTuple

import numpy as np

from evogram.compiled import inner, kernel
from evogram.dfa.engine.graph import DESTINATION, LABEL, NO_HINT, SOURCE, Graph
from evogram.dfa.engine.strings import Array
from evogram.dfa.engine.trees import share_trees


class Partition(NamedTuple):
    """Block b is `members[first[b] : past[b]]`; the first `marked[b]` of them are to split off."""

    members: Array
    place: Array
    block: Array
    first: Array
    past: Array
    marked: Array
    touched: Array


def minimise(graph: Graph) -> Graph:
    """The smallest automaton of the language, without a sink, numbered breadth first."""
    graph = share_trees(graph)
    useful = _reached(graph, DESTINATION, SOURCE, np.flatnonzero(graph.accepting))
    if 0 not in useful:
        return NO_HINT
    graph = _keeping(graph, np.sort(useful))
    block = _equivalent(graph)
    _, representative = np.unique(block, return_index=True)
    edges = graph.edges[representative[block[graph.edges[:, SOURCE]]] == graph.edges[:, SOURCE]]
    edges[:, [SOURCE, DESTINATION]] = block[edges[:, [SOURCE, DESTINATION]]]
    return renumber(Graph(edges, graph.accepting[representative]), int(block[0]))


def renumber(graph: Graph, start: int = 0) -> Graph:
    """The states that can be reached, breadth first and in the order of the symbols."""
    graph = graph._replace(edges=graph.edges[np.argsort(graph.edges[:, LABEL])])
    return _keeping(graph, _reached(graph, SOURCE, DESTINATION, np.array([start])))


def _keeping(graph: Graph, states: Array) -> Graph:
    number = np.full(graph.states, -1, np.int32)
    number[states] = np.arange(len(states))
    edges = graph.edges.copy()
    edges[:, [SOURCE, DESTINATION]] = number[edges[:, [SOURCE, DESTINATION]]]
    kept = (edges[:, SOURCE] >= 0) & (edges[:, DESTINATION] >= 0)
    return Graph(edges[kept], graph.accepting[states])


def _grouped(graph: Graph, column: int) -> tuple[Array, Array]:
    edges = graph.edges[np.argsort(graph.edges[:, column], kind="stable")]
    return edges, np.searchsorted(edges[:, column], np.arange(graph.states + 1))


def _reached(graph: Graph, origin: int, end: int, starts: Array) -> Array:
    edges, firsts = _grouped(graph, origin)
    order, seen = np.empty(graph.states, np.int64), np.zeros(graph.states, np.bool_)
    order[: len(starts)], seen[starts] = starts, True
    return order[: _spread(edges[:, end].copy(), firsts, order, seen, len(starts))]


@kernel
def _spread(ends: Array, firsts: Array, order: Array, seen: Array, count: int) -> int:
    done = 0
    while done < count:
        for state in ends[firsts[order[done]] : firsts[order[done] + 1]]:
            if not seen[state]:
                seen[state], order[count] = True, state
                count += 1
        done += 1
    return count


def _equivalent(graph: Graph) -> Array:
    """The block of each state."""
    states, (edges, firsts) = graph.states, _grouped(graph, DESTINATION)
    blank = [np.zeros(states, np.int32) for _ in range(5)]
    parts = Partition(np.arange(states, dtype=np.int32), np.arange(states, dtype=np.int32), *blank)
    parts.past[0] = states
    symbols = int(edges[:, LABEL].max(initial=0)) + 1
    lists = np.full(symbols, -1), np.empty(len(edges), np.int64), np.empty(symbols, np.int64)
    _refine(parts, Graph(edges, graph.accepting), firsts, *lists)
    return parts.block


@kernel
def _refine(
    parts: Partition, graph: Graph, firsts: Array, head: Array, link: Array, symbols: Array
) -> None:
    """Each block in turn splits the others by the edges into it, listed by symbol."""
    touched, splitter = 0, 0
    for state in range(len(graph.accepting)):
        if graph.accepting[state]:
            touched = _mark(parts, state, touched)
    blocks = _split(parts, touched, 1)
    while splitter < blocks:
        count = 0
        for state in parts.members[parts.first[splitter] : parts.past[splitter]]:
            for edge in range(firsts[state], firsts[state + 1]):
                symbol = graph.edges[edge, LABEL]
                if head[symbol] < 0:
                    symbols[count] = symbol
                    count += 1
                link[edge], head[symbol] = head[symbol], edge
        for symbol in symbols[:count]:
            touched = 0
            while head[symbol] >= 0:
                touched = _mark(parts, graph.edges[head[symbol], SOURCE], touched)
                head[symbol] = link[head[symbol]]
            blocks = _split(parts, touched, blocks)
        splitter += 1


@inner
def _mark(parts: Partition, state: int, touched: int) -> int:
    block = parts.block[state]
    here, there = parts.place[state], parts.first[block] + parts.marked[block]
    other = parts.members[there]
    parts.members[here], parts.members[there] = other, state
    parts.place[other], parts.place[state] = here, there
    parts.marked[block] += 1
    if parts.marked[block] > 1:
        return touched
    parts.touched[touched] = block
    return touched + 1


@inner
def _split(parts: Partition, touched: int, blocks: int) -> int:
    """The smaller part of each touched block becomes a new one."""
    for block in parts.touched[:touched]:
        first, past = parts.first[block], parts.past[block]
        middle, parts.marked[block] = first + parts.marked[block], 0
        if middle == past:
            continue
        if middle - first <= past - middle:
            parts.first[blocks], parts.past[blocks], parts.first[block] = first, middle, middle
        else:
            parts.first[blocks], parts.past[blocks], parts.past[block] = middle, past, middle
        for state in parts.members[parts.first[blocks] : parts.past[blocks]]:
            parts.block[state] = blocks
        blocks += 1
    return blocks
