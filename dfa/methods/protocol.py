"""What the search asks of a method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evogram.dfa.engine.evidence import counting_labels
from evogram.dfa.engine.graph import Graph
from evogram.dfa.engine.material import Material
from evogram.dfa.engine.strings import Array, Strings
from evogram.dfa.settings import Settings
from evogram.search import Checkpoint, Mapper


@dataclass(frozen=True)
class Assignment:
    strings: Strings
    settings: Settings
    halt: Array
    mapper: Mapper
    threads: Mapper
    """For work that is too fine to send to another machine."""
    workers: int

    def plain_material(self) -> Material:
        accepted, rejected = np.sign(self.strings.accepted), np.sign(self.strings.rejected)
        strings = self.strings._replace(accepted=accepted, rejected=rejected)
        return Material(strings, counting_labels(strings), self.halt)


class Method(Protocol):
    @property
    def finished(self) -> bool: ...

    def step(self) -> Mapping[str, float]:
        """Run a generation, and return its metrics: `states` and `evaluations` among them."""

    def checkpoint(self) -> Checkpoint: ...

    def resume(self, saved: Checkpoint) -> None:
        """Also used to discard a generation that was cut short."""

    def graph(self) -> Graph:
        """The best so far. It fits the sample even if no generation was finished."""
