"""Feeding a text to the recogniser, as words or as characters."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from evogram.grammar.matching import Matcher, State
from evogram.grammar.parsing.dense import DenseColumn, DenseRecogniser
from evogram.grammar.parsing.recogniser import Column, Overgrown, Recogniser
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.patterns import NOTHING
from evogram.grammar.rules import Gaps, Literal, Terminal, TokenClass, pattern_of

WORD = re.compile(r"\S+")
WATCHED_EVERY = 32  # characters
REMEMBERED_MOVES = 200_000


class Engine[C: (Column, DenseColumn)](Protocol):
    def begin(self) -> C: ...
    def shift(self, column: C, terminals: int) -> C: ...
    def merge(self, one: C, other: C) -> C: ...


class Stop(NamedTuple):
    """The furthest offset in a rejected text at which a token could begin, and which ones."""

    offset: int
    expected: int


class Watched(str):
    """A text that can be read only until `is_over`, and then raises TimeoutError."""

    is_over: Callable[[], bool]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), WATCHED_EVERY):
            if self.is_over():
                raise TimeoutError
            yield from self[start : start + WATCHED_EVERY]


class Vocabulary:
    """Which terminals a word is."""

    def __init__(self, terminals: Sequence[Terminal]) -> None:
        self._literals = {t.text: i for i, t in enumerate(terminals) if isinstance(t, Literal)}
        self._classes = Matcher(
            [t.pattern if isinstance(t, TokenClass) else NOTHING for t in terminals]
        )
        self.mask = lru_cache(1 << 16)(self._mask)

    def _mask(self, word: str) -> int:
        literal = 1 << self._literals[word] if word in self._literals else 0
        return literal | self._classes.whole(word)


class Reader(ABC):
    def __init__(self, trie: Trie) -> None:
        self.trie, self._plain = trie, trie.plain
        self.shared = Recogniser(trie, trie.plain.start)

    def read(self, text: str) -> Stop | None:
        """None if the text is accepted."""
        try:
            return self.feed(text, self.shared)
        except Overgrown:
            return self.feed(text, DenseRecogniser(self.trie))

    @abstractmethod
    def feed[C: (Column, DenseColumn)](
        self,
        text: str,
        recogniser: Engine[C],
        first: C | None = None,
        trail: dict[int, C] | None = None,
    ) -> Stop | None:
        """From the `first` column on. `trail` gets the column wherever a token could begin."""


class WordReader(Reader):
    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._plain.terminals)

    def feed[C: (Column, DenseColumn)](
        self,
        text: str,
        recogniser: Engine[C],
        first: C | None = None,
        trail: dict[int, C] | None = None,
    ) -> Stop | None:
        column, mask_of = first or recogniser.begin(), self._vocabulary.mask
        for word in WORD.finditer(text):
            if trail is not None:
                trail[word.start()] = column
            mask = mask_of(word[0]) & column.expected
            if not mask:
                return Stop(word.start(), column.expected)
            column = column.shifts.get(mask) or recogniser.shift(column, mask)
        if trail is not None:
            trail[len(text)] = column
        return None if column.expected & self._plain.end else Stop(len(text), column.expected)


@dataclass(eq=False, slots=True)
class Threads:
    """Every way to cut the text so far. Columns are those of either recogniser."""

    running: dict[State, Any]
    """For each state of the matcher, the column at which its token began."""
    after_token: Any
    """If a token has just ended in a word character, the column behind it."""
    free: Any
    """The column at which any token could begin."""
    moves: dict[str, tuple[Threads | None, Any]] = field(default_factory=dict)
    """By character: what is left after it, and the column at which a token could begin with it."""


class TextReader(Reader):
    """Follows every way to cut the text at once, with one thread for each state of the matcher.

    To the matcher, filler is one more pattern, with the bit that elsewhere means the text's end.
    Threads are known by their content, as columns are, so most characters take one look-up.
    """

    def __init__(self, trie: Trie, gaps: Gaps | None) -> None:
        super().__init__(trie)
        self._gaps = gaps or Gaps(NOTHING, NOTHING)
        self._is_word = lru_cache(1 << 16)(self._gaps.word_chars.__contains__)
        self._matcher = Matcher([*map(pattern_of, self._plain.terminals), self._gaps.filler])
        self._known: dict[tuple[object, ...], Threads] = {}
        self._moves = 0

    def feed[C: (Column, DenseColumn)](
        self,
        text: str,
        recogniser: Engine[C],
        first: C | None = None,
        trail: dict[int, C] | None = None,
    ) -> Stop | None:
        offset, last = 0, first or recogniser.begin()
        now: Threads | None = self._threads({}, None, last, recogniser)
        for at, char in enumerate(text):
            if now is None:
                break
            now, free = now.moves.get(char) or self._move(now, char, recogniser)
            if free is not None:
                offset, last = at, free
                if trail is not None:
                    trail[at] = free
        if now and (free := _either(now.free, now.after_token, recogniser)):
            offset, last = len(text), free
            if trail is not None:
                trail[offset] = last
            if last.expected & self._plain.end:
                return None
        return Stop(offset, last.expected)

    def _move(self, now: Threads, char: str, recogniser: Engine[Any]) -> tuple[Threads | None, Any]:
        matcher, filler, is_word = self._matcher, self._plain.end, self._is_word(char)
        running, opening = list(now.running.items()), now.free
        if now.after_token and is_word:
            running.append((matcher.start(filler), now.after_token))
        elif now.after_token:
            opening = _either(opening, now.after_token, recogniser)
        if opening:
            running.append((matcher.start(opening.expected | filler), opening))
        going: dict[State, Any] = {}
        free = ended = None
        for state, column in running:
            state = state.moves.get(char) or matcher.step(state, char)
            if state.candidates:
                going[state] = recogniser.merge(going[state], column) if state in going else column
            if state.mask & filler:
                free = _either(free, column, recogniser)
            if mask := state.mask & ~filler:
                column = column.shifts.get(mask) or recogniser.shift(column, mask)
                ended = _either(ended, column, recogniser)
        if ended and not is_word:
            free, ended = _either(free, ended, recogniser), None
        after = self._threads(going, ended, free, recogniser) if going or ended or free else None
        move = now.moves[char] = after, opening
        self._moves += 1
        return move

    def _threads(
        self, running: dict[State, Any], after_token: Any, free: Any, recogniser: Engine[Any]
    ) -> Threads:
        if recogniser is not self.shared:  # the other's columns never come again
            return Threads(running, after_token, free)
        if self._moves > REMEMBERED_MOVES:
            for threads in list(self._known.values()):
                threads.moves.clear()
            self._known, self._moves = {}, 0
        key = after_token, free, *running, *running.values()
        return self._known.get(key) or self._known.setdefault(
            key, Threads(running, after_token, free)
        )


def _either(one: Any, other: Any, recogniser: Engine[Any]) -> Any:
    return recogniser.merge(one, other) if one and other else one or other


def reader_for(trie: Trie, words: bool, gaps: Gaps | None) -> Reader:
    return WordReader(trie) if words else TextReader(trie, gaps)
