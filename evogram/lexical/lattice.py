"""Texts as the lattice of terminals that the chart reads."""

from itertools import accumulate
from math import inf, log2

import numpy as np

from evogram.chart.layout import EDGE, POSITION, SENTENCE, TERMINAL, Lattice
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, MOST_CLASSES, Array
from evogram.lexical.brackets import Brackets, groups
from evogram.lexical.lexicon import Lexicon, Match

FRAGMENT_MARK = "\0 "  # begins literals that no text has
CLASS_BITS = 16.0  # to name a class in a grammar
SHUNNED_BITS = 20.0  # for reading a keyword as a class, or a mere name as a keyword
BLURRED_SPELLING = np.float32(0.2)  # the share of it that is charged


def blurred(lattice: Lattice) -> Lattice:
    """The lattice in which a class is cheaper than any literal that it fits.

    Long lines that draw on a few dozen words then show their form, and not their words.
    """
    terminals = lattice.terminals.copy()
    literals = terminals[FIRST_LITERAL:]
    literals["hint"][literals["classes"] != 0] += 2 * SHUNNED_BITS
    return lattice._replace(spelling=lattice.spelling * BLURRED_SPELLING, terminals=terminals)


class LatticeBuilder:
    """Grows one lattice. A sentence keeps its number for good."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.tokens: list[list[str]] = []
        """By sentence; none for an invalid one."""
        self._sentences: list[tuple[float, float, int, int, int]] = []
        self._edge_counts: list[int] = []
        self._edges: list[tuple[int, int, int, int]] = []
        self._lexemes = {"": 0}
        self._spelling = [np.zeros(MOST_CLASSES, np.float32)]
        self._terminals: list[tuple[int, int, float, float, int, int]] = []
        self._word_edges: dict[str, tuple[int, int, int, int]] = {}
        nothing = np.zeros(0)
        self._built = Lattice(
            np.zeros(0, SENTENCE), np.zeros(1, POSITION), np.zeros(0, EDGE), nothing, nothing
        )

    def add(
        self, text: str, valid: bool, weight: float = 1.0, lines: int = 0, doubt: float = inf
    ) -> int:
        """A text that stands for no `lines` was made up, so its spelling is no evidence."""
        first = len(self._built.positions) - 1 + len(self._edge_counts)
        if self._lexicon.lexer is None:
            tokens = self._lexicon.tokens(text)
            length = len(tokens)
            self._edges += [self._word_edges.get(word) or self._word_edge(word) for word in tokens]
            self._edge_counts += [1] * length + [0]
        elif valid:
            tokens, matches = self._lexicon.natural_matches(text)
            length = self._add_matches(len(tokens), matches, lines > 0)
        else:
            tokens, length = [], self._add_matches(*self._lexicon.all_matches(text), False)
        self._sentences.append((weight, doubt, first, length, lines))
        self.tokens.append(tokens if valid else [])
        return len(self.tokens) - 1

    def add_fragment(self, s: int, start: int, end: int, kind: int, weight: float) -> int:
        """Some tokens of a sentence that the lattice has, behind a mark for their kind."""
        old, mark = self._built, f"{FRAGMENT_MARK}{kind}"
        self._sentences.append(
            (weight, inf, len(old.positions) - 1 + len(self._edge_counts), end - start + 1, 0)
        )
        self.tokens.append([mark, *self.tokens[s][start:end]])
        self._edges.append((0, 1, self._lexicon.literal(mark), 0))
        self._edge_counts.append(1)
        bounds = old.positions["edges"][old.sentences["first"][s] :]
        for at in range(start, end):
            edges = old.edges[bounds[at] : bounds[at + 1]]
            inside = edges[edges["tokens"] <= end - at].tolist()
            self._edges += inside
            self._edge_counts.append(len(inside))
        self._edge_counts.append(0)
        return len(self.tokens) - 1

    def _word_edge(self, word: str) -> tuple[int, int, int, int]:
        edge = self._lexicon.matcher.whole(word), 1, self._lexicon.literal(word), 0
        return self._word_edges.setdefault(word, edge)

    def _add_matches(self, length: int, matches: list[Match], priced: bool) -> int:
        counts = [0] * (length + 1)
        for start, end, literal, classes, text in matches:
            counts[start] += 1
            self._edges.append(
                (
                    classes,
                    end - start,
                    literal,
                    self._lexeme(text)
                    if classes and (priced or text in self._lexicon.findings.keywords)
                    else 0,
                )
            )
        self._edge_counts += counts
        return length

    def _lexeme(self, text: str) -> int:
        if text not in self._lexemes:
            self._lexemes[text] = len(self._spelling)
            lexicon, bits = self._lexicon, self._lexicon.speller.in_classes(text)
            if text in lexicon.findings.keywords:
                bits += SHUNNED_BITS
            elif text in lexicon.values:
                bits[lexicon.values[text]] = 0
            elif lexicon.findings.asked and (usual := lexicon.usual_class(text)) is not None:
                bits = np.maximum(bits, bits[usual])  # only the oracle's refusals narrow a class
            self._spelling.append(bits)
        return self._lexemes[text]

    def lattice(self) -> Lattice:
        """All sentences so far. Only those added since the last call are converted."""
        old = self._built
        if self._sentences or len(old.terminals) != FIRST_LITERAL + len(self._lexicon.literals):
            positions = np.zeros(len(self._edge_counts) + 1, POSITION)
            positions["edges"] = list(accumulate(self._edge_counts, initial=len(old.edges)))
            self._built = Lattice(
                np.concatenate([old.sentences, np.array(self._sentences, SENTENCE)]),
                np.concatenate([old.positions[:-1], positions]),
                np.concatenate([old.edges, np.array(self._edges, EDGE)]),
                np.array(self._spelling),
                self._terminal_table(),
            )
            self._sentences, self._edge_counts, self._edges = [], [], []
        return self._built

    def bracketed(self, brackets: Brackets, sentences: Array) -> Lattice:
        """The lattice in which new rules for these sentences keep their brackets balanced."""
        lattice = self.lattice()
        positions, terminals = lattice.positions.copy(), lattice.terminals.copy()
        for token, sides in brackets.items():
            terminal = terminals[self._lexicon.literal(token)]
            terminal["closes"], terminal["opens"] = sides
        for s in sentences if brackets else ():
            first, found = lattice.sentences["first"][s], groups(self.tokens[s], brackets) or []
            positions["group"][first : first + len(found)] = found
        return lattice._replace(positions=positions, terminals=terminals)

    def _terminal_table(self) -> Array:
        lexicon = self._lexicon
        self._terminals += map(self._literal_row, lexicon.literals[len(self._terminals) :])
        table = np.zeros(FIRST_LITERAL + len(self._terminals), TERMINAL)
        table[FIRST_LITERAL:] = self._terminals
        obvious = {*lexicon.obvious_classes.values(), *lexicon.values.values()}
        for index, related in enumerate(lexicon.overlaps):
            bits = CLASS_BITS + 0.02 * index  # of two that fit alike, the one listed first
            hint = 0 if index in obvious else 24
            table[FIRST_CLASS + index] = related, 0, bits, hint, 0, 0
        return table

    def _literal_row(self, text: str) -> tuple[int, int, float, float, int, int]:
        lexicon = self._lexicon
        if text.startswith(FRAGMENT_MARK):
            return 0, 0, 0.0, 0.0, 0, 0
        bits, hint = log2(len(lexicon.frequency) + 1), 0.0
        if lexicon.lexer:
            bits = lexicon.speller.as_literal(text.strip() or text)
            hint = bits / max(lexicon.frequency[text], 1 if text[0].isalnum() else 3)
        if lexicon.kind(text) != text:
            hint += SHUNNED_BITS
            bits += 3 * SHUNNED_BITS if lexicon.findings.asked or text in lexicon.values else 0
        return lexicon.matcher.whole(text), 1 << lexicon.literal(text) % 63, bits, hint, 0, 0
