"""What is recorded of a run, as plain JSON values, so that it can cross processes and machines."""

from typing import Literal, Protocol, TypedDict

Task = Literal["cfg", "dfa"]


class Opening(TypedDict):
    experiment: str
    name: str
    time: float
    params: dict[str, str]
    tags: dict[str, str]
    dataset: str
    digest: str


class Step(TypedDict):
    step: int
    time: float
    metrics: dict[str, float]


class Closing(TypedDict):
    status: Literal["FINISHED", "KILLED", "FAILED"]
    last: Step
    tags: dict[str, str]
    files: dict[str, str]
    """The result, by file name. The model's JSON comes first."""
    previews: dict[str, str]
    """Further artifacts, in formats that the MLflow UI shows."""


class Record(TypedDict):
    opening: Opening
    steps: list[Step]
    closing: Closing


class Recorder(Protocol):
    """Takes a run's events. It never makes the search wait, and never raises."""

    def open(self, opening: Opening) -> None: ...

    def step(self, step: Step) -> None: ...

    def close(self, closing: Closing) -> str | None:
        """Finish the record, and return its MLflow run id if it has one."""


class MemoryRecorder:
    """Keeps the record, for a worker that hands it to the one process that writes the store."""

    record: Record

    def open(self, opening: Opening) -> None:
        self._opening = opening
        self._steps: list[Step] = []

    def step(self, step: Step) -> None:
        self._steps.append(step)

    def close(self, closing: Closing) -> None:
        self.record = Record(opening=self._opening, steps=self._steps, closing=closing)
