"""Runs the learner of whole files: tokens, constructs, slots, then the files that were held out.

Each stage has a share of the time. One that runs out of it, or of the oracle's answers, leaves a
grammar that still accepts what it has read.
"""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from evogram.corpus.examples import Corpus, by_length
from evogram.evolve.loop import next_generation
from evogram.evolve.parts.climbing import rank_ties
from evogram.evolve.parts.corpus import Parts
from evogram.evolve.parts.fitness import Table, warm_up
from evogram.evolve.parts.genome import Genome
from evogram.evolve.parts.preset import PartsPreset
from evogram.evolve.parts.referees import Referee
from evogram.evolve.parts.slots import Slots
from evogram.evolve.parts.splicing import Splicer
from evogram.evolve.parts.splitting import Variants
from evogram.evolve.parts.treebank import Treebank, parse_files
from evogram.evolve.parts.tying import tie
from evogram.evolve.parts.pruning import prune
from evogram.evolve.parts.writing import rules_of
from evogram.evolve.search import Outcome
from evogram.evolve.seeding import seeded
from evogram.evolve.settings import Settings
from evogram.evolve.verdict import by_held_out
from evogram.grammar import Grammar, Item, Literal, Nonterminal, Rule, readable
from evogram.lexical.documents.fitting import Unanswered
from evogram.lexical.documents.lexing import Document, Lexing
from evogram.lexical.documents.terminals import LAST_COMMENT
from evogram.memory import collector_paused
from evogram.oracle.cache import CachedOracle
from evogram.oracle.probing import check_oracle
from evogram.search import Checkpoint, Ending, Progress

LEAST_LINES, LEAST_CHARACTERS = 4, 300  # of a file on average, for this learner to be chosen
STUDIED_CHARACTERS = 500_000
HELD_OUT = 10  # one file in so many
SEARCHED_UNITS = 15_000
PATIENCE, LEAST_GAIN = 2, 0.002  # generations; a share of the bits
LEXED, EVOLVED, SPLIT, MERGED = 0.15, 0.35, 0.6, 0.82
"""When each stage must end, as shares of the time that checking the other files leaves."""
CHECKED, EXTENDED, DONE = 0.85, 0.93, 0.98
SECONDS_A_CHARACTER = 4e-6  # to check a file
PRECISION_SAMPLES, LENGTHS = 100, 20


def suits(corpus: Corpus, settings: Settings, start: Grammar | None) -> bool:
    """Whether these are whole files, with nothing beside them but perhaps an oracle."""
    texts = {example.text for example in corpus.examples}
    return (
        corpus.tokens == "text"
        and settings.preset == "default"
        and not (start or settings.noise)
        and all(example.valid for example in corpus.examples)
        and sum(map(len, texts)) >= LEAST_CHARACTERS * max(len(texts), 2)
        and (
            sum(text.count("\n") for text in texts) >= LEAST_LINES * len(texts)
            or all(example.line is None for example in corpus.examples)
        )
    )


class FileLearner:
    """Iterate over it to run it, then take its `outcome`."""

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        oracle: CachedOracle | None,
        stop: threading.Event,
        checkpoint: Checkpoint | None,
    ) -> None:
        self._corpus, self._settings, self._oracle, self._stop = corpus, settings, oracle, stop
        self._saved = checkpoint or {"learner": "parts", "generation": 0, "population": []}
        self._ended: Ending = "converged"
        self._metrics: dict[str, float] = {}
        self._ties: dict[int, int] = {}
        texts = sorted({example.text for example in corpus.examples}, key=by_length)
        random.Random(settings.seed).shuffle(texts)
        held_out = -(-len(texts) // HELD_OUT) + 1 if len(texts) > HELD_OUT / 2 else 0
        sizes = np.cumsum([len(text) for text in texts[: len(texts) - held_out]])
        studied = int(np.searchsorted(sizes, STUDIED_CHARACTERS))
        self._studied, self._others = (
            sorted(texts[: studied or 1], key=by_length),
            texts[studied or 1 :],
        )

    def prepare(self) -> None:
        warm_up()

    def checkpoint(self) -> Checkpoint:
        """The population. The stages before and after the search are done again."""
        return self._saved

    def outcome(self) -> Outcome:
        return self._outcome

    def __iter__(self) -> Iterator[Progress]:
        self.prepare()
        self._began = self._reported = time.monotonic()
        checking = SECONDS_A_CHARACTER * sum(map(len, self._others)) / self._settings.seconds
        share = CHECKED - min(checking, CHECKED / 2)
        with collector_paused():
            self._until(LEXED * share)
            yield self._progress("reading the files")
            self._read()
            self._until(EVOLVED * share)
            yield from self._evolve()
            self._until(SPLIT * share)
            slots = yield from self._tied()
            yield from self._stage("telling constructs apart", slots.split())
            self._until(MERGED * share)
            yield from self._stage("finding what each slot takes", slots.merge())
            self._until(share)
            yield from self._stage("trying samples on the oracle", slots.refute(self._terminals))
            yield from self._finish(slots)

    def _until(self, share: float) -> None:
        self._due = self._began + share * self._settings.seconds

    def _is_over(self) -> bool:
        if self._stop.is_set():
            self._ended = "stopped"
        elif time.monotonic() > self._due:
            self._ended = "time"
        else:
            return False
        return True

    def _check(self, text: str) -> bool:
        assert self._oracle
        if (known := self._oracle.answers.get(text)) is not None:
            return known
        if (answer := self._oracle.ask([text], self._is_over)[0]) is None:
            raise Unanswered
        return answer

    def _progress(self, summary: str) -> Progress:
        self._reported = time.monotonic()
        calls = {"oracle_calls": self._oracle.calls} if self._oracle else {}
        return Progress(self._saved["generation"], self._metrics | calls, summary)

    def _stage(self, summary: str, steps: Iterable[object]) -> Iterator[Progress]:
        """Past its time, a stage goes on without the oracle for a little."""
        grace = 0.02 * self._settings.seconds
        for _ in steps:
            if self._is_over() and (self._stop.is_set() or time.monotonic() > self._due + grace):
                return
            if time.monotonic() > self._reported + 1:
                yield self._progress(summary)

    def _read(self) -> None:
        if oracle := self._oracle:
            check_oracle(self._corpus, oracle, lambda texts: oracle.ask(texts, self._is_over), 0)
        # The first files that are held out show their tokens too, which are settled only once.
        texts = [*self._studied, *self._others[: len(self._studied) // HELD_OUT + 2]]
        self._lexing = Lexing(texts, self._check if oracle else None)
        self._documents: list[Document] = self._lexing.documents[: len(self._studied)]
        self._terminals, self._gaps = self._lexing.terminals(self._documents)
        self._parts = Parts([document.whole for document in self._documents])
        splicer = Splicer(self._documents, self._gaps, self._lexing.scanner.indented)
        self._referee = Referee(splicer, self._check if oracle else None, self._lexing.scanner)

    def _evolve(self) -> Iterator[Progress]:
        settings, generation = self._settings, self._saved["generation"]
        data = self._parts.sample(SEARCHED_UNITS)
        self._preset = preset = PartsPreset(self._parts, data, settings, self._is_over)
        population = [Genome.from_json(one) for one in self._saved["population"]]
        for genome in population:
            preset.evaluate(genome)
        idle = 0
        while idle < PATIENCE and generation != settings.generations and not self._is_over():
            with seeded(f"{settings.seed} {generation}"):
                following = next_generation(preset.toolbox, population)
            if population and self._is_over():
                break
            gains = not population or following[0].cost < (1 - LEAST_GAIN) * population[0].cost
            population, generation, idle = following, generation + 1, 0 if gains else idle + 1
            stored = [genome.rules for genome in population]
            self._saved = {**self._saved, "generation": generation, "population": stored}
            self._metrics = preset.metrics(population)
            yield self._progress(f"constructs, {population[0].cost:,.0f} bits")
        if generation == settings.generations and self._ended == "converged":
            self._ended = "generations"
        preset.scorer.load(population[0].rules if population else preset.scorer.table.rules)

    def _trees(self) -> Treebank:
        table = Table(self._parts, self._preset.scorer.table.rules)
        files = [document.whole for document in self._documents]
        return parse_files(files, self._parts, table.entries, self._ties)

    def _tied(self) -> Generator[Progress, None, Slots]:
        if not self._stop.is_set():
            steps = tie(Variants(self._trees()), self._referee, self._ties)
            yield from self._stage("finding tokens that are alike", steps)
            rank_ties(self._preset.scorer, self._ties, self._is_over)
            self._referee.forget()
        return Slots(self._trees(), self._referee)

    def _finish(self, slots: Slots) -> Iterator[Progress]:
        self._until(CHECKED + 0.03)
        grammar, missed, checked = self._grammar(slots), list[str](), 0
        for text in self._others:
            if self._is_over() and checked >= 2 * HELD_OUT:
                break
            missed += [] if grammar.accepts(text) else [text]
            checked += 1
            if time.monotonic() > self._reported + 1:
                yield self._progress(f"checking file {checked:,} of {len(self._others):,}")
        self._until(EXTENDED)
        if missed:
            self._documents += (added := [self._lexing.read(text) for text in missed])
            self._parts.add([document.whole for document in added])
            self._terminals, self._gaps = self._lexing.terminals(self._documents)
            slots.extend(self._trees())
            yield from self._stage("taking in the files that were missed", slots.merge())
            yield from self._stage("trying samples on the oracle", slots.refute(self._terminals))
            grammar = self._grammar(slots, [text for text in self._others[:checked] if text not in missed])
        self._until(DONE)
        grammar = readable(grammar, keep_trees=self._is_over())
        read = [*missed, *self._others[: min(checked, len(self._studied))], *self._studied]
        pasted = [text for text in read if not self._is_over() and not grammar.accepts(text)]
        grammar = _with_texts(grammar, pasted)
        metrics = {"held_out_recall": 1 - len(missed) / checked} if checked else {}
        if self._oracle and (precision := self._precision(grammar)) is not None:
            metrics["oracle_precision"] = precision
        self._outcome = Outcome(
            grammar,
            self._saved["generation"],
            self._preset.evaluations,
            self._ended,
            (),
            self._progress("").metrics | metrics,
            self._preset.control.classifier,
            self._preset.control.features,
            by_held_out(
                checked, len(missed), metrics.get("oracle_precision"), len(self._others) - checked
            ),
            tuple(example for example in self._corpus.examples if example.text in pasted),
        )

    def _grammar(self, slots: Slots, accepted: Sequence[str] = ()) -> Grammar:
        """It accepts the files that have trees, and those that an earlier one `accepted`."""
        draft, documents = slots.draft(), list(self._documents)
        documents += (self._lexing.read(text) for text in accepted if not self._is_over())
        prune(*draft, [document.tokens for document in documents], self._is_over)
        scanner, rules = self._lexing.scanner, rules_of(draft, self._terminals)
        if last := self._terminals.get(LAST_COMMENT):
            rules = (
                Rule("whole", (Item(Nonterminal(rules[0].head)), Item(last, skip=1.0))),
                *rules,
            )
        sizes = [len(document.tokens) for document in self._documents]
        lengths = np.quantile(sizes, (np.arange(LENGTHS) + 0.5) / LENGTHS).round().clip(1)
        return Grammar(rules, False, self._gaps, scanner.indentation, tuple(map(int, lengths)))

    def _precision(self, grammar: Grammar) -> float | None:
        answers = []
        with suppress(Unanswered):
            for text in islice(grammar.samples(self._settings.seed), PRECISION_SAMPLES):
                if self._is_over():
                    break
                answers.append(self._check(text))
        return sum(answers) / len(answers) if answers else None


def _with_texts(grammar: Grammar, texts: list[str]) -> Grammar:
    """Files whose tokens the classes do not cover are listed whole."""
    if indentation := grammar.indentation:
        texts = [indentation.marked(text).text for text in texts]
    listed = (Rule(grammar.rules[0].head, (Item(Literal(text)),), 0.0) for text in texts if text)
    return replace(grammar, rules=(*grammar.rules, *listed))
