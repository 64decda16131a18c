"""AutoCox: the data decide how far to trust the network and how sparse to be."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..checks import number
from ..data.clinical_columns import Names
from ..resampling import RandomState
from ..solvers.design import Design
from .base import CoxModel
from .ensemble import Ensemble
from .gene_calls import gene_statistics
from .settings import Network, training_network
from .trainer import Trained, Trainer

_PREDICTS = 2.0  # standard errors of out-of-fold correlation
_STRONG_Z = 3.0


class AutoCox(CoxModel):
    """An average of ridge, elastic-net and network Cox fits, with a gene list of its own.

    Each member's weight comes from how it predicts patients that it has not seen, within the
    training set. `network` may be None, and a co-expression network keeps each gene's
    `neighbours` closest genes. `CoxModel` describes the other parameters and attributes.

    Attributes
    ----------
    weights_, tuning_
        The weight of each member; and a table of all its penalties.
    gene_table_
        Every gene's `z` and Benjamini-Hochberg `q`, strongest first. Where a view of the network
        fits best, `gene_view_` names it and they are those of the gene's neighbourhood.
    genes_
        The genes with `q <= gene_level`; and, if the score predicts, all with `|z| >= 3`. The
        score itself uses every gene, so it may predict when none stands out.
    """

    penalty_multiples = (0.1, 0.3, 1.0, 3.0, 10.0)

    def __init__(
        self,
        network: Network = "coexpression",
        *,
        gene_level: float = 0.15,
        neighbours: int = 10,
        covariates: Names = None,
        strata: Names = None,
        ties: str = "efron",
        folds: int = 5,
        random_state: RandomState = 0,
    ) -> None:
        self.network = network
        self.gene_level = gene_level
        self.neighbours = neighbours
        self.covariates = covariates
        self.strata = strata
        self.ties = ties
        self.folds = folds
        self.random_state = random_state

    def at_fitted_penalty(self) -> Self:
        """An unfitted copy: `penalty_multiples` scale the paths of all its members."""
        model: Self = clone(self)
        return model

    def _learner(self, design: Design, genes: pd.Index, n: int) -> Ensemble:
        number("gene_level", self.gene_level, 0, 0.5)
        graph, positions = training_network(self.network, design, genes, self.neighbours)
        return Ensemble(design, n, graph.among(positions))

    def _describe(self, trainer: Trainer, trained: Trained) -> None:
        assert isinstance(trainer.learner, Ensemble)
        blend, views = trained.learned, trainer.learner.views
        self.tuning_ = blend.table()
        self.weights_ = self.tuning_.groupby("member", sort=False)["weight"].sum()

        by_gene = trainer.design.values[:, : len(trainer.patients)].astype(float)
        self.gene_view_, z, q = gene_statistics(by_gene, views, blend.scores, self.gene_level)
        table = pd.DataFrame({"z": z, "q": q}, trainer.matrix.genes)
        self.gene_table_ = table = table.iloc[np.argsort(-abs(z), kind="stable")]
        strong = (table["z"].abs() >= _STRONG_Z) & (blend.evidence >= _PREDICTS)
        self.genes_ = list(table.index[strong | (table["q"] <= self.gene_level)])
