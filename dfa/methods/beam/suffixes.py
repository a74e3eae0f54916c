"""The distinct suffixes of a sample's strings, numbered from the shortest."""

from typing import NamedTuple

import numpy as np

from evogram.dfa.engine.strings import Array, Strings

LONGEST_CONTEXT = 8
SMOOTHING = 60


class Suffixes(NamedTuple):
    """Number 0 is the empty one."""

    first: Array
    shorter: Array
    """Each one's first symbol, and the rest of it."""
    at: Array
    """What is left of string i after d symbols is `at[starts[i] + i + d]`."""


def number_suffixes(strings: Strings) -> Suffixes:
    lengths = np.diff(strings.starts)
    at = np.zeros(len(strings.symbols) + strings.size, np.uint32)
    keys, count, longer = [np.zeros(1, np.int64)], 1, np.arange(strings.size)
    for length in range(1, int(lengths.max()) + 1):
        longer = longer[lengths[longer] >= length]
        place = strings.starts[longer + 1] - length
        key = at[place + longer + 1].astype(np.int64) * strings.alphabet + strings.symbols[place]
        distinct, number = np.unique(key, return_inverse=True)
        at[place + longer] = count + number
        keys.append(distinct)
        count += len(distinct)
    shorter, first = np.divmod(np.concatenate(keys), strings.alphabet)
    return Suffixes(first.astype(np.uint32), shorter.astype(np.uint32), at)


def label_surprises(strings: Strings, suffixes: Suffixes) -> Array:
    """The bits of each string's label, given those of the other strings that end like it.

    A suffix takes different states to the same one often enough to give away part of the label.
    """
    lengths, valid = np.diff(strings.starts), strings.accepted
    ends = strings.starts[1:] + np.arange(strings.size)
    expected = np.full(strings.size, (valid.sum() + 1) / (strings.size + 2))
    for length in range(1, LONGEST_CONTEXT + 1):
        (long,) = np.nonzero(lengths >= length)
        suffix = suffixes.at[ends[long] - length]
        others = np.bincount(suffix)[suffix] - 1
        accepted = np.bincount(suffix, valid[long])[suffix] - valid[long]
        expected[long] = (accepted + SMOOTHING * expected[long]) / (others + SMOOTHING)
    return np.asarray(-np.log2(np.where(valid, expected, 1 - expected)))
