"""A sample as arrays: its distinct strings, in an order that does not depend on the file's."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evogram.compiled import kernel
from evogram.corpus import Corpus

Array = NDArray[Any]
BATCH = 2000


class Strings(NamedTuple):
    """String i is `symbols[starts[i] : starts[i + 1]]`. Those with one prefix are neighbours."""

    symbols: Array
    starts: Array
    shared: Array
    """The length of the prefix that each has in common with the one before."""
    accepted: Array
    rejected: Array
    """How many lines give each that label."""
    alphabet: int

    @property
    def size(self) -> int:
        return len(self.accepted)

    @property
    def nodes(self) -> int:
        """The size of the prefix tree."""
        return 1 + len(self.symbols) - int(self.shared.sum())

    def subset(self, chosen: Array) -> Strings:
        lengths = np.diff(self.starts)
        symbols = self.symbols[np.repeat(chosen, lengths)]
        labels = self.accepted[chosen], self.rejected[chosen]
        return pack(symbols, lengths[chosen], *labels, self.alphabet)


def encode(sample: Corpus) -> tuple[Strings, tuple[str, ...]]:
    """The labelled strings, and the sorted alphabet that numbers their symbols."""
    words = sample.tokens == "words"
    end = " " if words else ""  # so that no other word sorts between `a` and `a b`
    texts = [example.text + end for example in sample.examples if example.valid is not None]
    labels = [example.valid for example in sample.examples if example.valid is not None]
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__))
    symbols, lengths, alphabet = _numbered(texts, words)
    valid, offsets = np.array(labels, np.int64)[order], np.cumsum(lengths) - lengths
    in_order = np.empty_like(symbols)
    _gather(symbols, offsets[order], lengths[order], in_order)
    lines = pack(in_order, lengths[order], valid, 1 - valid, max(len(alphabet), 1))
    return _distinct(lines), alphabet


def _numbered(texts: list[str], words: bool) -> tuple[Array, Array, tuple[str, ...]]:
    numbers, parts = _Numbers(), []
    for first in range(0, len(texts), BATCH):
        joined = "".join(texts[first : first + BATCH])
        symbols = joined.split() if words else joined
        parts.append(np.fromiter(map(numbers.__getitem__, symbols), np.int32, len(symbols)))
    lengths = [text.count(" ") - (text == " ") for text in texts] if words else [*map(len, texts)]
    alphabet = tuple(sorted(numbers))
    renumbered = np.argsort([numbers[symbol] for symbol in alphabet]).astype(np.int32)
    return renumbered[np.concatenate(parts)], np.array(lengths, np.int64), alphabet


@kernel
def _gather(symbols: Array, offsets: Array, lengths: Array, gathered: Array) -> None:
    at = 0
    for i in range(len(offsets)):
        for symbol in symbols[offsets[i] : offsets[i] + lengths[i]]:
            gathered[at] = symbol
            at += 1


def _distinct(lines: Strings) -> Strings:
    lengths = np.diff(lines.starts)
    is_new = (lines.shared < lengths) | (np.diff(lengths, prepend=-1) != 0)
    if is_new.all():
        return lines
    firsts = np.flatnonzero(is_new)
    accepted, rejected = (np.add.reduceat(c, firsts) for c in (lines.accepted, lines.rejected))
    return lines.subset(is_new)._replace(accepted=accepted, rejected=rejected)


class _Numbers(dict[str, int]):
    def __missing__(self, symbol: str) -> int:
        self[symbol] = len(self)
        return self[symbol]


def pack(symbols: Array, lengths: Array, accepted: Array, rejected: Array, size: int) -> Strings:
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
    strings = Strings(symbols, starts, np.zeros(len(lengths), np.int64), accepted, rejected, size)
    _find_shared(strings)
    return strings


@kernel
def _find_shared(strings: Strings) -> None:
    symbols, starts = strings.symbols, strings.starts
    for i in range(1, len(strings.shared)):
        before, here, length = starts[i - 1], starts[i], 0
        most = min(here - before, starts[i + 1] - here)
        while length < most and symbols[before + length] == symbols[here + length]:
            length += 1
        strings.shared[i] = length
