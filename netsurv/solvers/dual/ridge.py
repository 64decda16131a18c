"""Newton steps on `a`, where `b = X'a` and `eta = K a` with `K = X X'`.

A weak penalty all but orders the deaths, and leaves `H` so uneven that the path solver crawls.
Here `H` is inverted exactly, and only the spread of `K` is left to conjugate gradients.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import Array, inner, kernel
from ..design import Design
from ..likelihood import (
    Expansion,
    RiskSets,
    Survival,
    hessian_times,
    log_likelihood,
    new_expansion,
    residuals,
    risk_sets,
)
from ..products import dot_all
from .chain import Chain, factorise, solve_shifted

_MAX_STEPS, _MAX_ITERATIONS, _MAX_HALVINGS = 100, 400, 40
_FIRST_PENALTY, _EASING = 0.2, 3.0  # times `level / n`; and its fall after each full step
_FORCING = 0.1  # the share of its gain that a Newton step may leave
_COVARIATE_PENALTY = 1e-4  # of the genes' penalty on a predictor of the same size


class Kernel(NamedTuple):
    """`K = genes + covariates' covariates`; `level` is the mean diagonal of `genes`."""

    genes: Array
    covariates: Array
    level: float


class DualRidge:
    """The outcome-blind part. Its `n x n` kernel is smaller than the design."""

    def __init__(self, design: Design, n: int) -> None:
        self.values = design.values
        self.gram = self.values.T @ self.values
        self.level = float(np.trace(self.gram, dtype=float)) / n or 1.0

    def solve(self, survival: Survival, patients: Array, lam: float, tol: float) -> Array | None:
        """`a`, with `b` right to about `tol` of its length; None if that was not reached."""
        n, padded = len(patients), len(self.gram)
        terms, priors, _ = survival.covariates
        penalty = _COVARIATE_PENALTY * n / self.level + priors[0 if patients.all() else 1] / lam
        covariates = np.zeros((len(terms), padded))
        covariates[:, :n] = terms.reshape(-1, n) / np.sqrt(penalty)[:, None]
        both = Kernel(self.gram, covariates, self.level)
        chain, work = Chain(*np.empty((6, n))), np.zeros((12, padded))
        solved = _minimise(both, survival, patients, lam, tol, new_expansion(padded), chain, work)
        return work[0] if solved else None

    def gene_coef(self, solutions: Array) -> Array:
        """One row for each row of `solutions`."""
        return np.asarray(self.values @ solutions.astype(np.float32).T).T


@kernel
def _minimise(
    gram: Kernel,
    survival: Survival,
    patients: Array,
    lam: float,
    tol: float,
    at: Expansion,
    chain: Chain,
    work: Array,
) -> bool:
    """Leave the solution in the first row of the zeroed `work`."""
    dual, eta, slope, step, image, trial = work[0], work[1], work[2], work[3], work[4], work[5]
    risks = risk_sets(survival, patients)
    n = risks.order.size
    loss = -log_likelihood(risks, eta, at) / n
    # A full step under the weak penalty would overshoot far, so it is approached from above.
    now = max(lam, _FIRST_PENALTY * gram.level / n)
    for _ in range(_MAX_STEPS):
        residuals(risks, at, slope)
        _add(slope, -now, dual)
        promised = _direction(gram, risks, at, now / gram.level, chain, work)
        size, across, step_size = _dot(dual, eta), _dot(dual, image), _dot(step, image)
        if now == lam and abs(promised) <= tol**2 * lam * size + 1e-20:
            _add(dual, 1.0, step)
            return True
        length = 1.0
        for _ in range(_MAX_HALVINGS):
            for i in range(eta.size):
                trial[i] = eta[i] + length * image[i]
            reached = -log_likelihood(risks, trial, at) / n
            cost = now * length * (across + 0.5 * length * step_size)
            if reached + cost <= loss - 1e-4 * length * promised + 1e-13:
                break
            length *= 0.5
        else:
            return False
        loss = reached
        if length == 1.0:
            now = max(lam, now / _EASING)
        _add(dual, length, step)
        _add(eta, length, image)
    return False


@inner
def _direction(
    gram: Kernel, risks: RiskSets, at: Expansion, shift: float, chain: Chain, work: Array
) -> float:
    """Solve `(lam + H K) step = slope`, with `image = K step`; return `slope' image`.

    The first guess takes `K` for `level`. Its correction solves a symmetric system in
    `lam H^-1 + K`, whose first term's product, `softness`, follows its own recurrence.
    """
    slope, step, image, solved = work[2], work[3], work[4], work[6]
    remainder, direction, softness, product, scaled = work[7], work[8], work[9], work[10], work[11]
    level = gram.level
    factorise(risks, at, shift, chain)
    solve_shifted(risks, chain, slope, solved)
    for i in range(step.size):
        step[i] = solved[i] / level
    _times(gram, step, image)
    for i in risks.order:
        remainder[i] = solved[i] - image[i]
    energy = np.inf
    for _ in range(_MAX_ITERATIONS):
        # `remainder' H remainder` bounds what is left to gain.
        if hessian_times(risks, at, remainder, scaled) <= _FORCING * _dot(slope, image):
            break
        solve_shifted(risks, chain, remainder, solved)
        for i in range(step.size):
            solved[i] *= shift
            scaled[i] = (remainder[i] - solved[i]) / level
        before, energy = energy, _dot(remainder, scaled)
        if not energy > 0.0:
            break
        for i in range(step.size):
            direction[i] = scaled[i] + energy / before * direction[i]
            softness[i] = solved[i] + energy / before * softness[i]
        _times(gram, direction, product)
        length = energy / (_dot(direction, product) + _dot(direction, softness))
        _add(step, length, direction)
        _add(image, length, product)
        for i in risks.order:
            remainder[i] -= length * (product[i] + softness[i])
    return _dot(slope, image)


@inner
def _times(gram: Kernel, vector: Array, out: Array) -> None:
    dot_all(gram.genes, vector, out)
    for k in range(len(gram.covariates)):
        _add(out, _dot(gram.covariates[k], vector), gram.covariates[k])


@inner
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(first.size):
        total += first[i] * second[i]
    return total


@inner
def _add(out: Array, times: float, vector: Array) -> None:
    for i in range(out.size):
        out[i] += times * vector[i]
