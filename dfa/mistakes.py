"""Keeps the lines that an automaton goes against within the share that `noise` allows."""

import numpy as np

from evogram.corpus import Example
from evogram.dfa.engine.graph import Graph, verdicts
from evogram.dfa.training_set import TrainingSet


def set_aside(graph: Graph, given: TrainingSet) -> tuple[Example, ...]:
    """The examples whose label, or one of whose outputs, the automaton goes against."""
    sample, strings = given.sample, given.strings
    accepted, gap = verdicts(graph, strings), " " if sample.tokens == "words" else ""
    wrong = {
        gap.join([given.alphabet[symbol] for symbol in strings.spelt(i)]): not accepted[i]
        for i in np.flatnonzero(np.where(accepted, strings.rejected, strings.accepted)).tolist()
    }
    return tuple(e for e in sample.examples if e.text in wrong and e.valid == wrong[e.text])


def within_noise(graph: Graph, given: TrainingSet) -> Graph:
    """If it makes too many mistakes, make exceptions of the most repeated and shortest strings."""
    strings = given.strings
    accepted = verdicts(graph, strings)
    against = np.where(accepted, strings.rejected, strings.accepted)
    if against.sum() <= given.allowed_mistakes:
        return graph
    # An outvoted trace that is right by luck may not stay so.
    saving = np.maximum(against - given.outvoted, 0)
    excess = (saving + given.outvoted).sum() - given.allowed_mistakes
    order = np.lexsort((np.diff(strings.starts), -saving))[: np.count_nonzero(saving)]
    chosen = order[: np.searchsorted(np.cumsum(saving[order]), excess) + 1]
    inputs = range(strings.alphabet) if given.inputs is None else given.inputs.tolist()
    return _excepting(graph, [(strings.spelt(i), not accepted[i]) for i in chosen], [*inputs])


def _excepting(graph: Graph, exceptions: list[tuple[list[int], bool]], inputs: list[int]) -> Graph:
    """Each string gets a path of copied states, whose last gives its label.

    On that path, each of its symbols takes the place of any other with the same input.
    """
    copies = graph.states + 1  # the old states move up by one, after a copy of the start
    rows: list[dict[int, tuple[int, int]]] = [{} for _ in range(copies)]
    for source, symbol, destination, _ in graph.edges.tolist():
        rows[source + 1][inputs[symbol]] = symbol, destination + 1
    rows[0], accepting = dict(rows[1]), [bool(graph.accepting[0]), *graph.accepting.tolist()]
    for string, label in exceptions:
        state = 0
        for symbol in string:
            _, to = rows[state].get(inputs[symbol], (symbol, 0))
            if to < copies:
                rows.append(dict(rows[to]) if to else {})
                accepting.append(bool(to) and accepting[to])
                to = len(rows) - 1
            rows[state][inputs[symbol]], state = (symbol, to), to
        accepting[state] = label
    edges = [(state, *move, 1) for state, row in enumerate(rows) for move in row.values()]
    return Graph.of(edges, accepting)
