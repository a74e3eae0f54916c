"""Between the engine's arrays and the automaton that users get."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from evogram.dfa.automaton import Automaton
from evogram.dfa.engine.graph import DESTINATION, LABEL, SOURCE, Counts, Graph, in_order
from evogram.dfa.engine.minimising import minimise
from evogram.dfa.engine.strings import Array


def to_automaton(
    graph: Graph,
    alphabet: Sequence[str],
    words: bool = True,
    counts: Counts | None = None,
    kind: type[Automaton] = Automaton,
) -> Automaton:
    order = in_order(graph)
    symbols = np.array([*alphabet], object)[graph.edges[order, LABEL]].tolist()
    sizes = np.bincount(graph.edges[:, SOURCE], minlength=graph.states).tolist()

    def rows(values: Array) -> tuple[Mapping[str, int], ...]:
        entries = zip(symbols, values[order].tolist(), strict=True)
        return tuple([dict(islice(entries, size)) for size in sizes])

    accepting = frozenset(np.flatnonzero(graph.accepting).tolist())
    counted = (rows(counts.uses), tuple(counts.stops.tolist())) if counts else ((), ())
    return kind(tuple(alphabet), rows(graph.edges[:, DESTINATION]), accepting, words, *counted)


def minimal(automaton: Automaton) -> Automaton:
    number = {symbol: at for at, symbol in enumerate(automaton.alphabet)}
    edges = [(state, number[symbol], to, 1) for state, symbol, to in automaton.edges()]
    graph = Graph.of(edges, [state in automaton.accepting for state in range(len(automaton))])
    small = to_automaton(minimise(graph), automaton.alphabet)
    bare = replace(automaton, transitions=small.transitions, accepting=small.accepting)
    if not automaton.counts:
        return bare
    counts, stops = [dict.fromkeys(row, 0) for row in small.transitions], [0] * len(small)
    becomes, order = {0: 0}, [0]
    for old in order:
        new = becomes[old]
        stops[new] += automaton.stops[old]
        for symbol, to in small.transitions[new].items():
            counts[new][symbol] += automaton.counts[old][symbol]
            if (following := automaton.transitions[old][symbol]) not in becomes:
                becomes[following] = to
                order.append(following)
    return replace(bare, counts=tuple(counts), stops=tuple(stops))
