"""Feeding a text to the recogniser, as words or as characters."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

from evogram.grammar.matching import Matcher, State
from evogram.grammar.parsing.dense import DenseColumn, DenseRecogniser
from evogram.grammar.parsing.recogniser import Column, Overgrown, Recogniser
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.patterns import NOTHING
from evogram.grammar.rules import Gaps, Literal, Terminal, TokenClass, pattern_of

WORD = re.compile(r"\S+")


class Engine[C: (Column, DenseColumn)](Protocol):
    def begin(self) -> C: ...
    def shift(self, column: C, terminals: int) -> C: ...
    def merge(self, one: C, other: C) -> C: ...


class Stop(NamedTuple):
    """The furthest offset in a rejected text at which a token could begin, and which ones."""

    offset: int
    expected: int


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


class TextReader(Reader):
    """Follows every way to cut the text at once, with one thread for each state of the matcher.

    To the matcher, filler is one more pattern, with the bit that elsewhere means the text's end.
    """

    def __init__(self, trie: Trie, gaps: Gaps | None) -> None:
        super().__init__(trie)
        self._gaps = gaps or Gaps(NOTHING, NOTHING)
        self._is_word = lru_cache(1 << 16)(self._gaps.word_chars.__contains__)
        self._matcher = Matcher([*map(pattern_of, self._plain.terminals), self._gaps.filler])

    def feed[C: (Column, DenseColumn)](
        self,
        text: str,
        recogniser: Engine[C],
        first: C | None = None,
        trail: dict[int, C] | None = None,
    ) -> Stop | None:
        matcher, filler, merge = self._matcher, self._plain.end, recogniser.merge
        is_word, dead = self._is_word, matcher.dead
        threads: dict[State, C] = {}
        after_token: C | None = None
        free: C | None = first or recogniser.begin()
        offset, expected = 0, 0
        for at, char in enumerate(text):
            running = list(threads.items())
            if after_token and is_word(char) and is_word(text[at - 1]):
                running.append((matcher.start(filler), after_token))
            elif after_token:
                free = merge(free, after_token) if free else after_token
            if free:
                offset, expected = at, free.expected
                if trail is not None:
                    trail[at] = free
                running.append((matcher.start(expected | filler), free))
            if not running:
                return Stop(offset, expected)
            threads, free, after_token = {}, None, None
            for state, column in running:
                state = state.moves.get(char) or matcher.step(state, char)
                if state is dead:
                    continue
                if state.candidates:
                    threads[state] = merge(threads[state], column) if state in threads else column
                if state.mask & filler:
                    free = merge(free, column) if free else column
                if mask := state.mask & ~filler:
                    column = column.shifts.get(mask) or recogniser.shift(column, mask)
                    after_token = merge(after_token, column) if after_token else column
        if last := (merge(free, after_token) if free and after_token else free or after_token):
            offset, expected = len(text), last.expected
            if trail is not None:
                trail[offset] = last
            if expected & filler:
                return None
        return Stop(offset, expected)


def reader_for(trie: Trie, words: bool, gaps: Gaps | None) -> Reader:
    return WordReader(trie) if words else TextReader(trie, gaps)
