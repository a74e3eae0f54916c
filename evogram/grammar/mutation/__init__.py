"""Variants of a user's own texts, for fuzzing: valid ones, or ones that are broken in one place."""

import logging
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from evogram.errors import EvogramError
from evogram.grammar.indentation import MARKS, Indentation, laid_out
from evogram.grammar.mutation.edits import Edit, Editor
from evogram.grammar.mutation.faults import fault
from evogram.grammar.mutation.seeds import Seed, SeedParser
from evogram.grammar.parsing.rejection import Rejection
from evogram.grammar.rules import Gaps
from evogram.grammar.sampling import Sampler, join_tokens

ATTEMPTS = 12  # at a text that is new
ONE_MORE_EDIT = 0.25
REMEMBERED = 1_000_000  # texts
REMEMBERED_SEEDS = 256  # a fuzzer brings the same ones again and again

Texts = Sequence[str] | Mapping[str, str]
"""A mapping gives each text a name, for messages."""


class Mutator:
    def __init__(
        self,
        sampler: Sampler,
        words: bool,
        gaps: Gaps | None,
        indentation: Indentation | None,
        rejection: Callable[[str], Rejection | None],
    ) -> None:
        self._sampler, self._words, self._gaps, self._rejection = sampler, words, gaps, rejection
        parser = SeedParser(sampler.plain, words, gaps, indentation)
        self._parse = lru_cache(REMEMBERED_SEEDS)(parser.parse)
        self._is_indented = indentation is not None

    def mutants(self, texts: Texts, seed: int, near_valid: bool) -> Iterator[str]:
        """Without end. One repeats, or is a given text, only if several attempts find no other."""
        seeds, rng = self._parsed(texts), random.Random(seed)
        editor = Editor(self._sampler, seeds, rng)
        seen = {hash(self._edited(one.text, [])) for one in seeds}
        draw = self._broken if near_valid else self._varied

        def first_new() -> str:
            for attempt in range(ATTEMPTS):
                if hash(text := draw(editor, attempt)) not in seen:
                    break
            if len(seen) < REMEMBERED:
                seen.add(hash(text))
            return text

        return iter(first_new, None)

    def _parsed(self, texts: Texts) -> list[Seed]:
        if isinstance(texts, str):
            raise EvogramError("the texts to mutate must be a list, not one string")
        if not isinstance(texts, Mapping):
            texts = {f"text {number}": text for number, text in enumerate(texts, 1)}
        seeds, faults = [], []
        for name, text in texts.items():
            try:
                if rejection := self._rejection(text):
                    raise rejection
                seeds.append(self._parse(text))
            except EvogramError as error:
                faults.append(f"{name}: {error}")
        if not seeds:
            first = f"; {faults[0]}" if faults else ""
            raise EvogramError(f"there is no text to mutate that the grammar accepts{first}")
        for one in faults:
            logging.getLogger("evogram").warning("skipped %s", one)
        return seeds

    def _varied(self, editor: Editor, attempt: int) -> str:
        text, part = next(editor.parts)
        edits = [editor.edit(text, part)]
        while len(edits) <= attempt // 2 or editor.rng.random() < ONE_MORE_EDIT:
            edits.append(editor.edit(text, editor.part_of(text)))
        return self._edited(text, edits)

    def _broken(self, editor: Editor, _: int) -> str:
        for _ in range(ATTEMPTS * ATTEMPTS):
            text, edit = fault(editor)
            if self._rejection(text := self._edited(text, [edit])):
                return text
        raise EvogramError("the grammar still accepts these texts, however they are broken")

    def _edited(self, text: str, edits: list[Edit]) -> str:
        """From the right, so that offsets hold. An edit that touches another is left out."""
        limit = len(text) + 1
        for start, end, pieces in sorted(edits, reverse=True):
            if end < limit:
                left, right = text[max(start - 1, 0) : start], text[end : end + 1]
                joined = join_tokens(
                    [*filter(None, (left, *pieces, right))], self._words, self._gaps
                )
                text, limit = text[: start - len(left)] + joined + text[end + len(right) :], start
        if self._is_indented:  # a fault may leave a mark where no line ends
            return laid_out(text).translate(dict.fromkeys(map(ord, MARKS)))
        return " ".join(text.split()) if self._words else text
