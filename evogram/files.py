"""Reading and writing files, with errors that name the file and the cause."""

from __future__ import annotations

import os
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from evogram.errors import EvogramError, InputError
from evogram.limits import MAX_FILE_BYTES

PathLike = str | os.PathLike[str]
STANDARD_INPUT = "-"


def source_name(path: PathLike) -> str:
    """How messages refer to a file."""
    return "standard input" if os.fspath(path) == STANDARD_INPUT else os.fspath(path)


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """A file's text (`-` is standard input), with its line ends but no byte-order mark."""
    source, content = source_name(path), _read_bytes(path)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise EvogramError(f"--encoding: '{encoding}' is not a known text encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"not {encoding.upper()} text; if it is text, name its encoding with --encoding"
        raise InputError(source, line, cause) from None
    if "\0" in text:
        raise InputError(
            source, None, "a binary file; if it is text, name its encoding with --encoding"
        )
    return text.removeprefix("\ufeff")


def _read_bytes(path: PathLike) -> bytes:
    try:
        if os.fspath(path) == STANDARD_INPUT:
            content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                size = os.fstat(file.fileno()).st_size  # 0 for a pipe
                check_size(path, size)
                content = file.read(size or MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(source_name(path), None, _cause(error)) from None
    check_size(path, len(content))
    return content


def check_size(path: PathLike, size: int) -> None:
    if size > MAX_FILE_BYTES:
        cause = f"larger than the limit of {MAX_FILE_BYTES // 10**6} MB"
        raise InputError(source_name(path), None, cause)


def split_lines(text: str) -> list[str]:
    """Split at Unix, Windows and old Mac line ends only, unlike `str.splitlines`."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write the whole file or leave it as it was. Missing folders are made."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    encoded = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(encoded)  # a device or a pipe must not be replaced
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(encoded)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise EvogramError(f"cannot write {os.fspath(path)}: {_cause(error)}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
