"""The paper's control module: a decision tree that learns from the run which offspring do well."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from evogram.chart.packed import Array
from evogram.evolve.annealing.features import BRANCH

NO_TREE = np.zeros(0, BRANCH)
SHARPNESS = 2  # a mutant is chosen in proportion to this power of its promise
FLOOR = 0.02  # of the mean promise: no kind of step is given up for good


class ControlModule:
    """Remembers the last `memory` vectors, each with its class and its weight."""

    def __init__(self, features: Sequence[str], memory: int, leaves: int) -> None:
        self.features, self._memory, self._leaves = tuple(features), memory, leaves
        self.history = np.zeros((0, len(features) + 2), np.float32)
        self._trained_on = self.history
        self.classifier: Any = None
        self.tree = NO_TREE
        """The classifier as an array, for the climb."""

    def observe(self, vectors: Array, positive: Array, weights: Array | None = None) -> None:
        weights = np.ones(len(vectors)) if weights is None else weights
        rows = np.column_stack([vectors, positive, weights]).astype(np.float32)
        self.history = np.concatenate([self.history, rows])[-self._memory :]

    def retrain(self) -> None:
        from sklearn.tree import DecisionTreeClassifier

        vectors, positive, weights = self.history[:, :-2], self.history[:, -2], self.history[:, -1]
        if len(np.unique(positive)) < 2:
            return
        self._trained_on = self.history
        self.classifier = DecisionTreeClassifier(
            criterion="entropy",  # the nearest to C4.5
            max_leaf_nodes=self._leaves,
            min_samples_leaf=max(2, len(vectors) // (8 * self._leaves)),
            random_state=0,
        ).fit(vectors, positive, sample_weight=weights)
        learned = self.classifier.tree_
        self.tree = np.zeros(learned.node_count, BRANCH)
        self.tree["left"], self.tree["right"] = learned.children_left, learned.children_right
        self.tree["feature"], self.tree["threshold"] = learned.feature, learned.threshold
        shares = learned.value[:, 0, 1]
        self.tree["promise"] = (shares + FLOOR * shares[0]) ** SHARPNESS

    def promise(self, vectors: Array) -> Array:
        """For each vector, the share of positive examples in its leaf; 0 before training."""
        if self.classifier is None:
            return np.zeros(len(vectors))
        return np.asarray(self.classifier.predict_proba(vectors, check_input=False)[:, 1])

    def state(self) -> dict[str, Any]:
        rows = [base64.b64encode(r.tobytes()).decode() for r in (self._trained_on, self.history)]
        return {"features": self.features, "rows": rows}

    def restore(self, state: dict[str, Any]) -> None:
        """Columns go by name. A feature that is new was 0 in every row."""
        then = list(state.get("features", self.features))
        trained_on, history = (self._rearranged(text, then) for text in state["rows"])
        self.history = trained_on
        self.retrain()
        self.history = history

    def _rearranged(self, text: str, then: list[str]) -> Array:
        values, width = np.frombuffer(base64.b64decode(text), np.float32), len(then) + 2
        stored = values.reshape(-1, width) if len(values) % width == 0 else np.zeros((0, width))
        rows = np.zeros((len(stored), len(self.features) + 2), np.float32)
        for column, name in enumerate(self.features):
            rows[:, column] = stored[:, then.index(name)] if name in then else 0
        rows[:, -2:] = stored[:, -2:]
        return rows
