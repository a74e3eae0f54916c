"""Which examples the search sees. A large corpus is stood in for by a batch of bounded size."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from evogram.chart.packed import START, Array, Rules, pack
from evogram.chart.scoring import parses
from evogram.corpus.examples import Corpus
from evogram.corpus.lattice import LatticeBuilder, balanced_brackets
from evogram.corpus.lexicon import Lexicon
from evogram.evolve.island import Lesson
from evogram.evolve.tuning import T

LONG = 120  # tokens past which a sentence waits until the grammar fails on it
ENOUGH_SHORT = 1200  # tokens of short sentences with which long ones can wait
REVIEWED = 2000  # sentences outside the batch that are tried in one generation
CALLED_UP = 12  # and how many of them may join it
MOST_INVALID = 400  # in the first batch


class Course:
    """Numbers the examples: valid ones by length, then invalid ones, then any that are added."""

    def __init__(self, corpus: Corpus, lexicon: Lexicon, noise: float, names: int) -> None:
        self.lexicon, self._named = lexicon, START + names if names else 0
        self.allowance = int(noise * sum(e.valid is not None for e in corpus.examples) + 1e-9)
        self._noise = noise
        lines = {
            label: Counter(e.text for e in corpus.examples if e.valid is label)
            for label in (True, False)
        }
        tokens = {text: lexicon.tokens(text) for text in lines[True]}
        self.accepts_empty = not all(tokens.values())
        valid = sorted(filter(tokens.get, tokens), key=lambda text: (len(tokens[text]), text))
        invalid = sorted(lines[False], key=lambda text: (len(text), text))
        self.texts = [*valid, *invalid]
        self.all_valid = np.arange(len(valid))
        self.all_invalid = np.arange(len(valid), len(self.texts))
        self.valid = _first_batch([len(tokens[text]) for text in valid])
        self.invalid = self.all_invalid[:: len(invalid) // MOST_INVALID + 1].tolist()
        self.added: list[tuple[str, bool]] = []
        shown = sum(lines[True][valid[s]] * len(tokens[valid[s]]) for s in self.valid)
        # Past some point more data only teaches the quirks of how it was sampled.
        self._scale = min(1.0, T.evidence / max(shown, 1))
        brackets = balanced_brackets(list(tokens.values()), self.allowance)
        self.builder = LatticeBuilder(lexicon, brackets)
        for text in valid:
            self.builder.add(text, True, self._scale * lines[True][text], lines[True][text])
        for text in invalid:
            self.builder.add(text, False, T.invalid, lines[False][text])

    def lesson(self, whole: bool = False) -> Lesson:
        """The batch or, if `whole`, every example."""
        lattice = self.builder.lattice()
        valid, invalid = np.array(self.valid, np.int64), np.array(self.invalid, np.int64)
        if whole:
            valid, invalid = (
                np.union1d(valid, self.all_valid),
                np.union1d(invalid, self.all_invalid),
            )
        lines = lattice.sentences["lines"]
        allowance = min(
            self.allowance, int(self._noise * 1.2 * (lines[valid].sum() + lines[invalid].sum()))
        )
        return Lesson(lattice, valid, invalid, allowance, self._named)

    def add(self, examples: Iterable[tuple[str, bool]]) -> None:
        """Take in what an oracle has labelled. It is never set aside as a mistake."""
        for text, valid in examples:
            weight = self._scale * T.oracle_valid if valid else T.oracle_invalid
            number = self.builder.add(
                text, valid, weight, self.allowance + 1 if self.allowance else 1
            )
            (self.valid if valid else self.invalid).append(number)
            self.texts.append(text)
            self.added.append((text, valid))

    def review(self, rules: Rules, generation: int) -> bool:
        """Let a few examples that the rules get wrong join the batch. Says whether any did."""
        lattice, grammar, grew = self.builder.lattice(), pack(rules), False
        full = lattice.sentences["length"][self.valid].sum() > 3 * T.batch
        for batch, everyone, wanted in (
            (self.valid, self.all_valid[: 0 if full else None], True),
            (self.invalid, self.all_invalid, False),
        ):
            parts = len(everyone) // REVIEWED + 1
            waiting = np.setdiff1d(everyone[generation % parts :: parts], batch)
            wrong = waiting[parses(grammar, lattice, waiting) != wanted]
            if len(wrong) > self._noise * len(waiting):
                batch += wrong[:CALLED_UP].tolist()
                grew = True
        return grew

    def state(self) -> dict[str, Any]:
        lists = {"valid": self.valid, "invalid": self.invalid, "added": self.added}
        return {name: list(members) for name, members in lists.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self.add(state["added"][len(self.added) :])
        self.valid, self.invalid = list(state["valid"]), list(state["invalid"])


def _first_batch(lengths: list[int]) -> list[int]:
    """A sample of the sentences, whose lengths come in rising order."""
    reach: Array = np.cumsum(lengths)
    short = max(
        int(np.searchsorted(lengths, LONG, "right")), int(np.searchsorted(reach, ENOUGH_SHORT)) + 1
    )
    numbers = list(range(min(short, len(lengths))))
    random.Random(0).shuffle(numbers)
    fitting = int(np.searchsorted(np.cumsum([lengths[s] for s in numbers]), T.batch)) + 1
    return sorted(numbers[:fitting])
