"""The search for an automaton, in the shape that the tracking backbone drives."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial

from evogram.clock import Clock
from evogram.cores import usable_cores
from evogram.corpus import Corpus
from evogram.dfa.conclusion import Conclusion, conclude
from evogram.dfa.engine.encoding import encode
from evogram.dfa.engine.graph import Graph
from evogram.dfa.engine.material import release_engine
from evogram.dfa.engine.strings import Strings
from evogram.dfa.engine.trial import FOLDS, held_out_accuracy
from evogram.dfa.methods.beam.completion import Prior
from evogram.dfa.methods.beam.default import Default
from evogram.dfa.methods.beam.opening import OpeningBeam
from evogram.dfa.methods.custom import Score, merge_by
from evogram.dfa.methods.edsm import edsm
from evogram.dfa.methods.greedy import Greedy
from evogram.dfa.methods.protocol import Assignment, Method
from evogram.dfa.methods.sage import SageMethod
from evogram.dfa.methods.tb import trakhtenbrot_barzdin
from evogram.dfa.sample import sample_of
from evogram.dfa.settings import Settings
from evogram.dfa.training_set import TrainingSet, training_set
from evogram.errors import EvogramError
from evogram.search import Checkpoint, Ending, Mapper, Progress

TRACES_TESTED, TRIAL_GENERATIONS = 100, 4
FINISHING_SECONDS_PER_NODE = 5e-7
"""Kept back from the time limit, to minimise an automaton that is still mostly a tree."""


@dataclass(frozen=True)
class Outcome:
    conclusion: Conclusion
    generations: int
    evaluations: int
    ended: Ending


class Search:
    """Iterate over it to run it. It knows nothing of MLflow, terminals or files."""

    def __init__(
        self,
        sample: Corpus,
        settings: Settings,
        *,
        score: Score | None = None,
        stop: threading.Event | None = None,
        mapper: Mapper | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        if score and (settings.noise or settings.method not in ("default", "edsm")):
            raise EvogramError("a merge score of your own takes no noise and no other method")
        self._sample, self._settings, self._score = sample, settings, score
        self._stop, self._mapper = stop or threading.Event(), mapper
        self._saved: Checkpoint = checkpoint or {"generation": 0, "evaluations": 0, "method": None}

    def prepare(self) -> None:
        """Compile or load the kernels."""
        _warm_up("score" if self._score else self._settings.method)

    def __iter__(self) -> Iterator[Progress]:
        settings, clock = self._settings, Clock()
        given = self._training_set()
        strings = given.to_merge
        reserve = min(FINISHING_SECONDS_PER_NODE * strings.nodes, settings.seconds / 2)
        workers = settings.workers or usable_cores()
        with ThreadPoolExecutor(workers, "evogram-dfa") as pool:

            def threads[Task, Answer](
                work: Callable[[Task], Answer], tasks: Sequence[Task]
            ) -> list[Answer]:
                return list((pool.map if workers > 1 else map)(work, tasks))

            mapper = clock.impatient(self._mapper) if self._mapper else threads
            assignment = Assignment(strings, settings, clock.halt, mapper, threads, workers)
            method = self._new_method(assignment)
            try:
                with clock.until(settings.seconds - reserve, self._stop):
                    ended = yield from self._generations(method, assignment, clock)
                graph = method.graph()
            finally:
                release_engine()
        generations, evaluations = self._saved["generation"], self._saved["evaluations"]
        trial = self._saved.get("held_out")
        if trial is None and isinstance(method, Default) and generations:
            trial = method.choice.held_out
        conclusion = conclude(graph, given, trial, searched=bool(generations))
        self._outcome = Outcome(conclusion, generations, evaluations, ended)

    def checkpoint(self) -> Checkpoint:
        return self._saved

    def outcome(self) -> Outcome:
        return self._outcome

    def _training_set(self) -> TrainingSet:
        settings = self._settings
        if self._saved["method"] is not None and not self._saved.get("mealy"):
            settings = settings.model_copy(update={"evidence": "frequencies"})  # a DFA stays one
        given = training_set(self._sample, settings)
        self._saved = self._saved | {"mealy": given.inputs is not None}
        by_labels = settings.method != "default" or settings.evidence == "labels" or self._score
        if by_labels and given.inputs is None and not given.strings.rejected.any():
            raise EvogramError(
                f"{self._sample.name} has only valid strings, so merging by labels would accept "
                "everything; leave the method and the evidence at their defaults"
            )
        return given

    def _new_method(self, assignment: Assignment) -> Method:
        if self._score:
            return Greedy(assignment, partial(merge_by, score=self._score))
        match assignment.settings.method:
            case "tb":
                return Greedy(assignment, trakhtenbrot_barzdin)
            case "edsm":
                return Greedy(assignment, edsm)
            case "sage":
                return SageMethod(assignment)
        return Default(assignment)

    def _cross_validate(self, assignment: Assignment) -> float | None:
        """The share of held-out traces that the start of the same search predicts."""

        def begin(strings: Strings) -> Graph:
            method = self._new_method(replace(assignment, strings=strings))
            for _ in range(TRIAL_GENERATIONS):
                if not method.finished and not assignment.halt[0]:
                    method.step()
            return method.graph()

        if assignment.strings.size < FOLDS:
            return None
        accuracy = held_out_accuracy(assignment.strings, begin, TRACES_TESTED)
        return None if assignment.halt[0] else accuracy

    def _generations(
        self, method: Method, assignment: Assignment, clock: Clock
    ) -> Generator[Progress, None, Ending]:
        """A generation that is cut short is discarded, so that their number replays the run."""
        if self._saved["method"] is not None:
            method.resume(self._saved["method"])
        while not method.finished:
            generation = self._saved["generation"]
            if generation == self._settings.generations:
                return "generations"
            metrics = {} if clock.is_over() else method.step()
            if clock.is_over():
                if generation:
                    method.resume(self._saved["method"])
                return "stopped" if self._stop.is_set() else "time"
            self._saved = self._saved | {
                "generation": generation + 1,
                "evaluations": metrics["evaluations"],
                "method": method.checkpoint(),
            }
            yield Progress(generation + 1, metrics, f"{metrics['states']:,.0f} states")
            if self._saved["mealy"] and self._saved.get("held_out") is None:
                self._saved = self._saved | {"held_out": self._cross_validate(assignment)}
        return "converged"


@cache
def _warm_up(method: str) -> None:
    """Run a tiny search that reaches every kernel of the method."""
    texts = [format(number, "b") for number in range(2, 20)]
    settings = Settings.model_validate(
        {"method": "edsm" if method == "score" else method, "population": 2, "workers": 1}
    ).model_copy(update={"generations": 2})
    sample = sample_of(texts[::3], texts[1::3] + texts[2::3])
    score = (lambda merge: 0.0) if method == "score" else None
    list(Search(sample, settings, score=score))
    training_set(sample_of([["a/x"]]), settings)
    if method == "default":
        list(Search(sample_of(texts), settings.model_copy(update={"generations": 1})))
        halt = Clock().halt
        OpeningBeam(encode(sample)[0], halt, lambda work, tasks: [], 1).search(Prior(4.0, 1.0), 1)
