"""What brackets say about a text's parts. A text's own edges, NONE, count as brackets."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from evogram.chart.packed import FIRST_LITERAL, NONE
from evogram.oracle.survey.constructs import Context, Sentences, Symbols

LEAST_USES, LEAST_ENDING = 3, 0.12  # of an operand; the share of them that end something


@dataclass(frozen=True)
class Nesting:
    brackets: Mapping[int, tuple[int, int]]
    """For a literal, the kind of section that it closes and the kind that it opens."""

    def opens(self, symbol: int) -> bool:
        return symbol == NONE or self.brackets.get(symbol, (0, 0))[1] > 0

    def closes(self, symbol: int) -> bool:
        return symbol == NONE or self.brackets.get(symbol, (0, 0))[0] > 0

    def is_balanced(self, body: Symbols, plain: bool) -> bool:
        """If it must be `plain`, no pair of brackets may hold several symbols."""
        opened: list[int] = []
        for at, symbol in enumerate(body):
            if self.closes(symbol) and (not opened or (at - opened.pop() > 2 and plain)):
                return False
            opened += [at] * self.opens(symbol)
        return not opened

    def sections(self, symbols: Symbols) -> Iterator[tuple[Symbols, Context]]:
        """What fills each pair of brackets, and the whole."""
        opened = [0]
        for at, symbol in enumerate((*symbols, NONE)):
            if self.closes(symbol) and opened and (start := opened.pop()) < at:
                yield symbols[start:at], Context(symbols[:start], symbols[at:])
            opened += [at + 1] * self.opens(symbol)

    def operands(self, sentences: Sentences) -> list[int]:
        """Tokens that often end a section. Classes come first, then the commonest."""
        uses = Counter(s for one in sentences for s in one if s not in self.brackets)
        pairs = (pair for one in sentences for pair in pairwise((*one, NONE)))
        ending = Counter(symbol for symbol, following in pairs if self.closes(following))
        fit = [s for s, n in uses.items() if n >= LEAST_USES and ending[s] >= LEAST_ENDING * n]
        return sorted(fit, key=lambda s: (s >= FIRST_LITERAL, -uses[s], s))
