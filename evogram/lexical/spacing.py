"""Whether whitespace is free in raw text, going by the examples alone, and how it is written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from evogram.grammar.patterns import chars, chars_of, choice
from evogram.grammar.rules import Gaps, joint
from evogram.lexical.classes import comment_patterns, word_letters
from evogram.lexical.lexer import Lexer

BLANKS, LINE_ENDS = " \t", "\r\n"
LOOSE_SHARE = 0.15  # of the texts, that must show spacing vary
KEYWORD_OR_OPERATOR = re.compile(r"\b[^\W\d_]{2,}\b|(?<= )[^\w\s()\[\]{}\"'`]{1,3}(?= )|[,;:]")
OPEN_ENDED = set(",;:{[(}>")  # a line break after one of these adds nothing


def _joints(lexer: Lexer, text: str) -> Iterator[tuple[str, str, str]]:
    """Each two neighbouring tokens that are not whitespace, and what lies between them."""
    spans = [(start, end) for start, end in lexer.spans(text) if not text[start:end].isspace()]
    for (start, end), (following, last) in pairwise(spans):
        yield text[start:end], text[end:following], text[following:last]


def free_whitespace(lexer: Lexer, texts: Sequence[str]) -> str:
    """Whitespace is free if like tokens are found at different distances."""
    gaps: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    padded = 0
    for text in texts:
        joints = list(_joints(lexer, text))
        padded += any(len(gap.strip(LINE_ENDS)) > 1 for _, gap, _ in joints)
        for left, gap, right in joints:
            gaps[left[-1:] if left[0] in "\"'" else left, joint(left, right)[1]][gap] += 1
    common = [seen for (left, right), seen in gaps.items() if seen.total() > 3]
    varied = sum(len({gap for gap in seen if "\n" not in gap}) > 1 for seen in common)
    if padded < LOOSE_SHARE * len(texts) and varied < 0.3 * max(len(common), 8):
        return ""
    return BLANKS + (LINE_ENDS if _lines_are_free(lexer, texts) else "")


def _lines_are_free(lexer: Lexer, texts: Sequence[str]) -> bool:
    """Line breaks are free if the tokens on either side could do without them."""
    if not any("\n" in text for text in texts):
        return False
    lexer = replace(lexer, free=BLANKS + LINE_ENDS)
    joints = [found for text in texts for found in _joints(lexer, text)]
    inline = {(left, right) for left, gap, right in joints if "\n" not in gap}
    needless = [
        left[-1] in OPEN_ENDED or right in ")]}{<" or (left, right) in inline
        for left, gap, right in joints
        if "\n" in gap
    ]
    return sum(needless) >= 0.8 * len(needless)


def with_free(lexer: Lexer, free: str, texts: Sequence[str]) -> Lexer:
    """The lexer that skips `free`. Digits may touch a word if all that do so follow a keyword."""
    if not free:
        return replace(lexer, fused=_padded(lexer, texts))
    lexer = replace(lexer, free=free, whole_words=True, short_escapes=False)
    words = Counter(token for text in texts for token in lexer.tokens(text))
    mixed = [word for word in words if re.fullmatch(r"\w+", word)]
    mixed = [word for word in mixed if not (word.isalpha() or word.isdigit())]
    after_keywords = all(
        (found := re.fullmatch(r"([^\W\d_]{2,})[0-9]+", word)) and words[found[1]] >= 3
        for word in mixed
    )
    apart = {joint(left, right) for text in texts for left, _, right in _joints(lexer, text)}
    digits_may_touch = after_keywords and not apart & {"a0", "00", "0a"}
    return replace(lexer, whole_words=not digits_may_touch)


def _padded(lexer: Lexer, texts: Sequence[str]) -> tuple[str, ...]:
    """Give each space to a neighbour that always has one there, so that the search need not."""
    places: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for number, text in enumerate(texts):
        edges = {edge for span in lexer.spans(text) for edge in span}
        for found in KEYWORD_OR_OPERATOR.finditer(text):
            if edges.issuperset(found.span()):
                places[found[0]].append((number, *found.span()))
    offers = []
    for token, found_at in places.items():
        before = all(texts[n][start - 1 : start] == " " for n, start, _ in found_at)
        after = all(texts[n][end : end + 1] == " " for n, _, end in found_at)
        if (before or after) and len(found_at) >= (
            max(3, len(texts) // 12) if token.isalpha() else 1
        ):
            sides = [(n, start - 1) for n, start, _ in found_at if before]
            sides += [(n, end) for n, _, end in found_at if after]
            offers.append(
                (
                    -before - after,
                    token.isalpha(),
                    -len(sides),
                    " " * before + token + " " * after,
                    sides,
                )
            )
    padded: list[str] = []
    taken: set[tuple[int, int]] = set()
    for *_, token, sides in sorted(offers):
        if taken.isdisjoint(sides) and len(set(sides)) == len(sides):
            padded.append(token)
            taken.update(sides)
    return tuple(padded)


def fit_gaps(lexer: Lexer, texts: Sequence[str]) -> Gaps | None:
    """What a grammar needs to know of the lexer's free space."""
    if not lexer.free:
        return None
    line, block = comment_patterns(lexer)
    fillers = [chars_of(lexer.free), *block, *(line if "\n" in lexer.free else ())]
    letters = word_letters(token for text in texts for token in lexer.tokens(text))
    votes: Counter[str] = Counter()
    for text in texts:
        for left, gap, right in _joints(lexer, text):
            votes[joint(left, right)] += 1 if gap else -1
    return Gaps(
        choice(fillers),
        letters | chars("0-9_") if lexer.whole_words else letters,
        frozenset(where for where, vote in votes.items() if vote > 0),
    )
