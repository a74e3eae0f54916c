"""Drawing texts from a grammar."""

import random
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from evogram.errors import EvogramError
from evogram.grammar.analysis.graphs import cheapest
from evogram.grammar.analysis.plain import Plain, Production
from evogram.grammar.indentation import laid_out
from evogram.grammar.patterns import (
    PRINTABLE,
    SURROGATES,
    Chars,
    Choice,
    Concat,
    Pattern,
    Repeat,
    chars,
    first_chars,
    matches_empty,
    within,
)
from evogram.grammar.rules import Gaps, Literal, joint

USUAL_LIMIT = 1000
"""Tokens in a sample when no limit is given, unless even the shortest text needs half as many."""
LONGEST_SAMPLE = 1_000_000
FREE_ATTEMPTS = 4
STEPS_PER_TOKEN = 20
LEEWAY, EFFORT = 1.5, 25
"""A sample may be off its wanted length by this factor; so many times that length may be tried."""
ONE_MORE = 0.6
"""The chance that a repeat within a token goes on."""
UNUSUAL_CHARACTER = 0.03
WIDEST_OPTION = 5
"""An option weighs as much as it has first characters, up to this, so `0|[1-9]+` is seldom 0."""
_SELDOM_PRINTABLE = chars("\x00-\x1f\x7f-\x9f")


def spell(pattern: Pattern, rng: random.Random) -> str:
    """A short, non-empty string of the pattern, mostly printable ASCII and never a surrogate."""
    return _speller(pattern)(rng)


@lru_cache(1024)
def _speller(pattern: Pattern) -> Callable[[random.Random], str]:
    usable = within(pattern, ~SURROGATES)
    if not first_chars(usable):
        raise ValueError("the pattern has no string to spell")
    draw = _drawer(usable)

    def non_empty(rng: random.Random) -> str:
        while not (text := draw(rng)):
            pass
        return text

    return non_empty if matches_empty(usable) else draw


def _drawer(pattern: Pattern) -> Callable[[random.Random], str]:
    match pattern:
        case Chars():
            usual = "".join(pattern & PRINTABLE)
            others = pattern - _SELDOM_PRINTABLE if len(pattern) > 256 else pattern
            return lambda rng: (
                rng.choice(usual)
                if usual and rng.random() > UNUSUAL_CHARACTER
                else _any_character(others, rng)
            )
        case Concat(parts):
            draws = [_drawer(part) for part in parts]
            return lambda rng: "".join([draw(rng) for draw in draws])
        case Choice(options):
            draws = [_drawer(option) for option in options]
            sizes = (min(len(first_chars(option)), WIDEST_OPTION) or 1 for option in options)
            weighted = [draw for draw, size in zip(draws, sizes, strict=True) for _ in range(size)]
            return lambda rng: rng.choice(weighted)(rng)
        case Repeat(part, least, most):
            one = _drawer(part)
            return lambda rng: "".join([one(rng) for _ in range(_count(least, most, rng))])


def _any_character(members: Chars, rng: random.Random) -> str:
    """Favours the start of a large range, where the assigned characters are."""
    low, high = rng.choice(members.ranges)
    return chr(rng.randint(low, min(high, low + 1000)))


def _count(least: int, most: int | None, rng: random.Random) -> int:
    while least != most and rng.random() < ONE_MORE:
        least += 1
    return least


def join_tokens(tokens: Sequence[str], words: bool, gaps: Gaps | None) -> str:
    """The text of these tokens, with a gap wherever one is needed or usual."""
    if words or gaps is None or not tokens:
        return (" " if words else "").join(tokens)
    gap = _spacer(gaps)
    return tokens[0] + "".join(
        [gap(left[-1], right[0]) + right for left, right in pairwise(tokens)]
    )


@lru_cache(16)
def _spacer(gaps: Gaps) -> Callable[[str, str], str]:
    gap = plainest(gaps.filler)
    return lru_cache(1 << 16)(lambda left, right: gap * needs_gap(left, right, gaps))


def needs_gap(left: str, right: str, gaps: Gaps) -> bool:
    """Whether a sample has a gap between tokens that end and begin with these characters."""
    return (left in gaps.word_chars and right in gaps.word_chars) or (
        bool(gaps.spaced) and joint(left, right) in gaps.spaced
    )


@lru_cache(1024)
def plainest(pattern: Pattern) -> str:
    """A shortest non-empty string of the pattern; a space, if that is one."""
    match pattern:
        case Chars():
            return next((c for c in " \n" if c in pattern), next(iter(pattern), ""))
        case Concat(parts):
            needed = "".join(plainest(part) for part in parts if not matches_empty(part))
            return needed or plainest(Choice(parts))
        case Choice(options):
            texts = filter(None, map(plainest, options))
            return min(texts, key=lambda text: (len(text), text != " "), default="")
        case Repeat(part, least, _):
            return plainest(part) * max(least, 1)


class Sampler:
    def __init__(
        self, plain: Plain, words: bool, gaps: Gaps | None, indented: bool = False
    ) -> None:
        self.plain, self._words, self._gaps, self._indented = plain, words, gaps, indented
        start = plain.start
        sized = [
            (head, [s for s in body if s >= start], float(sum(s < start for s in body)))
            for head, body, _ in plain.productions
        ]
        best = cheapest(sized)
        self.shortest = {head: plain.productions[index] for head, (_, index) in best.items()}
        self.least = [1.0 if s < start else best.get(s, (0.0, 0))[0] for s in range(plain.size)]
        """The fewest tokens that each symbol derives."""
        self._bounds = [list(accumulate(p.probability for p in own)) for own in plain.alternatives]
        self._options = [
            [(p.body[::-1], self.growth(p)) for p in own] for own in plain.alternatives
        ]
        self._spellers = [
            t.text if isinstance(t, Literal) else _speller(t.usual or t.pattern)
            for t in plain.terminals
        ]

    def growth(self, production: Production) -> float:
        """How many more tokens a production needs than the shortest one of its head."""
        return sum(self.least[symbol] for symbol in production.body) - self.least[production.head]

    def slack(self, max_length: int | None) -> float:
        """The tokens that a text may have beyond those of the shortest."""
        if not self.plain.productions:
            raise EvogramError("the grammar accepts no text, so none can be generated")
        least = self.least[self.plain.start]
        limit = max(USUAL_LIMIT, 2 * least) if max_length is None else max_length
        if least > min(limit, LONGEST_SAMPLE):
            raise EvogramError(
                f"the grammar's shortest text has {least:,.0f} tokens, "
                f"over the limit of {min(limit, LONGEST_SAMPLE):,.0f}"
            )
        return limit - least

    def draw(self, rng: random.Random, slack: float, length: int = 0) -> str:
        """Draws again when a text outgrows the limit; the last attempt steers clear of it."""
        if length:
            return self.text(self._near(rng, slack, length), rng)
        for attempt in range(FREE_ATTEMPTS + 1):
            terminals = self._derive(rng, slack, steer=attempt == FREE_ATTEMPTS)
            if terminals is not None:
                break
        return self.text(terminals or (), rng)

    def _near(self, rng: random.Random, slack: float, length: int) -> list[int]:
        """The first derivation of about this length, or the nearest within a bounded effort."""
        slack, effort = min(slack, LEEWAY * length), float(EFFORT * length)
        longest: list[int] | None = None
        while effort > 0 and (longest is None or LEEWAY * len(longest) < length):
            terminals = self._derive(rng, slack, steer=False)
            effort -= slack if terminals is None else len(terminals) + 2
            if terminals is not None and len(terminals) >= len(longest or ()):
                longest = terminals
        return (self._derive(rng, slack, steer=True) or []) if longest is None else longest

    def text(self, terminals: Iterable[int], rng: random.Random) -> str:
        spellers = map(self._spellers.__getitem__, terminals)
        tokens = [one if isinstance(one, str) else one(rng) for one in spellers]
        text = join_tokens(tokens, self._words, self._gaps)
        return laid_out(text) if self._indented else text

    def _derive(self, rng: random.Random, slack: float, steer: bool) -> list[int] | None:
        start, terminals = self.plain.start, []
        steps = STEPS_PER_TOKEN * (slack + self.least[start]) + self.plain.size
        stack = [start]
        while stack:
            symbol = stack.pop()
            if symbol < start:
                terminals.append(symbol)
                continue
            bounds = self._bounds[symbol]
            chosen = bisect(bounds, rng.random(), 0, len(bounds) - 1)
            body, growth = self._options[symbol][chosen]
            steps -= 1
            if growth > slack or steps < 0:  # rules that add no token could go on for ever
                if not steer:
                    return None
                body, growth = self.shortest[symbol].body[::-1], 0
            slack -= growth
            stack += body
        return terminals
