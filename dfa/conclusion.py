"""From the graph that a method ends with to the user's automaton, and what to make of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evogram.corpus import Corpus, Example
from evogram.dfa import verdict
from evogram.dfa.automaton import Automaton
from evogram.dfa.engine.conversion import to_automaton
from evogram.dfa.engine.graph import SOURCE, Counts, Graph, automaton_bits, count, covered_share
from evogram.dfa.engine.minimising import minimise, renumber
from evogram.dfa.engine.strings import Strings
from evogram.dfa.methods.beam.choosing import label_information
from evogram.dfa.mistakes import set_aside, within_noise


class Conclusion(NamedTuple):
    automaton: Automaton
    set_aside: tuple[Example, ...]
    verdict: verdict.Verdict
    metrics: dict[str, float]


def conclude(
    graph: Graph,
    sample: Corpus,
    strings: Strings,
    alphabet: Sequence[str],
    noise: float,
    trial: float | None,
    generative: bool,
) -> Conclusion:
    """`trial` is the balanced accuracy of a quick search on held-out strings, if there was one.

    The states of a `generative` graph differ in their probabilities, if not in their languages.
    """
    fitting = within_noise(graph, strings, noise) if noise else graph
    smallest = renumber(fitting) if generative else minimise(fitting)
    aside = set_aside(sample, smallest, strings, alphabet) if noise else ()
    bits = automaton_bits(smallest, strings.size, len(aside))
    label_bits = label_information(strings)
    judged = verdict.by_size(bits, label_bits)
    if not strings.rejected.any():
        judged = verdict.by_coverage(covered_share(smallest, strings))
    elif trial is not None and judged.word != "generalises":
        judged = verdict.by_trial(trial)
    metrics = {"bits": bits, "label_bits": label_bits, "set_aside": len(aside)}
    counts = count(smallest, strings)
    if counts.stops.any():
        metrics["perplexity"] = _perplexity(smallest, counts)
    automaton = to_automaton(smallest, alphabet, sample.tokens == "words", counts)
    return Conclusion(automaton, aside, judged, metrics)


def _perplexity(graph: Graph, counts: Counts) -> float:
    """Of the strings that were counted, which need no smoothing."""
    taken = np.concatenate(counts)
    states = np.append(graph.edges[:, SOURCE], np.arange(graph.states))
    visits = np.bincount(states, taken)[states[taken > 0]]
    taken = taken[taken > 0]
    return float(2 ** np.average(np.log2(visits / taken), weights=taken))
