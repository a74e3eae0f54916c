"""Turns an oracle into labelled examples, a few between each two generations."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

from evogram.chart.packed import Rules
from evogram.corpus.brackets import real_brackets, with_keywords
from evogram.corpus.examples import by_length
from evogram.corpus.lexicon import Lexicon
from evogram.grammar import Grammar
from evogram.oracle.accidents import Accidents
from evogram.oracle.cache import CachedOracle
from evogram.oracle.derivations import Derivations
from evogram.oracle.inquiry import Inquiry
from evogram.oracle.probing import Ask
from evogram.oracle.questions import respellings
from evogram.oracle.shrinking import Shrinker
from evogram.oracle.survey.surveying import Survey, Unanswered
from evogram.oracle.writer import Writer

Examples = list[tuple[str, bool]]

SHRINKS, MOST_SHRINKING_ROUNDS = 400, 12  # questions in one round, to shorten the seeds
SURVEY_ROUND = 4  # not before, so that a slow oracle does not leave the search with nothing
RICH, VARIATIONS = 28, 600  # with so many constructs, the survey asks about variations of them
SAMPLES_A_CONSTRUCT, SAMPLE_SLACK = 3, 20
EXTENDING_ROUNDS = 5  # after so many, a grammar is extended though it is still refuted
LESSONS, RULES_A_LESSON = 8, 5  # examples of each label in one round; more for a large grammar
ALIKE = 3  # examples of one shape
LONGEST = 400  # characters in an example
MOST_UNCOVERED, MOST_GUARDS = 80, 1200
# A real format has ever rarer cases. Past these counts they only bloat the grammar.
MOST_EXTENSIONS, MOST_FAMILIAR, MOST_REFUTATIONS = 160, 600, 1500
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
    extensions: int = 0
    refutations: int = 0
    satisfied: bool = False
    approved: int = 0
    """A digest of the last rules that left nothing to teach."""


class Teacher:
    """Shrinks the seeds and surveys them. Then refutes the best grammar, and extends it."""

    def __init__(
        self, oracle: CachedOracle, ask: Ask, lexicon: Lexicon, seeds: Sequence[str], seed: int
    ) -> None:
        self._oracle, self._ask, self._lexicon = oracle, ask, lexicon
        self._seeds, self._seed, self._writer = seeds, seed, Writer(lexicon)
        sentences = [lexicon.tokens(text) for text in seeds]
        real = real_brackets(sentences)
        brackets = with_keywords(real, sentences)
        self._inquiry = Inquiry(ask, oracle.answers, self._writer, sentences, brackets, seed)
        self._accidents = Accidents(lexicon, ask)
        self._shrinker = Shrinker(lexicon, seeds, real)
        self._shrinking = self._shrinker.questions()
        self._question = next(self._shrinking, None)
        self._probes = {*seeds, *oracle.answers}
        self._taught: set[str] = set()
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
        examples = [example for example in dict(examples).items() if self._is_unused(example[0])]
        self._taught.update(text for text, _ in examples)
        return examples

    def _is_unused(self, text: str) -> bool:
        return text not in self._taught and text not in self._probes and bool(text.strip())

    def _shrink(self) -> None:
        for _ in range(SHRINKS if self._so_far.rounds <= MOST_SHRINKING_ROUNDS else 0):
            if self._question is None:
                return
            if (valid := self._accidents.ask([self._question])[0]) is None:
                return
            try:
                self._question = self._shrinking.send(valid)
            except StopIteration:
                self._question = None

    def _survey(self) -> Examples:
        inquiry, self._so_far.surveyed = self._inquiry, True
        texts = {*self._seeds, *self._shrinker.found}
        try:
            survey = Survey(self._writer, self._accidents.ask, inquiry.nesting, texts)
        except Unanswered:
            return []
        if len(survey.constructs) >= RICH:
            with suppress(Unanswered):
                survey.extend(self._valid(inquiry.variations(survey.sketch)[:VARIATIONS]))
        self.sketch = sketch = survey.sketch
        self._ask(inquiry.written(respellings(Derivations(sketch), self._writer, everywhere=False)))
        count = SAMPLES_A_CONSTRUCT * len(survey.constructs)
        valid = survey.examples() + self._valid(self._lookalikes(sketch, count))
        return [(text, True) for text in valid] + self._guards(sketch)

    def _lookalikes(self, rules: Rules, count: int) -> list[str]:
        """Samples in which each construct is as common as in the seeds."""
        texts = sorted(t for t in {*self._seeds, *self._shrinker.found} if len(t) < LONGEST)
        likely = self._inquiry.weighted(rules, texts)
        return self._inquiry.samples(likely, count, SAMPLE_SLACK, self._so_far.rounds)

    def _valid(self, texts: list[str]) -> list[str]:
        return list(compress(texts, self._accidents.ask(texts)))

    def _guards(self, rules: Rules) -> Examples:
        """Invalid texts that the rules reject already. They keep the search from sliding back."""
        invalid = [text for text, valid in self._oracle.answers.items() if not valid]
        room = MOST_GUARDS - len(self._taught.intersection(invalid))
        unused = sorted(filter(self._is_unused, invalid), key=by_length)
        guards = self._inquiry.rejected(rules, unused)
        return [(text, False) for text in guards[: max(room, 0)]]

    def _correct(self, rules: Rules) -> Examples:
        """Answers that the rules contradict. New questions are asked only if those are few."""
        so_far, wanted = self._so_far, max(LESSONS, len(rules) // RULES_A_LESSON)
        if (digest := _digest(rules)) == so_far.approved:
            so_far.satisfied = True
            return []
        wrong = self._contradicted(rules)
        if self._is_behind(wrong):
            return []
        asked, so_far.corrected_in = len(self._oracle.answers), so_far.rounds
        valid, invalid = self._lessons(wrong, wanted)
        finished = self._question_further(rules, wanted, valid, invalid, self._has_room(wrong))
        if len(self._oracle.answers) > asked:
            valid, invalid = self._lessons(self._contradicted(rules), wanted)
        so_far.extensions += len(valid)
        so_far.refutations += len(invalid)
        so_far.satisfied = (finished or self._oracle.exhausted) and not (valid or invalid)
        so_far.approved = digest if so_far.satisfied else 0
        examples = [(text, True) for text in valid] + [(text, False) for text in invalid]
        return examples + self._guards(rules) if examples else []

    def _is_behind(self, wrong: list[str]) -> bool:
        """A search that is refuted faster than it can follow makes do with patches."""
        backlog = sum(text in self._taught and not self._oracle.answers[text] for text in wrong)
        return backlog > MOST_BACKLOG and self._so_far.rounds < self._so_far.corrected_in + RESPITE

    def _question_further(
        self, rules: Rules, wanted: int, valid: list[str], invalid: list[str], has_room: bool
    ) -> bool:
        """Says whether the questions have run out, with no answer against the rules."""
        so_far, finished = self._so_far, self._so_far.refutations >= MOST_REFUTATIONS
        if not finished and len(rules) >= MANY_RULES:
            # The valid ones guard what users will bring against a later, narrower grammar.
            self._ask(self._lookalikes(rules, LOOKALIKES))
        finished = finished or (len(invalid) < wanted // 2 and self._inquiry.refute(rules, wanted))
        due = finished or so_far.rounds >= so_far.extended_in + EXTENDING_ROUNDS
        if due and has_room and len(valid) < wanted // 2:
            so_far.extended_in = so_far.rounds
            finished &= self._inquiry.extend(rules, wanted)
        return finished

    def _contradicted(self, rules: Rules) -> list[str]:
        answers = self._oracle.answers
        texts = [text for text in answers if text not in self._probes and len(text) < LONGEST]
        verdicts = zip(texts, self._inquiry.accepted(rules, texts), strict=True)
        return sorted((text for text, said in verdicts if said != answers[text]), key=by_length)

    def _uncovered(self, wrong: list[str]) -> list[str]:
        return [text for text in wrong if self._oracle.answers[text] and text in self._taught]

    def _has_room(self, wrong: list[str]) -> bool:
        """For valid texts unlike the seeds: not while many earlier ones are uncovered."""
        is_coping = len(self._uncovered(wrong)) < MOST_UNCOVERED
        return is_coping and self._so_far.extensions < MOST_EXTENSIONS

    def _lessons(self, wrong: list[str], wanted: int) -> tuple[list[str], list[str]]:
        """Valid and invalid texts, few of one shape: those like the seeds, then the shortest."""
        answers, so_far = self._oracle.answers, self._so_far
        has_room = {True: self._has_room(wrong), False: so_far.refutations < MOST_REFUTATIONS}
        shapes = Counter(map(self._shape, self._uncovered(wrong)))
        unused = list(filter(self._is_unused, wrong))
        valid = filter(answers.get, unused if so_far.extensions < MOST_FAMILIAR else ())
        familiar = set(filter(self._inquiry.is_familiar, valid))
        chosen: dict[bool, list[str]] = {True: [], False: []}
        for text in sorted(unused, key=lambda text: text not in familiar):
            if (has_room[label := answers[text]] or text in familiar) and len(
                chosen[label]
            ) < wanted:
                if self._accidents.is_accident(text, label):
                    self._probes.add(text)
                    continue
                shapes[shape := self._shape(text)] += 1
                chosen[label] += [text] * (shapes[shape] <= ALIKE)
        return chosen[True], chosen[False]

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
            "long_shots": self._inquiry.long_shots,
            "so_far": asdict(self._so_far),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """The oracle must have the state's answers already: shrinking is replayed from them."""
        self._taught, self._probes = set(state["taught"]), set(state["probes"])
        self._inquiry.long_shots = state["long_shots"]
        while self._so_far.rounds < state["so_far"]["rounds"]:
            self._so_far.rounds += 1
            self._shrink()
        self._so_far = Syllabus(**state["so_far"])


def _digest(rules: Rules) -> int:
    """Of what the rules derive, whatever their order and probabilities."""
    shapes = ((r.head, [(s, skip > 0, again > 0) for s, skip, again in r.body]) for r in rules)
    return zlib.crc32(repr(sorted(shapes)).encode())
