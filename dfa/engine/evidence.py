"""What a merge is worth, in bits.

Labels: two labels that fall on one state and agree need only be told once.

Frequencies: the valid strings are walks through the automaton, and two nodes whose walks go on
alike are cheaper to describe as one. The choices made at a state (a symbol, or stopping) are coded
by Gnedin's species-sampling model: a state has an unknown, mostly small number of options,
and only one with probability 1/2.

Outputs: two transitions that become one, and give the same output, need only tell it once.
"""

import math
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from evogram.compiled import inlined
from evogram.dfa.engine.strings import Array, Strings

Kind = Literal["labels", "frequencies", "outputs"]
LISTED_HALVES = 2**16
TYPICAL_NOISE = 2 / 3
"""The share of wrong labels that is expected, relative to the largest that is allowed."""


class Evidence(NamedTuple):
    accept_bits: float
    reject_bits: float
    mistake_bits: float
    """The cost of a wrong label; 0 if there are none, and merging unlike labels is impossible."""
    frequencies: bool
    symbol_bits: Array
    """For naming each symbol, and last, stopping, as an option of a state."""
    log_gammas: Array
    """log2 of the gamma function at each multiple of a half, as far as that is quick to list."""
    output_bits: Array
    """For each `input/output` word, the cost of its output given its input; empty for a DFA."""


def counting_labels(strings: Strings) -> Evidence:
    """One point for each pair of labels, or of outputs, that agree."""
    none = np.zeros(0)
    return Evidence(1.0, 1.0, 0.0, False, none, none, np.ones(strings.outputs.max(initial=-1) + 1))


def copies_per_draw(strings: Strings) -> int:
    """How many lines stand for one draw from the source.

    A source seldom gives a long string twice, so the repeats of those show how much was copied.
    """
    (valid,) = np.nonzero(strings.accepted)
    by_length = valid[np.argsort(-np.diff(strings.starts)[valid], kind="stable")]
    return round(strings.accepted[by_length[: len(valid) // 4 + 1]].mean()) if len(valid) else 1


def weigh(
    strings: Strings, kind: Kind, noise: float, copies: int | None = None
) -> tuple[Strings, Evidence]:
    """The strings with the counts that this kind of evidence uses, and its costs.

    For frequencies, a valid string counts once for each `copies` lines; without it, just once.
    """
    wrong = TYPICAL_NOISE * noise
    costs = counting_labels(strings)._replace(
        mistake_bits=math.log2((1 - wrong) / wrong) if wrong else 0.0
    )
    if kind == "frequencies" or not noise:
        valid = (strings.accepted > strings.rejected).astype(np.int64)
        draws = -(-strings.accepted // copies) if copies and kind == "frequencies" else 1
        strings = strings._replace(accepted=valid * draws, rejected=1 - valid)
    if kind == "outputs":
        return strings, _weigh_outputs(strings, costs)
    if kind == "labels":
        accept_bits, reject_bits = surprises(strings)
        return strings, costs._replace(accept_bits=accept_bits, reject_bits=reject_bits)
    return strings, costs._replace(
        accept_bits=0.0,
        reject_bits=0.0,
        frequencies=True,
        symbol_bits=_symbol_bits(strings),
        log_gammas=_log_gammas(),
    )


def surprises(strings: Strings) -> tuple[float, float]:
    """The bits of one valid and of one invalid label, to someone who knows only their shares."""
    yes, no = np.count_nonzero(strings.accepted) + 1, np.count_nonzero(strings.rejected) + 1
    return math.log2((yes + no) / yes), math.log2((yes + no) / no)


def _weigh_outputs(strings: Strings, costs: Evidence) -> Evidence:
    uses = np.bincount(strings.outputs, minlength=len(costs.output_bits))
    inputs = np.zeros(len(uses), np.int64)
    inputs[strings.outputs] = strings.symbols
    weights = np.sqrt(uses) + 1e-9  # as for symbols; a part of a sample may lack a word
    bits = np.log2(np.bincount(inputs, weights)[inputs] / weights)
    if costs.mistake_bits:  # a wrong line must also say which step is wrong, and how
        which = math.log2(
            max(len(strings.symbols) / strings.size * len(uses) / strings.alphabet, 1)
        )
        costs = costs._replace(mistake_bits=costs.mistake_bits + which)
    return costs._replace(output_bits=bits)


@cache
def _log_gammas() -> Array:
    return np.array([0.0, *(math.lgamma(n / 2) / math.log(2) for n in range(1, LISTED_HALVES))])


def _symbol_bits(strings: Strings) -> Array:
    valid = strings.accepted > 0
    used = strings.symbols[np.repeat(valid, np.diff(strings.starts))]
    counts = np.append(np.bincount(used, minlength=strings.alphabet), valid.sum()) + 1.0
    weights = np.sqrt(counts)  # one busy state can account for most uses of a symbol
    return np.asarray(np.log2(weights.sum() / weights))


@inlined
def label_bits(evidence: Evidence, accepted: int, rejected: int) -> float:
    """The cost of a state's label, and of the labels that go against it."""
    if accepted + rejected == 0:
        return 0.0
    return min(
        evidence.accept_bits + rejected * evidence.mistake_bits,
        evidence.reject_bits + accepted * evidence.mistake_bits,
    )


@inlined
def state_bits(evidence: Evidence, visits: int, options: int) -> float:
    """The part of the cost of a state's choices that does not depend on which they are."""
    if not visits:
        return 0.0
    by_options = _log_gamma(evidence, 2 * options) + _log_gamma(evidence, 2 * options - 1)
    by_repeats = _log_gamma(evidence, 2 * (visits - options) + 1)
    by_visits = _log_gamma(evidence, 2 * visits) + _log_gamma(evidence, 2 * visits + 1)
    return by_visits - by_options - by_repeats + _log_gamma(evidence, 1) + 1


@inlined
def shared_option_bits(evidence: Evidence, symbol: int, uses: int, more: int) -> float:
    """What is saved when two nodes have the same option."""
    apart = _log_gamma(evidence, 2 * uses + 2) + _log_gamma(evidence, 2 * more + 2)
    return float(evidence.symbol_bits[symbol] + _log_gamma(evidence, 2 * (uses + more) + 2) - apart)


@inlined
def _log_gamma(evidence: Evidence, halves: int) -> float:
    if halves < LISTED_HALVES:
        return float(evidence.log_gammas[np.uint64(halves)])
    return math.lgamma(halves / 2) / math.log(2)
