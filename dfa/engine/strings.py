"""A sample as arrays: its distinct strings, in an order that does not depend on the file's."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evogram.compiled import kernel

Array = NDArray[Any]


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
    outputs: Array = np.zeros(0, np.int32)
    """For input/output traces: beside each input, the number of its `input/output` word."""

    @property
    def size(self) -> int:
        return len(self.accepted)

    @property
    def nodes(self) -> int:
        """The size of the prefix tree."""
        return 1 + len(self.symbols) - int(self.shared.sum())

    def spelt(self, i: int) -> list[int]:
        return list(self.symbols[self.starts[i] : self.starts[i + 1]].tolist())

    def subset(self, chosen: Array) -> Strings:
        lengths = np.diff(self.starts)
        kept, labels = np.repeat(chosen, lengths), (self.accepted[chosen], self.rejected[chosen])
        part = pack(self.symbols[kept], lengths[chosen], *labels, self.alphabet)
        return part._replace(outputs=self.outputs[kept]) if len(self.outputs) else part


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
