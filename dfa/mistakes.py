"""Keeps the labels that an automaton goes against within the share that `noise` allows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evogram.corpus import Corpus, Example
from evogram.dfa.engine.graph import Graph, verdicts
from evogram.dfa.engine.strings import Strings


def allowed_mistakes(strings: Strings, noise: float) -> int:
    return int(noise * (strings.accepted.sum() + strings.rejected.sum()) + 1e-9)


def unavoidable_mistakes(strings: Strings) -> int:
    return int(np.minimum(strings.accepted, strings.rejected).sum())


def set_aside(
    sample: Corpus, graph: Graph, strings: Strings, alphabet: Sequence[str]
) -> tuple[Example, ...]:
    """The examples whose label the automaton goes against."""
    accepted, gap = verdicts(graph, strings), " " if sample.tokens == "words" else ""
    wrong = {
        gap.join([alphabet[symbol] for symbol in strings.spelt(i)]): not accepted[i]
        for i in np.flatnonzero(np.where(accepted, strings.rejected, strings.accepted)).tolist()
    }
    return tuple(e for e in sample.examples if e.text in wrong and e.valid == wrong[e.text])


def within_noise(graph: Graph, strings: Strings, noise: float) -> Graph:
    """If it makes too many mistakes, make exceptions of the most repeated and shortest strings."""
    accepted = verdicts(graph, strings)
    against = np.where(accepted, strings.rejected, strings.accepted)
    saving = 2 * against - strings.accepted - strings.rejected
    excess = against.sum() - allowed_mistakes(strings, noise)
    if excess <= 0:
        return graph
    order = np.lexsort((np.diff(strings.starts), -saving))[: np.count_nonzero(saving > 0)]
    chosen = order[: np.searchsorted(np.cumsum(saving[order]), excess) + 1]
    return _reversing(graph, [strings.spelt(i) for i in chosen])


def _reversing(graph: Graph, exceptions: list[list[int]]) -> Graph:
    """Each string gets a path of copied states, whose last gives the other verdict."""
    copies = graph.states + 1  # the old states move up by one, after a copy of the start
    rows: list[dict[int, int]] = [{} for _ in range(copies)]
    for source, symbol, destination, _ in graph.edges.tolist():
        rows[source + 1][symbol] = destination + 1
    rows[0], accepting = dict(rows[1]), [bool(graph.accepting[0]), *graph.accepting.tolist()]
    for string in exceptions:
        state = 0
        for symbol in string:
            old = rows[state].get(symbol, 0)
            if old < copies:
                rows[state][symbol] = len(rows)
                rows.append(dict(rows[old]) if old else {})
                accepting.append(bool(old) and accepting[old])
            state = rows[state][symbol]
        accepting[state] = not accepting[state]
    edges = [(state, *move, 1) for state, row in enumerate(rows) for move in row.items()]
    return Graph.of(edges, accepting)
