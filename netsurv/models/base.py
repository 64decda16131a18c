"""What the Cox estimators have in common."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..data.clinical_columns import Names, column_names, rows_for
from ..data.covariates import Covariates, stratum_codes
from ..data.training import GeneMatrix, checked_design, named_values, training_data
from ..resampling import RandomState, Stream, draw_folds, resolve_seed, whole_number
from ..solvers.compiled import Array
from ..solvers.design import Design, linear_scores
from ..solvers.ranks import concordance
from .trainer import Learner, Trained, Trainer


class CoxModel(BaseEstimator, ABC):
    """A Cox model on standardised genes: one coefficient for each gene and covariate.

    Parameters
    ----------
    covariates
        Names of clinical columns, numeric or categorical, that are fitted without a penalty.
    strata
        One or more clinical columns. Each combination of their levels has its own baseline hazard.
    ties
        "efron", or "breslow" as in the papers.
    folds, random_state
        The tuning folds, drawn without looking at outcomes.

    Attributes
    ----------
    coef_
        Series by gene: log hazard ratio per unit of the input.
    standardised_coef_
        The same per standard deviation.
    covariate_coef_, covariate_notes_
        Series by term, such as "age" or "stage: III"; and what was filled in or left out.
    genes_
        The selected genes, strongest first.
    cutoff_
        Scores above it are high risk.
    """

    ties: str
    folds: int
    random_state: RandomState
    genes_: list[Any]

    covariates: Names = None
    strata: Names = None

    @abstractmethod
    def _learner(self, design: Design, genes: pd.Index, n: int) -> Learner:
        """The model's outcome-blind part on a training set of `n` patients."""

    @abstractmethod
    def _describe(self, trainer: Trainer, trained: Trained) -> None:
        """Set `genes_`, and the fitted attributes that only this model has."""

    def _needs_folds(self) -> bool:
        return True

    def fit(self, X: Any, y: Any, clinical: Any = None) -> Self:
        """Fit to expression (samples x genes) and survival (DataFrame or scikit-survival array).

        `clinical`, indexed by sample, has the columns that `covariates` and `strata` name.
        """
        matrix, outcome = training_data(X, y)
        covariates = clinical if isinstance(clinical, Covariates) else None
        if covariates is None and self.uses_clinical():
            rows = rows_for(clinical, X)
            covariates = Covariates.read(rows, self.covariates, self.strata, outcome)
        trainer = self.trainer(matrix, np.arange(len(matrix.samples)))
        return self.adopt(trainer, trainer.train(outcome, covariates))

    def uses_clinical(self) -> bool:
        """Whether it has covariates or strata."""
        return bool(
            column_names(self.covariates, "covariates") + column_names(self.strata, "strata")
        )

    def trainer(self, matrix: GeneMatrix, patients: Array) -> Trainer:
        """The part of `fit` on the given rows that needs no outcomes."""
        inner_training = np.empty((0, len(patients)), bool)
        if self._needs_folds():
            folds = whole_number("folds", self.folds, 2, len(patients))
            seed = resolve_seed(self.random_state)
            fold_of = draw_folds(matrix.samples[patients], folds, seed, Stream.INNER_FOLDS)
            inner_training = fold_of != np.arange(folds)[:, None]
        design = checked_design(matrix, patients)
        learner = self._learner(design, matrix.genes, len(patients))
        return Trainer(matrix, patients, design, learner, inner_training, self.ties)

    def adopt(self, trainer: Trainer, trained: Trained) -> Self:
        """Become the model that `trainer` trained."""
        genes = trainer.matrix.genes
        self.coef_ = pd.Series(trained.coef, genes, name="coef")
        self.standardised_coef_ = pd.Series(trained.standardised_coef, genes, name="coef")
        self.centre_ = pd.Series(trainer.design.centre, genes, name="centre")
        self.cutoff_ = trained.cutoff
        self.coding_, coef, restrained = trained.clinical
        self.covariate_coef_ = pd.Series(coef, self.coding_.names, name="coef")
        self.covariate_notes_ = [
            *self.coding_.notes,
            *(
                f"{term} has no finite estimate, as when a level has no events: a weak prior holds "
                "its coefficient, which is no hazard ratio to report."
                for term in self.coding_.names[restrained]
            ),
        ]
        self.n_features_in_ = len(genes)
        self._describe(trainer, trained)
        return self

    def predict(self, X: Any, clinical: Any = None) -> Any:
        """Log hazard relative to the average training patient; higher is riskier.

        Genes and clinical rows are matched by name. A missing value takes the gene's training
        mean. The score includes the covariates, and compares patients within a stratum.
        """
        check_is_fitted(self)
        used = self.coef_.index[self.coef_.to_numpy() != 0]
        values = named_values(X, used, self.coef_.index)
        scores = linear_scores(
            values, self.centre_.loc[used].to_numpy(), self.coef_.loc[used].to_numpy()
        )
        if self.coding_.terms:
            scores += self.covariate_scores(self._new_covariates(X, clinical))
        return pd.Series(scores, X.index, name="score") if isinstance(X, pd.DataFrame) else scores

    def covariate_scores(self, covariates: Covariates) -> Array:
        """The part of `predict` that the covariates give."""
        return self.coding_.scores(covariates, self.covariate_coef_.to_numpy(copy=True))

    def _new_covariates(self, X: Any, clinical: Any) -> Covariates:
        if isinstance(clinical, Covariates):  # read with the training patients', so coded alike
            return clinical
        covariates = self.coding_.read(rows_for(clinical, X))
        for note in self.coding_.check(covariates):
            warnings.warn(note, stacklevel=3)
        return covariates

    def score(self, X: Any, y: Any, clinical: Any = None) -> float:
        """Harrell's concordance, over the pairs within a stratum."""
        _, outcome = training_data(X, y)
        if not self.uses_clinical():
            return concordance(*outcome, np.asarray(self.predict(X)))
        strata = stratum_codes(rows_for(clinical, X), self.strata)
        return concordance(*outcome, np.asarray(self.predict(X, clinical)), strata)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags
