"""Starting from a given grammar: a whole one is widened, and a partial one is completed."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from evogram.corpus.examples import Corpus, by_length
from evogram.evolve.search import Outcome
from evogram.evolve.settings import FOR_SENTENCES, Settings
from evogram.evolve.verdict import GOOD, LEAST_JUDGED, POOR
from evogram.grammar import Grammar
from evogram.grammar.analysis.pruning import alphabet_of, pruned, undefined_names
from evogram.grammar.spacing import spaced_also_as
from evogram.grammar.widening import MOST_CHANGES, Widener
from evogram.grammar.widening.comments import Comments
from evogram.grammar.widening.declared import as_declared
from evogram.oracle.cache import CachedOracle
from evogram.oracle.probing import check_oracle
from evogram.search import Checkpoint, Ending, Progress
from evogram.verdict import Verdict

PRECISION_SAMPLES = 100


def can_update(start: Grammar, corpus: Corpus, settings: Settings) -> bool:
    """Whether the grammar lacks no rule, and nothing asks for the search."""
    return (
        not undefined_names(start.rules)
        and bool(pruned(start.rules, alphabet_of(start.words)))
        and start.words == (corpus.tokens == "words")
        and all(example.valid for example in corpus.examples)
        and (settings.preset, settings.noise) == ("default", 0)
        and not settings.model_dump(include=set(FOR_SENTENCES), exclude_defaults=True)
    )


class Update:
    """Iterate over it to run it, then take its `outcome`. A resumed run begins again."""

    def __init__(
        self,
        corpus: Corpus,
        start: Grammar,
        settings: Settings,
        oracle: CachedOracle | None,
        stop: threading.Event,
    ) -> None:
        self._corpus, self._settings, self._oracle, self._stop = corpus, settings, oracle, stop
        self._due = time.monotonic() + settings.seconds
        self._widener = Widener(start, self._is_over)
        self._unread = sorted({e.text for e in corpus.examples}, key=by_length, reverse=True)
        self._read = 0
        self._listed: set[str] = set()

    def prepare(self) -> None:
        pass

    def checkpoint(self) -> Checkpoint:
        return {"learner": "update"}

    def is_small(self) -> bool:
        """Runs it as long as a few changes will do."""
        return all(self._widener.changes <= MOST_CHANGES and not self._listed for _ in self)

    def seconds_left(self) -> float:
        return self._due - time.monotonic()

    def __iter__(self) -> Iterator[Progress]:
        if (oracle := self._oracle) and not self._read:
            check_oracle(self._corpus, oracle, lambda texts: oracle.ask(texts, self._is_over), 0)
        while self._unread and not self._is_over():
            text, self._read = self._unread.pop(), self._read + 1
            if not self._widener.grammar.accepts(text):
                if not self._widener.take_in(text):
                    self._listed.add(text)
                yield Progress(
                    self._widener.changes, {}, f"{len(self._unread):,} examples are left"
                )

    def outcome(self) -> Outcome:
        grammar, metrics = self._widener.grammar, {"taken_in": float(self._widener.changes)}
        ended: Ending = "time" if self._is_over() else "converged"
        ended = "stopped" if self._stop.is_set() else ended
        grammar = replace(grammar, rules=pruned(grammar.rules, alphabet_of(grammar.words)))
        samples = islice(grammar.samples(self._settings.seed), PRECISION_SAMPLES)
        answers = [self._ask(text) for text in samples] if self._oracle else []
        if known := [answer for answer in answers if answer is not None]:
            metrics["oracle_precision"] = sum(known) / len(known)
        if self._oracle:
            metrics["oracle_calls"] = self._oracle.calls
        verdict = self._verdict(metrics.get("oracle_precision", 1))
        listed = tuple(e for e in self._corpus.examples if e.text in self._listed)
        return Outcome(
            grammar,
            self._widener.changes,
            0,
            ended,
            (),
            metrics,
            None,
            (),
            verdict,
            listed,
            "widening",
        )

    def _verdict(self, precision: float) -> Verdict:
        """Each example was held out until its turn came."""
        foreseen, left = self._read - self._widener.changes, len(self._unread)
        reason = f"it accepted {foreseen:,} of {self._read:,} examples before it had seen them"
        reason += f" (the run ended before {left:,} others were read)" if left else ""
        if len(self._listed) > POOR * self._read:
            return Verdict("memorises", reason)
        is_good = self._read >= LEAST_JUDGED and min(foreseen / self._read, precision) >= GOOD
        return Verdict("generalises" if is_good and not left else "uncertain", reason)

    def _is_over(self) -> bool:
        return self._stop.is_set() or self.seconds_left() < 0

    def _ask(self, text: str) -> bool | None:
        return self._oracle.ask_once(text, self._is_over) if self._oracle else None


class Completion:
    """What the search is given of a grammar and its examples, and what is made of its result."""

    def __init__(self, corpus: Corpus, start: Grammar) -> None:
        self._given, self._comments = corpus, Comments(start)
        self.start = self._comments.inner
        bare = (e._replace(text=self._comments.removed(e.text)) for e in corpus.examples)
        self.corpus = replace(corpus, examples=tuple(bare))

    def finished(self, learned: Grammar, is_stopped: Callable[[], bool]) -> Grammar:
        valid, invalid = (
            sorted({e.text for e in self.corpus.examples if e.valid is label}, key=by_length)
            for label in (True, False)
        )
        spaced = spaced_also_as(learned, self.start)
        inner = as_declared(spaced, self.start, valid, invalid, is_stopped)
        widener = Widener(self._comments.restored(inner), is_stopped)
        for given, bare in zip(self._given.examples, self.corpus.examples, strict=True):
            if given.valid and given != bare and inner.accepts(bare.text):
                widener.take_in(given.text)  # what looked like a comment may lie within a token
        return widener.grammar
