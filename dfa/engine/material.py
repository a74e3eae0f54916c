"""What a task needs to build its own merging engine, in any thread or on any machine."""

import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from evogram.dfa.engine.evidence import Evidence
from evogram.dfa.engine.merging import Engine
from evogram.dfa.engine.prefix_tree import new_engine
from evogram.dfa.engine.strings import Array, Strings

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

    def scratch[Scratch](self, make: Callable[[Engine], Scratch]) -> Scratch:
        """A method's own arrays, which are kept as long as the engine."""
        engine = self.engine
        if _local.scratch is None:
            _local.scratch = make(engine)
        scratch: Scratch = _local.scratch
        return scratch


def release_engine() -> None:
    _local.key = _local.engine = _local.scratch = None
