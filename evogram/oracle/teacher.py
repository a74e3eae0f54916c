"""Turns an oracle into labelled examples, a few between each two generations."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

from evogram.chart.packed import Rules
from evogram.grammar import Grammar
from evogram.lexical.brackets import real_brackets, with_keywords
from evogram.lexical.lexicon import Lexicon
from evogram.oracle.blanks import with_blanks
from evogram.oracle.cache import CachedOracle
from evogram.oracle.derivations import Derivations
from evogram.oracle.inquiry import Inquiry
from evogram.oracle.lessons import LONGEST, Examples, Lessons
from evogram.oracle.probing import Ask
from evogram.oracle.questions import respellings
from evogram.oracle.shrinking import Shrinker
from evogram.oracle.survey.surveying import Survey, Unanswered
from evogram.oracle.writer import Writer

SHRINKS, MOST_SHRINKING_ROUNDS = 400, 12  # questions in one round, to shorten the seeds
SURVEY_ROUND = 4  # not before, so that a slow oracle does not leave the search with nothing
RICH, VARIATIONS = 28, 600  # with so many constructs, the survey asks about variations of them
SAMPLES_A_CONSTRUCT, SAMPLE_SLACK = 3, 20
EXTENDING_ROUNDS = 5  # after so many, a grammar is extended though it is still refuted
LESSONS, RULES_A_LESSON = 8, 5  # examples of each label in one round; more for a large grammar
MANY_RULES, LOOKALIKES = 50, 60  # for so many rules, so many texts like the seeds are asked a round
MOST_BACKLOG, RESPITE = 40, 4  # invalid examples still accepted; rounds to catch up with them
EXAMINED = 50


@dataclass
class Syllabus:
    """How far the teaching has come."""

    rounds: int = 0
    surveyed: bool = False
    extended_in: int = -EXTENDING_ROUNDS
    corrected_in: int = 0
    satisfied: bool = False
    approved: int = 0
    """A digest of the last rules that left nothing to teach."""


class Teacher:
    """Shrinks the seeds and surveys them. Then refutes the best grammar, and extends it."""

    def __init__(
        self, oracle: CachedOracle, ask: Ask, lexicon: Lexicon, seeds: Sequence[str], seed: int
    ) -> None:
        self._oracle, self._ask = oracle, ask
        self._seeds, self._seed, self._writer = seeds, seed, Writer(lexicon)
        sentences = [lexicon.tokens(text) for text in seeds]
        real = real_brackets(sentences)
        brackets = with_keywords(real, sentences)
        self._inquiry = Inquiry(ask, oracle.answers, self._writer, sentences, brackets, seed)
        self._shrinker = Shrinker(lexicon, seeds, real)
        self._shrinking = self._shrinker.questions()
        self._question = next(self._shrinking, None)
        self._lessons = Lessons(oracle.answers, seeds, lexicon, self._inquiry, ask)
        self._so_far = Syllabus()
        self.sketch: Rules = ()
        """The grammar that the survey suggests, in the survey's own round."""

    @property
    def is_satisfied(self) -> bool:
        """Nothing more is to be taught about the last grammar."""
        return self._so_far.satisfied

    def teach(self, rules: Rules | None) -> Examples:
        so_far = self._so_far
        so_far.rounds, so_far.satisfied, self.sketch = so_far.rounds + 1, False, ()
        self._shrink()
        examples = [(text, True) for text in self._shrinker.found]
        shrunk = self._question is None or so_far.rounds >= MOST_SHRINKING_ROUNDS
        if shrunk and not so_far.surveyed and so_far.rounds >= SURVEY_ROUND:
            examples += self._survey()
        elif so_far.surveyed and rules is not None:
            examples += self._correct(rules)
        return self._lessons.give(examples)

    def _shrink(self) -> None:
        for _ in range(SHRINKS if self._so_far.rounds <= MOST_SHRINKING_ROUNDS else 0):
            if self._question is None:
                return
            if (valid := self._ask([self._question])[0]) is None:
                return
            try:
                self._question = self._shrinking.send(valid)
            except StopIteration:
                self._question = None

    def _survey(self) -> Examples:
        inquiry, self._so_far.surveyed = self._inquiry, True
        texts = {*self._seeds, *self._shrinker.found}
        try:
            survey = Survey(self._writer, self._ask, inquiry.nesting, texts)
        except Unanswered:
            return []
        if len(survey.constructs) >= RICH:
            with suppress(Unanswered):
                survey.extend(self._valid(inquiry.variations(survey.sketch)[:VARIATIONS]))
        self.sketch = sketch = survey.sketch
        self._ask(inquiry.written(respellings(Derivations(sketch), self._writer, everywhere=False)))
        count = SAMPLES_A_CONSTRUCT * len(survey.constructs)
        valid = survey.examples() + self._valid(self._lookalikes(sketch, count))
        return [(text, True) for text in valid] + self._lessons.guards(sketch)

    def _lookalikes(self, rules: Rules, count: int) -> list[str]:
        """Samples in which each construct is as common as in the seeds."""
        texts = sorted(t for t in {*self._seeds, *self._shrinker.found} if len(t) < LONGEST)
        likely = self._inquiry.weighted(rules, texts)
        return self._inquiry.samples(likely, count, SAMPLE_SLACK, self._so_far.rounds)

    def _valid(self, texts: list[str]) -> list[str]:
        return list(compress(texts, self._ask(texts)))

    def _correct(self, rules: Rules) -> Examples:
        """Answers that the rules contradict. New questions are asked only if those are few."""
        so_far, lessons = self._so_far, self._lessons
        if (digest := _digest(rules)) == so_far.approved:
            so_far.satisfied = True
            return []
        wrong, wanted = lessons.contradicted(rules), max(LESSONS, len(rules) // RULES_A_LESSON)
        # A search that is refuted faster than it can follow makes do with patches.
        is_behind = len(lessons.unlearned(wrong, valid=False)) > MOST_BACKLOG
        if is_behind and so_far.rounds < so_far.corrected_in + RESPITE:
            return []
        asked, so_far.corrected_in = len(self._oracle.answers), so_far.rounds
        finished = self._ask_further(rules, wrong, wanted)
        if len(self._oracle.answers) > asked:
            wrong = lessons.contradicted(rules)
        examples = lessons.corrections(*lessons.choose(wrong, wanted))
        so_far.satisfied = (finished or self._oracle.exhausted) and not examples
        so_far.approved = digest if so_far.satisfied else 0
        return examples + lessons.guards(rules) if examples else []

    def _ask_further(self, rules: Rules, wrong: list[str], wanted: int) -> bool:
        """Says whether the questions have run out, with no answer against the rules."""
        so_far, finished = self._so_far, not self._lessons.takes_refutations
        valid, invalid = self._lessons.choose(wrong, wanted)
        if not finished and len(rules) >= MANY_RULES:
            # The valid ones guard what users will bring against a later, narrower grammar.
            self._ask(self._lookalikes(rules, LOOKALIKES))
        finished = finished or (len(invalid) < wanted // 2 and self._inquiry.refute(rules, wanted))
        due = finished or so_far.rounds >= so_far.extended_in + EXTENDING_ROUNDS
        if due and len(valid) < wanted // 2 and self._lessons.takes_extensions(wrong):
            so_far.extended_in = so_far.rounds
            finished &= self._inquiry.extend(rules, wanted)
        return finished

    def with_blanks(self, rules: Rules) -> Rules:
        takes_blanks = self._writer.lexicon.findings.takes_blanks
        return with_blanks(rules, self._writer, self._ask) if takes_blanks else rules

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
            "calls": self._oracle.calls,
            "lessons": self._lessons.state(),
            "long_shots": self._inquiry.long_shots,
            "so_far": asdict(self._so_far),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """The oracle must have the state's answers already: shrinking is replayed from them."""
        self._lessons.restore(state["lessons"])
        self._inquiry.long_shots = state["long_shots"]
        while self._so_far.rounds < state["so_far"]["rounds"]:
            self._so_far.rounds += 1
            self._shrink()
        self._so_far = Syllabus(**state["so_far"])


def _digest(rules: Rules) -> int:
    """Of what the rules derive, whatever their order and probabilities."""
    shapes = ((r.head, [(s, skip > 0, again > 0) for s, skip, again in r.body]) for r in rules)
    return zlib.crc32(repr(sorted(shapes)).encode())
