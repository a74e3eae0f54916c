"""The generation loop, which both presets run on."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from math import inf
from statistics import fmean
from typing import Any, Literal

from deap import tools

from evogram.chart.packed import Rules
from evogram.clock import Clock
from evogram.cores import usable_cores
from evogram.corpus.examples import Corpus, Example
from evogram.evolve.broadening import broaden
from evogram.evolve.checkpoints import described, restored
from evogram.evolve.control import ControlModule
from evogram.evolve.default import DefaultPreset
from evogram.evolve.extrapolating import extrapolate
from evogram.evolve.finishing import as_chain, complete, presentable
from evogram.evolve.fitness import Candidate, judged
from evogram.evolve.genome import Ancestor, Genome, genome_from_json, genome_to_json
from evogram.evolve.island import Report, Task, develop
from evogram.evolve.islands import Chore
from evogram.evolve.loop import next_generation
from evogram.evolve.looseness import needs_chain
from evogram.evolve.narrowing import narrow
from evogram.evolve.paper import PaperPreset
from evogram.evolve.preparation import Material, prepare_material, warm_up
from evogram.evolve.preset import Interrupted, Preset
from evogram.evolve.seeding import seeded
from evogram.evolve.settings import Settings, check_task
from evogram.evolve.shortcuts import soundest
from evogram.evolve.verdict import COUNTED, UNJUDGED, by_foresight, foreseen
from evogram.grammar import Grammar
from evogram.oracle.cache import CachedOracle
from evogram.search import Checkpoint, Ending, Mapper, Progress
from evogram.verdict import Verdict

FINISHING_SECONDS, FINISHING_SECONDS_PER_TOKEN = 0.1, 4e-6
CHAIN_GENERATIONS = 24  # after which, and after each so many more, a chain may take over
MOST_LISTED = 10_000  # rules: a grammar with more only lists its sentences
GRACE = 0.8  # seconds that finishing may run over


@dataclass(frozen=True)
class Outcome:
    grammar: Grammar
    generations: int
    evaluations: int
    ended: Ending
    set_aside: tuple[Example, ...]
    metrics: dict[str, float]
    control_tree: Any
    control_features: tuple[str, ...]
    verdict: Verdict = UNJUDGED
    pasted: tuple[Example, ...] = ()
    """The examples that the grammar only lists as they stand."""
    method: Literal["evolution", "chain", "widening"] = "evolution"
    trees: Mapping[str, ControlModule] = field(default_factory=dict)
    ancestry: tuple[Ancestor, ...] = ()


class Evolution:
    """Iterate over it to run it, then take its `outcome`.

    A generation that is cut short leaves no trace, so the count of whole ones replays any run.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        *,
        oracle: CachedOracle | None = None,
        start: Grammar | None = None,
        stop: threading.Event | None = None,
        mapper: Mapper | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        check_task(corpus, settings, bool(oracle or start))
        self._corpus, self._settings, self._oracle, self._start = corpus, settings, oracle, start
        self._stop, self._mapper = stop or threading.Event(), mapper
        self._saved: Checkpoint = checkpoint or {}
        self._population: list[Genome] = []
        self._hall = tools.HallOfFame(1)
        self._statistics = tools.Statistics(lambda genome: genome.maxparse)
        self._statistics.register("maxparse_best", min)
        self._statistics.register("maxparse_mean", fmean)
        self._generation = 0
        self._ended: Ending = "time"
        self._is_for_chain = False
        self._pasted: set[str] = set()
        self._foreseen: float | None = None
        self._chain: dict[str, float] = {}
        """The figures of the counted chain, if it took the evolved grammar's place."""

    def prepare(self) -> None:
        """Compile or load the kernels, and import what the search needs."""
        warm_up(self._settings)

    def __iter__(self) -> Iterator[Progress]:
        self.prepare()
        self._clock, settings = Clock(), self._settings
        tokens = sum(len(self._corpus.symbols(example)) for example in self._corpus.examples)
        self._reserve = min(
            FINISHING_SECONDS + FINISHING_SECONDS_PER_TOKEN * tokens, 0.4 * settings.seconds
        )
        with (
            ThreadPoolExecutor(settings.workers or usable_cores(), "evogram-island") as self._pool,
            self._clock.until(settings.seconds - self._reserve, self._stop),
        ):
            self._material = prepare_material(
                self._corpus, settings, self._start, self._oracle, self._clock.is_over, self._saved
            )
            self._preset = self._new_preset(self._material)
            self._resume()
            with suppress(Interrupted):
                while not self._has_ended():
                    yield self._step()
        if self._ended == "time" and self._stop.is_set():
            self._ended = "stopped"

    def _step(self) -> Progress:
        preset, generation = self._preset, self._generation + 1
        with seeded(f"{self._settings.seed} {generation}"):
            population = preset.refresh(self._population, generation)
            self._population = next_generation(preset.toolbox(generation), population)
        if self._oracle and not self._oracle.is_sound(self._clock.is_over):
            raise Interrupted
        if self._settings.preset == "default":
            self._hall.clear()  # new examples change what every grammar is worth
        self._hall.update(self._population)
        self._generation = generation
        self._save()
        return self._progress(preset.offspring)

    def _progress(self, offspring: list[Genome]) -> Progress:
        preset, best = self._preset, self._best
        metrics = {
            "evaluations": float(preset.evaluations),
            "control_overrides": float(preset.overrides),
            **(self._statistics.compile(offspring) if offspring else {}),
            **({"oracle_calls": self._oracle.calls} if self._oracle else {}),
        }
        for name, tree in preset.trees.items():
            metrics |= {} if tree.auc is None else {f"{name}_tree_auc": tree.auc}
        if best is None:
            return Progress(self._generation, metrics, "working through the shortest examples")
        metrics |= {"best_fitness": best.cost, "rules": len(best.rules)}
        unit = "bits" if self._settings.preset == "default" else "MAXPARSE fitness"
        unit = "by your fitness" if self._settings.evaluate else unit
        return Progress(
            self._generation, metrics, f"{len(best.rules)} rules, {best.cost:,.1f} {unit}"
        )

    @property
    def _best(self) -> Genome | None:
        return self._hall[0] if len(self._hall) else None

    def _has_ended(self) -> bool:
        limit = self._settings.generations
        if limit is not None and self._generation >= limit:
            self._ended = "generations"
        elif self._evaluations >= (self._settings.evaluations or inf):
            self._ended = "evaluations"
        elif self._has_converged():
            self._ended = "converged"
        return self._ended != "time" or self._clock.is_over()

    def _has_converged(self) -> bool:
        if not self._material.training.valid or self._preset.is_done(self._best, self._generation):
            return True
        return self._generation % CHAIN_GENERATIONS == 0 and self._needs_chain()

    def _needs_chain(self) -> bool:
        best, material = self._best, self._material
        if best is not None and material.is_plain and not self._is_for_chain:
            self._is_for_chain = needs_chain(best.rules, material.training)
        return self._is_for_chain

    def _new_preset(self, material: Material) -> Preset:
        if self._settings.preset == "paper":
            return PaperPreset(material.training, self._settings, self._clock.is_over)
        pinned = material.beginning.numbered(material.training.lexicon)
        return DefaultPreset(
            material.training, self._settings, pinned, material.teacher, self._run, self._clock.halt
        )

    def _run(self, tasks: Sequence[Task], chore: Chore | None) -> list[Report]:
        spread = self._clock.impatient(self._mapper) if self._mapper else self._pool.map
        coming = spread(develop, tasks)
        if chore:
            self._pool.submit(chore).result()
        reports = list(coming)
        if self._clock.is_over():
            raise Interrupted
        return reports

    def _save(self) -> None:
        self._champion = self._preset.champion(self._best)
        self._evaluations, self._accounts = (
            self._preset.evaluations,
            deepcopy(self._preset.accounts),
        )
        self._saved = {
            "generation": self._generation,
            "population": [genome_to_json(genome) for genome in self._population],
            "hall": [genome_to_json(genome) for genome in self._hall],
            "preset": self._preset.state(),
            "accounts": self._accounts.state(),
            **self._material.state(),
        }

    def _resume(self) -> None:
        if self._saved:
            self._saved = restored(self._saved, self._material.training.lexicon)
            self._generation = self._saved["generation"]
            self._population = [genome_from_json(stored) for stored in self._saved["population"]]
            self._hall.update([genome_from_json(stored) for stored in self._saved["hall"]])
            self._preset.restore(self._saved["preset"])
            self._preset.accounts.restore(self._saved.get("accounts", {}))
        self._save()

    def best_so_far(self) -> Grammar:
        """The best grammar as it stands, which need not accept every example yet."""
        training = self._material.training
        return presentable(
            training.without_fragments(self._champion), training, self._material.beginning
        )

    def checkpoint(self) -> Checkpoint:
        """The state after the last whole generation."""
        return described(self._saved, self._material.training.lexicon)

    def outcome(self) -> Outcome:
        training, teacher = self._material.training, self._material.teacher
        training.restore(self._saved["course"])
        stopped = self._ended == "stopped"
        # The reserve is for the work on the whole corpus, which cannot be cut short.
        due = max(self._settings.seconds, self._clock.elapsed) - self._reserve
        deadline = (self._clock.elapsed if stopped else due) + GRACE
        with self._clock.until(deadline, None if stopped else self._stop):
            grammar, mistakes = self._finished()
            metrics = teacher.examine(grammar) if teacher else {}
        main, *_ = self._preset.trees.values()
        metrics |= self._accounts.metrics()
        return Outcome(
            grammar,
            self._generation,
            self._evaluations,
            self._ended,
            tuple(e for e in self._corpus.examples if (e.text, e.valid) in mistakes),
            metrics | (self._chain or ({"best_fitness": self._best.cost} if self._best else {})),
            None if self._chain else main.classifier,
            main.features,
            COUNTED
            if self._chain
            else by_foresight(self._foreseen, metrics.get("oracle_precision")),
            tuple(e for e in self._corpus.examples if e.text in self._pasted),
            method="chain" if self._chain else "evolution",
            trees={} if self._chain else self._preset.trees,
            ancestry=self._best.ancestry if self._best and not self._chain else (),
        )

    def _preferred(self, rules: Rules, polished: Rules) -> Rules:
        """Finishing gives up a few bits on purpose. A plug-in may object on other grounds."""
        plugin, training = self._settings.evaluate, self._material.training
        if not (plugin and self._best):
            return polished
        batch, bits = training.batch(), self._best.bits
        before, after = (
            judged(plugin, Candidate(one, batch, training.lexicon, bits=bits))
            for one in (rules, polished)
        )
        return polished if after <= before else rules

    def _finished(self) -> tuple[Grammar, set[tuple[str, bool]]]:
        """The grammar to hand out, and the texts that it leaves as mistakes, with their labels."""
        rules, material, halt = self._champion, self._material, self._clock.halt
        training, aside = material.training, set[int]()
        is_hopeless = not self._best and len(training.all_valid) > MOST_LISTED
        if self._needs_chain() or (material.is_plain and is_hopeless):
            grammar, self._chain = as_chain(training, self._clock.is_over)
            return grammar, set()
        if self._settings.preset == "default":
            if self._best and not material.teacher:
                if not (training.allowance or self._settings.evaluate):
                    rules = soundest(self._population, training.batch(), halt)
                rules = self._preferred(rules, narrow(broaden(rules, training, halt), training))
            rules, aside, pasted = complete(rules, training, halt, self._generation)
            self._pasted = {training.texts[s] for s in pasted}
            if wider := material.with_rejected(rules, self._settings.noise):
                # Checking them has used up the time, but the repairs' work is bounded.
                training = wider
                rules, aside, more = complete(rules, training, Clock().halt, self._generation)
                self._pasted |= {training.texts[s] for s in more}
            if self._best and not (material.teacher or aside or len(training.all_invalid)):
                rules = self._preferred(rules, extrapolate(rules, training))
            if material.teacher:
                rules = material.teacher.with_blanks(rules)
        if material.is_plain and len(rules) > MOST_LISTED:
            grammar, self._chain = as_chain(training, self._clock.is_over)
            return grammar, set()
        self._foreseen = foreseen(rules, training)
        mistakes = {(training.texts[s], s < len(training.all_valid)) for s in aside}
        return presentable(rules, training, material.beginning), mistakes
