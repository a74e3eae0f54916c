"""Traces that give the same inputs different outputs, which no Mealy machine can do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evogram.compiled import kernel
from evogram.corpus import Corpus
from evogram.corpus.examples import excerpt
from evogram.corpus.steps import split_step
from evogram.dfa.engine.outputs import by_inputs, by_steps
from evogram.dfa.engine.strings import Array, Strings
from evogram.errors import InputError

MOST_NAMED = 10


class Tree(NamedTuple):
    """The prefix tree of the steps. A node comes after its parent."""

    parents: Array
    inputs: Array
    lines: Array
    """The most that can be kept at a node and below it."""
    winners: Array
    """The best child for the input that was last looked at."""
    lost: Array


def outvoted(traces: Strings, inputs: Array) -> Array:
    """Which strings to leave out, for as few lines as can be, so that the rest agree."""
    tree = Tree(*np.zeros((len(Tree._fields), traces.nodes), np.int32))
    ends, path = np.empty(traces.size, np.int32), np.zeros(len(traces.symbols) + 1, np.int32)
    _vote(traces, inputs, tree, ends, path)
    return np.asarray(tree.lost[ends] > 0)


@kernel
def _vote(traces: Strings, inputs: Array, tree: Tree, ends: Array, path: Array) -> None:
    """The steps are sorted, so children with the same input are neighbours."""
    node = 0
    for i in range(len(ends)):
        start, length = traces.starts[i], traces.starts[i + 1] - traces.starts[i]
        for depth in range(traces.shared[i], length):
            node += 1
            tree.parents[node], path[depth + 1] = path[depth], node
            tree.inputs[node] = inputs[traces.symbols[start + depth]]
        ends[i] = path[length]
        tree.lines[ends[i]] = traces.accepted[i]
    for child in range(node, 0, -1):
        parent = tree.parents[child]
        rival = tree.winners[parent]
        if rival and tree.inputs[rival] == tree.inputs[child]:
            if tree.lines[rival] > tree.lines[child]:
                tree.lost[child] = 1
                continue
            tree.lost[rival] = 1
            tree.lines[parent] -= tree.lines[rival]
        tree.winners[parent] = child
        tree.lines[parent] += tree.lines[child]
    for child in range(1, node + 1):
        tree.lost[child] |= tree.lost[tree.parents[child]]


def contradiction(
    sample: Corpus, traces: Strings, steps: Sequence[str], inputs: Array
) -> InputError:
    """Tells of the earliest disagreement, and names the lines of some others."""
    strings = by_inputs(traces, inputs)
    spelt = by_steps(strings)
    (clashes,) = np.nonzero(spelt.shared < strings.shared)
    clashes = clashes[np.argsort(spelt.shared[clashes], kind="stable")]
    first = {example.text: example for example in reversed(sample.examples)}
    (one, other), *more = (
        [first[" ".join(steps[step] for step in spelt.spelt(i))] for i in (at - 1, at)]
        for at in clashes[:MOST_NAMED]
    )
    at = int(spelt.shared[clashes[0]])
    (given, ours), (_, theirs) = (split_step(e.text.split()[at]) for e in (one, other))
    cause = (
        f"at step {at + 1}, {excerpt(given)} gives {excerpt(ours)} here but {excerpt(theirs)} in "
        f"{other.place}, after the same inputs"
    )
    if more:
        pairs = ", ".join(f"{a.line or a.source} and {b.line or b.source}" for a, b in more)
        cause += f" (lines {pairs}{', and others,' * (len(clashes) > MOST_NAMED)} disagree too)"
    return InputError(one.source or sample.name, one.line, cause)
