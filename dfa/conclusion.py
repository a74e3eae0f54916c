"""From the graph that a method ends with to the user's automaton, and what to make of it."""

from typing import NamedTuple

import numpy as np

from evogram.corpus import Example
from evogram.dfa import verdict
from evogram.dfa.automaton import Automaton
from evogram.dfa.engine.conversion import to_automaton
from evogram.dfa.engine.graph import SOURCE, Counts, Graph, automaton_bits, count, covered_share
from evogram.dfa.engine.minimising import minimise, renumber
from evogram.dfa.engine.outputs import with_outputs
from evogram.dfa.mealy import MealyMachine
from evogram.dfa.methods.beam.choosing import label_information
from evogram.dfa.mistakes import set_aside, within_noise
from evogram.dfa.training_set import TrainingSet
from evogram.verdict import Verdict


class Conclusion(NamedTuple):
    automaton: Automaton
    set_aside: tuple[Example, ...]
    verdict: Verdict
    metrics: dict[str, float]


def conclude(graph: Graph, given: TrainingSet, trial: float | None, searched: bool) -> Conclusion:
    """`trial` is the accuracy of a quick search on held-out strings, if there was one."""
    strings, mealy = given.strings, given.inputs is not None
    if mealy:
        graph = with_outputs(graph, given.to_merge)
    if given.noise:
        graph = within_noise(graph, given)
    # States that frequencies told apart differ in their probabilities, if not in their languages.
    generative = searched and not mealy and not strings.rejected.any()
    graph = renumber(graph) if generative else minimise(graph)
    aside = set_aside(graph, given) if given.noise else ()
    bits, counts = automaton_bits(graph, strings.size, len(aside)), count(graph, strings)
    metrics = {"bits": bits, "label_bits": label_information(strings), "set_aside": len(aside)}
    if counts.stops.any():
        metrics["perplexity"] = _perplexity(graph, counts)
    if trial is not None:
        metrics["held_out_accuracy"] = trial
    words, kind = given.sample.tokens == "words", MealyMachine if mealy else Automaton
    automaton = to_automaton(graph, given.alphabet, words, counts, kind)
    return Conclusion(automaton, aside, _judge(graph, given, bits, trial), metrics)


def _judge(graph: Graph, given: TrainingSet, bits: float, trial: float | None) -> Verdict:
    if given.inputs is not None:
        return verdict.by_held_out_traces(trial)
    if not given.strings.rejected.any():
        return verdict.by_coverage(covered_share(graph, given.strings))
    return verdict.by_labels(bits, label_information(given.strings), trial)


def _perplexity(graph: Graph, counts: Counts) -> float:
    """Of the strings that were counted, which need no smoothing."""
    taken = np.concatenate(counts)
    states = np.append(graph.edges[:, SOURCE], np.arange(graph.states))
    visits = np.bincount(states, taken)[states[taken > 0]]
    taken = taken[taken > 0]
    return float(2 ** np.average(np.log2(visits / taken), weights=taken))
