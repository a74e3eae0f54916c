"""The parts of a grammar: symbols, rules, and what may stand between tokens."""

from dataclasses import dataclass

from evogram.grammar.patterns import SPACE, Chars, Pattern, exactly


@dataclass(frozen=True)
class Nonterminal:
    name: str


@dataclass(frozen=True)
class Literal:
    """A word or, in raw text, a non-empty string."""

    text: str


@dataclass(frozen=True)
class TokenClass:
    """Any string of a pattern, not only the longest. It never matches the empty string."""

    name: str
    pattern: Pattern
    usual: Pattern | None = None
    """The part of it that samples are drawn from, if not all."""


Terminal = Literal | TokenClass
Symbol = Nonterminal | Terminal


@dataclass(frozen=True)
class Item:
    """A symbol in a rule: `x?` if it may be skipped, `x+` if it may repeat, `x*` if both."""

    symbol: Symbol
    skip: float = 0.0
    """The probability that it is left out."""
    repeat: float = 0.0
    """The probability of one more after each occurrence."""


@dataclass(frozen=True)
class Rule:
    head: str
    body: tuple[Item, ...]
    weight: float = 1.0
    """Its probability, relative to the other rules of its head."""


@dataclass(frozen=True)
class Gaps:
    """Free space in raw text: any number of `filler` strings before, between and after tokens."""

    filler: Pattern
    """One whitespace character, or one comment."""
    word_chars: Chars
    """Two tokens may not touch where both have one of these characters."""
    spaced: frozenset[str] = frozenset()
    """The joints (see `joint`) at which samples have a space though none is needed."""


def joint(left: str, right: str) -> str:
    """Where two tokens meet, as two characters, with `a` for any letter and `0` for any digit."""
    return "".join("a" if c.isalpha() else "0" if c.isdigit() else c for c in (left[-1], right[0]))


BETWEEN_WORDS = Gaps(SPACE, ~SPACE)
"""What splitting at whitespace means, said as gaps."""


def pattern_of(terminal: Terminal) -> Pattern:
    return exactly(terminal.text) if isinstance(terminal, Literal) else terminal.pattern


def is_group(name: str) -> bool:
    """Whether a rule only holds items together: as in Lark, it makes no node in a parse tree."""
    return name.startswith("_")
