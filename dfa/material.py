"""What a task needs to build its own merging engine, in any thread or on any machine."""

from __future__ import annotations

import threading
import uuid
from dataclasses import dataclass, field

from evogram.dfa.evidence import Evidence
from evogram.dfa.merging import Engine, new_engine
from evogram.dfa.strings import Array, Strings

_local = threading.local()


@dataclass(frozen=True)
class Material:
    strings: Strings
    evidence: Evidence
    halt: Array
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def engine(self) -> Engine:
        """Each thread keeps its last engine, in whatever state the last task left it."""
        if getattr(_local, "key", None) != self.key:
            release_engine()
            _local.engine = new_engine(self.strings, self.evidence, self.halt)
            _local.key = self.key
        engine: Engine = _local.engine
        return engine


def release_engine() -> None:
    _local.key = _local.engine = None
