"""What an evaluation finds: figures, and the texts that the model gets wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from evogram.corpus.examples import excerpt

KEPT_OF_EACH_KIND = 5


class Disagreement(NamedTuple):
    text: str
    valid: bool
    """The truth; the model says the opposite."""

    def __str__(self) -> str:
        return f"wrongly {'rejected' if self.valid else 'accepted'}: {excerpt(self.text, 200)}"


@dataclass(frozen=True)
class Report:
    metrics: dict[str, float] = field(default_factory=dict)
    disagreements: tuple[Disagreement, ...] = ()
    """The shortest few of each kind."""

    def __or__(self, other: Report) -> Report:
        wrong = shortest([*self.disagreements, *other.disagreements])
        return Report(self.metrics | other.metrics, wrong)


def shortest(disagreements: Iterable[Disagreement]) -> tuple[Disagreement, ...]:
    ordered = sorted(set(disagreements), key=lambda wrong: (len(wrong.text), wrong))
    kinds = ([wrong for wrong in ordered if wrong.valid is valid] for valid in (True, False))
    return tuple(wrong for kind in kinds for wrong in kind[:KEPT_OF_EACH_KIND])
