"""Turns an oracle into labelled examples, a few between each two generations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from evogram.chart.packed import Rules, pack
from evogram.chart.scoring import parses
from evogram.corpus.brackets import groups, real_brackets, with_keywords
from evogram.corpus.lattice import LatticeBuilder
from evogram.corpus.lexicon import Lexicon
from evogram.corpus.numbering import to_grammar
from evogram.grammar import Grammar
from evogram.oracle import questions
from evogram.oracle.cache import CachedOracle
from evogram.oracle.probing import Ask
from evogram.oracle.shrinking import Shrinker

SHRINKS = 400  # questions in one round, to shorten the seeds
MOST_SHRINKING_ROUNDS = 12
QUESTIONS = 250  # in one round, to refute or to extend
LONG_SHOTS = 800  # in all: guesses that put together tokens which no seed has together
MOST_UNCOVERED = 80
ALIKE = 3  # examples of one shape
LONGEST = 400  # characters in an example
INCLUSIONS = 20
AT_ONCE = 4
LESSONS = 8  # examples of each label in one round
RANDOM_SAMPLES = 40
EXAMINED = 50


class Teacher:
    """First shrinks the seeds. Then refutes the best grammar, and once that fails, extends it."""

    def __init__(
        self, oracle: CachedOracle, ask: Ask, lexicon: Lexicon, seeds: Sequence[str], seed: int
    ) -> None:
        self._oracle, self._ask, self._lexicon, self._seed = oracle, ask, lexicon, seed
        self._writer = questions.Writer(lexicon)
        self._texts = LatticeBuilder(lexicon)
        self._numbers: dict[str, int] = {}
        self._taught: set[str] = set()
        self._probes = {*seeds, *oracle.answers}
        self._joints = {pair for text in seeds for pair in self._pairs(lexicon.tokens(text))}
        sentences = [lexicon.tokens(text) for text in seeds]
        self._brackets = with_keywords(real_brackets(sentences), sentences)
        self._strangeness: dict[questions.Tokens, int | None] = {}
        self._shrinker = Shrinker(lexicon, seeds)
        self._shrinking = self._shrinker.questions()
        self._question = next(self._shrinking, None)
        self._rounds = self._long_shots = 0
        self.is_satisfied = False
        """The last grammar was shown to be neither too wide nor too narrow."""

    def teach(self, rules: Rules | None) -> list[tuple[str, bool]]:
        """New examples; those after the shrunk seeds are ones that the rules get wrong."""
        self._rounds += 1
        self._shrink()
        lessons = [(text, True) for text in dict.fromkeys(self._shrinker.found)]
        lessons = [lesson for lesson in lessons if lesson[0] not in self._taught | self._probes]
        self.is_satisfied = False
        if rules is not None and not lessons:
            lessons, welcome = self._mistakes(rules)
            if sum(not valid for _, valid in lessons) < LESSONS // 2:
                finished = self._probe(rules, extend=welcome and len(lessons) < LESSONS // 2)
                lessons, _ = self._mistakes(rules)
                self.is_satisfied = (finished or self._oracle.exhausted) and not lessons
        self._taught.update(text for text, _ in lessons)
        return lessons

    def _shrink(self) -> None:
        for _ in range(SHRINKS if self._rounds <= MOST_SHRINKING_ROUNDS else 0):
            if self._question is None or (valid := self._ask([self._question])[0]) is None:
                return
            try:
                self._question = self._shrinking.send(valid)
            except StopIteration:
                self._question = None

    def _probe(self, rules: Rules, extend: bool) -> bool:
        """Ask what is worth asking about the rules. Says whether that was all."""
        grammar = questions.Derivations(rules)
        claims = self._written(questions.claims(grammar, self._writer))
        if not self._inquire(claims, surprise=False):
            return False
        drawn = to_grammar(rules, self._lexicon).sample(4 * RANDOM_SAMPLES, self._seed)
        samples = [text for text in dict.fromkeys(drawn) if len(text) < LONGEST // 2]
        if not self._inquire(self._shortest_first(samples[:RANDOM_SAMPLES]), surprise=False):
            return False
        return not extend or self._extend(rules, grammar)

    def _extend(self, rules: Rules, grammar: questions.Derivations) -> bool:
        guesses = chain(
            questions.edits(grammar), questions.transplants(grammar), questions.swaps(grammar)
        )
        graded = sorted(self._graded(guesses), key=lambda guess: (guess[1], len(guess[0])))
        likely = chain(
            (tokens for tokens, strangeness in graded if strangeness == 0),
            questions.widenings(grammar),
            questions.respellings(grammar, self._writer),
        )
        if not self._inquire(self._rejected(rules, self._written(likely)), surprise=True):
            return False
        for wider in islice(questions.inclusions(grammar), INCLUSIONS):
            drawn = to_grammar(wider, self._lexicon).sample(60, self._seed, 30)
            shortest = self._rejected(rules, sorted(set(drawn), key=lambda text: (len(text), text)))
            if not self._inquire(self._shortest_first(shortest[:AT_ONCE]), surprise=True):
                return False
        left, before = LONG_SHOTS - self._long_shots, len(self._oracle.answers)
        strange = [tokens for tokens, strangeness in graded if strangeness and tokens and left > 0]
        texts = dict.fromkeys(map(self._writer.text, strange[: 6 * LONG_SHOTS]))
        unknown = [text for text in texts if text not in self._oracle.answers]
        finished = self._inquire(self._rejected(rules, unknown)[:left], surprise=True)
        self._long_shots += len(self._oracle.answers) - before
        return finished

    def _rejected(self, rules: Rules, texts: list[str]) -> list[str]:
        return [
            text
            for text, known in zip(texts, self._accepted(rules, texts), strict=True)
            if not known
        ]

    def _written(self, sentences: Iterable[questions.Tokens]) -> list[str]:
        return self._shortest_first(
            self._writer.text(tokens) for tokens in set(sentences) if tokens
        )

    def _shortest_first(self, texts: Iterable[str]) -> list[str]:
        return sorted(set(texts) - self._oracle.answers.keys(), key=lambda text: (len(text), text))

    def _inquire(self, texts: list[str], surprise: bool) -> bool:
        """Ask until enough answers are surprises. True if all were asked and none was."""
        surprises = 0
        for at in range(0, min(len(texts), QUESTIONS), AT_ONCE):
            surprises += self._ask(texts[at : at + AT_ONCE]).count(surprise)
            if surprises >= LESSONS:
                break
        return not surprises and len(texts) <= QUESTIONS

    def _graded(
        self, guesses: Iterable[questions.Guess]
    ) -> Iterator[tuple[questions.Tokens, float]]:
        """Each guess whose brackets balance, with its count of neighbours that no seed has."""
        for (before, after), inside, factor in guesses:
            tokens = before + inside + after
            if tokens not in self._strangeness:
                words = self._writer.words(tokens)
                unseen = sum(pair not in self._joints for pair in self._pairs(words))
                self._strangeness[tokens] = (
                    None if groups(words, self._brackets) is None else unseen
                )
            if (strangeness := self._strangeness[tokens]) is not None:
                yield tokens, factor * strangeness

    def _pairs(self, words: Sequence[str]) -> Iterator[tuple[str, str]]:
        return pairwise(["", *(self._lexicon.kind(word) for word in words), ""])

    def _accepted(self, rules: Rules, texts: Sequence[str]) -> list[bool]:
        for text in texts:
            if text not in self._numbers:
                self._numbers[text] = self._texts.add(text, valid=False)
        numbers = np.array([self._numbers[text] for text in texts], np.int64)
        return list(parses(pack(rules), self._texts.lattice(), numbers))

    def _mistakes(self, rules: Rules) -> tuple[list[tuple[str, bool]], bool]:
        """The shortest few answers of each label that the rules contradict, no two of one shape.

        Also says whether more valid texts are welcome: not while many earlier ones are uncovered.
        """
        answers = self._oracle.answers
        texts = [t for t in answers if t not in self._probes and len(t) < LONGEST and t.strip()]
        verdicts = zip(texts, self._accepted(rules, texts), strict=True)
        wrong = sorted(
            (len(text), text) for text, accepted in verdicts if accepted != answers[text]
        )
        uncovered = [text for _, text in wrong if answers[text] and text in self._taught]
        welcome = len(uncovered) < MOST_UNCOVERED
        shapes = Counter(map(self._shape, uncovered))
        lessons: dict[bool, list[tuple[str, bool]]] = {True: [], False: []}
        for _, text in wrong:
            valid = answers[text]
            if (
                text not in self._taught
                and len(lessons[valid]) < LESSONS
                and (welcome or not valid)
            ):
                shapes[shape := self._shape(text)] += 1
                if shapes[shape] <= ALIKE:
                    lessons[valid].append((text, valid))
        return lessons[True] + lessons[False], welcome

    def _shape(self, text: str) -> tuple[str, ...]:
        return tuple(map(self._lexicon.kind, self._lexicon.tokens(text)))

    def examine(self, grammar: Grammar) -> dict[str, float]:
        """Precision on samples that played no part in the search."""
        drawn = grammar.sample(10 * EXAMINED, seed=self._seed + 1) if grammar.rules else []
        fresh = [text for text in dict.fromkeys(drawn) if text not in self._oracle.answers]
        answers = [answer for answer in self._ask(fresh[:EXAMINED]) if answer is not None]
        precision = {"oracle_precision": sum(answers) / len(answers)} if answers else {}
        return {**precision, "oracle_calls": self._oracle.calls}

    def state(self) -> dict[str, Any]:
        return {
            "answers": dict(self._oracle.answers),
            "taught": sorted(self._taught),
            "probes": sorted(self._probes),
            "rounds": self._rounds,
            "long_shots": self._long_shots,
            "satisfied": self.is_satisfied,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """The oracle must have the state's answers already: shrinking is replayed from them."""
        self._taught, self.is_satisfied = set(state["taught"]), state["satisfied"]
        self._probes = set(state["probes"])
        self._long_shots = state["long_shots"]
        while self._rounds < state["rounds"]:
            self._rounds += 1
            self._shrink()
