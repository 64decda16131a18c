"""The Cox estimators that are fitted at one penalty."""

from abc import abstractmethod
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..checks import number, numbers
from ..solvers.compiled import Array
from ..solvers.design import Design
from .base import CoxModel
from .families import Family
from .settings import Grid
from .trainer import Trained, Trainer
from .tuning import Tuner, tuning_table

_ALPHAS = (0.1, 0.3, 0.5, 0.7, 0.9)
_MULTIPLES = (0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 3.0, 5.0, 20.0)


class PenalisedCox(CoxModel):
    """A `CoxModel` whose penalty is tuned by cross-validated partial likelihood.

    Parameters
    ----------
    alpha, lam
        A number fixes one, a sequence is tuned, and `None` picks a grid.
    tol
        The largest violation of the optimality conditions while tuning, relative to
        `lam * alpha`. The fit that is kept is solved a thousand times further.
    early_stop
        Leave each path once cross-validation has clearly turned.

    Attributes
    ----------
    alpha_, lam_, tuning_
        The chosen penalty, and a table of all that were tried.
    """

    alpha: Grid
    lam: Grid
    tol: float
    early_stop: bool

    penalty_multiples: tuple[float, ...] = _MULTIPLES
    _lowest_alpha = 0.0

    @abstractmethod
    def _family(self, design: Design, genes: pd.Index, n: int, alphas: Array) -> Family:
        """The model's penalty on a training set of `n` patients."""

    def at_fitted_penalty(self) -> Self:
        """An unfitted copy to be scaled by `penalty_multiples`."""
        model: Self = clone(self)
        model.alpha, model.lam = self.alpha_, self.lam_
        return model

    def _gene_limit(self) -> int | None:
        """How many of the non-zero genes count as selected."""
        return None

    def _grids(self) -> tuple[Array, Array | None]:
        alphas = _ALPHAS if self.alpha is None else self.alpha
        lambdas = None if self.lam is None else np.unique(numbers("lam", self.lam, 0))[::-1].copy()
        return pd.unique(numbers("alpha", alphas, self._lowest_alpha, 1)), lambdas

    def _needs_folds(self) -> bool:
        alphas, lambdas = self._grids()
        return lambdas is None or len(alphas) * len(lambdas) > 1

    def _learner(self, design: Design, genes: pd.Index, n: int) -> Tuner:
        (alphas, lambdas), tol = self._grids(), number("tol", self.tol, 0, 0.1)
        self._gene_limit()
        return Tuner(self._family(design, genes, n, alphas), lambdas, tol, bool(self.early_stop))

    def _describe(self, trainer: Trainer, trained: Trained) -> None:
        chosen = trained.learned
        self.genes_ = list(trainer.matrix.genes[trained.strongest[: self._gene_limit()]])
        self.alpha_, self.lam_ = float(chosen.alpha), float(chosen.lam)
        self.tuning_ = tuning_table(chosen, len(trainer.patients))
