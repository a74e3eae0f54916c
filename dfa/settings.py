"""The settings of automaton learning."""

from typing import Literal, Self

from pydantic import Field, model_validator

from evogram.search import SearchSettings


class Settings(SearchSettings):
    """Settings of `evogram.dfa.learn`."""

    method: Literal["default", "tb", "edsm", "sage"] = Field(
        "default", description="'tb', 'edsm' and 'sage' follow Juillé and Pollack"
    )
    evidence: Literal["auto", "labels", "frequencies", "outputs"] = Field(
        "auto", description="what counts in favour of a merge; 'outputs' learns a Mealy machine"
    )
    population: int = Field(64, ge=2, le=1_000_000, description="sage: processing elements")
    samples: int = Field(1, ge=1, le=1000, description="sage: score by the best of this many")
    switch: int = Field(
        8, ge=0, description="sage: use the evidence heuristic from this many states on; 0: never"
    )
    restarts: int = Field(
        2, ge=0, description="sage: end after this many restarts in a row that gain nothing"
    )

    @model_validator(mode="after")
    def _suits_the_method(self) -> Self:
        if self.method != "default" and (self.noise or self.evidence == "frequencies"):
            raise ValueError("only the default method takes noise, or frequencies as evidence")
        return self
