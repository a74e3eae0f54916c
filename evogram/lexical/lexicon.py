"""The terminals of a corpus, numbered for the chart, and where they match in a text."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_

import numpy as np

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, MOST_CLASSES, NONE
from evogram.corpus.examples import by_length
from evogram.grammar.matching import Matcher, bits_of
from evogram.grammar.patterns import Pattern
from evogram.grammar.rules import Literal, Terminal, TokenClass
from evogram.grammar.sampling import spell
from evogram.lexical.classes import candidate_classes, most_useful
from evogram.lexical.lexer import EDITION, Lexer
from evogram.lexical.spacing import fit_gaps
from evogram.lexical.spelling import Speller

OPERATOR = re.compile(r"[^\w\s()\[\]{}\"'`,;]{2,3}")
NAME, NUMBER = "a name", "a number"
MANY_LETTERS = 12  # with so many one-letter words, they are names
SHORTEST_NOTATION = len("0.0.0.0")
LONGEST_JOIN = 12  # tokens that one class may span

Match = tuple[int, int, int, int, str]
"""From and to which position; the literal or NONE; the classes as a mask; the text."""


@dataclass(frozen=True)
class Findings:
    """What an oracle has said about single tokens."""

    asked: bool = False
    keywords: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    """Words for which any other would do."""
    mixed: frozenset[str] = frozenset()
    """Words that are keywords in some places only."""
    escapes: Mapping[str, str] = field(default_factory=dict)
    """By quote, the characters that may follow a backslash."""
    reserved: frozenset[str] = frozenset()
    """Keywords that will not do as names. No class leaves them out, and no rule should try to."""
    takes_blanks: bool = False
    """Whitespace is not free, but may be added in some places."""


class Lexicon:
    """`lexer` is None for words. `given` are terminals that must exist, seen or not."""

    def __init__(
        self,
        texts: Sequence[str],
        lexer: Lexer | None,
        findings: Findings | None = None,
        given: Sequence[Terminal] = (),
        stand_ins: Mapping[str, str] | None = None,
        values: Mapping[str, TokenClass] | None = None,
        edition: int = EDITION,
    ) -> None:
        self.lexer, self.findings, self.edition = lexer, findings or Findings(), edition
        self._stand_ins = stand_ins or {}
        self.stood_for: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """For each stand-in, its words with their counts."""
        for text in texts if stand_ins else ():
            for word in text.split():
                if word in self._stand_ins:
                    self.stood_for[self._stand_ins[word]][word] += 1
        self.frequency = Counter(token for text in texts for token in set(self.tokens(text)))
        self._common = max(3, len(texts) // 40)
        self._few_letters = sum(len(t) == 1 and t.isalpha() for t in self.frequency) < MANY_LETTERS
        self.gaps = fit_gaps(lexer, texts) if lexer else None
        self.classes = [terminal for terminal in given if isinstance(terminal, TokenClass)]
        self.values = self._add_value_classes(values or {})
        """For each token that is data, the number of its class."""
        if lexer:
            self._add_fitting_classes(lexer, texts)
        self.matcher = Matcher([one.pattern for one in self.classes])
        self.speller = Speller(self.matcher, self.frequency if lexer else (), MOST_CLASSES)
        self.literals: list[str] = []
        self._numbers: dict[str, int] = {}
        self._prefixes: set[str] = set()
        self._joined = {terminal.text for terminal in given if isinstance(terminal, Literal)}
        for text in sorted(self._joined | set(self.frequency)):
            self.literal(text)

    def _add_value_classes(self, values: Mapping[str, TokenClass]) -> dict[str, int]:
        numbers = {one.pattern: k for k, one in enumerate(self.classes)}
        for one in dict.fromkeys(values.values()):
            if one.pattern not in numbers and len(self.classes) < MOST_CLASSES:
                numbers[one.pattern] = len(self.classes)
                self.classes.append(one)
        return {t: numbers[one.pattern] for t, one in values.items() if one.pattern in numbers}

    def _add_fitting_classes(self, lexer: Lexer, texts: Sequence[str]) -> None:
        text = "\n".join(texts)[:200_000]
        escapes, known = self.findings.escapes, {one.pattern for one in self.classes}
        named: dict[Pattern, TokenClass] = {}
        for one in candidate_classes(lexer, self.frequency, text, escapes, self.edition):
            if one.pattern not in known:
                named.setdefault(one.pattern, one)
        candidates, room = list(named.values()), max(MOST_CLASSES - len(self.classes), 0)
        if len(candidates) > room and self.edition > 1:
            candidates = most_useful(candidates, room, text[:20_000].splitlines(True), lexer)
        self.classes += candidates[:room]

    def tokens(self, text: str) -> list[str]:
        if self.lexer:
            return self.lexer.tokens(text)
        words = text.split()
        return (
            list(map(self._stand_ins.get, words, words, strict=True)) if self._stand_ins else words
        )

    def kind(self, token: str) -> str:
        """What a token is like: itself if it seems to have a role of its own, else its sort."""
        if token in self.values:
            return f"a {self.classes[self.values[token]].name}"
        if self.lexer is None or self.lexer.single or token in self.findings.keywords:
            return token
        if any(token[0] == text.opener for text in self.lexer.free_texts):
            return token[0] * 2
        if len(token) >= SHORTEST_NOTATION and (notation := self.lexer.notation_of(token)):
            return f"a {notation}"
        if token[0].isdigit():
            return NUMBER
        if token.isidentifier() and token != "_":
            common = self.frequency[token] >= self._common and (len(token) > 1 or self._few_letters)
            foreign = self.findings.asked and token not in self.frequency
            if token in self.findings.names or foreign:
                return NAME
            return token if common or token in self.findings.mixed else NAME
        return (
            token[0] * 2
            if len(token) > 2 and not OPERATOR.fullmatch(token) and token not in self.lexer.fused
            else token
        )

    @cached_property
    def obvious_classes(self) -> dict[str, int]:
        """For each sort of token, the class that spells them all in the fewest bits."""
        sorts = defaultdict(list)
        for token in self.frequency:
            if (kind := self.kind(token)) != token:
                sorts[kind].append(token)
        found = {kind: self._cheapest_class(tokens[:500]) for kind, tokens in sorts.items()}
        return found | {self.kind(token): index for token, index in self.values.items()}

    def _cheapest_class(self, tokens: Sequence[str]) -> int:
        bits = np.zeros(MOST_CLASSES)
        for token in tokens:
            fits = self.matcher.whole(token) >> np.arange(MOST_CLASSES) & 1
            bits += np.where(fits, self.speller.in_classes(token), 1000)
        return int(np.argmin(bits))

    def usual_class(self, token: str) -> int | None:
        """The obvious class of a token's sort, if it fits."""
        index = self.values.get(token, self.obvious_classes.get(self.kind(token), MOST_CLASSES))
        return index if self.matcher.whole(token) >> index & 1 else None

    def symbol(self, token: str) -> int:
        """The terminal that most likely stands for a token: its sort's class, or its literal."""
        if self.kind(token) == token or not self.matcher.whole(token):
            return self.literal(token)
        usual = self.usual_class(token)
        return FIRST_CLASS + (self._cheapest_class([token]) if usual is None else usual)

    def literal(self, text: str) -> int:
        if text not in self._numbers:
            self._numbers[text] = FIRST_LITERAL + len(self.literals)
            self.literals.append(text)
            if self.lexer:
                self._prefixes.update(text[:end] for end in range(1, min(len(text), 40) + 1))
        return self._numbers[text]

    def number(self, terminal: Terminal) -> int:
        if isinstance(terminal, Literal):
            return self.literal(terminal.text)
        return FIRST_CLASS + self.classes.index(terminal)

    def terminal(self, symbol: int) -> Terminal:
        if symbol < FIRST_LITERAL:
            return self.classes[symbol - FIRST_CLASS]
        return Literal(self.literals[symbol - FIRST_LITERAL])

    def members(self, symbol: int) -> list[str]:
        """The corpus's own tokens that a class matches, shortest first, keywords aside."""
        return self._members[symbol - FIRST_CLASS]

    @cached_property
    def _members(self) -> list[list[str]]:
        members: list[list[str]] = [[] for _ in self.classes]
        for token in sorted(self.frequency.keys() - self.findings.keywords, key=by_length):
            for index in bits_of(self.matcher.whole(token)):
                members[index].append(token)
        return members

    def specimens(self, classes: int) -> list[str]:
        """Short strings of these classes, of the kinds that tell one class from another."""
        return [text for mask, text in self._specimens.items() if mask & classes]

    @cached_property
    def _specimens(self) -> dict[int, str]:
        rng = random.Random(0)
        drawn = {spell(one.pattern, rng) for one in self.classes for _ in range(40)}
        usable = [t for t in drawn - self.findings.keywords if t.isascii()]
        by_mask: dict[int, str] = {}
        for text in sorted(usable, key=by_length):
            by_mask.setdefault(self.matcher.whole(text), text)
        chosen: dict[int, str] = {}
        for index in range(len(self.classes)):  # for each class, its least shared strings
            own = sorted((mask for mask in by_mask if mask >> index & 1), key=int.bit_count)
            chosen |= {mask: by_mask[mask] for mask in own[:2]}
        return chosen

    @cached_property
    def overlaps(self) -> list[int]:
        """For each class, the classes that share a token of the corpus with it."""
        masks = {self.matcher.whole(token) for token in self.literals}
        related = [1 << index for index in range(len(self.classes))]
        for mask in masks:
            for index in bits_of(mask):
                related[index] |= mask
        unmatched = reduce(or_, masks, 0) ^ (1 << len(self.classes)) - 1
        return [mask | unmatched for mask in related]

    def natural_matches(self, text: str) -> tuple[list[str], list[Match]]:
        """The text's tokens, and the matches that start and end where tokens do."""
        assert self.lexer
        spans, found = self.lexer.spans(text), []
        for first, (start, _) in enumerate(spans):
            classes = dict(self.matcher.matches(text, start))
            for last in range(first, min(first + LONGEST_JOIN, len(spans))):
                piece = text[start : spans[last][1]]
                touching = last == first or spans[last][0] == spans[last - 1][1]
                operator = self.gaps and touching and OPERATOR.fullmatch(piece)
                spelled = last == first or operator or piece in self._joined
                mask = 0 if piece in self.findings.reserved else classes.get(spans[last][1], 0)
                if spelled or mask:
                    literal = self.literal(piece) if spelled else NONE
                    found.append((first, last + 1, literal, mask, piece))
                elif (
                    len(piece) > 3
                    and not self._joined
                    and spans[last][1] >= max(classes, default=0)
                ):
                    break
        return [text[start:end] for start, end in spans], found

    def all_matches(self, text: str) -> tuple[int, list[Match]]:
        """The number of the last position, and every match that a grammar could use.

        An invalid text must be refused however it is cut, so here a position is a character.
        """
        starts = list(self._token_starts(text))
        skip = dict(zip(starts[::-1], range(len(starts) - 1, -1, -1), strict=True))
        after = len(starts)
        position = [after] * (len(text) + 1)
        for at in range(len(text) - 1, -1, -1):
            position[at] = after = skip.get(at, after)
        found = []
        for start in starts:
            classes, literals, end = dict(self.matcher.matches(text, start)), {}, start + 1
            while end <= len(text) and text[start:end] in self._prefixes:
                literals[end], end = self._numbers.get(text[start:end], NONE), end + 1
            for end in sorted(classes.keys() | literals.keys()):
                literal = literals.get(end, NONE)
                mask = 0 if text[start:end] in self.findings.reserved else classes.get(end, 0)
                if (literal != NONE or mask) and not self._inside_word(text, end):
                    found.append((position[start], position[end], literal, mask, ""))
        return len(starts), found

    def _token_starts(self, text: str) -> Iterator[int]:
        assert self.lexer
        for start, end in self.lexer.spans(text):
            yield from (at for at in range(start, end) if not self._inside_word(text, at))

    def _inside_word(self, text: str, at: int) -> bool:
        if self.gaps is None or not 0 < at < len(text):
            return False
        return text[at - 1] in self.gaps.word_chars and text[at] in self.gaps.word_chars
