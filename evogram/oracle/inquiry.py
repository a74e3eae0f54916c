"""Puts questions about a grammar to the oracle, the most telling first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from evogram.chart.packed import START, Packed, Rules, pack
from evogram.chart.scoring import parses
from evogram.corpus.examples import by_length
from evogram.lexical.brackets import Brackets, groups
from evogram.lexical.lattice import LatticeBuilder
from evogram.lexical.numbering import to_grammar
from evogram.oracle import questions
from evogram.oracle.derivations import Derivations, Tokens
from evogram.oracle.probing import Ask
from evogram.oracle.survey.nesting import Nesting
from evogram.oracle.writer import Writer

QUESTIONS = 250  # of one kind, in one round
LONG_SHOTS = 800  # in all: guesses that put together tokens which no seed has together
AT_ONCE = 4
UNUSED = 0.1  # the uses of a rule that no text has
RANDOM_SAMPLES, LONGEST_SAMPLE = 40, 200  # the length in characters


class Inquiry:
    """`answers` are the oracle's so far. Asking stops once `enough` answers are surprises."""

    def __init__(
        self,
        ask: Ask,
        answers: dict[str, bool],
        writer: Writer,
        seeds: Sequence[Sequence[str]],
        brackets: Brackets,
        seed: int,
    ) -> None:
        self._ask, self._answers, self._writer, self._seed = ask, answers, writer, seed
        self._lexicon, self._brackets = writer.lexicon, brackets
        self.nesting = Nesting({self._lexicon.literal(t): sides for t, sides in brackets.items()})
        self._joints = {pair for words in seeds for pair in self._pairs(words)}
        self._strangeness: dict[Tokens, int | None] = {}
        self._texts = LatticeBuilder(self._lexicon)
        self._numbers: dict[str, int] = {}
        self.long_shots = 0

    def accepted(self, rules: Rules, texts: Sequence[str]) -> list[bool]:
        return self._parse(pack(rules), texts)

    def weighted(self, rules: Rules, texts: Sequence[str]) -> Rules:
        """The rules, as likely as they are in the texts."""
        self._parse(grammar := pack(rules), texts)
        tallies = zip(rules, grammar.rules["tally"].tolist(), strict=True)
        return tuple(rule._replace(uses=tally + UNUSED) for rule, tally in tallies)

    def _parse(self, grammar: Packed, texts: Sequence[str]) -> list[bool]:
        for text in texts:
            if text not in self._numbers:
                self._numbers[text] = self._texts.add(text, valid=False)
        numbers = np.array([self._numbers[text] for text in texts], np.int64)
        return list(parses(grammar, self._texts.lattice(), numbers))

    def rejected(self, rules: Rules, texts: Sequence[str]) -> list[str]:
        verdicts = zip(texts, self.accepted(rules, texts), strict=True)
        return [text for text, accepted in verdicts if not accepted]

    def samples(
        self, rules: Rules, count: int, slack: int | None = None, turn: int = 0
    ) -> list[str]:
        """With `slack`, none is more than so many tokens longer than the shortest."""
        if (shortest := Derivations(rules).yields.get(START)) is None:
            return []
        most = None if slack is None else len(shortest) + slack
        drawn = to_grammar(rules, self._lexicon).sample(count, self._seed + 2 * turn, most)
        return [text for text in dict.fromkeys(drawn) if len(text) < LONGEST_SAMPLE]

    def refute(self, rules: Rules, enough: int) -> bool:
        """Ask about what the rules derive. Says whether all was asked, and all was valid."""
        claims = self.written(questions.claims(Derivations(rules), self._writer))
        if not self._inquire(claims, False, enough):
            return False
        samples = self.samples(rules, 4 * RANDOM_SAMPLES)[:RANDOM_SAMPLES]
        return self._inquire(self._new(samples), False, enough)

    def variations(self, rules: Rules) -> list[str]:
        """The rules' own constructs, a little changed, where the rules reject that."""
        grammar = Derivations(rules)
        edits = (
            tokens for tokens, strange in self._graded(questions.edits(grammar)) if not strange
        )
        return self.rejected(rules, self.written(chain(edits, self._commonplaces(grammar))))

    def extend(self, rules: Rules, enough: int) -> bool:
        """Ask about what the rules reject. Says whether all was asked, and none was valid."""
        grammar = Derivations(rules)
        guesses = chain(
            questions.edits(grammar),
            questions.transplants(grammar),
            questions.swaps(grammar),
        )
        graded = sorted(self._graded(guesses), key=lambda guess: (guess[1], len(guess[0])))
        likely = chain(
            (tokens for tokens, strangeness in graded if strangeness == 0),
            questions.respellings(grammar, self._writer),
            self._commonplaces(grammar),
        )
        if not self._inquire(self.rejected(rules, self.written(likely)), True, enough):
            return False
        left, before = LONG_SHOTS - self.long_shots, len(self._answers)
        strange = [tokens for tokens, strangeness in graded if strangeness and tokens and left > 0]
        texts = dict.fromkeys(map(self._writer.text, strange[: 6 * LONG_SHOTS]))
        unknown = [text for text in texts if text not in self._answers]
        finished = self._inquire(self.rejected(rules, unknown)[:left], True, enough)
        self.long_shots += len(self._answers) - before
        return finished

    def is_familiar(self, text: str) -> bool:
        """Whether some seed has each pair of its neighbouring tokens."""
        return self._joints.issuperset(self._pairs(self._lexicon.tokens(text)))

    def written(self, sentences: Iterable[Tokens]) -> list[str]:
        """Those that have not been asked about, as texts."""
        return self._new(self._writer.text(tokens) for tokens in set(sentences) if tokens)

    def _new(self, texts: Iterable[str]) -> list[str]:
        return sorted(set(texts) - self._answers.keys(), key=by_length)

    def _commonplaces(self, grammar: Derivations) -> Iterator[Tokens]:
        yield from questions.fillings(grammar, self._writer, self.nesting)
        yield from questions.signs(grammar, self._writer)

    def _inquire(self, texts: list[str], surprise: bool, enough: int) -> bool:
        surprises = 0
        for at in range(0, min(len(texts), QUESTIONS), AT_ONCE):
            surprises += self._ask(texts[at : at + AT_ONCE]).count(surprise)
            if surprises >= enough:
                break
        return not surprises and len(texts) <= QUESTIONS

    def _graded(self, guesses: Iterable[questions.Guess]) -> Iterator[tuple[Tokens, float]]:
        """Each guess whose brackets balance, with its count of neighbours that no seed has."""
        for (before, after), inside, factor in guesses:
            tokens = before + inside + after
            if tokens not in self._strangeness:
                words = self._writer.words(tokens)
                unseen = sum(pair not in self._joints for pair in self._pairs(words))
                balanced = groups(words, self._brackets) is not None
                self._strangeness[tokens] = unseen if balanced else None
            if (strangeness := self._strangeness[tokens]) is not None:
                yield tokens, factor * strangeness

    def _pairs(self, words: Sequence[str]) -> Iterator[tuple[str, str]]:
        return pairwise(["", *(self._lexicon.kind(word) for word in words), ""])
