"""A search's state on disk, as JSON, so that a long run survives being killed."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evogram.errors import InputError
from evogram.files import write_atomically
from evogram.search import Checkpoint, SearchSettings
from evogram.tracking.subject import Subject

VERSION = 2
BUDGETS = {"seconds", "generations", "workers"}
"""Settings that may change between a checkpoint and its resumption."""
VERSION_1_DEFAULTS: dict[str, dict[str, object]] = {
    "cfg": {
        **{"seed": 0, "noise": 0, "preset": "default", "control": True, "maxparse": True},
        **{"population": None, "alternatives": None, "islands": 4},
        **{"oracle_timeout": 5, "oracle_budget": None, "oracle_encoding": "utf-8"},
    },
    "dfa": {
        **{"seed": 0, "noise": 0, "method": "default", "evidence": "auto"},
        **{"population": 64, "samples": 1, "switch": 8, "restarts": 2},
    },
}
"""Version 1 kept only a digest of its owner, with these settings in this order."""


class _Versioned(BaseModel):
    version: int


class Saved(_Versioned):
    version: int = VERSION
    owner: dict[str, Any]
    """By name, all that decides the result; see `owner_of`."""
    seconds: float
    steps: list[tuple[int, dict[str, float]]]
    search: Checkpoint


def owner_of(subject: Subject, settings: SearchSettings) -> dict[str, Any]:
    """Only settings that differ from their defaults, so that new ones need no migration."""
    chosen = settings.model_dump(mode="json", exclude=BUDGETS, exclude_defaults=True)
    params = {name: str(value) for name, value in subject.params.items()}
    return {"examples": subject.corpus.digest, **params, **chosen}


def save_checkpoint(path: Path, saved: Saved) -> None:
    content = saved.model_dump()
    write_atomically(path, json.dumps({"checksum": _checksum(content), **content}))


def load_checkpoint(path: Path, subject: Subject, settings: SearchSettings) -> Saved | None:
    """Read a checkpoint, if there is one. One from another run is refused, never replaced."""
    if not path.exists():
        return None
    try:
        content = json.loads(path.read_bytes())
        version = _Versioned.model_validate(content).version
        intact = version <= VERSION and content.pop("checksum", None) == _checksum(content)
        if intact and version == 1:
            content["owner"] = _migrated_owner(content["owner"], subject, settings)
        saved = Saved.model_validate(content) if intact else None
    except ValueError, RecursionError:
        version, saved = VERSION, None
    if version > VERSION:
        raise InputError(path, None, "this checkpoint is from a newer evogram")
    if saved is None:
        raise InputError(path, None, "not a checkpoint, or damaged; delete it to start afresh")
    owner = owner_of(subject, settings)
    if saved.owner != owner:
        differing = [
            name for name in saved.owner | owner if saved.owner.get(name) != owner.get(name)
        ]
        which = f" (it differs in {', '.join(differing)})" if saved.owner else ""
        raise InputError(
            path, None, f"this checkpoint belongs to other examples or settings{which}"
        )
    return saved


def _migrated_owner(digest: str, subject: Subject, settings: SearchSettings) -> dict[str, Any]:
    """This run, if it is the one with that digest; otherwise nothing is known."""
    defaults, given = VERSION_1_DEFAULTS[subject.task], settings.model_dump(exclude_unset=True)
    then = {name: given.get(name, default) for name, default in defaults.items()}
    deciding = subject.corpus.digest, {**subject.params, **subject.withheld}, then
    if hashlib.sha256(ascii(deciding).encode()).hexdigest() != digest:
        return {}
    known = {"examples", *subject.params, *defaults}
    return {name: value for name, value in owner_of(subject, settings).items() if name in known}


def _checksum(content: object) -> str:
    """Kernels do not check their indices, so a damaged state must never reach them."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
