"""The options of reading, and the error that asks for one of them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evogram.errors import InputError

NO_COLUMN = "none"


def _option(meaning: str, metavar: str) -> Any:
    return field(default=None, metadata={"help": meaning, "metavar": metavar})


@dataclass(frozen=True)
class ReadingOptions:
    """Keywords of `read_corpus`. Each is also an option of the commands and a key of sweeps."""

    format: str | None = _option("the files' format, if it is not to be detected", "NAME")
    encoding: str | None = _option("the files' encoding, if it is not to be detected", "NAME")
    tags: bool = field(
        default=False,
        metadata={"help": "read a treebank's tags, not its words", "action": "store_true"},
    )
    text_column: str | None = _option("the column or JSON key of the examples or events", "NAME")
    label_column: str | None = _option(f"that of the labels, or '{NO_COLUMN}'", "NAME")
    trace_column: str | None = _option(f"that which groups rows, or '{NO_COLUMN}'", "NAME")
    valid_label: str | None = _option("the label of valid examples; others are invalid", "VALUE")

    @property
    def columns(self) -> list[str]:
        """The names or numbers of the columns that are asked for."""
        given = (self.text_column, self.label_column, self.trace_column)
        return [str(name) for name in given if name not in (None, NO_COLUMN)]


def flags(**options: str) -> str:
    """Options as they are typed."""
    return " ".join(f"--{k.replace('_', '-')} {shlex.quote(v)}" for k, v in options.items())


class Ambiguous(InputError):
    """A file that has several sensible readings."""

    @classmethod
    def between(
        cls, source: str, line: int | None, doubt: str, readings: Mapping[str, str]
    ) -> Ambiguous:
        """`readings` gives the options that pick each."""
        choices = "".join(f"\n  {options}: {meaning}" for meaning, options in readings.items())
        return cls(source, line, f"{doubt}. Choose one:{choices}")


AS_LINES = {"each line is an example as it stands": flags(format="lines")}
AS_WHOLE = {"the whole file is one example": flags(format="whole")}
