"""A text as a lattice of tokens, for the chart. A position is the offset just after a token."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from evogram.grammar.analysis.graphs import reachable
from evogram.grammar.matching import Matcher, bits_of
from evogram.grammar.parsing.reading import WORD, Vocabulary
from evogram.grammar.patterns import NOTHING, Chars, chars_of, first_chars
from evogram.grammar.rules import Gaps, Literal, Terminal, TokenClass

Found = tuple[int, int, int, float]
"""A terminal, its start and end offsets, and the bits that spelling it takes."""


class Lexicon:
    """The terminals of a grammar, ready to be looked for in any text."""

    def __init__(self, terminals: Sequence[Terminal], words: bool, gaps: Gaps | None) -> None:
        self.terminals = terminals
        self.end = 1 << len(terminals)
        self.vocabulary = Vocabulary(terminals) if words else None
        self.filler = Matcher([gaps.filler if gaps else NOTHING])
        self.is_word = lru_cache(1 << 16)((gaps.word_chars if gaps else NOTHING).__contains__)
        self.spellers = {
            i: Matcher([t.pattern]) for i, t in enumerate(terminals) if isinstance(t, TokenClass)
        }
        self._firsts: list[Chars] = [
            chars_of(t.text[0]) if isinstance(t, Literal) else first_chars(t.pattern)
            for t in terminals
        ]
        self.beginning_with = lru_cache(1 << 16)(self._beginning_with)

    def lattice(self, text: str) -> Lattice:
        return WordLattice(self, text, self.vocabulary) if self.vocabulary else Lattice(self, text)

    def _beginning_with(self, char: str) -> int:
        return sum(1 << i for i, first in enumerate(self._firsts) if char in first)


class Lattice:
    def __init__(self, lexicon: Lexicon, text: str) -> None:
        self.lexicon, self.text = lexicon, text
        self._starts = lru_cache(64)(self._find_starts)

    def ahead(self, position: int) -> int:
        """A mask with every terminal that can come next, and the end bit if nothing need come."""
        lexicon, mask = self.lexicon, 0
        for start in self._starts(position):
            at_end = start == len(self.text)
            mask |= lexicon.end if at_end else lexicon.beginning_with(self.text[start])
        return mask

    def tokens(self, position: int, wanted: int, follow: Sequence[int]) -> Iterator[Found]:
        """The `wanted` terminals. A class's match is left out if nothing of `follow` comes next."""
        lexicon, text = self.lexicon, self.text
        for start in self._starts(position):
            if start == len(text):
                continue
            for index in bits_of(lexicon.beginning_with(text[start]) & wanted):
                terminal = lexicon.terminals[index]
                if isinstance(terminal, TokenClass):
                    for end, bits in lexicon.spellers[index].spellings(text, start):
                        if self.ahead(end) & follow[index]:
                            yield index, start, end, bits
                elif text.startswith(terminal.text, start):
                    yield index, start, start + len(terminal.text), 0.0

    def unknown(self, position: int) -> tuple[int, int] | None:
        """The offsets of the next word or character, taken as a token of no terminal."""
        start = max(self._starts(position), default=position)
        end = start + 1
        while self._joined(end):
            end += 1
        return (start, end) if start < len(self.text) else None

    def _find_starts(self, position: int) -> list[int]:
        """Where the next token can begin."""
        filler = self.lexicon.filler
        starts = [position]
        if filler.matches(self.text, position):
            starts = reachable(starts, lambda at: [e for e, _ in filler.matches(self.text, at)])
        return starts[1:] if self._joined(position) else starts

    def _joined(self, at: int) -> bool:
        text, is_word = self.text, self.lexicon.is_word
        return 0 < at < len(text) and is_word(text[at]) and is_word(text[at - 1])


class WordLattice(Lattice):
    def __init__(self, lexicon: Lexicon, text: str, vocabulary: Vocabulary) -> None:
        super().__init__(lexicon, text)
        self._vocabulary = vocabulary

    def ahead(self, position: int) -> int:
        word = WORD.search(self.text, position)
        return self._vocabulary.mask(word[0]) if word else self.lexicon.end

    def tokens(self, position: int, wanted: int, follow: Sequence[int]) -> Iterator[Found]:
        if word := WORD.search(self.text, position):
            for index in bits_of(self._vocabulary.mask(word[0]) & wanted):
                speller = self.lexicon.spellers.get(index)
                bits = dict(speller.spellings(word[0]))[len(word[0])] if speller else 0.0
                yield index, word.start(), word.end(), bits

    def unknown(self, position: int) -> tuple[int, int] | None:
        word = WORD.search(self.text, position)
        return word.span() if word else None
