"""A search's state on disk, as JSON, so that a long run survives being killed."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel

from evogram.errors import InputError
from evogram.files import write_atomically
from evogram.search import Checkpoint

VERSION = 1


class _Versioned(BaseModel):
    version: int


class Saved(_Versioned):
    version: int = VERSION
    owner: str
    """A digest of the examples and of the settings that decide the result."""
    seconds: float
    steps: list[tuple[int, dict[str, float]]]
    search: Checkpoint


def save_checkpoint(path: Path, saved: Saved) -> None:
    content = saved.model_dump()
    write_atomically(path, json.dumps({"checksum": _checksum(content), **content}))


def load_checkpoint(path: Path, owner: str) -> Saved | None:
    """Read a checkpoint, if there is one. One from another run is refused, never replaced."""
    if not path.exists():
        return None
    try:
        content = json.loads(path.read_bytes())
        newer = _Versioned.model_validate(content).version > VERSION
        intact = not newer and content.pop("checksum", None) == _checksum(content)
        saved = Saved.model_validate(content) if intact else None
    except (ValueError, RecursionError):
        newer, saved = False, None
    if newer:
        raise InputError(path, None, "this checkpoint is from a newer evogram")
    if saved is None:
        raise InputError(path, None, "not a checkpoint, or damaged; delete it to start afresh")
    if saved.owner != owner:
        raise InputError(path, None, "this checkpoint belongs to other examples or settings")
    return saved


def _checksum(content: object) -> str:
    """Kernels do not check their indices, so a damaged state must never reach them."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
