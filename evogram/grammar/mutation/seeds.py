"""A text with the span of every part of its derivation, lists and options included."""

from dataclasses import dataclass
from typing import NamedTuple

from evogram.errors import EvogramError
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.indentation import MARKS, NEWLINE, Indentation
from evogram.grammar.parsing.chart import Chart, Leaf, Node, children_of
from evogram.grammar.parsing.tokens import Lexicon
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.parsing.weights import Weights
from evogram.grammar.rules import Gaps


@dataclass(eq=False, slots=True)
class Part:
    symbol: int
    parent: Part | None
    start: int
    end: int


class Seed(NamedTuple):
    text: str
    parts: list[Part]
    """The subtrees and tokens, each before its children."""
    tokens: list[Part]


class SeedParser:
    def __init__(
        self, plain: Plain, words: bool, gaps: Gaps | None, indentation: Indentation | None
    ) -> None:
        self._indentation = indentation
        self._plain, self._weights = plain, Weights(Trie(plain), summing=False)
        self._lexicon = Lexicon(plain.terminals, words, gaps)

    def parse(self, text: str) -> Seed:
        """With indentation, the seed has its marks and no layout, so that a block can be moved."""
        text = self._indentation.marked(text).text if self._indentation else text
        whole = Chart(self._weights, self._lexicon.lattice(text)).whole()[2]
        if whole is None:
            raise EvogramError("it has characters that cannot be written")
        seed, position = Seed(text, [], []), 0
        stack: list[tuple[Leaf | Node | int, Part | None]] = [(whole, None)]
        while stack:
            child, parent = stack.pop()
            if isinstance(child, Leaf):
                assert child.terminal is not None
                part, position = Part(child.terminal, parent, child.start, child.end), child.end
                seed.tokens.append(part)
            else:
                symbol = child.symbol if isinstance(child, Node) else child
                part = Part(symbol, parent, position, position)
                stack += [(inner, part) for inner in children_of(child, self._plain)]
            seed.parts.append(part)
        seed = _without_layout(seed) if self._indentation else seed
        for part in reversed(seed.parts):
            if (above := part.parent) and part.start < part.end:
                above.start, above.end = part.start, max(above.end, part.end)
        return seed


def _without_layout(seed: Seed) -> Seed:
    pieces, done, position = [NEWLINE], 0, 0
    for part in seed.parts:
        if token := seed.text[part.start : part.end]:
            is_apart = done < part.start and token not in MARKS and pieces[-1] not in MARKS
            pieces += " " * is_apart, token
            done, position = part.end, position + is_apart
        part.start, part.end = position, (position := position + len(token))
    return seed._replace(text="".join(pieces[1:]))
