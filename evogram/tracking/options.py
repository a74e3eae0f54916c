"""How a run is driven and where its results go. None of this changes what it learns."""

import difflib
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evogram.errors import EvogramError
from evogram.search import Mapper
from evogram.tracking.record import Recorder


class SettingError(EvogramError, ValueError):
    """A setting that does not exist, or a value that it cannot have."""

    def __init__(self, cause: str, key: str | None = None) -> None:
        super().__init__(cause)
        self.key = key


@dataclass(frozen=True)
class Options:
    """The keywords that both learners take beside their settings."""

    track: bool = True
    runs: str | Path = "runs"
    """The folder of the MLflow store."""
    experiment: str | None = None
    name: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, str] = field(default_factory=dict)
    """Further parameters to record."""
    out: str | Path | None = None
    """A folder for the result's files."""
    keep: bool = False
    """Without `out`, write the files to a new folder under `runs`."""
    progress: bool = False
    """Show progress on standard error."""
    curve: bool = False
    """Also record the held-out F1 of generations 1, 2, 4 and so on. Sweeps do."""
    checkpoint: str | Path | None = None
    """A file that the search resumes from, and keeps up to date until it has finished."""
    mapper: Mapper | None = None
    stop: threading.Event | None = None
    """Set it to end the search early. If it is given, signals are left to the caller."""
    recorder: Recorder | None = None
    """Takes the run's record in place of MLflow."""


def configure[Model: BaseModel](
    model: type[Model], keywords: Mapping[str, Any]
) -> tuple[Model, Options]:
    """Split a learner's keywords into its validated settings and the run's options."""
    names = {option.name for option in fields(Options)}
    refuse_unknown(keywords, [*model.model_fields, *names])
    settings = validate(model, {k: v for k, v in keywords.items() if k not in names})
    return settings, Options(**{k: v for k, v in keywords.items() if k in names})


def validate[Model: BaseModel](model: type[Model], values: Mapping[str, Any]) -> Model:
    """Build a model, or say in one line what is wrong."""
    refuse_unknown(values, model.model_fields)
    try:
        return model(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not problem["loc"]:
            raise SettingError(cause) from None
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            raise SettingError(f"{name} is missing") from None
        raise SettingError(f"{name} cannot be {problem['input']!r}: {cause}", name) from None


def refuse_unknown(given: Iterable[str], known: Iterable[str], kind: str = "setting") -> None:
    """Raise for the first name that is not known, and name the nearest that is."""
    choices = sorted(known)
    for name in given:
        if name not in choices:
            nearest = difflib.get_close_matches(name.lower(), choices, n=1, cutoff=0.5)
            hint = f"did you mean {nearest[0]!r}?" if nearest else f"known: {', '.join(choices)}"
            cause = f"there is no {kind} {name!r}; {hint if choices else 'none exist'}"
            raise SettingError(cause, name)
