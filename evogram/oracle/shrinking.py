"""Cuts long seeds down to short valid texts, one for each pair of neighbouring tokens."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from evogram.lexical.brackets import Brackets, groups
from evogram.lexical.lexicon import Lexicon

EDGE = ""  # stands before the first token and after the last
SHORT = 8  # tokens with which a text is left as it is
LONGEST_SPAN = 400  # tokens around a pair in which cuts are looked for
PATIENCE = 12  # refused cuts after which a text counts as shrunk

Shrinking = Generator[str, bool]


class Piece(NamedTuple):
    kind: str
    text: str
    gap: str
    """What stands before it."""


class Shrinker:
    """Tries only cuts that leave token trigrams which some seed has, or bigrams failing those."""

    def __init__(self, lexicon: Lexicon, seeds: Sequence[str], brackets: Brackets) -> None:
        self._lexicon, self._brackets = lexicon, brackets
        self._seeds = [self._pieces(text) for text in seeds]
        self._grams = {
            tuple(kinds[at : at + size])
            for kinds in ([EDGE, EDGE, *(p.kind for p in seed), EDGE, EDGE] for seed in self._seeds)
            for size in (2, 3)
            for at in range(len(kinds) - size + 1)
        }
        self._refused: dict[tuple[str, ...], int] = {}
        self.found: list[str] = []

    def questions(self) -> Shrinking:
        """Yields texts and is sent their verdicts. The results gather in `found`."""
        shown: set[tuple[str, ...]] = set()
        for seed in self._seeds:
            for at, pair in enumerate(_pairs(seed)):
                if pair in shown:
                    continue
                short = seed
                if len(seed) > SHORT:
                    short = yield from self._shrink(seed, at, min(at + len(pair), len(seed)))
                shown.update([pair, *_pairs(short)])
                if len(short) < len(seed):
                    self.found.append(_text(short))

    def _shrink(
        self, pieces: list[Piece], start: int, end: int
    ) -> Generator[str, bool, list[Piece]]:
        """Remove all that can be removed around the pieces from `start` to `end`."""
        refused = 0
        while refused < PATIENCE:
            for cuts in self._cuts(pieces, start, end):
                joints = [self._joint(pieces, *cut) for cut in cuts]
                if any(self._refused.get(joint, 0) >= 2 for joint in joints):
                    continue
                rest = pieces
                for first, last in reversed(cuts):
                    rest = _without(rest, first, last)
                if (yield _text(rest)):
                    removed = sum(last - first for first, last in cuts if last <= start)
                    pieces, start, end = rest, start - removed, end - removed
                    for joint in joints:
                        self._refused[joint] = self._refused.get(joint, 0) - 1
                    break
                refused += 1
                if len(joints) == 1:
                    self._refused[joints[0]] = self._refused.get(joints[0], 0) + 1
                if refused == PATIENCE:
                    break
            else:
                break
        return pieces

    def _cuts(self, pieces: list[Piece], start: int, end: int) -> Iterator[list[tuple[int, int]]]:
        """Plausible removals, largest first: of all around a balanced span, or of one such span."""
        size, kinds = len(pieces), [EDGE, EDGE, *(piece.kind for piece in pieces), EDGE, EDGE]
        group = groups([piece.text for piece in pieces], self._brackets) or [0] * (size + 1)

        def joins(first: int, last: int) -> bool:
            a, b, c, d = *kinds[first : first + 2], *kinds[last + 2 : last + 4]
            return first == last or (
                (b, c) in self._grams and ((a, b, c) in self._grams or (b, c, d) in self._grams)
            )

        before = range(max(start - LONGEST_SPAN, 0), start + 1)
        after = range(end, min(end + LONGEST_SPAN, size) + 1)
        firsts = [first for first in before if joins(0, first)][-6:]
        lasts = [last for last in after if joins(last, size)][:6]
        options = [
            [cut for cut in ((0, first), (last, size)) if cut[0] < cut[1]]
            for first in firsts
            for last in lasts
            if group[first] == group[last] and last - first < size
        ]
        for side in (sorted({0, *before}), sorted({*after, size})):
            by_group: dict[int, list[int]] = {}
            for at in side:
                by_group.setdefault(group[at], []).append(at)
            for places in by_group.values():
                places = places if len(places) <= 60 else places[:30] + places[-30:]
                options += [[(a, b)] for a in places for b in places if a < b and joins(a, b)]
        yield from sorted(options, key=lambda cuts: sum(first - last for first, last in cuts))

    @staticmethod
    def _joint(pieces: list[Piece], first: int, last: int) -> tuple[str, ...]:
        """The tokens at both ends of a cut, and whether it is a short one."""
        around = (first - 1, first, last - 1, last)
        return (
            *(pieces[at].kind if 0 <= at < len(pieces) else EDGE for at in around),
            str(min(last - first, 4)),
        )

    def _pieces(self, text: str) -> list[Piece]:
        lexer = self._lexicon.lexer
        if lexer is None:
            return [Piece(word, word, " ") for word in text.split()]
        pieces: list[Piece] = []
        done = 0
        for start, end in lexer.spans(text):
            token = text[start:end]
            if token != " " or end == len(text):  # as a token, a space would blind the trigrams
                pieces.append(Piece(self._lexicon.kind(token), token, text[done:start]))
                done = end
        return pieces


def _pairs(pieces: list[Piece]) -> list[tuple[str, ...]]:
    kinds = [piece.kind for piece in pieces]
    return [tuple(kinds[at : at + 2]) for at in range(len(kinds) - 1)]


def _without(pieces: list[Piece], first: int, last: int) -> list[Piece]:
    """Of the two gaps at a cut, keep the one that belongs to the token that stays in place."""
    if last == len(pieces):
        return pieces[:first]
    follower = pieces[last]
    if not follower.gap or follower.text[0].isalnum() or pieces[first].kind == follower.kind:
        keeps_own = not follower.gap and not follower.text[0].isalnum()
        follower = follower._replace(gap="" if keeps_own else pieces[first].gap)
    return [*pieces[:first], follower, *pieces[last + 1 :]]


def _text(pieces: list[Piece]) -> str:
    return pieces[0].text + "".join(piece.gap + piece.text for piece in pieces[1:])
