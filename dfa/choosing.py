"""Picks the kind of evidence that suits a sample, by trying both on held-out parts of it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from evogram.dfa.beam import MERGE_BITS, Prior
from evogram.dfa.evidence import Kind, surprises, weigh
from evogram.dfa.graph import NO_HINT, Graph, verdicts
from evogram.dfa.material import Material
from evogram.dfa.rebuilding import build
from evogram.dfa.strings import Array, Strings

FOLDS = 5
ENOUGH_TESTS = 400
MOST_TRIED = 10_000
MODEST_CELLS = 20_000_000
FEWEST_STRINGS = 30
"""With fewer, a trial says nothing."""
LABEL_BITS_PER_BIT = 3.3
"""Search finds a random automaton if the labels have about this many bits to each of its own."""


class Choice(NamedTuple):
    kind: Kind
    held_out: float | None = None
    """The balanced accuracy of the trial, if there was one."""


def choose_evidence(strings: Strings, noise: float, halt: Array) -> Choice:
    if not strings.rejected.any():
        return Choice("frequencies")
    if strings.size < FEWEST_STRINGS or not strings.accepted.any() or _is_uniform(strings):
        return Choice("labels")
    labels, frequencies = (_trial(strings, kind, noise, halt) for kind in ("labels", "frequencies"))
    if frequencies > max(labels, 0.5 + 0.5 / math.sqrt(min(strings.size, ENOUGH_TESTS))):
        return Choice("frequencies", frequencies)
    return Choice("labels", labels)


def label_information(strings: Strings) -> float:
    accept_bits, reject_bits = surprises(strings)
    valid = int(np.count_nonzero(strings.accepted))
    return valid * accept_bits + (strings.size - valid) * reject_bits


def first_prior(strings: Strings, kind: Kind) -> Prior:
    """For labels, the largest target that could be found: smaller ones are easy in any case."""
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


def _is_uniform(strings: Strings) -> bool:
    """Whether symbols look drawn at random, so that only the labels carry information."""
    size, symbols = strings.alphabet, strings.symbols[:1_000_000].astype(np.int64)
    if len(strings.symbols) > len(symbols):  # the first strings all start alike
        return _is_uniform(strings.subset(_some(strings, strings.size // 2)))
    if len(symbols) < 10 * size * size:
        return False
    grams = symbols[:-1] * size + symbols[1:]
    if len(symbols) > 100 * size**3:
        grams, size = grams[:-1] * size + symbols[2:], size**3
    else:
        size *= size
    counts, expected = np.bincount(grams, minlength=size), len(grams) / size
    return bool(((counts - expected) ** 2).sum() / expected < 3 * size + 30)


def _some(strings: Strings, count: int) -> Array:
    return np.random.default_rng(0).permutation(strings.size) < count


def _trial(strings: Strings, kind: Kind, noise: float, halt: Array) -> float:
    if strings.size > MOST_TRIED:
        strings = strings.subset(_some(strings, MOST_TRIED))
    fold = np.random.default_rng(0).permutation(strings.size) % FOLDS
    folds = min(FOLDS, math.ceil(ENOUGH_TESTS * FOLDS / strings.size))
    accepted = np.zeros(strings.size, np.bool_)
    for held in range(folds):
        graph = _quickly(strings.subset(fold != held), kind, noise, halt)
        accepted[fold == held] = verdicts(graph, strings)[fold == held]
    valid = strings.accepted > strings.rejected
    sides = [(accepted == valid)[(fold < folds) & (valid == side)] for side in (True, False)]
    return float(np.mean([right.mean() for right in sides if len(right)]))


def _quickly(strings: Strings, kind: Kind, noise: float, halt: Array) -> Graph:
    prior = first_prior(strings, kind)
    material = Material(*weigh(strings, kind, noise), halt)
    return build(material, NO_HINT, prior, first_width(strings), int(3 * prior.states) + 32).graph
