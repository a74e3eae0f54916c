"""Runs the learner of whole files: tokens, constructs, slots, then the files that were held out.

Each stage has a share of the time. One that runs out of it, or of the oracle's answers, leaves a
grammar that still accepts what it has read.
"""

import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice

import numpy as np

from evogram.corpus.examples import Corpus
from evogram.evolve.loop import next_generation
from evogram.evolve.parts.asking.inquiry import Inquiry
from evogram.evolve.parts.asking.questions import Questions, answer
from evogram.evolve.parts.asking.spelling import Speller
from evogram.evolve.parts.asking.trials import Trials
from evogram.evolve.parts.checkpoints import described, restored
from evogram.evolve.parts.climbing import rank_ties
from evogram.evolve.parts.corpus import Parts
from evogram.evolve.parts.finishing import as_grammar, with_texts
from evogram.evolve.parts.fitness import Scorer, Table
from evogram.evolve.parts.forest import Kinds
from evogram.evolve.parts.guessing.chance import Chance
from evogram.evolve.parts.guessing.guess import ends_lines
from evogram.evolve.parts.preset import PartsPreset
from evogram.evolve.parts.schedule import Schedule
from evogram.evolve.parts.selection import STUDIED_CHARACTERS, divided
from evogram.evolve.parts.slots import Slots, Stage
from evogram.evolve.parts.treebank import Treebank, parse_files
from evogram.evolve.parts.tying import tie
from evogram.evolve.parts.variants import Variants
from evogram.evolve.parts.writing import rules_of
from evogram.evolve.search import Outcome
from evogram.evolve.seeding import seeded
from evogram.evolve.settings import Settings
from evogram.evolve.verdict import by_held_out
from evogram.grammar import Grammar, readable
from evogram.lexical.documents.fitting import Check, Unanswered
from evogram.lexical.documents.lexing import Document, Lexing
from evogram.memory import collector_paused
from evogram.oracle.cache import CachedOracle
from evogram.oracle.probing import check_oracle
from evogram.search import Checkpoint, Progress

ALWAYS_READ = 60_000  # characters of the other files, however late it is
SEARCHED_UNITS = 15_000
PATIENCE, LEAST_GAIN = 2, 0.002  # generations; a share of the bits
LEXED, EVOLVED, TIED = 0.5, 0.28, 0.2
"""The most that each stage may take of the time that is left for learning."""
LEARNED, CHECKED, EXTENDED, DONE = 0.8, 0.86, 0.92, 0.98
"""As shares of the limit. Learning ends earlier if there are many other files to check."""
SECONDS_A_CHARACTER = 4e-6  # to check a file
TAKING_IN = 1.5  # times as long
RECHECK_SECONDS = 3.0
PRECISION_SAMPLES = 100


@cache
def warm_up() -> None:
    """Compile or load the kernels, and import what the search needs."""
    for module in ("sklearn.tree", "scipy.optimize"):
        import_module(module)
    parts = Parts([])
    Scorer(parts, parts.sample(0), [], True).take_best([], [{}])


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
        self._metrics: dict[str, float] = {}
        self._ties: dict[int, int] = {}
        self._ends_lines = False
        self._studied, self._others = divided(corpus, settings.seed)

    def prepare(self) -> None:
        warm_up()

    def checkpoint(self) -> Checkpoint:
        """The population. The stages before and after its search are done again."""
        return self._saved

    def outcome(self) -> Outcome:
        return self._outcome

    def __iter__(self) -> Iterator[Progress]:
        self.prepare()
        self._schedule = schedule = Schedule(self._settings.seconds, self._stop)
        checking = SECONDS_A_CHARACTER * sum(map(len, self._others)) / self._settings.seconds
        share = LEARNED - min(checking, LEARNED / 2)
        with collector_paused():
            schedule.grant(LEXED, share)
            yield self._progress("finding the tokens")
            self._read()
            schedule.grant(EVOLVED, share)
            yield from self._evolve()
            schedule.grant(TIED, share)
            yield from self._tie()
            slots = yield from self._slots(share)
            yield from self._finish(slots)

    def _check(self, text: str) -> bool:
        assert self._oracle
        return answer(self._oracle, text, self._schedule.is_over)

    def _questions(self, oracle: CachedOracle) -> Questions:
        # The speller is replaced when further files widen the tokens.
        return Questions(oracle, lambda kinds: self._speller.text(kinds), self._schedule.is_over)

    def _is_sound(self) -> bool:
        assert self._oracle
        return self._oracle.is_sound(self._stop.is_set)

    def _progress(self, summary: str) -> Progress:
        calls = {"oracle_calls": self._oracle.calls} if self._oracle else {}
        return Progress(self._saved["generation"], self._metrics | calls, summary)

    def _stage(self, summary: str, steps: Iterable[object]) -> Iterator[Progress]:
        return (self._progress(summary) for _ in self._schedule.paced(steps))

    def _stages(self, stages: Iterable[Stage], share: float) -> Iterator[Progress]:
        for summary, portion, steps in stages:
            self._schedule.grant(portion, share)
            yield from self._stage(summary, steps)

    def _read(self) -> None:
        check = self._check if self._oracle else None
        if oracle := self._oracle:
            is_over = self._schedule.is_over
            check_oracle(self._corpus, oracle, lambda texts: oracle.ask(texts, is_over), 0)
        # The first files that are held out show their tokens too, which are settled only once.
        shown = [*self._studied, *self._others[: self._always_read]]
        self._lex(shown, check)
        if check and not self._is_sound():
            self._lex(shown, None)
        self._parts = Parts([document.whole for document in self._documents])

    def _lex(self, texts: list[str], check: Check | None) -> None:
        self._lexing = Lexing(texts, check)
        self._documents = self._lexing.documents[: len(self._studied)]
        self._fit_terminals()

    def _fit_terminals(self) -> None:
        self._terminals, self._gaps = self._lexing.terminals(self._documents)
        self._speller = Speller(self._terminals, self._gaps, self._lexing.scanner)

    @property
    def _always_read(self) -> int:
        return int(np.searchsorted(np.cumsum(list(map(len, self._others))), ALWAYS_READ))

    def _evolve(self) -> Iterator[Progress]:
        settings, generation = self._settings, self._saved["generation"]
        data, is_over = self._parts.sample(SEARCHED_UNITS), self._schedule.is_over
        self._preset = preset = PartsPreset(self._parts, data, settings, is_over)
        population = [restored(one, self._parts) for one in self._saved["population"]]
        for genome in population:
            preset.evaluate(genome)
        idle = 0 if len(data.sentences) else PATIENCE
        while idle < PATIENCE and generation != settings.generations and not is_over():
            with seeded(f"{settings.seed} {generation}"):
                following = next_generation(preset.toolbox, population)
            if population and is_over():
                break
            gains = not population or following[0].cost < (1 - LEAST_GAIN) * population[0].cost
            population, generation, idle = following, generation + 1, 0 if gains else idle + 1
            stored = [described(genome, self._parts) for genome in population]
            self._saved = {**self._saved, "generation": generation, "population": stored}
            self._metrics = preset.metrics(population)
            yield self._progress(f"constructs, {population[0].cost:,.0f} bits")
        if population:
            preset.scorer.load(population[0].rules)

    def _trees(self, documents: Sequence[Document]) -> Treebank:
        table = Table(self._parts, self._preset.scorer.table.rules)
        files = [document.whole for document in documents]
        return parse_files(files, self._parts, table.entries, self._ties, self._ends_lines)

    @property
    def _kinds(self) -> list[Kinds]:
        return [tuple(token.kind for token in one.tokens) for one in self._documents]

    def _tie(self) -> Iterator[Progress]:
        if self._schedule.is_over():
            return
        variants = Variants(self._trees(self._documents))
        trials = self._oracle and Trials(variants, self._kinds, self._questions(self._oracle))
        chance = Chance(variants)

        def likeness(common: int, rare: int) -> float:
            with suppress(Unanswered):
                if trials:
                    return trials.likeness(common, rare)
            return chance.likeness(common, rare)

        yield from self._stage("finding tokens that are alike", tie(variants, likeness, self._ties))
        rank_ties(self._preset.scorer, self._ties, self._schedule.is_over)

    def _slots(self, share: float) -> Generator[Progress, None, Slots]:
        trees, scanner = self._trees(self._documents), self._lexing.scanner
        oracle = self._oracle if self._oracle and not self._oracle.exhausted else None
        if not (oracle or scanner.indented or scanner.tags) and ends_lines(trees, self._kinds):
            self._ends_lines = True
            trees = self._trees(self._documents)
        slots = Slots(trees)
        if oracle:
            questions = self._questions(oracle)
            stages = slots.ask(
                Trials(Variants(trees), self._kinds, questions),
                lambda g: Inquiry(g, questions, self._is_sound, self._settings.seed),
                tuple(comment.opener for comment in scanner.comments),
            )
            yield from self._stages(stages, share)
        yield from self._stages(slots.guess(), share)
        return slots

    def _finish(self, slots: Slots) -> Iterator[Progress]:
        schedule, verdicts = self._schedule, dict[str, bool]()
        schedule.until(CHECKED)
        grammar = self._grammar(slots)
        yield from self._stage("checking the other files", self._checked(grammar, verdicts))
        schedule.until(EXTENDED)
        # The first of them are taken in even if there was no time to check them.
        read = dict.fromkeys([*self._others[: self._always_read], *verdicts])
        if missed := [text for text in read if not verdicts.get(text)]:
            yield from self._take_in(slots, missed)
            grammar = self._grammar(slots)
        schedule.until(DONE)
        grammar = readable(grammar, keep_trees=schedule.is_over())
        pasted = self._rejected(grammar, [*missed, *verdicts, *self._studied])
        self._conclude(with_texts(grammar, pasted), list(verdicts.values()), len(read), pasted)

    def _checked(self, grammar: Grammar, verdicts: dict[str, bool]) -> Iterator[None]:
        """While there is time, also for taking in the files that are missed."""
        needed = 0.0

        def is_over() -> bool:
            return not self._schedule.has_spare(needed)

        for text in self._others:
            verdict = grammar.accepts_in_time(text, is_over)
            if verdict is None:
                return
            verdicts[text] = verdict
            needed += TAKING_IN * SECONDS_A_CHARACTER * len(text) * (not verdict)
            yield

    def _take_in(self, slots: Slots, missed: list[str]) -> Iterator[Progress]:
        self._documents += (added := [self._lexing.read(text) for text in missed])
        self._parts.add([document.whole for document in added])
        self._fit_terminals()
        yield from self._stages(slots.take_in(self._trees(added)), EXTENDED)

    def _grammar(self, slots: Slots) -> Grammar:
        rules = rules_of(slots.grammar, self._terminals, slots.is_checked, self._schedule.is_over)
        indentation = self._lexing.scanner.indentation
        return as_grammar(rules, self._documents, self._terminals, self._gaps, indentation)

    def _rejected(self, grammar: Grammar, texts: list[str]) -> list[str]:
        """The rules fit the tokens by construction. This finds a gap that no class foresaw."""
        due = time.monotonic() + RECHECK_SECONDS

        def is_over() -> bool:
            return time.monotonic() > due or not self._schedule.has_spare(0)

        return [t for t in dict.fromkeys(texts) if grammar.accepts_in_time(t, is_over) is False]

    def _conclude(
        self, grammar: Grammar, accepted: list[bool], read: int, pasted: list[str]
    ) -> None:
        generations, cut = self._saved["generation"], self._schedule.cut
        scores = {"held_out_recall": sum(accepted) / len(accepted)} if accepted else {}
        if (precision := self._precision(grammar)) is not None:
            scores["oracle_precision"] = precision
        unchecked, unread = len(self._others) - len(accepted), len(self._others) - read
        if unchecked:
            cut = cut or "time"
        self._outcome = Outcome(
            grammar,
            generations,
            self._preset.evaluations,
            cut or ("generations" if generations == self._settings.generations else "converged"),
            (),
            {**self._progress("").metrics, **scores},
            self._preset.control.classifier,
            self._preset.control.features,
            by_held_out(len(accepted), accepted.count(False), precision, unchecked, unread),
            tuple(example for example in self._corpus.examples if example.text in pasted),
        )

    def _precision(self, grammar: Grammar) -> float | None:
        mean = sum(map(len, self._studied)) // len(self._studied)
        count = min(PRECISION_SAMPLES, 2 * STUDIED_CHARACTERS // (mean + 1) + 1)
        answers = []
        with suppress(Unanswered):
            for text in islice(grammar.samples(self._settings.seed), count if self._oracle else 0):
                answers.append(self._check(text))
        return sum(answers) / len(answers) if answers else None
