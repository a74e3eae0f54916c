"""Reading and writing files, with errors that name the file and the cause."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evogram.errors import EvogramError, InputError
from evogram.limits import MAX_FILE_BYTES

PathLike = str | os.PathLike[str]
STANDARD_INPUT = "-"
CHUNK = 1 << 22


class NotText(InputError):
    """A file that is binary, or in another encoding."""


def source_name(path: PathLike) -> str:
    """How messages refer to a file."""
    return "standard input" if os.fspath(path) == STANDARD_INPUT else os.fspath(path)


def read_text(path: PathLike) -> str:
    """A UTF-8 file's text (`-` is standard input), with its line ends but no byte-order mark."""
    with opened(path) as file:
        return decoded(read_limited(file, path), path, "utf-8", "save it as UTF-8")


@contextmanager
def opened(path: PathLike) -> Iterator[BinaryIO]:
    try:
        if os.fspath(path) == STANDARD_INPUT:
            yield sys.stdin.buffer
        else:
            with Path(path).open("rb") as file:
                yield file
    except OSError as error:
        raise InputError(source_name(path), None, _cause(error)) from None


def read_limited(file: BinaryIO, path: PathLike) -> bytes:
    chunks = []
    while chunk := file.read(CHUNK):
        chunks.append(chunk)
        check_size(path, sum(map(len, chunks)))
    return b"".join(chunks)


def decoded(content: bytes, path: PathLike, encoding: str, remedy: str) -> str:
    try:
        text = content.decode(encoding)
    except LookupError:
        raise EvogramError(f"--encoding: '{encoding}' is not a known text encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise NotText(source_name(path), line, f"not {encoding.upper()} text; {remedy}") from None
    if "\0" in text:
        raise NotText(source_name(path), None, f"a binary file; if it is text, {remedy}")
    return text.removeprefix("\ufeff")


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
