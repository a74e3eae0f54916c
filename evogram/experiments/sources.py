"""The keys of a config that say what is learned from, as opposed to how."""

from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evogram.corpus import Tokens
from evogram.dfa.problems import MOST_STATES, count_strings
from evogram.search import SearchSettings
from evogram.tracking.record import Task


class Generated(NamedTuple):
    """A random problem by the Abbadingo procedure. The worker that solves it also makes it."""

    states: int
    strings: int
    seed: int

    def params(self) -> dict[str, object]:
        density = f"{self.strings / count_strings(self.states):.3g}"
        sizes = {"states": self.states, "strings": self.strings, "density": density}
        return {"corpus": "generated", **sizes, "problem": self.seed}


class Inputs(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    corpus: str | None = None
    folder: str | None = None
    invalid: str | None = None
    test: str | None = None
    format: str | None = None
    tokens: Tokens | None = None
    encoding: str | None = None
    tags: bool = False
    text_column: str | None = None
    label_column: str | None = None
    trace_column: str | None = None
    valid_label: str | None = None

    def generated(self, seed: int) -> Generated | None:
        return None


class GrammarInputs(Inputs):
    corpus: str
    oracle: str | None = None
    start_from: str | None = None
    reference: str | None = None


class AutomatonInputs(Inputs):
    states: int | None = Field(None, ge=2, le=MOST_STATES)
    strings: int | None = Field(None, ge=1)
    density: float | None = Field(None, gt=0, lt=1)
    problem: int | None = Field(None, ge=0)
    """The seed of the generated problem, if it is not to be the run's."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = {name for name in ("corpus", "states", "strings", "density") if getattr(self, name)}
        if given not in ({"corpus"}, {"states", "strings"}, {"states", "density"}):
            raise ValueError("name either a corpus, or states with one of strings and density")
        if (made := self.generated(0)) and made.strings >= count_strings(made.states):
            raise ValueError(f"{made.strings:,} strings leave none to test {made.states} states on")
        return self

    def generated(self, seed: int) -> Generated | None:
        if self.states is None:
            return None
        strings = self.strings or max(1, round((self.density or 0) * count_strings(self.states)))
        return Generated(self.states, strings, seed if self.problem is None else self.problem)


INPUTS: dict[Task, type[Inputs]] = {"cfg": GrammarInputs, "dfa": AutomatonInputs}


def settings_model(task: Task) -> type[SearchSettings]:
    if task == "cfg":
        from evogram.learning import LearningSettings

        return LearningSettings
    from evogram.dfa.settings import Settings

    return Settings
