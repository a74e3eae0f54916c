"""Comments and strings: stretches of free text between two marks."""

import re
from typing import NamedTuple


class Region(NamedTuple):
    opener: str
    closer: str = ""
    """None for a comment that the line's end closes."""
    escapes: bool = False
    multiline: bool = True
    prefixes: tuple[str, ...] = ()
    """Letters that may stand before the opener, as in `r"..."`."""
    after: str = ""
    """If the opener is an operator too, the signs behind which it is not."""

    def scanned(self) -> str:
        signs = f"[{re.escape(self.after)}]"
        return f"(?:(?<={signs})|(?<={signs} ))" * bool(self.after) + self.regex()

    def regex(self, escape: str = r"[\s\S]", barred: str = "") -> str:
        """It has no lazy repeat, so it means the same to `re` and as a token class.

        A closer is a run of one character, perhaps with another behind it.
        """
        opener = re.escape(self.opener)
        if self.prefixes:
            opener = f"(?:{'|'.join(self.prefixes)})?{opener}"
        if not self.closer:
            return rf"{opener}[^\n]*"
        last = self.closer.lstrip(self.closer[0])
        lead, run = re.escape(self.closer[0]), len(self.closer) - len(last)
        barred = re.escape(barred) + r"\\" * self.escapes + r"\n" * (not self.multiline)
        # In a pattern, a set of characters may hold the closer.
        barred, sets = (rf"{barred}\[", r"|\[(?:[^\]\\\n]|\\.)*\]") if self.after else (barred, "")
        plain = f"[^{lead}{barred}]{sets}" + (
            rf"|\\(?:{escape})" if self.escapes and escape else ""
        )
        inside = f"{lead}{{0,{run - 1}}}(?:{plain})" if run > 1 else plain
        if not last:
            return f"{opener}(?:{inside})*{re.escape(self.closer)}"
        leads, last = f"{lead}{{{run},}}", re.escape(last)
        return f"{opener}(?:{inside}|{leads}[^{lead}{last}{barred}])*{leads}{last}"


COMMENTS = (
    *map(Region, ("--[[", "--[=", "#[[", "#[=", "<!--", "/*", "(*", "{#", "{-", "#|", "#="),
                 ("]]", "=]", "]]", "=]", "-->", "*/", "*)", "#}", "-}", "|#", "=#"), strict=True),
    *map(Region, ("//", "--", "#", ";", "%", "!")),
)  # fmt: skip
"""The marks that are in common use. They are only candidates: the files decide."""
QUOTES = (
    *(Region(mark * 3, mark * 3, escapes=True) for mark in "\"'"),
    *(Region(mark, mark, escapes=True, multiline=False) for mark in "\"'`"),
)
LONG_QUOTES = (
    Region("<![CDATA[", "]]>"),
    Region("[[", "]]"),
    Region("$$", "$$"),
    Region("/", "/", escapes=True, multiline=False, after="(,=:[!&|?>"),
)
TAGS = (("{%", "%}"), ("{{", "}}"), ("<%", "%>"), ("<?", "?>"), ("<", ">"))
"""Pairs that may set code off from running text."""
