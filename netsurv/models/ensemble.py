"""An average of ridge, elastic-net and network fits, weighted by how they predict."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..solvers.compiled import Array
from ..solvers.covariates import adjusted_for
from ..solvers.design import Design
from ..solvers.likelihood import Survival
from .families import Candidate, RidgeFamily, SparseFamily
from .normal_scores import NormalScores, survival_before
from .views import network_views

_STEPS = np.arange(10)
_RIDGE_PATH = 9 / 3.0**_STEPS  # 1 is a prior variance of 1 for the risk score
_SPARSE_PATH = 0.6 * 0.7**_STEPS  # of the penalty that admits no gene

# Prior weights by step. Too few deaths cannot pick a penalty, so these favour moderate ones.
_MODERATE = np.exp(-abs(_STEPS - 2))
_NETWORK_PRIOR = 0.6 * _MODERATE  # shared by the views
_SPARSE = {"elastic net": (0.1, _MODERATE), "sparse elastic net": (0.5, 0.5 * np.exp(-_STEPS))}

_PATIENCE = 3
_TOL = 0.03  # an average of many fits forgives a rough solution of each
_TEMPERATURE = 3.0
_SMALLEST_SLOPE = 0.01  # log hazard ratio per standard deviation: no risk claimed, yet an order


class Path(NamedTuple):
    """One member's fits to the tuning folds, with a row for each penalty reached."""

    member: str
    alpha: float
    prior: Array
    lambdas: Array
    coef: Array  # the mean over the folds
    out_of_fold: Array
    loadings: Array | None


class Blend(NamedTuple):
    coef: Array
    covariate_coef: Array
    paths: list[Path]
    correlation: Array  # this and the weights run over the steps of all paths
    weights: Array
    scores: NormalScores
    evidence: float  # the average's out-of-fold correlation with `scores`, in standard errors

    def table(self) -> pd.DataFrame:
        rows = [(path.member, path.alpha, lam) for path in self.paths for lam in path.lambdas]
        table = pd.DataFrame(rows, columns=["member", "alpha", "lam"])
        return table.assign(correlation=self.correlation, weight=self.weights)


class Ensemble:
    """The members' outcome-blind parts on one training set."""

    def __init__(self, design: Design, n: int, adjacency: sparse.csr_array) -> None:
        self.design, self._multiple = design, 1.0
        self.views = network_views(adjacency, design.values[:, :n])
        self.sparse = SparseFamily(design, np.array([alpha for alpha, _ in _SPARSE.values()]))
        self.ridges = RidgeFamily(
            design, n, np.ones(1 + len(self.views)), self._smoothed, np.float32
        )

    def scaled(self, multiple: float) -> Ensemble:
        moved = copy(self)
        moved._multiple *= multiple
        return moved

    def _smoothed(self, by_gene: Array) -> Iterator[Array]:
        yield by_gene
        yield from (view.smooth(by_gene) for view in self.views.values())

    def learn(self, survival: Survival, training: Array) -> Blend:
        """Fit every member to each tuning set that `training` marks, and average all those fits."""
        scores = NormalScores.of(survival)
        paths = list(self._paths(survival, training))
        out_of_fold = np.concatenate([path.out_of_fold for path in paths])
        new = scores.beyond_known(out_of_fold)
        lengths = np.linalg.norm(new, axis=1)
        per_length = np.divide(1, lengths, np.zeros_like(lengths), where=lengths > 1e-7)
        correlation = new @ scores.risk * per_length / (np.linalg.norm(scores.risk) or 1.0)
        weights = _weights(paths, correlation, scores.freedom) * (per_length > 0)
        weights /= weights.sum() or 1.0

        shares = weights * per_length
        slope, covariate_coef = _calibrate(shares @ out_of_fold, survival)
        coef = np.zeros(len(self.design.values))
        for path, own in zip(paths, _by_path(slope * shares, paths), strict=True):
            part = own @ path.coef
            coef += part if path.loadings is None else part.astype(np.float32) @ path.loadings
        agreement = weights @ correlation / (np.linalg.norm(shares @ new) or 1.0)
        evidence = float(agreement * np.sqrt(scores.freedom))
        return Blend(coef, covariate_coef, paths, correlation, weights, scores, evidence)

    def _paths(self, survival: Survival, training: Array) -> Iterator[Path]:
        # Concordance counts a death once for each patient who outlives it.
        early = survival._replace(weight=np.sqrt(survival_before(*survival[:2])[0]))
        priors = {"ridge": _MODERATE} | {
            view: _NETWORK_PRIOR / len(self.views) for view in self.views
        }
        ridges = self.ridges.candidates(early, training, _TOL)
        for (member, prior), candidate in zip(priors.items(), ridges, strict=True):
            unit = (candidate.problem.design.variance.sum() or 1.0) / len(survival.time)
            yield _path(member, prior, candidate, self._multiple * unit * _RIDGE_PATH, training)
        nets = self.sparse.candidates(early, training, _TOL)
        for (member, (_, prior)), candidate in zip(_SPARSE.items(), nets, strict=True):
            lambdas = self._multiple * candidate.grid[0] * _SPARSE_PATH
            yield _path(member, prior, candidate, lambdas, training)


def _path(member: str, prior: Array, candidate: Candidate, lambdas: Array, training: Array) -> Path:
    problem, _, signs, loadings = candidate
    lambdas, coef = problem.fit_parts(lambdas, training, signs, _PATIENCE)
    steps, folds, features = coef.shape
    scores = coef.reshape(-1, features).astype(np.float32) @ problem.design.values
    held_out_by, patients = training.argmin(axis=0), np.arange(training.shape[1])
    out_of_fold = scores.reshape(steps, folds, scores.shape[1])[:, held_out_by, patients]
    mean = coef.mean(axis=1)
    return Path(member, problem.l1_share, prior, lambdas, mean, out_of_fold.astype(float), loadings)


def _weights(paths: list[Path], correlation: Array, freedom: int) -> Array:
    """The prior times the tempered out-of-fold likelihood."""
    prior = np.concatenate([path.prior[: len(path.lambdas)] for path in paths])
    evidence = -0.5 * freedom * np.log1p(-(np.clip(correlation, 0, 0.999) ** 2))
    log_weights = np.log(prior) + evidence / _TEMPERATURE
    return np.exp(log_weights - log_weights.max(initial=-np.inf))


def _by_path(values: Array, paths: list[Path]) -> list[Array]:
    return np.split(values, np.cumsum([len(path.lambdas) for path in paths[:-1]]))


def _calibrate(out_of_fold: Array, survival: Survival) -> tuple[float, Array]:
    """The ordinary Cox coefficients of the out-of-fold score and of the covariates beside it."""
    n, spread = len(out_of_fold), out_of_fold.std()
    terms, no_parts = survival.covariates.terms.reshape(-1, n).T, np.empty((0, n), bool)
    if spread > 0:
        standard = (out_of_fold - out_of_fold.mean()) / spread
        _, coef = adjusted_for(np.column_stack([standard, terms]), survival, no_parts)
        if coef[0] > _SMALLEST_SLOPE:
            return coef[0] / spread, coef[1:]
    return _SMALLEST_SLOPE / (spread or 1.0), adjusted_for(terms, survival, no_parts)[1]
