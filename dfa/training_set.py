"""A sample, checked and numbered, and whether it calls for a DFA or a Mealy machine."""

import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evogram.corpus import Corpus
from evogram.corpus.examples import excerpt
from evogram.corpus.steps import is_step
from evogram.dfa.contradictions import contradiction, outvoted
from evogram.dfa.engine.encoding import encode
from evogram.dfa.engine.outputs import by_inputs, number_inputs
from evogram.dfa.engine.strings import Array, Strings
from evogram.dfa.settings import Settings
from evogram.errors import EvogramError, InputError

log = logging.getLogger("evogram")


@dataclass(frozen=True)
class TrainingSet:
    sample: Corpus
    strings: Strings
    alphabet: tuple[str, ...]
    noise: float
    inputs: Array | None = None
    """For a Mealy machine, the number of each word's input."""

    @cached_property
    def to_merge(self) -> Strings:
        return self.strings if self.inputs is None else by_inputs(self.strings, self.inputs)

    @property
    def lines(self) -> int:
        return int(self.strings.accepted.sum() + self.strings.rejected.sum())

    @property
    def allowed_mistakes(self) -> int:
        return int(self.noise * self.lines + 1e-9)

    @cached_property
    def outvoted(self) -> Array:
        """For each string, the lines that have to be wrong if the rest are to agree."""
        if self.inputs is None:
            return np.asarray(np.minimum(self.strings.accepted, self.strings.rejected))
        return np.asarray(self.strings.accepted * outvoted(self.strings, self.inputs))


def training_set(sample: Corpus, settings: Settings) -> TrainingSet:
    """Refuses a sample that contradicts itself more than the noise allows."""
    if all(example.valid is None for example in sample.examples):
        raise EvogramError(f"{sample.name} has no labelled string to learn from")
    plain = TrainingSet(sample, *encode(sample), settings.noise)
    if settings.evidence in ("auto", "outputs"):
        insisting = sample.has_outputs or settings.evidence == "outputs"
        if traces := _with_outputs(plain, insisting):
            return traces
    if plain.outvoted.any() and not plain.noise:
        sample.check_labels()
    if plain.outvoted.sum() > plain.allowed_mistakes:
        raise EvogramError(f"{sample.name}: {_too_many(plain)}")
    return plain


def _with_outputs(plain: TrainingSet, insisting: bool) -> TrainingSet | None:
    """Words with a slash may also be paths or tagged words, unless one is `insisting`."""
    sample, steps = plain.sample, plain.alphabet
    if plain.strings.rejected.any() or not steps or not all(map(is_step, steps)):
        if insisting:
            raise _no_traces(sample)
        return None
    traces = TrainingSet(sample, plain.strings, steps, plain.noise, inputs := number_inputs(steps))
    if traces.outvoted.sum() <= traces.allowed_mistakes:
        return traces
    error = contradiction(sample, traces.strings, steps, inputs)
    if not insisting and 2 * traces.outvoted.sum() > traces.lines:
        log.warning("most lines fit no Mealy machine, so each word is a plain symbol: %s", error)
        return None
    advice = _too_many(traces) if traces.noise else "allow for mistakes with --noise"
    other = "to take each input/output as a plain symbol, use --evidence frequencies"
    raise InputError(error.source, error.line, f"{error.cause}; {advice}; {other}")


def _too_many(given: TrainingSet) -> str:
    return (
        f"{given.outvoted.sum():,} lines contradict others, which is more than "
        f"a noise of {given.noise} allows"
    )


def _no_traces(sample: Corpus) -> InputError:
    for example in sample.examples:
        source, words = example.source or sample.name, sample.symbols(example)
        if example.valid is False:
            return InputError(source, example.line, "a Mealy machine has no invalid traces")
        if example.valid and (odd := [word for word in words if not is_step(word)]):
            return InputError(source, example.line, f"{excerpt(odd[0])} is no input/output word")
    return InputError(sample.name, None, "every trace is empty")
