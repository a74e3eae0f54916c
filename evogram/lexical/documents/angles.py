"""Tells angle brackets from comparisons, in formats that have both."""

from collections.abc import Iterable

from evogram.lexical.documents.keywords import is_keyword
from evogram.lexical.documents.scanner import NUMBER, TOUCHING, WORD, Token

OPEN, CLOSE = "a <", "a >"
INSIDE = {WORD, NUMBER, *",.:/?*&-[]", "::"}
USUAL_SHARE = 0.05  # of the files


def are_usual(documents: Iterable[list[Token]]) -> bool:
    having = [any(token.kind == OPEN for token in with_angles(tokens)) for tokens in documents]
    return sum(having) > 1 + USUAL_SHARE * len(having)


def with_angles(tokens: list[Token]) -> list[Token]:
    """They touch what they hold, which is names and a few signs. `>>` may close two."""
    marked, opened = list[Token](), list[int]()
    for at, token in enumerate(tokens):
        closed = len(token.kind) * (token.gap == TOUCHING and not token.kind.strip(">"))
        if 0 < closed <= len(opened):
            for k in range(closed):
                first = opened.pop()
                marked[first] = marked[first]._replace(kind=OPEN)
                marked.append(Token(CLOSE, ">", token.start + k, TOUCHING))
            continue
        if token.kind == "<" and at + 1 < len(tokens) and tokens[at + 1].gap == TOUCHING:
            opened.append(len(marked))
        elif token.kind not in INSIDE and not is_keyword(token.kind):
            opened.clear()
        marked.append(token)
    return marked
