"""Picks the kind of evidence that suits a sample, by trying both on held-out parts of it."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from evogram.dfa.engine.evidence import Kind, surprises, weigh
from evogram.dfa.engine.graph import NO_HINT, Graph
from evogram.dfa.engine.material import Material
from evogram.dfa.engine.strings import Array, Strings
from evogram.dfa.engine.trial import ENOUGH_TESTS, held_out_accuracy, part_to_try
from evogram.dfa.methods.beam.completion import MERGE_BITS, Prior
from evogram.dfa.methods.beam.rebuilding import build

MODEST_CELLS = 20_000_000
FEWEST_STRINGS = 30
"""With fewer, a trial says nothing."""
WALK_SPREAD = 0.25
"""The lengths of walks vary more than this, and where they stop is evidence in itself."""
LABEL_BITS_PER_BIT = 3.3
"""Search finds a random automaton if the labels have about this many bits to each of its own."""


class EvidenceChoice(NamedTuple):
    kind: Kind
    held_out: float | None = None
    """The balanced accuracy of the trial, if there was one."""
    copies: int | None = None
    """The lines that count as one draw; None if a string counts once, however often it repeats."""


def choose_evidence(strings: Strings, noise: float, halt: Array) -> EvidenceChoice:
    if not strings.rejected.any():
        return EvidenceChoice("frequencies")
    if strings.size < FEWEST_STRINGS or not strings.accepted.any():
        return EvidenceChoice("labels")
    lengths, is_random = np.diff(strings.starts), _looks_random(strings)
    if is_random and lengths.std() < WALK_SPREAD * lengths.mean():
        return EvidenceChoice("labels")
    labels, frequencies = (
        held_out_accuracy(strings, partial(quickly, kind=kind, noise=noise, halt=halt))
        for kind in ("labels", "frequencies")
    )
    chance = 0.5 + 1 / math.sqrt(min(strings.size, ENOUGH_TESTS))
    by_labels = labels >= frequencies if max(labels, frequencies) > chance else is_random
    return (
        EvidenceChoice("labels", labels)
        if by_labels
        else EvidenceChoice("frequencies", frequencies)
    )


def label_information(strings: Strings) -> float:
    accept_bits, reject_bits = surprises(strings)
    valid = int(np.count_nonzero(strings.accepted))
    return valid * accept_bits + (strings.size - valid) * reject_bits


def first_prior(strings: Strings, kind: Kind) -> Prior:
    """For labels, the largest target that could be found: smaller ones are easy in any case."""
    if kind == "outputs":  # most states give most inputs the same output
        return Prior(16.0, 0.3)
    if kind == "frequencies":
        return Prior(64.0, 1.0, MERGE_BITS)
    bits = label_information(strings) / LABEL_BITS_PER_BIT / max(strings.alphabet - 1, 1)
    states = 4.0
    for _ in range(8):
        states = max(bits / math.log2(states), 4.0)
    return Prior(states, 0.85)


def first_width(strings: Strings) -> int:
    """A first result must come soon: there is nothing to return before it."""
    return 8 if strings.nodes * strings.alphabet <= MODEST_CELLS else 1


def _looks_random(strings: Strings) -> bool:
    """Whether symbols look drawn independently of each other."""
    strings = part_to_try(strings)
    size, symbols = strings.alphabet, strings.symbols.astype(np.int64)
    if len(symbols) < 10 * size * size:
        return False
    shares = np.bincount(symbols, minlength=size) / len(symbols)
    grams, odds = symbols[:-1] * size + symbols[1:], np.outer(shares, shares)
    if len(symbols) > 100 * size**3:
        grams, odds = grams[:-1] * size + symbols[2:], np.outer(odds, shares)
    counts, expected = np.bincount(grams, minlength=odds.size), len(grams) * odds.ravel()
    return bool(((counts - expected) ** 2 / (expected + 1)).sum() < 3 * odds.size + 30)


def quickly(strings: Strings, kind: Kind, noise: float, halt: Array) -> Graph:
    """One narrow beam."""
    prior = first_prior(strings, kind)
    material = Material(*weigh(strings, kind, noise), halt)
    return build(material, NO_HINT, prior, first_width(strings), int(3 * prior.states) + 32).graph
