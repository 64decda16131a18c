"""Net-Cox: ridge regression smoothed over a gene network (Zhang et al. 2013)."""

from functools import partial

import pandas as pd

from ..data.clinical_columns import Names
from ..resampling import RandomState, whole_number
from ..solvers.compiled import Array
from ..solvers.components import laplacian_smooth
from ..solvers.design import Design
from .families import RidgeFamily
from .penalised import PenalisedCox
from .settings import Grid, Network, normalised_adjacency


class NetCox(PenalisedCox):
    """Minimises `-l(b) / n + lam / 2 * b'(alpha I + (1 - alpha) L)b`.

    `L` is the network's normalised Laplacian, and alpha 1 is plain ridge. Every gene gets a
    coefficient; `genes_` lists the `n_genes` strongest. A co-expression network keeps each
    gene's `neighbours` closest genes. `PenalisedCox` describes the rest.
    """

    # A ridge fit changes far more slowly with its penalty than a sparse one.
    penalty_multiples = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
    _lowest_alpha = 1e-6  # the penalty is singular at 0

    def __init__(
        self,
        network: Network = "coexpression",
        alpha: Grid = None,
        lam: Grid = None,
        *,
        n_genes: int = 50,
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
        self.n_genes = n_genes
        self.neighbours = neighbours
        self.covariates = covariates
        self.strata = strata
        self.ties = ties
        self.folds = folds
        self.tol = tol
        self.early_stop = early_stop
        self.random_state = random_state

    def _family(self, design: Design, genes: pd.Index, n: int, alphas: Array) -> RidgeFamily:
        adjacency = normalised_adjacency(self.network, design, genes, self.neighbours)
        return RidgeFamily(design, n, alphas, partial(laplacian_smooth, adjacency, list(alphas)))

    def _gene_limit(self) -> int:
        return whole_number("n_genes", self.n_genes, 1)
