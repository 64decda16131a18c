"""Choosing one penalty by cross-validated partial likelihood."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import ConvergenceError
from ..solvers.compiled import Array
from ..solvers.likelihood import Survival
from ..solvers.problem import CONVERGED, NOT_CONVERGED
from .families import Family

_FINAL_TIGHTENING = 1e-3  # the fit that is kept is solved further than those that only compete


class Curve(NamedTuple):
    """Cross-validation at one alpha: a row of `held_out` for each lambda reached."""

    alpha: float
    lambdas: Array
    held_out: Array


class Chosen(NamedTuple):
    """The penalty that tuning chose, and the coefficients there per standard deviation."""

    alpha: float
    lam: float
    coef: Array
    covariate_coef: Array
    signs: Array
    curves: list[Curve]


@dataclass(frozen=True)
class Tuner:
    """Without `lambdas`, each of the family's candidates brings its own grid."""

    family: Family
    lambdas: Array | None
    tol: float
    early_stop: bool

    def scaled(self, multiple: float) -> Tuner:
        assert self.lambdas is not None
        return replace(self, lambdas=multiple * self.lambdas)

    def learn(self, survival: Survival, training: Array) -> Chosen:
        """The fit at the penalty of highest cross-validated likelihood."""
        candidates = self.family.candidates(survival, training, self.tol)
        grids = [c.grid if self.lambdas is None else self.lambdas for c in candidates]
        curves = []
        if len(training):
            for (problem, _, signs, _), grid in zip(candidates, grids, strict=True):
                held_out = problem.cross_validate(grid, training, signs, self.early_stop)
                curves.append(Curve(problem.alpha, grid[: len(held_out)], held_out))
        best, step = _best(curves) if curves else (0, 0)
        problem, _, _, loadings = candidates[best]
        lam = grids[best][step : step + 1]
        solved = replace(problem, tol=self.tol * _FINAL_TIGHTENING).solve(lam)
        if solved.status[0] != CONVERGED:
            raise ConvergenceError(
                f"The coefficients are not estimable at alpha={problem.alpha:g}, lam={lam[0]:g} "
                f"({solved.status[0]}). Use a larger lam."
            )
        coef = solved.coef[0] if loadings is None else solved.coef[0] @ loadings
        signs = problem.penalty.signs[0]
        return Chosen(problem.alpha, lam[0], coef, solved.covariate_coef[0], signs, curves)


def _best(curves: list[Curve]) -> tuple[int, int]:
    """The curve and step of highest likelihood; ties go to the first, the strongest penalty."""
    totals = [np.fmax(curve.held_out.sum(axis=1), -np.inf) for curve in curves]
    highest = max(total.max() for total in totals)
    if highest == -np.inf:
        raise ConvergenceError("No penalty gave a fit in every tuning fold. Use a larger lam.")
    close = [total >= highest - 1e-9 for total in totals]
    best = next(k for k, steps in enumerate(close) if steps.any())
    return best, int(np.argmax(close[best]))


def tuning_table(chosen: Chosen, patients: int) -> pd.DataFrame:
    """The paper's criterion, `cvpl`, at every (alpha, lam) that was tried. Lower is better."""
    rows = [
        (curve.alpha, lam, -total / patients)
        for curve in chosen.curves
        for lam, total in zip(curve.lambdas, curve.held_out.sum(axis=1), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["alpha", "lam", "cvpl"], dtype=float)
    table["chosen"] = (table["alpha"] == chosen.alpha) & (table["lam"] == chosen.lam)
    table["status"] = np.where(table["cvpl"].isna(), NOT_CONVERGED, CONVERGED)
    return table
