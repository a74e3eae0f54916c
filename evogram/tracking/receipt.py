"""What a learner's result says about its run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Receipt:
    """How a run ended, and where it is kept."""

    ended: str
    generations: int
    seconds: float
    metrics: Mapping[str, float]
    folder: Path | None = None
    run_id: str | None = None
    misplaced: bool = False
    """The files could not be written where they were wanted."""


class Receipted:
    """What the results of both learners share."""

    receipt: Receipt

    @property
    def metrics(self) -> Mapping[str, float]:
        return self.receipt.metrics

    @property
    def generations(self) -> int:
        """Pass this as `generations` to repeat a run that the clock cut short."""
        return self.receipt.generations

    @property
    def run_id(self) -> str | None:
        return self.receipt.run_id
