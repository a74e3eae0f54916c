"""How far a grammar or automaton agrees with labelled examples, a reference or a judge."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from statistics import harmonic_mean
from typing import TYPE_CHECKING

from evogram.corpus.examples import Example
from evogram.dfa.mealy import MealyMachine
from evogram.errors import EvogramError
from evogram.evaluation.machines import compare_machines
from evogram.evaluation.misses import near_misses
from evogram.evaluation.report import Disagreement, Report, shortest
from evogram.grammar import Grammar
from evogram.models import accepts

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton

    type Model = Grammar | Automaton

SOLVED = 0.98
DRAWS = (2000, 20_000)
"""The second number is tried when the first gives fewer than `FEW` new texts."""
FEW = 20
JUDGED = 300
USUAL_TOKENS = 40
"""A reference's alternatives are equally likely, which often makes its samples run on and on."""


def score_examples(model: Model, examples: Sequence[Example]) -> Report:
    """Recall on the valid examples and rejection of the invalid; with both, accuracy, F1, BCR."""
    verdict = cache(partial(accepts, model))
    valid, invalid = _by_label(examples)
    if not valid and not invalid:
        raise EvogramError("no example has a label to score against")
    missed = [text for text in valid if not verdict(text)]
    admitted = [text for text in invalid if verdict(text)]
    metrics = {}
    if valid:
        metrics["recall"] = _share_right(missed, valid)
    if invalid:
        metrics["rejection"] = _share_right(admitted, invalid)
    if valid and invalid:
        hits, mistakes = len(valid) - len(missed), len(missed) + len(admitted)
        metrics["bcr"] = float(harmonic_mean(metrics.values()))
        metrics["accuracy"] = 1 - mistakes / (len(valid) + len(invalid))
        metrics["f1"] = 2 * hits / (2 * hits + mistakes)
    return Report(metrics, _disagreements(missed, admitted))


def compare_models(
    model: Model,
    reference: Model,
    seed: int = 0,
    train: Iterable[Example] = (),
    test: Sequence[Example] = (),
) -> Report:
    """`score_with_judge`, with the reference as the judge.

    Recall and rejection are measured on `test`. If that has no valid examples, the reference's
    samples stand in for them.
    """
    if isinstance(model, MealyMachine) and isinstance(reference, MealyMachine):
        return compare_machines(model, reference, seed)
    if model.words or reference.words:
        model, reference = _over_words(model), _over_words(reference)
    seen = [example.text for example in train]
    valid, invalid = _by_label(test)
    valid = valid or _fresh_texts(reference, seen, seed, USUAL_TOKENS)
    valid = valid or _fresh_texts(reference, seen, seed)
    if not valid:
        raise EvogramError("the reference accepts nothing, so there is nothing to compare")
    return score_with_judge(model, partial(accepts, reference), valid, seed, seen, invalid)


def score_with_judge(
    model: Model,
    is_valid: Callable[[str], bool],
    valid: Sequence[str],
    seed: int = 0,
    train: Iterable[str] = (),
    invalid: Sequence[str] = (),
) -> Report:
    """Recall on `valid`, precision on the model's own new texts, and rejection of `invalid`.

    Near misses stand in for `invalid` if it is empty. F1 joins recall with the lower of the other
    two, so neither memorising nor accepting everything scores well.
    """
    drawn = _fresh_texts(model, train, seed)
    misses = invalid or near_misses(valid, model.words, is_valid, random.Random(seed))
    missed = [text for text in valid if not accepts(model, text)]
    invented = [text for text in drawn if not is_valid(text)]
    admitted = [text for text in misses if accepts(model, text)]
    metrics = {
        "recall": _share_right(missed, valid),
        "precision": _share_right(invented, drawn) if drawn else 0.0,
        "rejection": _share_right(admitted, misses),
    }
    soundness = min(metrics["precision"], metrics["rejection"])
    metrics["f1"] = float(harmonic_mean([metrics["recall"], soundness]))
    metrics["solved"] = float(min(metrics["recall"], soundness) >= SOLVED)
    return Report(metrics, _disagreements(missed, invented + admitted))


def score(
    model: Model,
    test: Sequence[Example] = (),
    reference: Model | None = None,
    train: Iterable[Example] = (),
    seed: int = 0,
) -> Report:
    """What test examples and a reference give together. With a reference, F1 is that one's."""
    report = score_examples(model, test) if test else Report()
    if not isinstance(model, Grammar) and model.counts and (valid := _by_label(test)[0]):
        report |= Report({"perplexity": model.perplexity(map(model.symbols, valid))})
    if reference is not None:
        report |= compare_models(model, reference, seed, train, test)
    return report


def _by_label(examples: Sequence[Example]) -> tuple[list[str], list[str]]:
    return [e.text for e in examples if e.valid], [e.text for e in examples if e.valid is False]


def _over_words(model: Model) -> Model:
    """A Lark file that ignores spaces does not say whether its terminals are words."""
    if isinstance(model, Grammar) and model.gaps:
        return Grammar(model.rules, words=True)
    return model


def _fresh_texts(
    model: Model, seen: Iterable[str], seed: int, longest: int | None = None
) -> list[str]:
    """Distinct samples that are not in `seen`, unless the model has no others."""
    grammar = model if isinstance(model, Grammar) else model.to_grammar()
    known = set(seen)
    for draws in DRAWS:
        try:
            drawn = set(grammar.sample(draws, seed, longest))
        except EvogramError:  # it has no text that short, or none at all
            return []
        if len(drawn - known) >= FEW:
            break
    fresh = sorted(drawn - known or drawn)
    return random.Random(seed).sample(fresh, min(JUDGED, len(fresh)))


def _share_right(wrong: Sequence[str], judged: Sequence[str]) -> float:
    return 1 - len(wrong) / len(judged) if judged else 1.0


def _disagreements(rejected: Iterable[str], accepted: Iterable[str]) -> tuple[Disagreement, ...]:
    wrong = [Disagreement(text, True) for text in rejected]
    return shortest(wrong + [Disagreement(text, False) for text in accepted])
