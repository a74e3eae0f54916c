"""Finds the line breaks that a format needs. Each becomes a token; the others stay gaps."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from evogram.lexical.documents.fitting import Check, culprits
from evogram.lexical.documents.keywords import Documents
from evogram.lexical.documents.scanner import BROKEN, LINE_END, TAIL, TOUCHING, Token

Context = tuple[str, str, str]
"""The bracket that a break is in, and the kinds of token before and behind it."""


@dataclass
class LineEnds:
    needed: set[Context] = field(default_factory=set)
    needless: set[Context] = field(default_factory=set)

    def marked(self, text: str, tokens: list[Token]) -> list[Token]:
        lefts, rights = ({(one[0], one[side]) for one in self.needed} for side in (1, 2))
        marked, done = list[Token](), 0
        for at, context in _breaks(text, tokens):
            bracket, left, right = context
            is_likely = (bracket, left) in lefts and (bracket, right) in rights
            if left == TAIL or (is_likely and context not in self.needless):
                end = text.index("\n", tokens[at - 1].start + len(tokens[at - 1].text))
                marked += *tokens[done:at], Token(LINE_END, "\n", end, TOUCHING)
                done = at
        return marked + tokens[done:]


def find_line_ends(documents: Documents, check: Check) -> LineEnds:
    """Join all of a file's lines at once, and halve the set of contexts where that is refused."""
    found = LineEnds()
    for text, tokens in documents:
        breaks = {at: one for at, one in _breaks(text, tokens) if one[1] != TAIL}
        contexts = sorted(set(breaks.values()) - found.needed)

        def may_join(some: Container[Context]) -> bool:
            return check(_written(tokens, {at for at, one in breaks.items() if one in some}))  # noqa: B023

        if contexts and not may_join(contexts) and may_join(()):
            found.needed.update(culprits(contexts, may_join))
        found.needless = found.needless.union(contexts) - found.needed
    return found


def _breaks(text: str, tokens: list[Token]) -> Iterator[tuple[int, Context]]:
    """Each by the token behind it, which at the file's end is none."""
    opened = [""]
    for at, token in enumerate(tokens, 1):
        if token.kind in ("(", "[", "{"):
            opened.append(token.kind)
        elif token.kind in (")", "]", "}") and opened[1:]:
            opened.pop()
        if at == len(tokens):
            is_broken, following = "\n" in text[token.start + len(token.text) :], ""
        else:
            is_broken, following = tokens[at].gap >= BROKEN, tokens[at].kind
        if is_broken and token.kind != LINE_END:
            yield at, (opened[-1], token.kind, following)


def _written(tokens: list[Token], joined: Container[int]) -> str:
    """Without comments, and with a space for some of the line breaks."""
    pieces: list[str] = []
    for at, token in enumerate(tokens):
        is_broken = token.gap >= BROKEN and at not in joined
        pieces += "\n" if is_broken else " " * (token.gap > TOUCHING), token.text
    return "".join(pieces) + "\n" * (len(tokens) not in joined)
