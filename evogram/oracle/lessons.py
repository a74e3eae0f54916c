"""Chooses which of the oracle's answers become examples."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from evogram.chart.packed import Rules
from evogram.corpus.examples import by_length
from evogram.lexical.lexicon import Lexicon
from evogram.oracle.accidents import is_accident
from evogram.oracle.inquiry import Inquiry
from evogram.oracle.probing import Ask

Examples = list[tuple[str, bool]]

ALIKE = 3  # examples of one shape
LONGEST = 400  # characters in an example
MOST_UNCOVERED, MOST_GUARDS = 80, 1200
# A real format has ever rarer cases. Past these counts they only bloat the grammar.
MOST_EXTENSIONS, MOST_FAMILIAR, MOST_REFUTATIONS = 160, 600, 1500


class Lessons:
    """`answers` are the oracle's, and keep growing. Those that it has already are no lessons."""

    def __init__(
        self,
        answers: dict[str, bool],
        seeds: Iterable[str],
        lexicon: Lexicon,
        inquiry: Inquiry,
        ask: Ask,
    ) -> None:
        self._answers, self._lexicon = answers, lexicon
        self._inquiry, self._ask = inquiry, ask
        self._ignored = {*seeds, *answers}
        self._taught: set[str] = set()
        self._extensions = self._refutations = 0

    @property
    def takes_refutations(self) -> bool:
        return self._refutations < MOST_REFUTATIONS

    def takes_extensions(self, wrong: list[str]) -> bool:
        """Those unlike the seeds: not while many earlier ones are uncovered."""
        is_coping = len(self.unlearned(wrong, valid=True)) < MOST_UNCOVERED
        return is_coping and self._extensions < MOST_EXTENSIONS

    def contradicted(self, rules: Rules) -> list[str]:
        """The texts that the rules get wrong, shortest first."""
        answers = self._answers
        texts = [text for text in answers if text not in self._ignored and len(text) < LONGEST]
        verdicts = zip(texts, self._inquiry.accepted(rules, texts), strict=True)
        return sorted((text for text, said in verdicts if said != answers[text]), key=by_length)

    def unlearned(self, wrong: list[str], valid: bool) -> list[str]:
        return [text for text in wrong if self._answers[text] == valid and text in self._taught]

    def choose(self, wrong: list[str], wanted: int) -> tuple[list[str], list[str]]:
        """Valid and invalid texts, few of one shape: those like the seeds, then the shortest."""
        has_room = {True: self.takes_extensions(wrong), False: self.takes_refutations}
        shapes = Counter(map(self._shape, self.unlearned(wrong, valid=True)))
        unused = list(filter(self._is_unused, wrong))
        valid = filter(self._answers.get, unused if self._extensions < MOST_FAMILIAR else ())
        familiar = set(filter(self._inquiry.is_familiar, valid))
        chosen: dict[bool, list[str]] = {True: [], False: []}
        for text in sorted(unused, key=lambda text: text not in familiar):
            label = self._answers[text]
            if len(chosen[label]) == wanted or not (has_room[label] or text in familiar):
                continue
            if not label and is_accident(text, self._lexicon, self._ask):
                self._ignored.add(text)
            else:
                shapes[shape := self._shape(text)] += 1
                chosen[label] += [text] * (shapes[shape] <= ALIKE)
        return chosen[True], chosen[False]

    def corrections(self, valid: list[str], invalid: list[str]) -> Examples:
        self._extensions += len(valid)
        self._refutations += len(invalid)
        return [(text, True) for text in valid] + [(text, False) for text in invalid]

    def guards(self, rules: Rules) -> Examples:
        """Invalid texts that the rules reject already. They keep the search from sliding back."""
        invalid = [text for text, valid in self._answers.items() if not valid]
        room = MOST_GUARDS - len(self._taught.intersection(invalid))
        unused = sorted(filter(self._is_unused, invalid), key=by_length) if room > 0 else []
        return [(text, False) for text in self._inquiry.rejected(rules, unused)[:room]]

    def give(self, examples: Examples) -> Examples:
        """Those that are new, which from now on are not."""
        examples = [example for example in dict(examples).items() if self._is_unused(example[0])]
        self._taught.update(text for text, _ in examples)
        return examples

    def _is_unused(self, text: str) -> bool:
        return text not in self._taught and text not in self._ignored and bool(text.strip())

    def _shape(self, text: str) -> tuple[str, ...]:
        return tuple(map(self._lexicon.kind, self._lexicon.tokens(text)))

    def state(self) -> dict[str, Any]:
        return {
            "taught": sorted(self._taught),
            "ignored": sorted(self._ignored),
            "counts": [self._extensions, self._refutations],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._taught, self._ignored = set(state["taught"]), set(state["ignored"])
        self._extensions, self._refutations = state["counts"]
