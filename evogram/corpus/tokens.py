"""Tells sentences of words from raw text."""

from __future__ import annotations

import heapq
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable

from evogram.corpus.examples import Tokens

JUDGED_TEXTS = 500
MIXED_USES, MIXED_WORDS = 0.2, 0.4
"""In prose, smaller shares of the running and of the distinct words have punctuation attached."""
SINGLE_SHARE = 0.3
LONGEST_OPERATOR = 3


def choose_tokens(texts: Iterable[str]) -> Tokens:
    """Raw text if many words are mixed with punctuation, like `2*(x`, and those hardly repeat."""
    distinct = {unicodedata.normalize("NFC", " ".join(text.split())) for text in texts}
    # A sample of fixed size, since anything repeats in a large corpus; hashing ignores line order.
    judged = heapq.nsmallest(JUDGED_TEXTS, distinct, key=lambda t: (zlib.crc32(t.encode()), t))
    counts = Counter(word for text in judged for word in text.split())
    mixed = [count for word, count in counts.items() if _is_mixed(word)]
    common = sum(mixed) > MIXED_USES * counts.total() or len(mixed) > MIXED_WORDS * len(counts)
    return "text" if common and mixed.count(1) >= SINGLE_SHARE * len(mixed) else "words"


def _is_mixed(word: str) -> bool:
    marks = sum(char != "_" and unicodedata.category(char)[0] in "PS" for char in word)
    return marks > 0 and (marks < len(word) or marks > LONGEST_OPERATOR)
