"""A local copy of each run's examples, so that it replays after the files have changed.

The copies stay in the runs folder: examples are never sent to a tracking server.
"""

import hashlib
import json
import logging
from pathlib import Path

from evogram.corpus.examples import Corpus, Example
from evogram.errors import EvogramError, InputError
from evogram.files import write_atomically
from evogram.tracking.folders import slug

log = logging.getLogger("evogram")

VERSION = 1


def keep_examples(runs: Path, corpus: Corpus) -> str:
    """Store the examples, unless they are there already, and return their key."""
    content = {
        "version": VERSION,
        "name": corpus.name,
        "tokens": corpus.tokens,
        "examples": [example[:2] for example in corpus.examples],
        "test": [example[:2] for example in corpus.test],
    }
    encoded = json.dumps(content).encode()
    key = _key(encoded)
    try:
        if not _path(runs, key).exists():
            write_atomically(_path(runs, key), encoded)
    except (OSError, EvogramError) as error:
        log.warning("this run cannot be replayed: %s", error)
    return key


def kept_examples(runs: Path, key: str) -> Corpus:
    path = _path(runs, key)
    if not path.exists():
        raise InputError(path, None, "missing; copy it from the runs folder that made the run")
    encoded = path.read_bytes()
    if _key(encoded) != key:
        raise InputError(path, None, "this copy of the run's examples is damaged")
    content = json.loads(encoded)
    if content["version"] > VERSION:
        raise InputError(path, None, "this copy of the run's examples is from a newer evogram")
    examples, test = (tuple(Example(*e) for e in content[part]) for part in ("examples", "test"))
    return Corpus(content["name"], content["tokens"], examples, test)


def _key(encoded: bytes) -> str:
    return hashlib.sha256(encoded).hexdigest()[:32]


def _path(runs: Path, key: str) -> Path:
    return runs / "inputs" / f"{slug(key)}.json"
