"""The best pair of genes as a model, so that the search itself can be validated."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.training import GeneMatrix, Outcome
from ..discovery.pairs import rank_pairs
from ..discovery.pairs.search import MOST_PAIR_GENES, PAIR_GENES, most_variable
from ..errors import InputError
from ..resampling import whole_number
from ..solvers.compiled import Array
from ..solvers.design import Design
from ..solvers.likelihood import Survival
from .base import CoxModel
from .cutoff import median_cutoff
from .trainer import Trained, Trainer


class BestPair(CoxModel):
    """The Cox model of the pair with the highest `score` in `scan_pairs`, cut at its median.

    Each fit searches the pairs of the `max_genes` most variable genes anew. `CoxModel` describes
    `ties` and the other attributes.

    Attributes
    ----------
    genes_
        The two genes, stronger first; empty if no pair could be fitted.
    z_
        Their Wald statistics, which do not allow for the search.
    """

    def __init__(self, *, max_genes: int = PAIR_GENES, ties: str = "efron") -> None:
        self.max_genes = max_genes
        self.ties = ties

    def trainer(self, matrix: GeneMatrix, patients: Array) -> Trainer:
        return replace(super().trainer(matrix, patients), cut=median_cutoff)

    def _needs_folds(self) -> bool:
        return False

    def _learner(self, design: Design, genes: pd.Index, n: int) -> _PairSearch:
        if self.uses_clinical():
            raise InputError("BestPair takes no covariates or strata: use AutoCox or FastCox.")
        keep = whole_number("max_genes", self.max_genes, 2, MOST_PAIR_GENES)
        columns, values = most_variable(
            design, n, min(keep, int(np.count_nonzero(design.inverse_scale)))
        )
        matrix = GeneMatrix(values.T, pd.RangeIndex(n), genes[columns])
        return _PairSearch(matrix, columns, len(genes), self.ties)

    def _describe(self, trainer: Trainer, trained: Trained) -> None:
        chosen = trained.strongest
        self.genes_ = list(trainer.matrix.genes[chosen])
        self.z_ = pd.Series(trained.learned.z[chosen], self.genes_, name="z")


class _PairFit(NamedTuple):
    """By gene, and zero outside the pair."""

    coef: Array
    z: Array
    covariate_coef: Array


@dataclass(frozen=True)
class _PairSearch:
    matrix: GeneMatrix  # the training patients' screened genes, standardised
    columns: Array  # where those are among all genes
    genes: int
    ties: str

    def learn(self, survival: Survival, training: Array) -> _PairFit:
        coef, z = np.zeros((2, self.genes))
        if len(self.columns) > 1 and survival.event.any():
            outcome = Outcome(survival.time, survival.event)
            best = rank_pairs(self.matrix, outcome, max_genes=len(self.columns), ties=self.ties)
            pair = self.columns[best.columns]
            coef[pair], z[pair] = best.coef, best.z
        return _PairFit(coef, z, np.empty(0))
