"""scikit-learn's tree without its checks, and DECORATE (Melville and Mooney 2003) on it.

On 40 cell lines, checking and cloning a tree take ten times as long as growing it.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeRegressor

Values = NDArray[np.float32]
Labels = NDArray[np.bool_]

MEMBERS, TRIALS = 15, 50


def grow(grower: Any, x: Values, y: Labels, weights: Any = None) -> Any:
    """The nodes of a regression tree on 0 and 1: it splits by Gini, and predicts shares."""
    return grower.fit(x, y.astype(float), sample_weight=weights, check_input=False).tree_


class Stump(ClassifierMixin, BaseEstimator):
    """A tree of one split for AdaBoost. Its clones share the `grower` and keep their own nodes."""

    classes_ = np.array([False, True])

    def __init__(self, grower: Any) -> None:
        self.grower = grower

    def __sklearn_clone__(self) -> Stump:
        return Stump(self.grower)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}  # so that AdaBoost looks for no seed to set

    def fit(self, x: Values, y: Labels, sample_weight: Any = None) -> Self:
        self.nodes_ = grow(self.grower, x, y, sample_weight)
        return self

    def predict(self, x: Values) -> Labels:
        return np.asarray(self.nodes_.predict(x)[:, 0] > 0.5)


class Decorate:
    """Trees made to differ by artificial samples whose labels contradict the ensemble."""

    def __init__(self, draws: np.random.RandomState) -> None:
        self.draws = draws

    def fit(self, x: Values, y: Labels) -> Self:
        # Two lines to a leaf, as in J48.
        grower = DecisionTreeRegressor(min_samples_leaf=2, random_state=self.draws)
        self.members_ = [grow(grower, x, y)]
        votes = self._votes(x)
        errors = np.count_nonzero((votes > 0.5) != y)
        mean, spread = x.mean(axis=0), x.std(axis=0, ddof=1)
        for _ in range(TRIALS - 1):
            size = len(self.members_)
            if size == MEMBERS:
                break
            artificial = (mean + spread * self.draws.standard_normal(x.shape)).astype(np.float32)
            # With two classes, odds of 1 / p against 1 / (1 - p) are a probability of 1 - p.
            contrary = self.draws.random_sample(len(x)) >= self._votes(artificial) / size
            tree = grow(grower, np.concatenate([x, artificial]), np.concatenate([y, contrary]))
            with_tree = votes + tree.predict(x)[:, 0]
            errors_with_tree = np.count_nonzero((with_tree > (size + 1) / 2) != y)
            if errors_with_tree <= errors:
                self.members_.append(tree)
                votes, errors = with_tree, errors_with_tree
        return self

    def predict(self, x: Values) -> Labels:
        return self._votes(x) > len(self.members_) / 2

    def _votes(self, x: Values) -> NDArray[np.float64]:
        return np.asarray(sum(tree.predict(x) for tree in self.members_))[:, 0]
