"""The paper's control module: a decision tree that learns from the run which offspring do well."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from evogram.chart.packed import Array
from evogram.evolve.annealing.features import BRANCH
from evogram.evolve.plugins import Plugin

NO_TREE = np.zeros(0, BRANCH)
SHARPNESS = 2  # a mutant is chosen in proportion to this power of its promise
FLOOR = 0.02  # of the mean promise: no kind of step is given up for good


class ControlModule:
    """Remembers the last `memory` vectors, each with its class and its weight."""

    def __init__(
        self, features: Sequence[str], memory: int, leaves: int, plugin: Plugin | None = None
    ) -> None:
        self.features, self._memory, self._leaves = tuple(features), memory, leaves
        self.history = np.zeros((0, len(features) + 2), np.float32)
        self._trained_on, self._plugin = self.history, plugin
        self._model: Any = None
        self.classifier: Any = None
        """The decision tree. With a plug-in, it is one that imitates that classifier."""
        self.tree = NO_TREE
        """The classifier as an array, for the climb."""
        self.record = (0, 0.0, 0.0)
        """Rows since it was trained. Of a positive and a negative row that it had not seen: the
        pairs that it ranked rightly, and all pairs."""

    @property
    def auc(self) -> float | None:
        """How well it predicts: 1 if it never errs, and 0.5 for a constant tree."""
        _, right, pairs = self.record
        return right / pairs if pairs else None

    def observe(self, vectors: Array, positive: Array, weights: Array | None = None) -> None:
        weights = np.ones(len(vectors)) if weights is None else weights
        self.record = (self.record[0] + len(vectors), *self.record[1:])
        rows = np.column_stack([vectors, positive, weights]).astype(np.float32)
        self.history = np.concatenate([self.history, rows])[-self._memory :]

    def retrain(self) -> None:
        from sklearn.tree import DecisionTreeClassifier

        vectors, positive, weights = self.history[:, :-2], self.history[:, -2], self.history[:, -1]
        if len(np.unique(positive)) < 2:
            return
        self._examine()
        self._trained_on = self.history
        if self._plugin:
            with self._plugin.answering_for("classifier"):
                self._model = _fitted(self._plugin.target, vectors, positive, weights)
            # Compiled code can only ask a tree. Each row counts for both classes, by its promise.
            promise = self.promise(vectors)
            weights = np.concatenate([weights * promise, weights * (1 - promise)])
            vectors, positive = np.tile(vectors, (2, 1)), np.repeat([1, 0], len(vectors))
        self.classifier = DecisionTreeClassifier(
            criterion="entropy",  # the nearest to C4.5
            max_leaf_nodes=self._leaves,
            min_samples_leaf=max(2, len(self.history) // (8 * self._leaves)),
            random_state=0,
        ).fit(vectors, positive, sample_weight=weights)
        learned = self.classifier.tree_
        self.tree = np.zeros(learned.node_count, BRANCH)
        self.tree["left"], self.tree["right"] = learned.children_left, learned.children_right
        self.tree["feature"], self.tree["threshold"] = learned.feature, learned.threshold
        shares = learned.value[:, 0, 1]
        self.tree["promise"] = (shares + FLOOR * shares[0]) ** SHARPNESS

    def _examine(self) -> None:
        from sklearn.metrics import roc_auc_score

        count, right, pairs = self.record
        unseen = self.history[max(len(self.history) - count, 0) :]
        positive = unseen[:, -2] > 0
        if self.classifier is not None and (more := int(positive.sum() * (~positive).sum())):
            right += more * float(roc_auc_score(positive, self.promise(unseen[:, :-2])))
            pairs += more
        self.record = 0, right, pairs

    def promise(self, vectors: Array) -> Array:
        """For each vector, the chance that it is positive; 0 before training."""
        vectors = np.ascontiguousarray(vectors, np.float32)
        if self._plugin and self._model is not None:
            with self._plugin.answering_for("classifier"):
                if hasattr(self._model, "predict_proba"):
                    return np.asarray(self._model.predict_proba(vectors)[:, 1])
                return np.asarray(self._model.predict(vectors), float)
        if self.classifier is None:
            return np.zeros(len(vectors))
        return np.asarray(self.classifier.predict_proba(vectors, check_input=False)[:, 1])

    def state(self) -> dict[str, Any]:
        rows = [base64.b64encode(r.tobytes()).decode() for r in (self._trained_on, self.history)]
        return {"features": self.features, "rows": rows, "record": self.record}

    def restore(self, state: dict[str, Any]) -> None:
        """Columns go by name. A feature that is new was 0 in every row."""
        then = list(state.get("features", self.features))
        trained_on, history = (self._rearranged(text, then) for text in state["rows"])
        self.history = trained_on
        self.retrain()
        self.history, self.record = history, tuple(state.get("record", self.record))

    def _rearranged(self, text: str, then: list[str]) -> Array:
        values, width = np.frombuffer(base64.b64decode(text), np.float32), len(then) + 2
        stored = values.reshape(-1, width) if len(values) % width == 0 else np.zeros((0, width))
        rows = np.zeros((len(stored), len(self.features) + 2), np.float32)
        for column, name in enumerate(self.features):
            rows[:, column] = stored[:, then.index(name)] if name in then else 0
        rows[:, -2:] = stored[:, -2:]
        return rows


def _fitted(given: Any, vectors: Array, positive: Array, weights: Array) -> Any:
    """A copy of the user's classifier, seeded if it is not, so that a run can be repeated."""
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    model = given() if isinstance(given, type) else clone(given)
    seeds = (name for name, value in model.get_params().items() if value is None)
    model.set_params(**{name: 0 for name in seeds if name.endswith("random_state")})
    weighted = {"sample_weight": weights} if has_fit_parameter(model, "sample_weight") else {}
    model.fit(vectors, positive, **weighted)
    return model
