"""Shrinks an automaton that is still mostly a tree, in one pass, before it is minimised."""

from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, kernel
from evogram.dfa.engine.graph import DESTINATION, LABEL, SOURCE, Graph
from evogram.dfa.engine.strings import Array

DEAD = -1


class Register(NamedTuple):
    """The states that are kept, in the order in which they were met."""

    edges: Array
    accepting: Array
    firsts: Array
    """Where each one's edges begin."""
    slots: Array
    """A hash table of their numbers, plus one."""


def share_trees(graph: Graph) -> Graph:
    """From the last state back, keep one of those with the same edges, and none that is dead.

    That finds all that are alike in the engine's trees, whose edges lead to later states.
    """
    if (np.diff(graph.edges[:, SOURCE]) < 0).any():
        return graph
    kept = Register(
        np.empty_like(graph.edges),
        np.empty_like(graph.accepting),
        np.zeros(graph.states + 1, np.int32),
        np.zeros(1 << (graph.states * 5 // 4).bit_length(), np.int32),
    )
    numbers = np.empty(graph.states, np.int32)
    count = _share(graph, kept, numbers)
    edges = kept.edges[: kept.firsts[count]]
    back = edges[:, DESTINATION] < 0
    edges[back, DESTINATION] = numbers[~edges[back, DESTINATION]]
    edges[:, [SOURCE, DESTINATION]] = count - 1 - edges[:, [SOURCE, DESTINATION]]
    return Graph(edges[edges[:, DESTINATION] < count], kept.accepting[:count][::-1])


@kernel
def _share(graph: Graph, kept: Register, numbers: Array) -> int:
    """An edge to a state that has no number yet holds the complement of its old one."""
    count, edge = 0, len(graph.edges) - 1
    for state in range(graph.accepting.size - 1, -1, -1):
        past, code = kept.firsts[count], 1 if graph.accepting[state] else 0
        while edge >= 0 and graph.edges[edge, SOURCE] == state:
            old, row = graph.edges[edge, DESTINATION], kept.edges[past]
            if old <= state or numbers[old] != DEAD:
                row[SOURCE], row[LABEL] = count, graph.edges[edge, LABEL]
                row[DESTINATION] = numbers[old] if old > state else ~old
                code = ((code + row[LABEL] + 2) * 0x9E3779B1 + row[DESTINATION]) * 0x85EBCA6B
                past += 1
            edge -= 1
        kept.accepting[count], kept.firsts[count + 1] = graph.accepting[state], past
        if not state:
            numbers[state] = count
        elif past == kept.firsts[count] and not graph.accepting[state]:
            numbers[state] = DEAD
        else:
            numbers[state] = _register(kept, count, code >> 16)
        count += numbers[state] == count
    return count


@inlined
def _register(kept: Register, new: int, code: int) -> int:
    """The number of the first state that is like the new one."""
    first, mask = kept.firsts[new], len(kept.slots) - 1
    size = kept.firsts[new + 1] - first
    while kept.slots[code & mask]:
        old = kept.slots[code & mask] - 1
        start = kept.firsts[old]
        same = kept.accepting[old] == kept.accepting[new] and kept.firsts[old + 1] - start == size
        for at in range(size if same else 0):
            same &= kept.edges[start + at, LABEL] == kept.edges[first + at, LABEL]
            same &= kept.edges[start + at, DESTINATION] == kept.edges[first + at, DESTINATION]
        if same:
            return int(old)
        code += 1
    kept.slots[code & mask] = new + 1
    return new
