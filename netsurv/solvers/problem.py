"""One penalised Cox problem: its grids, its solutions and its cross-validation."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .compiled import Array
from .covariates import Workspace, join_covariates, with_covariate_rows
from .design import Design
from .likelihood import Survival
from .path import Schedule, gradient_at, walk
from .state import Fit, Penalty, Scratch

CONVERGED = "converged"
NOT_CONVERGED = "did not converge"
INFINITE = "no finite solution: some genes order the deaths perfectly"

_RIDGE_ALPHA = 1e-3  # stands in for alpha = 0 wherever a scale is needed, as in glmnet
_PATIENCE = 5  # steps past the best penalty before tuning may stop
_FINEST = 1e-11  # the smallest violation asked for, per unit of a gene's spread
_SINGLE_PRECISION = 3e-5  # of the largest gradient: above this tolerance, rounding is harmless
_ROUNDING_MARGIN = 0.98  # so that such a tolerance also holds on the unrounded data
_ENTRY_MARGIN = 1e-4  # covariates are solved only so far, which must not let the first gene in


class Solutions(NamedTuple):
    """One row for each penalty."""

    coef: Array
    violation: Array
    status: list[str]
    covariate_coef: Array  # per standard deviation; no columns without covariates


@dataclass(frozen=True)
class Problem:
    """Minimise `-l / n + lam * (l1_share * sum w|b| + l2_share / 2 * b'Qb)` over `patients`.

    A solution's violation is at most `tol * lam * alpha`. `fits` and `scratch` are working
    memory, which problems of one shape may share within a thread. The covariates of `survival`
    are fitted beside the design's features, unpenalised; problems that share `joined` share the
    copy of the design that holds both.
    """

    design: Design
    survival: Survival
    patients: Array
    penalty: Penalty
    l1_share: float
    l2_share: float
    alpha: float
    tol: float
    gradient_scale: float  # the largest gradient at zero, from `largest_gradient`
    fits: Fit
    scratch: Scratch
    joined: list[tuple[tuple[object, ...], Workspace]] = field(default_factory=list)

    def violation_unit(self, lambdas: Array) -> Array:
        return lambdas * (self.alpha or _RIDGE_ALPHA)

    def largest_lambda(self) -> float:
        """The penalty at which the first penalised gene enters."""
        weights = self.penalty.weights
        share = self.l1_share or _RIDGE_ALPHA
        lam = self.gradient_scale / share
        margin = _ENTRY_MARGIN if len(self.survival.covariates.terms) else 0.0
        if weights.min() == weights.max():
            return lam * (1 + margin) / (float(weights[0]) or 1.0)
        # Genes of weight 0 are fitted first, under a ridge that itself depends on the answer.
        for _ in range(30):
            eta = None
            if not weights.all():
                alone = replace(self, tol=0.0)._schedule(np.array([lam]), 1e3 * _FINEST)
                alone.l1[0] = 1e30
                self._walk(alone, self.patients[None], self.penalty, 0)
                eta = self._workspace().scratch.eta
            sizes = gradient_sizes(self.design, self.survival, self.patients, self.scratch, eta)
            previous, lam = lam, float(np.max(sizes[weights > 0] / weights[weights > 0])) / share
            if eta is None or abs(lam - previous) <= 1e-8 * lam:
                break
        return max(lam * (1 + 1e-6 + margin), 1e-6 * self.gradient_scale)

    def solve(self, lambdas: Array) -> Solutions:
        """The solutions at decreasing penalties."""
        # With nothing to hold it back, a coefficient may run off while its gradient vanishes.
        unbounded = self.l2_share == 0 and not self.penalty.weights.all()
        risky = np.count_nonzero((lambdas == 0) | unbounded)
        if not risky:
            return self._solve(lambdas)
        solutions = replace(self, tol=0.0)._solve(lambdas) if unbounded else self._solve(lambdas)
        rough = replace(self, tol=0.0)._solve(lambdas[-risky:], finest=1e3 * _FINEST)
        drift = np.abs(solutions.coef[-risky:] - rough.coef) * np.sqrt(self.design.variance)
        for row in np.flatnonzero(drift.max(axis=1) > 0.1):
            solutions.status[row - risky] = INFINITE
        return solutions

    def cross_validate(
        self, lambdas: Array, training: Array, signs: Array, stop_early: bool
    ) -> Array:
        """Each training set's `l_all(b) - l_training(b)`, one row for each penalty reached.

        A penalty at which some fit did not converge gets NaN.
        """
        schedule = self._schedule(lambdas, _FINEST)
        penalty = self.penalty._replace(signs=signs)
        _, violation, held_out = self._walk(schedule, training, penalty, 0, _PATIENCE * stop_early)
        held_out[violation > schedule.tolerance[: len(violation)]] = np.nan
        return held_out

    def fit_parts(
        self, lambdas: Array, training: Array, signs: Array, patience: int
    ) -> tuple[Array, Array]:
        """The penalties solved on every training set, and coefficients by penalty and set."""
        schedule = self._schedule(lambdas, _FINEST)
        penalty = self.penalty._replace(signs=signs)
        coef, violation, _ = self._walk(schedule, training, penalty, len(lambdas), patience)
        solved = np.cumprod(violation <= schedule.tolerance[: len(violation)]).sum()
        return lambdas[:solved], coef[:solved, :, : len(self.design.values)]

    def _solve(self, lambdas: Array, finest: float = _FINEST) -> Solutions:
        lead_in = self._lead_in(lambdas[0])
        schedule = self._schedule(np.concatenate([lead_in, lambdas]), finest)
        rough = schedule.tolerance[: len(lead_in)]
        np.maximum(rough, 0.05 * schedule.l1[: len(lead_in)], out=rough)
        coef, violation, _ = self._walk(schedule, self.patients[None], self.penalty, len(lambdas))
        solved = (violation <= schedule.tolerance)[len(lead_in) :]
        status = [CONVERGED if ok else NOT_CONVERGED for ok in solved]
        coef, features = coef[:, 0], len(self.design.values)
        return Solutions(coef[:, :features], violation[len(lead_in) :], status, coef[:, features:])

    def _lead_in(self, lam: float) -> Array:
        """Penalties that bring genes in a few at a time on the way down to `lam`."""
        if self.l1_share == 0 or lam == 0:
            return np.empty(0)
        steps = np.log(lam * self.l1_share / self.gradient_scale) / np.log(0.7)
        return lam / 0.7 ** np.arange(min(int(steps), 40), 0, -1)

    def _schedule(self, lambdas: Array, finest: float) -> Schedule:
        wanted = self.tol * np.minimum(self.violation_unit(lambdas), self.gradient_scale)
        floor = finest * np.sqrt(self.design.variance.max())
        tolerance = np.maximum(_ROUNDING_MARGIN * wanted, floor)
        exact = tolerance < _SINGLE_PRECISION * self.gradient_scale
        return Schedule(lambdas * self.l1_share, lambdas * self.l2_share, tolerance, exact)

    def _workspace(self) -> Workspace:
        own, covariates = Workspace(self.design, self.fits, self.scratch), self.survival.covariates
        if not len(covariates.terms):
            return own
        sources = (*own, covariates)
        for known, workspace in self.joined:
            if all(ours is theirs for ours, theirs in zip(sources, known, strict=True)):
                return workspace
        self.joined.append((sources, join_covariates(own, self.penalty, covariates)))
        return self.joined[-1][1]

    def _walk(
        self, schedule: Schedule, training: Array, penalty: Penalty, keep: int, patience: int = 0
    ) -> tuple[Array, Array, Array]:
        design, fits, scratch = self._workspace()
        if design is not self.design:
            whole, part = self.survival.covariates.prior
            penalty = with_covariate_rows(penalty, whole if training.all() else part)
        coef = np.zeros((keep, len(training), len(design.values)))
        violation = np.empty(len(schedule.l1))
        held_out = np.empty((len(violation), len(training)))
        steps = walk(
            design,
            self.survival,
            training,
            penalty,
            schedule,
            patience,
            fits,
            scratch,
            coef,
            violation,
            held_out,
        )
        return coef, violation[:steps], held_out[:steps]


def gradient_sizes(
    design: Design, survival: Survival, patients: Array, scratch: Scratch, eta: Array | None = None
) -> Array:
    """Each gene's absolute gradient of `l / n` at a predictor, by default the covariates' own."""
    genes, padded = design.values.shape
    out = np.empty(genes)
    if eta is None:
        eta = survival.covariates.predictor if len(survival.covariates.terms) else np.zeros(padded)
    gradient_at(design, survival, patients, eta, scratch, out)
    return np.abs(out)


def largest_gradient(
    design: Design, survival: Survival, patients: Array, scratch: Scratch
) -> float:
    """The largest gradient without genes; 1 where the outcome says nothing, so that grids exist."""
    largest = float(gradient_sizes(design, survival, patients, scratch).max())
    return largest if largest > 1e-9 * np.sqrt(design.variance.max()) else 1.0
