"""The settings of grammar evolution."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from evogram.corpus import Corpus
from evogram.errors import EvogramError
from evogram.evolve.plugins import Plugin
from evogram.search import SearchSettings

PRESETS: dict[str, dict[str, float]] = {
    "default": {
        **{"population": 6, "alternatives": 8, "tournament": 2, "retrain_every": 4},
        **{"crossover_rate": 0.8, "mutation_rate": 0.0, "prior_weight": 0.6},
    },
    "paper": {
        **{"population": 100, "alternatives": 2, "tournament": 3, "retrain_every": 30},
        **{"crossover_rate": 0.8, "mutation_rate": 0.1},
        **{"new_depth": 3, "crossed_depth": 4, "mutant_depth": 2},
    },
}
"""What each preset takes for a setting that is None. It has no use for those that it lacks."""
PRIOR_WEIGHT_WITH_ORACLE = 1.2  # an oracle refutes a grammar that is too simple
PLUGINS = ("select", "mate", "mutate", "evaluate", "classifier")
FOR_SENTENCES = (
    *PLUGINS,
    *("evaluations", "crossover_control", "mutation_control", "mutation_rate"),
    *("retrain_every", "prior_weight"),
)
"""The learner of whole files does not take these."""


class Settings(SearchSettings):
    """Settings of `evogram.learn`. A value of None leaves the choice to the preset."""

    preset: Literal["default", "paper"] = Field(
        "default", description="'paper' follows Korkmaz and Üçoluk"
    )
    evaluations: int | None = Field(
        None, ge=1, description="stop after the generation that brings the evaluations to this many"
    )
    control: bool = Field(True, description="let decision trees choose among alternatives")
    crossover_control: bool = Field(True, description="the tree that chooses among crossovers")
    mutation_control: bool = Field(True, description="the tree that chooses among mutants")
    maxparse: bool = Field(True, description="credit partial parses, not only whole ones")
    crossover_rate: float | None = Field(
        None, ge=0, le=1, description="share of the offspring that are made by crossover"
    )
    mutation_rate: float | None = Field(
        None, ge=0, le=1, description="share of mutants (paper), or of children that are mutated"
    )
    population: int | None = Field(None, ge=2, le=100_000, description="grammars kept")
    tournament: int | None = Field(None, ge=1, le=1000, description="grammars in a tournament")
    alternatives: int | None = Field(
        None, ge=1, le=64, description="alternatives that the control module chooses among"
    )
    retrain_every: int | None = Field(
        None, ge=1, description="generations between two trainings of the control module"
    )
    prior_weight: float | None = Field(
        None, gt=0, le=100, description="what a bit of grammar costs, in bits of data"
    )
    new_depth: int | None = Field(None, ge=1, le=8, description="of the paper's first trees")
    crossed_depth: int | None = Field(None, ge=1, le=8, description="of the paper's offspring")
    mutant_depth: int | None = Field(None, ge=0, le=8, description="of the paper's new subtrees")
    islands: int = Field(
        4, ge=2, le=1024, description="grammars improved side by side in each generation"
    )
    select: Plugin | None = Field(None, description="your selection: (individuals, k)")
    mate: Plugin | None = Field(None, description="your crossover: (tree, tree)")
    mutate: Plugin | None = Field(None, description="your mutation: (tree)")
    evaluate: Plugin | None = Field(None, description="your fitness, lower is better: (candidate)")
    classifier: Plugin | None = Field(None, description="a scikit-learn classifier, for the trees")

    @field_validator("select", "mate", "mutate", "evaluate")
    @classmethod
    def _is_callable(cls, plugin: Plugin | None) -> Plugin | None:
        if plugin and not callable(plugin.target):
            raise ValueError("it should be a function")
        return plugin

    @field_validator("classifier")
    @classmethod
    def _is_classifier(cls, plugin: Plugin | None) -> Plugin | None:
        if plugin and not all(hasattr(plugin.target, name) for name in ("fit", "get_params")):
            raise ValueError("it should be a scikit-learn classifier, or the class of one")
        return plugin

    @model_validator(mode="after")
    def _suits_the_preset(self) -> Self:
        foreign = set[str]().union(*PRESETS.values()).difference(PRESETS[self.preset])
        if given := sorted(name for name in foreign if getattr(self, name) is not None):
            raise ValueError(f"the {self.preset} preset has no use for {given[0]}")
        rates = (self.crossover_rate or 0) + (self.mutation_rate or 0)
        if self.preset == "paper" and rates > 1 + 1e-9:
            raise ValueError("in the paper preset, crossover_rate and mutation_rate share 1")
        return self

    def used(self, has_oracle: bool = False) -> dict[str, Any]:
        """The values that the preset really takes for the settings that may be left to it."""
        usual = dict(PRESETS[self.preset])
        if self.preset == "paper":
            usual["crossover_rate"] = min(usual["crossover_rate"], 1 - (self.mutation_rate or 0))
            usual["mutation_rate"] = min(usual["mutation_rate"], 1 - (self.crossover_rate or 0))
        elif has_oracle:
            usual["prior_weight"] = PRIOR_WEIGHT_WITH_ORACLE
        return usual | self.model_dump(include=set(usual), exclude_none=True)


def check_task(corpus: Corpus, settings: Settings, is_helped: bool) -> None:
    """Refuse what cannot go together. Help is an oracle, or a grammar to start from."""
    if not any(example.valid for example in corpus.examples):
        raise EvogramError(f"{corpus.name} has no valid example to learn from")
    if settings.preset == "paper" and (is_helped or settings.noise):
        raise EvogramError("the paper preset takes no oracle, noise or grammar to start from")
