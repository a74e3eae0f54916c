"""The ways in which people write labels, and name the fields of their files."""

from __future__ import annotations

from evogram.corpus.examples import excerpt
from evogram.errors import InputError

TEXT_NAMES = ("text", "sentence", "string", "input", "symbols", "sequence", "trace", "example")
LABEL_NAMES = ("label", "valid", "accepted", "accept", "class")
LABELS: dict[str, bool | None] = {
    **dict.fromkeys(("1", "+1", "1.0", "+", "true", "yes", "valid", "positive"), True),
    **dict.fromkeys(("0", "0.0", "-", "false", "no", "invalid", "negative"), False),
    **dict.fromkeys(("-1", "?"), None),
}


def read_label(written: str, source: str, line: int) -> bool | None:
    try:
        return LABELS[written.strip().lower()]
    except KeyError:
        cause = f"{excerpt(written)} is no label; use 1/0, +/-, true/false or yes/no, or ?"
        raise InputError(source, line, cause) from None
