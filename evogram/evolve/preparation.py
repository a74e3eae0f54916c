"""All that is settled before the first generation: tokens, classes, and who teaches."""

import importlib
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from evogram.chart.packed import Rules, pack
from evogram.chart.scoring import parses
from evogram.corpus.examples import Corpus, Example, by_length
from evogram.errors import InputError
from evogram.evolve.climber import Climber
from evogram.evolve.dataset import TrainingSet
from evogram.evolve.settings import PRESETS, Settings
from evogram.evolve.unread import rejected, split_off_unread
from evogram.grammar import Grammar
from evogram.grammar.patterns import first_chars
from evogram.lexical.lexer import EDITION, Lexer, fit_lexer, without_templates
from evogram.lexical.lexicon import Findings, Lexicon
from evogram.lexical.numbering import Beginning, to_grammar
from evogram.lexical.spacing import free_whitespace, with_free
from evogram.lexical.values import Values, values_among_words, values_in_text, with_customs
from evogram.lexical.vocabulary import stand_ins
from evogram.limits import MAX_LEARNED_TOKENS
from evogram.oracle.cache import CachedOracle
from evogram.oracle.probing import (
    Ask,
    check_oracle,
    probe_free_text,
    probe_operators,
    probe_quotes,
    probe_tokens,
    probe_whitespace,
)
from evogram.oracle.teacher import Teacher
from evogram.search import Checkpoint

STUDIED_CHARACTERS = 200_000  # enough to tell how a format is written


@dataclass(frozen=True)
class Material:
    training: TrainingSet
    beginning: Beginning
    teacher: Teacher | None
    is_plain: bool
    """The default preset has sentences of words, and nothing else to go by."""
    read: Corpus
    """The examples in the training set."""
    unread: tuple[Example, ...]

    def with_rejected(self, rules: Rules, noise: float) -> TrainingSet | None:
        """If the rules reject some unread examples, a training set that has those too."""
        lexicon, read = self.training.lexicon, self.read.examples
        missed = rejected(to_grammar(rules, lexicon), self.unread) if self.unread else ()
        if not missed:
            return None
        noise *= (len(read) + len(self.unread)) / (len(read) + len(missed))
        corpus = replace(self.read, examples=read + missed)
        training = TrainingSet(corpus, lexicon, noise, len(self.beginning.names))
        training.add(self.training.added)
        return training

    def state(self) -> dict[str, Any]:
        return {
            "edition": self.training.lexicon.edition,
            "course": self.training.state(),
            "literals": list(self.training.lexicon.literals) if self.teacher else [],
            "teacher": self.teacher and self.teacher.state(),
        }


def prepare_material(
    corpus: Corpus,
    settings: Settings,
    start: Grammar | None,
    oracle: CachedOracle | None,
    is_over: Callable[[], bool],
    saved: Checkpoint,
) -> Material:
    def ask(texts: list[str]) -> list[bool | None]:
        return oracle.ask(texts, is_over) if oracle else []

    if oracle:
        oracle.answers.update(saved["teacher"]["answers"] if saved else {})
        oracle.calls += saved["teacher"].get("calls", len(oracle.answers)) if saved else 0
        check_oracle(corpus, oracle, ask, settings.noise)
    read, unread = split_off_unread(corpus)
    texts = sorted({e.text for e in read.examples if e.valid}, key=by_length)
    edition = saved.get("edition", 1) if saved else EDITION
    lexer = _lexer(corpus, texts, start, ask if oracle else None, edition)
    findings = probe_tokens(lexer, texts, ask, edition) if oracle and lexer else Findings()
    values: Values = {}
    if edition > 1 and settings.preset == "default":
        lines = sorted(e.text for e in read.examples if e.valid)
        values = values_in_text(lexer, lines, not oracle) if lexer else values_among_words(lines)
        lexer = lexer and replace(
            lexer, fused=tuple(t for t in lexer.fused if t.strip() not in values)
        )
    beginning = Beginning.of(start)
    plain = not (lexer or oracle or start) and settings.preset == "default"
    # An invalid example may hinge on one word, which a stand-in would hide.
    plain &= all(e.valid is not False for e in corpus.examples)
    groups = stand_ins(texts, values) if plain else None
    lexicon = Lexicon(texts, lexer, findings, beginning.terminals, groups, values, edition)
    _check_lengths(corpus, lexicon)
    prior_weight = (PRESETS["default"] | settings.used(bool(oracle)))["prior_weight"]
    training = TrainingSet(read, lexicon, settings.noise, len(beginning.names), prior_weight)
    teacher = Teacher(oracle, ask, lexicon, texts, settings.seed) if oracle else None
    if saved:
        for literal in saved["literals"]:
            lexicon.literal(literal)
        training.restore(saved["course"])
        if teacher:
            teacher.restore(saved["teacher"])
    return Material(training, beginning, teacher, plain, read, unread)


def _check_lengths(corpus: Corpus, lexicon: Lexicon) -> None:
    for example in corpus.examples:
        # An invalid text is tried from every character.
        count = len(example.text)
        if count > MAX_LEARNED_TOKENS and (example.valid or not lexicon.lexer):
            count = len(lexicon.tokens(example.text))
        if count > MAX_LEARNED_TOKENS:
            cause = f"an example has {count:,} tokens, over the limit of {MAX_LEARNED_TOKENS:,}"
            raise InputError(example.source or corpus.name, example.line, cause)


def _lexer(
    corpus: Corpus,
    texts: list[str],
    start: Grammar | None,
    ask: Ask | None,
    edition: int,
) -> Lexer | None:
    if corpus.tokens != "text":
        return Lexer(single=True) if corpus.tokens == "chars" else None
    share = STUDIED_CHARACTERS / max(sum(map(len, texts)), 1)
    studied = texts if share >= 1 else random.Random(0).sample(texts, int(share * len(texts)) + 1)
    lexer = fit_lexer(studied, edition)
    lexer = probe_quotes(lexer, studied, ask) if ask else without_templates(lexer, studied)
    if edition > 1:
        lexer = probe_free_text(lexer, studied, ask) if ask else with_customs(lexer, studied)
    free = probe_whitespace(lexer, studied, ask) if ask else free_whitespace(lexer, studied)
    if start is not None and start.gaps is not None:
        free = "".join(c for c in " \t\r\n" if c in first_chars(start.gaps.filler))
    lexer = with_free(lexer, free, texts)
    return probe_operators(lexer, studied, ask) if ask else lexer


def warm_up(settings: Settings) -> None:
    # In this order: compiling needs the most memory, and aborts the process if it runs out.
    _load_kernels(climb=settings.preset == "default" or settings.evaluate is not None)
    if settings.control:
        importlib.import_module("sklearn.tree")


@cache
def _load_kernels(climb: bool) -> None:
    batch = TrainingSet(Corpus("", "words", (Example("a"),)), Lexicon(["a"], None), 0, 0).batch()
    parses(pack(()), batch.lattice, batch.valid)
    if climb:
        Climber(batch, (), 0, np.zeros(1, np.int64)).admit([0])
