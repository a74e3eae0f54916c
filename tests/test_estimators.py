import itertools
import math
import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.utils import estimator_checks

from evogram.estimators import AutomatonClassifier, GrammarClassifier

TEXTS = ["".join(string) for n in range(7) for string in itertools.product("ab", repeat=n)]
EVEN = ["yes" if text.count("a") % 2 == 0 else "no" for text in TEXTS]
FOLDS = KFold(3, shuffle=True, random_state=0)
CHECKS = [
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_estimators_unfitted",
    "check_get_params_invariance",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_set_params",
    "check_valid_tag_types",
]
"""The others fit on arrays of numbers."""


@pytest.mark.parametrize("kind", [AutomatonClassifier, GrammarClassifier])
@pytest.mark.parametrize("check", CHECKS)
def test_the_checks_of_scikit_learn_pass(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


def test_a_grid_search_finds_a_method_and_predicts_the_given_classes():
    grid = {"method": ["edsm", "tb"]}
    search = GridSearchCV(AutomatonClassifier(workers=1), grid, cv=FOLDS).fit(TEXTS, EVEN)
    assert search.best_score_ == 1
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert best.predict(["a" * 20, "a" * 21, ["a", "a"]]).tolist() == ["yes", "no", "yes"]


def test_without_labels_the_score_is_a_log_likelihood():
    traces = [[1, *[2] * (number % 4), 3] for number in range(60)]
    assert np.isfinite(cross_val_score(AutomatonClassifier(generations=1), traces, cv=FOLDS)).all()
    fitted = AutomatonClassifier(generations=1).fit(traces)
    assert fitted.score([[1, 3]]) == pytest.approx(-fitted.model_.surprise("13") * math.log(2))
    assert fitted.predict([[1, 3], [3, 1]]).tolist() == [True, False]


def test_a_grammar_is_cross_validated_and_scores_any_text():
    texts = [" ".join("a" * n + "b" * (n + extra)) for n in range(1, 9) for extra in (0, 1)]
    estimator = GrammarClassifier(generations=1, workers=1)
    assert cross_val_score(estimator, texts, [1, 0] * 8, cv=2, error_score="raise").min() >= 0.5
    assert estimator.fit(texts, [1, 0] * 8).predict(texts).tolist() == [1, 0] * 8
    inside, outside = estimator.score_samples(["a b", "b what"])
    assert -math.inf < outside < inside < 0


@pytest.mark.parametrize(
    ("given", "X", "y", "cause"),
    [
        ({}, "ab", None, "X must hold texts"),
        ({}, [1, 2], None, "X must hold texts"),
        ({}, [], None, "X is empty"),
        ({}, ["a", "b", "c"], [0, 1, 2], "Only binary"),
        ({}, ["a", "b"], [1], "inconsistent numbers"),
        ({}, [["a b"]], None, "holds whitespace"),
        ({"noise": 2}, ["a"], None, "noise"),
    ],
)
def test_bad_input_raises_a_value_error_and_fits_nothing(given, X, y, cause):
    estimator = AutomatonClassifier(**given)
    with pytest.raises(ValueError, match=cause):
        estimator.fit(X, y)
    with pytest.raises(NotFittedError):
        estimator.predict(["a"])
