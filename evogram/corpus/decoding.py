"""Users' files as text, however they were compressed and encoded."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from evogram.errors import InputError
from evogram.files import NotText, PathLike, decoded, opened, read_limited, source_name

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
WESTERN, ANY_BYTES = "windows-1252", "latin-1"
NOT_WESTERN = re.compile(rb"[\x80-\xff]{4}|[\xc2\xc3][\x80-\xbf]")
"""Words of another script, or UTF-8 with a flaw: Windows-1252 would make nonsense of them."""

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # It warns of empty files.


class Decoded(NamedTuple):
    text: str
    encoding: str
    size: int


def read_decoded(path: PathLike, encoding: str | None) -> Decoded:
    content = _decompressed(path)
    if encoding is None and content.isascii():
        encoding = "utf-8"
    elif encoding is None:
        from bs4.dammit import UnicodeDammit  # which is slow to import

        found = UnicodeDammit(content, user_encodings=["utf-8", WESTERN, ANY_BYTES])
        encoding = str(found.original_encoding)
        if encoding == ANY_BYTES or (encoding == WESTERN and NOT_WESTERN.search(content)):
            encoding = "utf-8"  # which says where the file goes wrong
    text = decoded(content, path, encoding, "name its encoding with --encoding")
    return Decoded(text, encoding, len(content))


def extension(path: PathLike) -> str:
    """That of the file's content: `.csv` for `a.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return name.with_suffix("").suffix if name.suffix in COMPRESSED else name.suffix


def _decompressed(path: PathLike) -> bytes:
    from xopen import xopen

    with opened(path) as file:
        try:
            return read_limited(xopen(file, "rb", threads=0), path)
        except InputError, MemoryError:
            raise
        except Exception as error:  # Each decompressor has errors of its own.
            raise NotText(source_name(path), None, f"cannot be unpacked: {error}") from None
