"""Improves an automaton: forget some of its transitions, and let the beam decide them again.

This is the paper's restart from a good prefix, where the prefix may be any part of the automaton.
"""

from typing import NamedTuple

import numpy as np

from evogram.dfa.engine.graph import (
    DESTINATION,
    SOURCE,
    TRAFFIC,
    Graph,
    extract,
    follow,
    structure_bits,
)
from evogram.dfa.engine.material import Material
from evogram.dfa.engine.merging import RED_COUNT
from evogram.dfa.methods.beam.completion import MERGE_BITS, Prior, complete
from evogram.dfa.methods.beam.destinations import STATE_BITS, destination_bits

WIDTHS = (1, 1, 2, 4)
LABEL_WORTH = 0.8
"""The bits by which each string narrows down where an edge can go."""


class Candidate(NamedTuple):
    bits: float
    """Its description length, less that of the sample without any merge."""
    graph: Graph


def build(material: Material, hint: Graph, prior: Prior, width: int, most_states: int) -> Candidate:
    engine = material.engine
    gain = follow(engine, hint) + complete(engine, prior, width, most_states)
    graph = extract(engine)
    bits = structure_bits(graph.states, len(graph.edges))
    if len(material.strings.outputs):
        reds = int(engine.cells[RED_COUNT])
        bits = destination_bits(engine, np.empty(reds + 1)) + STATE_BITS * (graph.states - reds)
    elif not material.evidence.frequencies and not material.halt[0]:
        gain += _latitude_bits(graph)
    return Candidate(round(bits - gain, 4), graph)


def _latitude_bits(graph: Graph) -> float:
    """An edge with few strings could go to many states, so it need not name one in full.

    Without this, the search rids itself of real but rare states by lucky merges.
    """
    edges = graph.edges[np.argsort(-graph.edges[:, TRAFFIC], kind="stable")]
    _, making = np.unique(edges[:, DESTINATION], return_index=True)
    fitting = np.exp2(-LABEL_WORTH * np.minimum(np.delete(edges[:, TRAFFIC], making), 64))
    return float(np.log2(1 + (graph.states - 1) * fitting).sum())


class Climb(NamedTuple):
    material: Material
    start: Candidate
    seed: tuple[int, ...]
    steps: int
    temperature: float
    expected_states: float
    drastic: float
    """The share of steps that keep only the busiest transitions. They undo a wrong early merge."""


def climb(task: Climb) -> tuple[Candidate, Candidate]:
    """Anneal for some steps. Returns where it ended, and the best that it saw."""
    rng = np.random.default_rng(task.seed)
    current = best = task.start
    for _ in range(task.steps):
        states, drastic = current.graph.states, rng.random() < task.drastic
        expected = min(rng.uniform(0.9, 1.3) * states + 1, task.expected_states)
        prior = Prior(expected, rng.uniform(0.4, 1))
        if rng.random() < 0.5:
            prior = Prior(expected, prior.trust + 0.2, MERGE_BITS)
        hint = (_busiest if drastic else _forget)(current.graph, rng)
        rebuilt = build(
            task.material, hint, prior, int(rng.choice(WIDTHS)), states + states // 8 + 8
        )
        if task.material.halt[0]:
            break
        if rebuilt.bits < current.bits + task.temperature * rng.exponential():
            current = rebuilt
        if current.bits < best.bits:
            best = current
    return current, best


def _busiest(graph: Graph, rng: np.random.Generator) -> Graph:
    """The busiest edges, but for a few."""
    order = np.argsort(-graph.edges[:, TRAFFIC], kind="stable")
    kept = order[: int(len(order) * rng.uniform(0.1, 0.5))]
    return Graph(graph.edges[kept[rng.random(len(kept)) > 0.3 * rng.random()]], graph.accepting)


def _forget(graph: Graph, rng: np.random.Generator) -> Graph:
    edges, kind = graph.edges, rng.integers(5)
    if not len(edges):
        return graph
    some = edges[rng.integers(len(edges), size=rng.integers(1, 4))]
    if kind == 0:  # a random share
        lost = rng.random(len(edges)) < 0.4 * rng.random() ** 2
    elif kind == 1:  # those that few strings support
        traffic = edges[:, TRAFFIC] * rng.lognormal(0, 0.7, len(edges))
        lost = traffic <= np.quantile(traffic, 0.7 * rng.random())
    elif kind == 2:  # whole states
        lost = np.isin(edges[:, DESTINATION], rng.integers(graph.states, size=len(some)))
    elif kind == 3:  # the surroundings of an edge
        ends = some[0, [SOURCE, DESTINATION]]
        lost = np.isin(edges[:, SOURCE], ends) | np.isin(edges[:, DESTINATION], ends)
    else:
        return _split(graph, int(some[0, DESTINATION]), rng)
    return Graph(edges[~lost], graph.accepting)


def _split(graph: Graph, state: int, rng: np.random.Generator) -> Graph:
    """Send some of the edges into a state to a new one, and forget the edges out of both."""
    edges = graph.edges.copy()
    entering = np.flatnonzero(edges[:, DESTINATION] == state)
    edges[rng.choice(entering, rng.integers(1, 3)), DESTINATION] = graph.states
    if rng.random() < 0.5:
        edges = edges[edges[:, SOURCE] != state]
    return Graph(edges, np.append(graph.accepting, False))
