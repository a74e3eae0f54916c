"""What every search shares: its settings, its progress events and how it is driven."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

Ending = Literal["converged", "generations", "evaluations", "time", "stopped"]


class SearchSettings(BaseModel):
    """Settings of both learners. Options, config keys and MLflow parameters derive from these."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seconds: float = Field(300, gt=0, description="most wall time for the search")
    generations: int | None = Field(None, ge=0, description="stop after this many generations")
    seed: int = Field(0, ge=0, description="seed of the random choices")
    workers: int | None = Field(None, ge=1, description="cores to use (default: all)")
    noise: float = Field(0, ge=0, lt=0.5, description="largest share of examples that may be wrong")


@dataclass(frozen=True)
class Progress:
    """One finished generation or round of a search."""

    step: int
    metrics: Mapping[str, float]
    summary: str
    """A few words for a person who watches."""


class Mapper(Protocol):
    """Runs pure, picklable tasks anywhere, and returns their answers in order."""

    def __call__[Task, Answer](
        self, work: Callable[[Task], Answer], tasks: Sequence[Task]
    ) -> list[Answer]: ...


Checkpoint = dict[str, Any]
"""A search's state between two steps, as plain JSON values."""
