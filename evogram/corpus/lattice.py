"""Texts as the lattice of terminals that the chart reads."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from evogram.chart.layout import EDGE, POSITION, SENTENCE, TERMINAL, Lattice
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, MOST_CLASSES, Array
from evogram.corpus.lexicon import Lexicon, Match

BRACKETS = ("()", "[]", "{}", "<>")
CLASS_BITS = 12.0  # to name a class in a grammar
SHUNNED_BITS = 20.0  # for reading a keyword as a class, or a mere name as a keyword


def balanced_brackets(sentences: Sequence[Sequence[str]], tolerated: int = 0) -> dict[str, int]:
    """The pairs that balance and nest in every sentence: +k for the k-th opener, -k its closer."""
    found: dict[str, int] = {}
    for kind, (opener, closer) in enumerate(BRACKETS, 1):
        trial = found | {opener: kind, closer: -kind}
        concerned = [tokens for tokens in sentences if opener in tokens or closer in tokens]
        broken = sum(groups(tokens, trial) is None for tokens in concerned)
        if concerned and broken <= min(tolerated, len(concerned) // 4):
            found = trial
    return found


def groups(tokens: Sequence[str], brackets: dict[str, int]) -> list[int] | None:
    """For each position, where its bracket pair opens. None if the brackets do not balance."""
    opened, found = [(0, 0)], [0]
    for at, token in enumerate(tokens, 1):
        kind = brackets.get(token, 0)
        if kind > 0:
            opened.append((at, kind))
        elif kind < 0 and opened.pop()[1] != -kind:
            return None
        found.append(opened[-1][0])
    return found if len(opened) == 1 else None


class LatticeBuilder:
    """Grows one lattice. A sentence keeps its number for good."""

    def __init__(self, lexicon: Lexicon, brackets: dict[str, int]) -> None:
        self.lexicon, self.brackets = lexicon, brackets
        self._sentences: list[tuple[float, int, int, int]] = []
        self._edge_counts: list[int] = []
        self._groups: list[int] = []
        self._edges: list[tuple[int, int, int, int]] = []
        self._lexemes = {"": 0}
        self._spelling = [np.zeros(MOST_CLASSES, np.float32)]
        self._terminals: list[tuple[int, float, float, int]] = []
        self._word_edges: dict[str, tuple[int, int, int, int]] = {}
        self._built = Lattice(
            np.zeros(0, SENTENCE),
            np.zeros(1, POSITION),
            np.zeros(0, EDGE),
            np.zeros(0),
            np.zeros(0),
        )

    def add(self, text: str, valid: bool, weight: float = 1.0, lines: int = 1) -> int:
        first = len(self._built.positions) - 1 + len(self._edge_counts)
        if self.lexicon.lexer is None:
            tokens = text.split()
            length = len(tokens)
            self._edges += [self._word_edges.get(word) or self._word_edge(word) for word in tokens]
            self._edge_counts += [1] * length + [0]
        elif valid:
            tokens, matches = self.lexicon.natural_matches(text)
            length = self._add_matches(len(tokens), matches)
        else:
            tokens, length = [], self._add_matches(*self.lexicon.all_matches(text))
        self._groups += (tokens and self.brackets and groups(tokens, self.brackets)) or [0] * (
            length + 1
        )
        self._sentences.append((weight, first, length, lines))
        return len(self._built.sentences) + len(self._sentences) - 1

    def _word_edge(self, word: str) -> tuple[int, int, int, int]:
        edge = self.lexicon.matcher.whole(word), 1, self.lexicon.literal(word), 0
        return self._word_edges.setdefault(word, edge)

    def _add_matches(self, length: int, matches: list[Match]) -> int:
        counts = [0] * (length + 1)
        for start, end, literal, classes, text in matches:
            counts[start] += 1
            self._edges.append(
                (classes, end - start, literal, self._lexeme(text) if classes else 0)
            )
        self._edge_counts += counts
        return length

    def _lexeme(self, text: str) -> int:
        if text not in self._lexemes:
            self._lexemes[text] = len(self._spelling)
            toll = SHUNNED_BITS if text in self.lexicon.findings.keywords else 0.0
            self._spelling.append(self.lexicon.speller.in_classes(text) + np.float32(toll))
        return self._lexemes[text]

    def lattice(self) -> Lattice:
        """All sentences so far. Only those added since the last call are converted."""
        old = self._built
        if self._sentences or len(old.terminals) != FIRST_LITERAL + len(self.lexicon.literals):
            positions = np.zeros(len(self._groups) + 1, POSITION)
            positions["edges"] = list(accumulate(self._edge_counts, initial=len(old.edges)))
            positions["group"][:-1] = self._groups
            self._built = Lattice(
                np.concatenate([old.sentences, np.array(self._sentences, SENTENCE)]),
                np.concatenate([old.positions[:-1], positions]),
                np.concatenate([old.edges, np.array(self._edges, EDGE)]),
                np.array(self._spelling),
                self._terminal_table(),
            )
            self._sentences, self._edge_counts, self._groups, self._edges = [], [], [], []
        return self._built

    def _terminal_table(self) -> Array:
        lexicon = self.lexicon
        self._terminals += map(self._literal_row, lexicon.literals[len(self._terminals) :])
        table = np.zeros(FIRST_LITERAL + len(self._terminals), TERMINAL)
        table[FIRST_LITERAL:] = self._terminals
        for index, related in enumerate(lexicon.overlaps() if lexicon.classes else ()):
            bits = CLASS_BITS + 0.02 * index  # of two that fit alike, the one listed first
            table[FIRST_CLASS + index] = related, bits, bits, 0
        return table

    def _literal_row(self, text: str) -> tuple[int, float, float, int]:
        lexicon = self.lexicon
        bits = lexicon.speller.as_literal(text) if lexicon.lexer else 0.0
        hint = bits / max(lexicon.frequency[text], 1 if text[0].isalnum() else 3)
        if text in lexicon.findings.names:
            bits = hint = bits + SHUNNED_BITS
        return lexicon.matcher.whole(text), bits, hint, self.brackets.get(text, 0)
