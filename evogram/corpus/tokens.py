"""Tells sentences of words from raw text."""

import heapq
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable

from evogram.corpus.examples import Tokens

JUDGED_TEXTS = 500
MIXED_TEXTS, CODE_TEXTS = 0.15, 0.3
"""The shares of the texts that must have a mixed word, and a word that prose would not have."""
SINGLE_SHARE = 0.3
LONGEST_OPERATOR = 3
PROSE = re.compile(r"""["(]{0,2}(a+([-"]a+)*|(a\.)+|0+([.,:]0+)?a*)?"?\)?[.,:]*"?\)?|-+""")
"""The outline of a word with the punctuation that prose puts in and around it."""
_ALIKE = {"!": ".", "?": ".", "\u2026": ".", "\u0964": ".", ";": ",", "'": '"', "_": "a"}
_BY_CATEGORY = {"Nd": "0", "Pd": "-", "Pi": '"', "Pf": '"'}


def choose_tokens(texts: Iterable[str]) -> Tokens:
    """Raw text if words that are mixed with punctuation, like `2*(x`, occur and hardly repeat.

    Prose has such words too, but only with a few marks in their usual places.
    """
    distinct = {unicodedata.normalize("NFC", " ".join(text.split())) for text in texts}
    # A sample of fixed size, since anything repeats in a large corpus; hashing ignores line order.
    judged = heapq.nsmallest(JUDGED_TEXTS, distinct, key=lambda t: (zlib.crc32(t.encode()), t))
    lines = [text.split() for text in judged]
    counts = Counter(word for words in lines for word in words)
    table = {ord(char): _outline(char) for char in set().union(*counts)}
    outlines = {word: word.translate(table) for word in counts}
    mixed = {word for word, outline in outlines.items() if _is_mixed(outline)}
    code = {word for word, outline in outlines.items() if not _is_prose(outline)}

    def share(kind: set[str]) -> float:
        return sum(not kind.isdisjoint(words) for words in lines) / len(lines)

    varied = sum(counts[word] == 1 for word in mixed) >= SINGLE_SHARE * len(mixed)
    raw = varied and share(mixed) >= MIXED_TEXTS and share(code) >= CODE_TEXTS
    return "text" if raw else "words"


def _outline(char: str) -> str:
    """`a` for a letter, `0` for a digit, and one mark for all that are used alike."""
    category = unicodedata.category(char)
    return _ALIKE.get(char) or _BY_CATEGORY.get(category) or (char if category[0] in "PS" else "a")


def _is_mixed(outline: str) -> bool:
    marks = len(outline) - outline.count("a") - outline.count("0")
    return marks > 0 and (marks < len(outline) or marks > LONGEST_OPERATOR)


def _is_prose(outline: str) -> bool:
    return outline.isalnum() or (bool(PROSE.fullmatch(outline)) and "))" not in outline)
