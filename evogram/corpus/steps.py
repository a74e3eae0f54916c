"""A step of an input/output trace, as one word: `input/output`.

Whitespace and `%` in either part, and `/` in the input, are escaped as in a URL.
"""

import re
from urllib.parse import quote

_SPECIAL = "%/" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_IN_INPUT = {ord(char): quote(char, safe="") for char in _SPECIAL}
_IN_OUTPUT = _IN_INPUT | {ord("/"): "/"}
_MEANINGS = {escape: chr(code) for code, escape in _IN_INPUT.items()}
_ESCAPE = re.compile("|".join(_MEANINGS))


def join_step(given: str, output: str) -> str:
    return f"{given.translate(_IN_INPUT)}/{output.translate(_IN_OUTPUT)}"


def split_step(word: str) -> tuple[str, str]:
    given, _, output = word.partition("/")
    return _unescaped(given), _unescaped(output)


def is_step(word: str) -> bool:
    """An output may be empty, but an input may not."""
    return word.find("/") > 0


def _unescaped(part: str) -> str:
    return _ESCAPE.sub(lambda escape: _MEANINGS[escape[0]], part)
