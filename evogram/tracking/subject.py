"""What a run learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from evogram.corpus.examples import Corpus
from evogram.tracking.record import Task


@dataclass(frozen=True)
class Subject:
    task: Task
    corpus: Corpus
    params: Mapping[str, object] = field(default_factory=dict)
    """Whatever decides the result beside the examples and the settings."""
    withheld: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What some of the `params` stand for. It may hold passwords, and is never stored."""
