"""Both learners as scikit-learn classifiers of texts, with their settings as parameters."""

import math
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from inspect import Parameter, Signature
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from evogram import dfa, learning
from evogram.corpus import TOKENS, Corpus, Example, Tokens
from evogram.corpus.tokens import choose_tokens
from evogram.dfa.sample import choose_symbols
from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.models import accepts
from evogram.tracking import Receipt

Texts = Iterable[str | Sequence[object]]
STRAY_SHARE = 0.01
"""Of a grammar's probability, what is kept back for texts outside its language."""


def _initialiser(settings: type[BaseModel]) -> Callable[..., None]:
    """An `__init__` with a keyword for each setting: scikit-learn reads them from its signature."""
    defaults = {name: field.get_default() for name, field in settings.model_fields.items()}
    defaults |= {"tokens": None, "track": False}
    keywords = [Parameter(k, Parameter.KEYWORD_ONLY, default=v) for k, v in defaults.items()]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])

    def initialise(self: object, **given: object) -> None:
        signature.bind(self, **given)
        vars(self).update(defaults | given)

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    return initialise


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    tokens: Tokens | None
    model_: Grammar | dfa.Automaton

    def fit(self, X: Texts, y: Any = None) -> Self:
        """Of the two classes in `y`, the greater is valid. Without `y`, all texts are."""
        if self.tokens not in (None, *TOKENS):
            raise ValueError(f"tokens must be one of {', '.join(TOKENS)}, not {self.tokens!r}")
        rows = _rows(X)
        classes, valid = _labels(rows, y)
        plain = [row for row in rows if isinstance(row, str)]
        tokens = self.tokens or (self._choose_tokens(plain) if plain == rows else "words")
        examples = tuple(
            Example(_text(row, tokens == "words"), label, "X", number)
            for number, (row, label) in enumerate(zip(rows, valid, strict=True), 1)
        )
        keywords = {k: v for k, v in self.get_params(deep=False).items() if k != "tokens"}
        try:
            receipt = self._learn(Corpus("X", tokens, examples), keywords)
        except EvogramError as error:
            raise ValueError(str(error)) from error
        if receipt.ended == "stopped":  # or Ctrl-C would end just one fit of a grid search
            raise KeyboardInterrupt
        self.classes_ = classes
        return self

    def predict(self, X: Texts) -> NDArray[Any]:
        accepted = [accepts(self.model_, text) for text in self._texts(X)]
        return np.asarray(self.classes_[np.array(accepted, np.intp)])

    def score_samples(self, X: Texts) -> NDArray[np.float64]:
        """The natural logarithm of each text's probability, smoothed so that it is finite."""
        return -math.log(2) * np.array([self._bits(text) for text in self._texts(X)], np.float64)

    def score(self, X: Texts, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy; or without `y`, the mean of `score_samples`."""
        if y is None:
            return float(np.average(self.score_samples(X), weights=sample_weight))
        return float(super().score(X, y, sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = tags.target_tags.required = False
        return tags

    def _texts(self, X: Texts) -> list[str]:
        check_is_fitted(self, "classes_")
        return [_text(row, self.model_.words) for row in _rows(X)]

    @abstractmethod
    def _choose_tokens(self, texts: list[str]) -> Tokens: ...

    @abstractmethod
    def _learn(self, corpus: Corpus, keywords: dict[str, Any]) -> Receipt: ...

    @abstractmethod
    def _bits(self, text: str) -> float: ...


class AutomatonClassifier(_Classifier):
    """Takes the settings of `evogram.dfa.learn`. Fitting gives `model_` and `result_`."""

    model_: dfa.Automaton
    __init__ = _initialiser(dfa.Settings)

    def _choose_tokens(self, texts: list[str]) -> Tokens:
        return choose_symbols(texts)

    def _learn(self, corpus: Corpus, keywords: dict[str, Any]) -> Receipt:
        self.result_ = dfa.learn(corpus, **keywords)
        self.model_ = self.result_.automaton
        return self.result_.receipt

    def _bits(self, text: str) -> float:
        return self.model_.surprise(self.model_.symbols(text))


class GrammarClassifier(_Classifier):
    """Takes the settings of `evogram.learn`. Fitting gives `model_` and `result_`."""

    model_: Grammar
    __init__ = _initialiser(learning.LearningSettings)

    def _choose_tokens(self, texts: list[str]) -> Tokens:
        return choose_tokens(texts)

    def _learn(self, corpus: Corpus, keywords: dict[str, Any]) -> Receipt:
        self.result_ = learning.learn(corpus, **keywords)
        self.model_ = self.result_.grammar
        self._strays = _any_order(corpus)
        return self.result_.receipt

    def _bits(self, text: str) -> float:
        own = math.log2(1 - STRAY_SHARE) - self.model_.bits(text)
        stray = math.log2(STRAY_SHARE) - self._strays.surprise(self._strays.symbols(text))
        return -float(np.logaddexp2(own, stray))


def _any_order(corpus: Corpus) -> dfa.Automaton:
    """One state, which knows only how common each symbol is."""
    valid = [corpus.symbols(example) for example in corpus.examples if example.valid]
    counts = Counter(symbol for symbols in valid for symbol in symbols)
    loops = dfa.Automaton(tuple(counts), (dict.fromkeys(counts, 0),), frozenset({0}))
    return replace(loops, words=corpus.tokens == "words", counts=(counts,), stops=(len(valid),))


def _rows(X: Any) -> list[str | list[str]]:
    if hasattr(X, "columns") and X.shape[1] == 1:
        X = np.asarray(X)[:, 0]
    if not isinstance(X, str) and not hasattr(X, "columns"):
        rows = list(X)
        if all(isinstance(row, Iterable) for row in rows):
            return [str(row) if isinstance(row, str) else list(map(str, row)) for row in rows]
    raise ValueError("X must hold texts or sequences of symbols, or be a table of one column")


def _text(row: str | list[str], words: bool) -> str:
    if not words:
        return "".join(row)
    text = " ".join(row.split() if isinstance(row, str) else row)
    if not isinstance(row, str) and text.split() != row:
        raise ValueError(f"a symbol is empty or holds whitespace, in {row[:20]}")
    return unicodedata.normalize("NFC", text)


def _labels(rows: Sequence[object], y: Any) -> tuple[NDArray[Any], list[bool]]:
    """The two classes, and whether each row is valid."""
    if not rows:
        raise ValueError("X is empty")
    y = np.ones(len(rows), np.bool_) if y is None else column_or_1d(y, warn=True)
    check_consistent_length(rows, y)
    classes = np.unique(y)
    if len(classes) == 1 and classes[0] in (0, 1):
        classes = np.array([0, 1], y.dtype)
    if len(classes) != 2:
        raise ValueError(f"Only binary classification is supported; y has {len(classes)} classes")
    return classes, (y == classes[1]).tolist()
