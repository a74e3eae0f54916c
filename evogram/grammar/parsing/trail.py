"""The columns along one text, from which its variants are read without beginning again."""

from functools import cache
from typing import Any

from evogram.grammar.parsing.dense import DenseRecogniser
from evogram.grammar.parsing.reading import Engine, Reader
from evogram.grammar.parsing.recogniser import Overgrown


class Trail:
    def __init__(self, reader: Reader, text: str) -> None:
        self._reader, self.text = reader, text
        self._engine: Engine[Any] = reader.shared
        self.columns: dict[int, Any] = {}
        """By each offset at which a token could begin, in order."""
        try:
            stop = reader.feed(text, self._engine, None, self.columns)
        except Overgrown:
            self._engine = DenseRecogniser(reader.trie)
            stop = reader.feed(text, self._engine, None, self.columns)
        self.fault = stop.offset if stop else len(text) + 1
        """Where parsing stops; past the end if the text is accepted."""
        self.after, self._read_on = cache(self._after), cache(self._read)

    def reach(self, start: int, terminal: int | None, end: int, limit: int) -> int:
        """The fault if that terminal, or nothing, stood from `start` to `end`.

        Reading ends at `limit`.
        """
        try:
            return self._read_on(self.after(start, terminal), end, limit)
        except Overgrown:
            return start

    def _after(self, start: int, terminal: int | None) -> Any:
        column = self.columns[start]
        if terminal is None:
            return column
        return column.shifts.get(1 << terminal) or self._engine.shift(column, 1 << terminal)

    def _read(self, column: Any, offset: int, limit: int) -> int:
        rest = self.text[offset:limit]
        stop = self._reader.feed(rest, self._engine, column)
        return offset + (stop.offset if stop else len(rest) + 1)
