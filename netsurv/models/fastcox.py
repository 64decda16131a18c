"""The elastic-net Cox model (Yang and Zou 2012)."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..checks import numbers
from ..data.clinical_columns import Names
from ..errors import InputError, examples
from ..resampling import RandomState
from ..solvers.compiled import Array
from ..solvers.design import Design
from .families import SparseFamily
from .penalised import PenalisedCox
from .settings import Grid


class FastCox(PenalisedCox):
    """Minimises `-l(b) / n + lam * (alpha * sum w_j |b_j| + (1 - alpha) / 2 * |b|^2)`.

    `weights` maps genes to `w_j`, which is 1 for a gene it does not name; 0 keeps a gene in
    the model. A plain sequence gives one weight for each column. `PenalisedCox` describes the
    other parameters and the fitted attributes.
    """

    def __init__(
        self,
        alpha: Grid = None,
        lam: Grid = None,
        *,
        weights: Any = None,
        covariates: Names = None,
        strata: Names = None,
        ties: str = "efron",
        folds: int = 5,
        tol: float = 1e-3,
        early_stop: bool = True,
        random_state: RandomState = 0,
    ) -> None:
        self.alpha = alpha
        self.lam = lam
        self.weights = weights
        self.covariates = covariates
        self.strata = strata
        self.ties = ties
        self.folds = folds
        self.tol = tol
        self.early_stop = early_stop
        self.random_state = random_state

    def _family(self, design: Design, genes: pd.Index, n: int, alphas: Array) -> SparseFamily:
        return SparseFamily(design, alphas, self._weights_of(genes))

    def _weights_of(self, genes: pd.Index) -> Array | None:
        weights = self.weights
        if weights is None:
            return None
        if isinstance(weights, Mapping | pd.Series):
            named, genes = pd.Series(weights).rename(index=str), genes.astype(str)
            if not named.index.is_unique or not named.index.isin(genes).any():
                raise InputError(
                    f"weights must name measured genes, each once: it has {examples(named.index)} "
                    f"and the matrix has {examples(genes)}."
                )
            weights = named.reindex(genes, fill_value=1.0)
        values = numbers("weights", weights, 0, 1e30)
        if len(values) != len(genes):
            raise InputError(f"There are {len(genes)} genes but {len(values)} weights.")
        return values
