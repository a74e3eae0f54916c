"""Where results are written. No earlier result is lost."""

import itertools
import logging
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from evogram.errors import EvogramError, InputError
from evogram.files import write_atomically

log = logging.getLogger("evogram")


def slug(name: str) -> str:
    """A name as one harmless part of a path."""
    return re.sub(r"[^\w=.+-]+", "_", name).strip("._")[:60] or "run"


def require_writable(folder: Path) -> None:
    """Fail before the search, not after it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(folder, None, f"cannot write to this folder: {error.strerror}") from None


def new_folder(parent: Path, name: str) -> Path:
    """Create NAME-1, or the next that is free. Two runs at once get different folders."""
    parent.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count(1)
    while True:
        folder = parent / f"{slug(name)}-{next(numbers)}"
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def _keep_earlier(folder: Path, files: Mapping[str, str]) -> None:
    """Copy what would be replaced. Moving it would leave nothing, should the new files not fit."""
    earlier = {name: (folder / name).read_bytes() for name in files if (folder / name).is_file()}
    if any(content != files[name].encode(errors="replace") for name, content in earlier.items()):
        kept = new_folder(folder, "earlier")
        for name, content in earlier.items():
            write_atomically(kept / name, content)
        log.info("The earlier result is kept in %s", kept)


def _write_files(folder: Path, files: Mapping[str, str]) -> Path:
    _keep_earlier(folder, files)
    for name, text in files.items():
        write_atomically(folder / name, text)
    return folder


def save_result(files: Mapping[str, str], out: Path | None, runs: Path, name: str) -> Path | None:
    """Write the files to `out` or a new folder, else to a temporary one, and say where they are."""
    try:
        return _write_files(out or new_folder(runs / "results", name), files)
    except (OSError, EvogramError) as error:
        log.warning("cannot save the result where it belongs: %s", error)
    try:
        return _write_files(Path(tempfile.mkdtemp(prefix="evogram-")), files)
    except (OSError, EvogramError) as error:
        log.warning("cannot save it in a temporary folder either: %s", error)
        return None
