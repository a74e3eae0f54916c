"""A folder of samples: one raw input a file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from evogram.corpus.examples import Example, Reading
from evogram.errors import InputError
from evogram.files import check_size, read_text

SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


def read_folder(folder: Path, encoding: str) -> Reading:
    paths = sorted(_sample_files(folder))
    check_size(folder, sum(path.stat().st_size for path in paths))
    return Reading([Example(read_text(path, encoding), True, str(path)) for path in paths], "text")


def _sample_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        folders[:] = filter(_is_visible, folders)
        yield from filter(Path.is_file, (Path(parent, name) for name in filter(_is_visible, files)))


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and not name.endswith("~") and name.lower() not in SYSTEM_FILES


def _refuse(error: OSError) -> None:
    raise InputError(error.filename, None, str(error.strerror).lower())
