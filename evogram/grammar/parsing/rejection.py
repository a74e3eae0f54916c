"""Why a text is not in the language."""

import re

from evogram.errors import EvogramError
from evogram.grammar.regex import escape, quoted

MOST_LISTED = 12
CONTEXT = 40


class Rejection(EvogramError, ValueError):
    """Parsing stopped at `offset`, where one of the `expected` had to come."""

    def __init__(self, text: str, offset: int, expected: tuple[str, ...]) -> None:
        super().__init__(text, offset, expected)
        self.text, self.offset, self.expected = text, offset, expected
        self.line = text.count("\n", 0, offset) + 1
        self.column = offset - text.rfind("\n", 0, offset)

    def __str__(self) -> str:
        word = re.match(r"\S+|.", self.text[self.offset : self.offset + CONTEXT], re.DOTALL)
        found = quoted(word[0]) if word else "end of input"
        place = f"line {self.line}, " if "\n" in self.text else ""
        listed = list(self.expected[:MOST_LISTED])
        if len(self.expected) > MOST_LISTED:
            listed.append(f"{len(self.expected) - MOST_LISTED:,} others")
        wanted = " or ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))
        advice = f"expected {wanted}" if wanted else "the grammar accepts no text"
        return f"unexpected {found} at {place}column {self.column}; {advice}"

    def context(self) -> str:
        """The line on which parsing stopped, and under it a caret."""
        before = self.text[max(self.offset - CONTEXT, 0) : self.offset].rpartition("\n")[2]
        after = self.text[self.offset : self.offset + CONTEXT].partition("\n")[0]
        before, after = ("".join(map(escape, part)) for part in (before, after))
        return f"{before}{after}\n{' ' * len(before)}^"
