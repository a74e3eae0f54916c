"""From the graph that a method ends with to the user's automaton, and what to make of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evogram.corpus import Corpus, Example
from evogram.dfa import verdict
from evogram.dfa.automaton import Automaton
from evogram.dfa.engine.graph import Graph, automaton_bits, covered_share
from evogram.dfa.engine.minimising import minimise, to_automaton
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
) -> Conclusion:
    """`trial` is the balanced accuracy of a quick search on held-out strings, if there was one."""
    smallest = minimise(within_noise(graph, strings, noise) if noise else graph)
    aside = set_aside(sample, smallest, strings, alphabet) if noise else ()
    bits = automaton_bits(smallest, strings.size, len(aside))
    label_bits = label_information(strings)
    judged = verdict.by_size(bits, label_bits)
    if not strings.rejected.any():
        judged = verdict.by_coverage(covered_share(smallest, strings))
    elif trial is not None and judged.word != "generalises":
        judged = verdict.by_trial(trial)
    metrics = {"bits": bits, "label_bits": label_bits, "set_aside": len(aside)}
    automaton = to_automaton(smallest, alphabet, sample.tokens == "words")
    return Conclusion(automaton, aside, judged, metrics)
