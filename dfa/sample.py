"""Samples. They are corpora, read by the readers of `evogram.corpus`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from evogram.corpus import Corpus, Example, Tokens, read_corpus
from evogram.corpus.exchanges import read_trace_records
from evogram.corpus.sources import Sources
from evogram.errors import InputError

Sample = Corpus


def read_sample(path: Sources, *, tokens: Tokens | None = None, **reading: Any) -> Sample:
    """Read labelled strings, plain traces or input/output traces.

    The keywords are those of `read_corpus`.
    Symbols are words, unless no string has a second word, as with `0110`: then they are characters.
    """
    sample = read_corpus(path, tokens=tokens or "words", **reading)
    if tokens or sample.has_outputs or choose_symbols([e.text for e in sample.examples]) == "words":
        return sample
    note = "no string has a second word, so each character is a symbol; --tokens overrides this"
    notes = [remark for remark in sample.notes if "--tokens" not in remark]
    return replace(sample, tokens="chars", notes=(*notes, note))


def choose_symbols(texts: Sequence[str]) -> Tokens:
    words = any(" " in text for text in texts) or all(len(text) < 2 for text in texts)
    return "words" if words else "chars"


def traces_of(
    traces: Iterable[tuple[Sequence[str], Sequence[str]]], name: str = "traces"
) -> Sample:
    """A sample for a Mealy machine, from pairs of inputs and their outputs."""
    records = ({"inputs": list(inputs), "outputs": list(outputs)} for inputs, outputs in traces)
    examples = read_trace_records(enumerate(records, 1), name).examples
    return Corpus(name, "words", tuple(examples), has_outputs=True)


def sample_of(
    valid: Iterable[Sequence[str]], invalid: Iterable[Sequence[str]] = (), name: str = "sample"
) -> Sample:
    """A sample of sequences of symbols. A `str` is the sequence of its characters."""
    labelled = [(string, True) for string in valid] + [(string, False) for string in invalid]
    words = not all(isinstance(string, str) for string, _ in labelled)
    examples = []
    for line, (string, label) in enumerate(labelled, 1):
        text = (" " if words else "").join(string)
        if words and text.split() != list(string):
            raise InputError(name, line, "a symbol is empty or holds whitespace")
        examples.append(Example(text, label, name, line))
    return Corpus(name, "words" if words else "chars", tuple(examples))


def abbadingo(examples: Sequence[Example]) -> str:
    """Examples over words as a file in the competition's format."""
    strings = [example.text.split() for example in examples]
    lines = [f"{len(strings)} {len({symbol for string in strings for symbol in string})}"]
    for example, string in zip(examples, strings, strict=True):
        label = -1 if example.valid is None else int(example.valid)
        lines.append(" ".join([str(label), str(len(string)), *string]))
    return "\n".join(lines) + "\n"
