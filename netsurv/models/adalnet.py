"""AdaLnet: the lasso with a sign-adapted network penalty (Sun, Lin, Feng and Li 2014)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.clinical_columns import Names
from ..errors import ConvergenceError
from ..resampling import RandomState
from ..solvers.compiled import Array
from ..solvers.design import Design
from ..solvers.dual.ridge import DualRidge
from ..solvers.likelihood import Survival
from ..solvers.problem import CONVERGED, largest_gradient
from ..solvers.state import Scratch
from .families import RidgeFamily, SparseFamily
from .penalised import PenalisedCox
from .settings import Grid, Network, normalised_adjacency
from .trainer import Trained, Trainer

_SIGN_TOL = 1e-2  # a tighter fit turns only coefficients that are all but zero


class AdaLnet(PenalisedCox):
    """Minimises `-l(b) / n + lam * (alpha * |b|_1 + (1 - alpha) / 2 * b'Qb)`.

    `Q` is the network's normalised Laplacian with each gene's row and column turned by its
    sign in a preliminary ridge fit (`signs_`), so neighbours may have opposite effects. Edges
    keep their weights, unless `edge_threshold` makes them 0 or 1 as in the paper. A
    co-expression network keeps each gene's `neighbours` closest genes. `PenalisedCox`
    describes the rest.
    """

    _lowest_alpha = 1e-6  # the penalty is singular at 0

    def __init__(
        self,
        network: Network = "coexpression",
        alpha: Grid = None,
        lam: Grid = None,
        *,
        edge_threshold: float | None = None,
        neighbours: int = 10,
        covariates: Names = None,
        strata: Names = None,
        ties: str = "efron",
        folds: int = 5,
        tol: float = 1e-3,
        early_stop: bool = True,
        random_state: RandomState = 0,
    ) -> None:
        self.network = network
        self.alpha = alpha
        self.lam = lam
        self.edge_threshold = edge_threshold
        self.neighbours = neighbours
        self.covariates = covariates
        self.strata = strata
        self.ties = ties
        self.folds = folds
        self.tol = tol
        self.early_stop = early_stop
        self.random_state = random_state

    def _family(self, design: Design, genes: pd.Index, n: int, alphas: Array) -> SparseFamily:
        adjacency = normalised_adjacency(
            self.network, design, genes, self.neighbours, self.edge_threshold
        )
        return SparseFamily(design, alphas, adjacency=adjacency, learn_signs=_RidgeSigns(design, n))

    def _describe(self, trainer: Trainer, trained: Trained) -> None:
        self.signs_ = pd.Series(
            trained.learned.signs.astype(int), trainer.matrix.genes, name="sign"
        )
        super()._describe(trainer, trained)


class _RidgeSigns:
    """The signs of a ridge fit to each training set, at a weak penalty."""

    def __init__(self, design: Design, n: int) -> None:
        self.design = design
        wide = len(design.values) >= n  # else the patients' kernel is singular
        self.ridge = DualRidge(design, n) if wide else _ComponentRidge(design, n)

    def __call__(self, survival: Survival, training: Array, scratch: Scratch) -> Array:
        # Coxnet counts patients here, but without more deaths than genes the weaker ridge is noise.
        share = 1e-4 if survival.event.sum() > len(self.design.values) else 1e-2
        solutions = []
        for patients in training:
            lam = share * largest_gradient(self.design, survival, patients, scratch)
            # Like Coxnet, settle for the weakest penalty that fits.
            attempts = (
                self.ridge.solve(survival, patients, lam * 10**power, _SIGN_TOL)
                for power in range(5)
            )
            solved = next((fit for fit in attempts if fit is not None), None)
            if solved is None:
                raise ConvergenceError("The ridge fit for AdaLnet's signs did not converge.")
            solutions.append(solved)
        return np.sign(self.ridge.gene_coef(np.array(solutions))).astype(np.float32, order="C")


class _ComponentRidge:
    """`DualRidge`'s counterpart on the principal components."""

    def __init__(self, design: Design, n: int) -> None:
        self.family = RidgeFamily(design, n, np.ones(1))

    def solve(self, survival: Survival, patients: Array, lam: float, tol: float) -> Array | None:
        (candidate,) = self.family.candidates(survival, np.empty((0, len(patients)), bool), tol)
        fit = replace(candidate.problem, patients=patients).solve(np.array([lam]))
        return fit.coef[0] if fit.status[0] == CONVERGED else None

    def gene_coef(self, solutions: Array) -> Array:
        return np.asarray(solutions @ self.family.components[0].loadings)
