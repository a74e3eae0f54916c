"""Input/output traces in their two forms: strings of steps, and strings of inputs with outputs.

The engine merges the second. The user's machine is an automaton over the first.
"""

from collections.abc import Sequence

import numpy as np

from evogram.corpus.steps import split_step
from evogram.dfa.engine.encoding import sort_lines
from evogram.dfa.engine.graph import LABEL, Graph, trace
from evogram.dfa.engine.strings import Array, Strings, pack


def number_inputs(steps: Sequence[str]) -> Array:
    """For each `input/output` word, the number of its input."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(split_step(s)[0], len(numbers)) for s in steps], np.int32)


def by_inputs(traces: Strings, inputs: Array) -> Strings:
    """Strings of steps as strings of inputs. Those that differ only in their outputs stay apart."""
    order, symbols = sort_lines(traces.symbols, inputs, traces.starts, np.arange(len(inputs)))
    lengths, labels = (
        np.diff(traces.starts)[order],
        (traces.accepted[order], traces.rejected[order]),
    )
    strings = pack(inputs[symbols], lengths, *labels, int(inputs.max()) + 1)
    return strings._replace(outputs=symbols)


def by_steps(strings: Strings) -> Strings:
    lengths, size = np.diff(strings.starts), int(strings.outputs.max(initial=0)) + 1
    return pack(strings.outputs, lengths, strings.accepted, strings.rejected, size)


def with_outputs(graph: Graph, strings: Strings) -> Graph:
    """Label each edge with the step that most of its strings make, and let every state accept."""
    path, size = trace(graph, strings)[1].astype(np.int64), int(strings.outputs.max(initial=0)) + 1
    seen, which = np.unique(path * size + strings.outputs, return_inverse=True)
    votes = np.bincount(which, np.repeat(strings.accepted, np.diff(strings.starts)))
    edge, step = np.divmod(seen[np.argsort(-votes, kind="stable")], size)
    used, first = np.unique(edge, return_index=True)
    edges = graph.edges[used]
    edges[:, LABEL] = step[first]
    return Graph(edges, np.ones(graph.states, np.bool_))
