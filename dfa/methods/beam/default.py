"""The default method: one quick beam, then wider openings or rebuilding, as the sample needs."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from evogram.dfa.engine.evidence import copies_per_draw, weigh
from evogram.dfa.engine.graph import NO_HINT, Graph, automaton_bits, extract
from evogram.dfa.engine.material import Material
from evogram.dfa.methods.beam.choosing import (
    EvidenceChoice,
    choose_evidence,
    first_prior,
    first_width,
    label_information,
)
from evogram.dfa.methods.beam.completion import Prior
from evogram.dfa.methods.beam.opening import OpeningBeam, can_open
from evogram.dfa.methods.beam.rebuilding import Candidate, Climb, build, climb
from evogram.dfa.methods.protocol import Assignment
from evogram.dfa.verdict import by_labels
from evogram.search import Checkpoint

CLIMBS = 4
"""Side by side in each generation. It does not depend on the workers, nor does the result."""
NODES_PER_CLIMB = 400_000
"""A climb's steps, times the size of the prefix tree."""
STRAYED_BITS = 60
"""A climb that is this far behind starts again from the best."""
EASY, FOUND = 0.2, 0.5
"""An automaton with such a share of the labels' bits, or less, is no accident."""
PROMISING = 1.4
"""Chance gives a larger share than this. Below it, part of the automaton is right."""
PATIENCE = ((0.3, 2), (0.7, 6), (math.inf, 2))
"""Up to each share, the generations without gain after which rebuilding ends."""
MOST_WIDTH, MOST_BEAM_WIDTH = 2**15, 2**12
MANY_STRINGS = 1000
MOST_OPENING_CELLS = 2**27


@dataclass
class Schedule:
    """How far the search has come."""

    generation: int = 0
    evaluations: int = 0
    width: int = 0
    """Of the last opening."""
    rebuilt: int = 0
    stalled: int = 0
    """Generations of rebuilding, in all and since the last gain."""


class Default:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._schedule = assignment, Schedule()
        self._best: Candidate | None = None
        self._chains: list[Candidate] = []

    @cached_property
    def choice(self) -> EvidenceChoice:
        strings, settings = self._assignment.strings, self._assignment.settings
        if len(strings.outputs):
            return EvidenceChoice("outputs")
        if settings.evidence == "auto":
            choice = choose_evidence(strings, settings.noise, self._assignment.halt)
        else:
            choice = EvidenceChoice(settings.evidence)
        if (
            strings.rejected.any()
        ):  # then the language is sought, and not how often its strings come
            return choice
        return choice._replace(copies=copies_per_draw(strings))

    @cached_property
    def _material(self) -> Material:
        assignment, (kind, _, copies) = self._assignment, self.choice
        weighed = weigh(assignment.strings, kind, assignment.settings.noise, copies)
        return Material(*weighed, assignment.halt)

    @cached_property
    def _opening(self) -> OpeningBeam:
        return OpeningBeam(
            self._material.strings,
            self._assignment.halt,
            self._assignment.threads,
            self._assignment.workers,
        )

    @property
    def finished(self) -> bool:
        return bool(self._schedule.generation) and not self._can_widen() and self._has_stalled()

    def step(self) -> Mapping[str, float]:
        schedule = self._schedule
        if not schedule.generation:
            self._begin()
        elif self._can_widen() and (self._share() > PROMISING or self._has_stalled()):
            self._widen()
        else:
            self._rebuild()
        schedule.generation += 1
        assert self._best is not None
        return {
            "states": self._best.graph.states,
            "score": -self._best.bits,
            "width": max(schedule.width, 1),
            "evaluations": schedule.evaluations,
        }

    def _begin(self) -> None:
        self._best, prior = None, first_prior(self._assignment.strings, self.choice.kind)
        if self.choice.kind != "labels":
            self._offer(self._build(NO_HINT, prior, first_width(self._assignment.strings)))
        else:  # one pass can only find a target that is well below the largest
            self._offer(self._build(NO_HINT, prior._replace(states=prior.states / 3), 1))

    def _build(self, hint: Graph, prior: Prior, width: int) -> Candidate:
        self._schedule.evaluations += width
        most = self._best.graph.states + 8 if self._best else self._assignment.strings.nodes + 1
        return build(self._material, hint, prior, width, most)

    def _offer(self, found: Candidate) -> None:
        if self._best is None or found.bits < self._best.bits:
            self._best, self._chains, self._schedule.stalled = found, [found] * CLIMBS, 0

    def _share(self) -> float:
        """The best automaton's bits, as a share of those of the labels."""
        return automaton_bits(self.graph()) / max(label_information(self._assignment.strings), 1)

    def _can_widen(self) -> bool:
        if self.choice.kind != "labels" or self._share() <= FOUND:
            return False
        # The widest beam leaves little of a small sample untried.
        goes_on = self._assignment.strings.size >= MANY_STRINGS and self._memorises()
        return goes_on or self._schedule.width < self._widest()

    def _widest(self) -> float:
        strings = self._assignment.strings
        cells = strings.alphabet * first_prior(strings, "labels").states
        return min(MOST_WIDTH, strings.size**2 / 64, MOST_OPENING_CELLS / cells)

    def _memorises(self) -> bool:
        label_bits = label_information(self._assignment.strings)
        judged = by_labels(automaton_bits(self.graph()), label_bits, self.choice.held_out)
        return judged.word == "memorises"

    def _has_stalled(self) -> bool:
        schedule = self._schedule
        if self.choice.kind != "labels":
            return schedule.stalled >= min(2 + self.graph().states, 20) + schedule.rebuilt // 2
        return schedule.stalled >= next(wait for share, wait in PATIENCE if self._share() <= share)

    def _widen(self) -> None:
        schedule, assignment = self._schedule, self._assignment
        again = schedule.width >= self._widest()
        schedule.width = schedule.width if again else max(2, 3 * schedule.width)
        rng = np.random.default_rng([assignment.settings.seed, schedule.generation])
        usual = first_prior(assignment.strings, "labels")
        prior = Prior(usual.states * rng.uniform(0.8, 1.05), usual.trust + rng.uniform(0, 0.1))
        if assignment.settings.noise or not can_open(
            assignment.strings
        ):  # an opening trusts every label
            self._offer(self._build(NO_HINT, prior, min(2 * schedule.width, MOST_BEAM_WIDTH)))
            return
        ranking = prior
        if again:  # at one width, another prior keeps other members
            ranking = Prior(usual.states * rng.uniform(0.8, 1.4), rng.uniform(0.85, 1.15))
        hint, convincing, evaluations = self._opening.search(ranking, schedule.width)
        schedule.evaluations += evaluations
        self._offer(self._build(hint, prior, 8 if convincing else 1))

    def _rebuild(self) -> None:
        schedule, material = self._schedule, self._material
        steps = min(max(NODES_PER_CLIMB // material.strings.nodes, 2), 60)
        expected, drastic, worthwhile, heat = math.inf, 0.1, 1.0, 1.0
        if self.choice.kind == "outputs":  # a wrong merge there is paid for with whole states
            drastic, heat = 0.5, 3.0
        elif self.choice.kind == "labels" and self._share() > 0.7:
            expected = 1.1 * first_prior(material.strings, "labels").states
            steps, drastic, worthwhile = steps // 3 + 1, 0.7, 4 * math.sqrt(self.graph().states)
        elif self.choice.kind == "labels" and self._share() <= EASY:
            steps = steps // 8 + 2
        seed = self._assignment.settings.seed, schedule.generation
        tasks = [
            Climb(material, start, (*seed, i), steps, heat * 2**i, expected, drastic)
            for i, start in enumerate(self._chains)
        ]
        ends, bests = zip(*self._assignment.mapper(climb, tasks), strict=True)
        schedule.evaluations += CLIMBS * steps
        schedule.rebuilt += 1
        schedule.stalled += 1
        assert self._best is not None
        best = min([self._best, *bests], key=lambda candidate: candidate.bits)
        if best.bits < self._best.bits - worthwhile:
            schedule.stalled = 0
        near = [end if end.bits < best.bits + STRAYED_BITS else best for end in ends[1:]]
        self._best, self._chains = best, [best, *near]

    def checkpoint(self) -> Checkpoint:
        kept = [self._best, *self._chains] if self._best and self._schedule.generation else []
        return {
            "choice": list(self.choice),
            "course": asdict(self._schedule),
            "candidates": [[found.bits, *found.graph.plain()] for found in kept],
        }

    def resume(self, saved: Checkpoint) -> None:
        self._schedule, self.choice = Schedule(**saved["course"]), EvidenceChoice(*saved["choice"])
        kept = [Candidate(bits, Graph.of(*graph)) for bits, *graph in saved["candidates"]]
        if kept:
            self._best, *self._chains = kept

    def graph(self) -> Graph:
        return self._best.graph if self._best else extract(self._material.engine)
