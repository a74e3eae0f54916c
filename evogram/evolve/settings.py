"""The settings of grammar evolution."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from evogram.corpus import Corpus
from evogram.errors import EvogramError
from evogram.search import SearchSettings


class Settings(SearchSettings):
    """Settings of `evogram.learn`. A value of None leaves the choice to the preset."""

    preset: Literal["default", "paper"] = Field(
        "default", description="'paper' follows Korkmaz and Üçoluk"
    )
    control: bool = Field(True, description="let a decision tree choose among alternatives")
    maxparse: bool = Field(True, description="credit partial parses, not only whole ones")
    crossover_rate: float | None = Field(
        None, ge=0, le=1, description="share of the offspring that are made by crossover"
    )
    population: int | None = Field(None, ge=2, le=100_000, description="grammars kept")
    alternatives: int | None = Field(
        None, ge=1, le=64, description="alternatives that the control module chooses among"
    )
    islands: int = Field(
        4, ge=2, le=1024, description="grammars improved side by side in each generation"
    )


def check_task(corpus: Corpus, settings: Settings, is_helped: bool) -> None:
    """Refuse what cannot go together. Help is an oracle, or a grammar to start from."""
    if not any(example.valid for example in corpus.examples):
        raise EvogramError(f"{corpus.name} has no valid example to learn from")
    if settings.preset == "paper" and (is_helped or settings.noise):
        raise EvogramError("the paper preset takes no oracle, noise or grammar to start from")
