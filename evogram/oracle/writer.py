"""Writes terminals as the text that an oracle is asked about."""

import random
from collections import defaultdict
from functools import cache

from evogram.chart.packed import FIRST_LITERAL
from evogram.grammar.rules import TokenClass
from evogram.grammar.sampling import join_tokens, spell
from evogram.lexical.lexicon import Lexicon
from evogram.oracle.derivations import Tokens

SPELLINGS = 6  # of each class


class Writer:
    """A class is spelled alike each time, so that answers can be reused."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.spellings = cache(self._spellings)

    def _spellings(self, symbol: int) -> list[str]:
        """Strings of a class that are no keywords."""
        terminal, rng = self.lexicon.terminal(symbol), random.Random(symbol)
        assert isinstance(terminal, TokenClass)
        drawn = list(dict.fromkeys(spell(terminal.pattern, rng) for _ in range(5 * SPELLINGS)))
        return [text for text in drawn if text not in self.lexicon.findings.keywords] or drawn

    def words(self, tokens: Tokens) -> list[str]:
        """Each use of a class gets its next spelling, as formats often forbid a name twice."""
        uses: defaultdict[int, int] = defaultdict(int)
        words = []
        for token in tokens:
            if isinstance(token, str):
                words.append(token)
            elif token >= FIRST_LITERAL:
                words.append(self.lexicon.literals[token - FIRST_LITERAL])
            else:
                plain = self._plain(token)
                words.append(plain[uses[token] % len(plain)])
                uses[token] += 1
        return words

    def _plain(self, symbol: int) -> list[str]:
        known = self.lexicon.members(symbol)
        return known if len(known) >= 3 else known + self.spellings(symbol)

    def text(self, tokens: Tokens) -> str:
        return join_tokens(self.words(tokens), self.lexicon.lexer is None, self.lexicon.gaps)
