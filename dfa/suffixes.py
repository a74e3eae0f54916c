"""The distinct suffixes of a sample's strings, numbered from the shortest."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evogram.dfa.strings import Array, Strings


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
