"""Which examples the search sees. A large corpus is stood in for by a batch of bounded size."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evogram.chart.layout import Lattice
from evogram.chart.packed import START, Array, Rules, pack
from evogram.chart.scoring import parses
from evogram.corpus.examples import Corpus, by_length
from evogram.evolve.settings import PRESETS
from evogram.lexical.brackets import groups, real_brackets, sections, with_keywords
from evogram.lexical.invariants import balanced_stretches
from evogram.lexical.lattice import LatticeBuilder
from evogram.lexical.lexicon import Lexicon

# In bits: for accepting an invalid example, and for setting a valid one aside. What an oracle
# labels weighs less: more of it comes while a fault lasts, and some is beyond any small grammar.
INVALID_BITS, MISTAKE_BITS = 500.0, 4.0
REFUTED_BITS, UNCOVERED_BITS = 170.0, 60.0
MADE_UP = 0.25  # what an oracle's example counts: how often those show a thing means little
# In tokens.
# Evidence, for each kind of token, lets its rare constructs pay for their rules. More than that
# only teaches the quirks of how the corpus was sampled.
EVIDENCE_A_KIND, LEAST_EVIDENCE, MOST_EVIDENCE = 250, 4000, 16_000
LONG, ENOUGH_SHORT = 120, 1200  # long sentences wait until the grammar fails on them, if others do
VERY_LONG = 2000  # these wait in any case
SHORT, ENOUGH_TO_BEGIN = 12, 250  # with fewer short sentences, restarts begin on fragments
LONGEST_FRAGMENT, ALL_FRAGMENTS = 60, 1200
# In sentences.
REVIEWED = 2000  # outside the batch, tried in one generation
CALLED_UP = 12  # of them, that may join the batch
MOST_INVALID = 400  # in the first batch


@dataclass(frozen=True)
class Batch:
    """The examples that count in a generation, by their numbers in the lattice."""

    lattice: Lattice
    valid: Array
    invalid: Array
    allowance: int
    """Lines that may be set aside as mistakes."""
    named: int
    """The nonterminals below this one are the user's."""
    fragments: Array
    """Parts of the valid examples, which only restarts see."""
    unbalanced: Array
    """Valid examples whose brackets no rule may follow, so that they can only be set aside."""
    paired: Lattice
    """For restarts: the lattice in which keywords that pair up count as brackets."""
    fresh: Array
    """The valid examples that have just joined."""
    prior_weight: float
    words: list[list[Hashable]]
    """The valid sentences, with tokens of one kind alike."""
    guesses_keywords: bool
    """It is raw text, and no oracle has told keywords from names."""

    @property
    def tokens(self) -> int:
        return int(self.lattice.sentences["length"][self.valid].sum())


class TrainingSet:
    """Numbers the examples: valid ones by length, invalid ones, fragments, then any added."""

    def __init__(
        self,
        corpus: Corpus,
        lexicon: Lexicon,
        noise: float,
        names: int,
        prior_weight: float = PRESETS["default"]["prior_weight"],
    ) -> None:
        self._prior_weight = prior_weight
        self.lexicon, self._named, self._noise = lexicon, START + names if names else 0, noise
        self.allowance = int(noise * sum(e.valid is not None for e in corpus.examples) + 1e-9)
        lines = Counter(e.text for e in corpus.examples if e.valid)
        invalid_lines = Counter(e.text for e in corpus.examples if e.valid is False)
        tokens = {text: lexicon.tokens(text) for text in lines}
        self.accepts_empty = not all(tokens.values())
        valid = sorted(filter(tokens.get, tokens), key=lambda text: (len(tokens[text]), text))
        invalid = sorted(invalid_lines, key=by_length)
        self.texts = [*valid, *invalid]
        self.all_valid = np.arange(len(valid))
        self.all_invalid = np.arange(len(valid), len(self.texts))
        lengths = np.array([len(tokens[text]) for text in valid], np.int64)
        kinds = len(set(map(lexicon.kind, lexicon.frequency)))
        self._evidence = min(max(EVIDENCE_A_KIND * kinds, LEAST_EVIDENCE), MOST_EVIDENCE)
        counts = np.array([lines[text] for text in valid])
        self.valid, weights, self._scale = _sample(lengths, counts, self._evidence)
        self.invalid = self.all_invalid[:: len(invalid) // MOST_INVALID + 1].tolist()
        self.added: list[tuple[str, bool]] = []
        self._brackets = real_brackets(list(tokens.values()), self.allowance)
        self.builder = LatticeBuilder(lexicon)
        for text, weight in zip(valid, weights.tolist(), strict=True):
            self.builder.add(text, True, weight, lines[text], MISTAKE_BITS)
        for text in invalid:
            self.builder.add(text, False, INVALID_BITS, invalid_lines[text])
        self._fragments = np.array(self._add_fragments(), np.int64)

    def _add_fragments(self) -> list[int]:
        """Where short sentences are few, their self-contained parts are easier to learn."""
        tokens, lengths = (
            self.builder.tokens,
            self.builder.lattice().sentences["length"][self.valid],
        )
        if lengths[lengths <= SHORT].sum() > ENOUGH_TO_BEGIN:
            return []
        brackets = with_keywords(self._brackets, [tokens[s] for s in self.valid])
        parts = [(s, *section) for s in self.valid for section in sections(tokens[s], brackets)]
        if not parts:
            stretches = balanced_stretches([tokens[s] for s in self.valid])
            parts = [(self.valid[number], 0, start, end) for number, start, end in stretches]
        places = defaultdict(list)
        for s, kind, start, end in parts:
            if 0 < end - start <= min(LONGEST_FRAGMENT, len(tokens[s]) - 3):
                alike = kind, *map(self.lexicon.kind, tokens[s][start:end])
                places[alike].append((s, start, end, kind))
        ordered = sorted(places, key=len)
        ordered = ordered[
            : np.searchsorted(np.cumsum([len(key) for key in ordered]), ALL_FRAGMENTS)
        ]
        self.texts += [""] * len(ordered)
        return [
            self.builder.add_fragment(*places[key][0], self._scale * len(places[key]))
            for key in ordered
        ]

    def batch(self, whole: bool = False, known: int | None = None) -> Batch:
        """The batch or, if `whole`, every example. Valid ones past the first `known` are fresh."""
        valid, invalid = np.array(self.valid, np.int64), np.array(self.invalid, np.int64)
        if whole:
            valid, invalid = (
                np.union1d(valid, self.all_valid),
                np.union1d(invalid, self.all_invalid),
            )
        shown = np.concatenate([valid, self._fragments])
        words: list[list[Hashable]] = []
        lattice = paired = self.builder.bracketed(self._brackets, shown)
        if whole:
            sentences = lattice.sentences.copy()
            sentences["weight"][self.all_valid] = sentences["lines"][self.all_valid]
            lattice = lattice._replace(sentences=sentences)
        else:
            keywords = with_keywords(self._brackets, [self.builder.tokens[s] for s in shown])
            paired = self.builder.bracketed(keywords, shown)
            words = [list(map(self.lexicon.kind, self.builder.tokens[s])) for s in valid]
        lines = lattice.sentences["lines"][np.concatenate([valid, invalid])]
        lexer = self.lexicon.lexer
        allowance = min(self.allowance, int(1.2 * self._noise * lines.sum()))
        return Batch(
            lattice,
            valid,
            invalid,
            allowance,
            self._named,
            self._fragments,
            np.array([s for s in valid if allowance and self._is_unbalanced(s)], np.int64),
            paired,
            valid[len(valid) if known is None else known :],
            self._prior_weight,
            words,
            bool(lexer and not lexer.single and not self.lexicon.findings.asked),
        )

    def _is_unbalanced(self, s: int) -> bool:
        return groups(self.builder.tokens[s], self._brackets) is None

    def add(self, examples: Iterable[tuple[str, bool]]) -> None:
        """Take in what an oracle has labelled. A valid text may go uncovered, at a price."""
        for text, valid in examples:
            weight = self._scale * MADE_UP if valid else REFUTED_BITS
            s = self.builder.add(text, valid, weight, 0, UNCOVERED_BITS / MADE_UP)
            (self.valid if valid else self.invalid).append(s)
            self.texts.append(text)
            self.added.append((text, valid))
            if self._is_unbalanced(s):
                self._brackets = real_brackets(self.builder.tokens, self.allowance)

    def review(self, rules: Rules, generation: int) -> bool:
        """Let a few examples that the rules get wrong join the batch. Says whether any did."""
        lattice, grammar, grew = self.builder.lattice(), pack(rules), False
        full = lattice.sentences["length"][self.valid].sum() > self._evidence + MOST_EVIDENCE
        for members, everyone, wanted in (
            (self.valid, self.all_valid[: 0 if full else None], True),
            (self.invalid, self.all_invalid, False),
        ):
            parts = len(everyone) // REVIEWED + 1
            waiting = np.setdiff1d(everyone[generation % parts :: parts], members)
            wrong = waiting[parses(grammar, lattice, waiting) != wanted]
            if len(wrong) > self._noise * len(waiting):
                room = np.cumsum(lattice.sentences["length"][wrong[:CALLED_UP]]) <= 2 * LONG
                members += wrong[: max(room.sum(), 1)].tolist()
                grew = True
        return grew

    def without_fragments(self, rules: Rules) -> Rules:
        marks = {self.lexicon.literal(self.builder.tokens[s][0]) for s in self._fragments}
        return tuple(rule for rule in rules if rule.body[0][0] not in marks)

    def state(self) -> dict[str, Any]:
        return {"valid": list(self.valid), "invalid": list(self.invalid), "added": list(self.added)}

    def restore(self, state: dict[str, Any]) -> None:
        self.add(state["added"][len(self.added) :])
        self.valid, self.invalid = list(state["valid"]), list(state["invalid"])


def _sample(lengths: Array, lines: Array, evidence: int) -> tuple[list[int], Array, float]:
    """Some of the lines, as sentences; what each counts; and what one line does. Lengths rise."""
    enough = int(np.searchsorted(np.cumsum(lengths), ENOUGH_SHORT)) + 1
    enough = min(enough, max(int((lengths < VERY_LONG).sum()), 1))
    eligible = min(max(int((lengths <= LONG).sum()), enough), len(lengths))
    # Each sentence comes up as early as the first of its lines would.
    times = np.random.default_rng(0).exponential(size=eligible) / lines[:eligible]
    order = np.argsort(times)
    fitting = np.searchsorted(np.cumsum(lengths[order]), 1.25 * evidence) + 1
    share = 1.0 if fitting >= eligible else min(times[order[fitting]], 1.0)
    sample, weights = sorted(order[:fitting].tolist()), np.maximum(share * lines, 1.0)
    scale = min(1.0, evidence / max(float(weights[sample] @ lengths[sample]), 1))
    return sample, scale * weights, scale
