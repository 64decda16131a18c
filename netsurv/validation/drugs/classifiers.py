"""Wan's four classifiers, and their leave-one-out predictions.

A prediction depends on the training lines and the seed alone, so lines can be visited in any
order and left unvisited without changing the others.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeRegressor

from ...data.transform import Matrix
from ...resampling import single_threaded
from ...solvers.implications.counts import gene_means
from .trees import Decorate, Labels, Stump, Values

Draws = np.random.RandomState
NETWORK_STEPS = 30


def _nearest_neighbour(x: Values, y: Labels, new: Values, draws: Draws) -> bool:
    return bool(y[np.square(x - new).sum(axis=1).argmin()])


def _adaboost(x: Values, y: Labels, new: Values, draws: Draws) -> bool:
    stump = Stump(DecisionTreeRegressor(max_depth=1, random_state=draws))
    try:
        model = AdaBoostClassifier(stump, n_estimators=10, random_state=draws).fit(x, y)
    except ValueError as error:
        if "worse than random" not in str(error):
            raise
        return bool(y.mean() > 0.5)  # no split beats a coin
    return bool(model.predict(new)[0])


def _neural_network(x: Values, y: Labels, new: Values, draws: Draws) -> bool:
    model = MLPClassifier(
        ((x.shape[1] + 2) // 2,),
        "logistic",
        solver="lbfgs",
        max_iter=NETWORK_STEPS,
        random_state=draws,
    )
    return bool(model.fit(x.astype(float), y).predict(new.astype(float))[0])


def _decorate(x: Values, y: Labels, new: Values, draws: Draws) -> bool:
    return bool(Decorate(draws).fit(x, y).predict(new)[0])


# Cheapest first.
CLASSIFIERS: dict[str, Callable[[Values, Labels, Values, Draws], bool]] = {
    "nearest neighbour": _nearest_neighbour,
    "AdaBoost": _adaboost,
    "DECORATE": _decorate,
    "neural network": _neural_network,
}


def held_out(values: Matrix, line: int) -> tuple[Values, Values]:
    """The other lines and this one, on the others' range of -1 to 1; gaps get the others' mean."""
    others = np.delete(values, line, axis=0)
    if np.isnan(values).any():
        values = np.where(np.isnan(values), gene_means(others), values)
        others = np.delete(values, line, axis=0)
    low, high = others.min(axis=0), others.max(axis=0)
    scaled = (2 * values - low - high) / np.where(high > low, high - low, np.inf)
    single = np.ascontiguousarray(scaled, np.float32)
    return np.delete(single, line, axis=0), single[[line]]


class LeaveOneOut:
    """One signature's `values`, lines x genes, and which lines are `resistant`."""

    def __init__(self, values: Matrix, resistant: Labels, seed: int) -> None:
        self.values, self.resistant, self.seed = values, resistant, seed
        self._draws = Draws(seed)

    def misses(self, classifier: str, line: int) -> bool:
        x, new = held_out(self.values, line)
        self._draws.seed(self.seed)
        call = CLASSIFIERS[classifier](x, np.delete(self.resistant, line), new, self._draws)
        return bool(call != self.resistant[line])

    def all_misses(self, classifier: str) -> Labels:
        with _unchecked():
            return np.array([self.misses(classifier, line) for line in range(len(self.values))])

    def any_within(self, classifiers: Sequence[str], allowed: int) -> bool:
        """Whether some classifier misses at most `allowed` lines, from as few fits as may be."""
        with _unchecked():
            difficulty = self._ridge_errors()
            for classifier in classifiers:
                errors = 0
                for visited, line in enumerate(np.argsort(-difficulty), 1):
                    missed = self.misses(classifier, int(line))
                    errors += missed
                    difficulty[line] += 0.3 if missed else -0.3
                    if errors > allowed:
                        break
                    if errors + len(difficulty) - visited <= allowed:
                        return True
        return False

    def _ridge_errors(self) -> NDArray[np.float64]:
        """How far ridge regression errs on each line left out. It only orders the visits."""
        centred = np.nan_to_num(self.values - gene_means(self.values))
        x = centred / np.maximum(centred.std(axis=0), 1e-12)
        # The last column is the intercept. The SVD needs no matrix of lines by lines.
        left, sizes, _ = np.linalg.svd(np.column_stack([x, np.full(len(x), 10.0)]), False)
        fitted = left * sizes**2 / (sizes**2 + 10)
        sign = np.where(self.resistant, 1.0, -1.0)
        leverage = (fitted * left).sum(axis=1)
        return np.asarray(sign * (sign - fitted @ (left.T @ sign)) / (1 - leverage))


@contextmanager
def _unchecked() -> Iterator[None]:
    # The network's number of steps is part of its definition, like WEKA's number of epochs.
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        single_threaded(),
    ):
        yield
