"""Keeping the promising genes before a model sees them."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..data.clinical_columns import rows_for
from ..data.covariates import Covariates
from ..data.gene_scores import GeneScores
from ..errors import InputError, examples
from ..resampling import whole_number
from .univariate import univariate_cox, z_beyond


class Screen(TransformerMixin, BaseEstimator):
    """Keep genes by outside `scores`, by their own Cox statistic, or the union of both.

    Put it first in a pipeline, `make_pipeline(Screen(top=200), FastCox())`, so that validation
    repeats it in every fold and permutation.

    Parameters
    ----------
    scores, threshold
        From `read_gene_scores`. Keeps p-values below `threshold` (0.05 by default), or scores
        that reach it (by default every listed gene).
    top
        Keeps this many genes, by the size of their Cox z: alone, or beside `fit`'s `covariates`.
    """

    def __init__(
        self,
        scores: GeneScores | None = None,
        threshold: float | None = None,
        top: int | None = None,
    ) -> None:
        self.scores = scores
        self.threshold = threshold
        self.top = top

    def fit(self, X: pd.DataFrame, y: Any = None, covariates: Any = None) -> Self:
        """`covariates` is a table by sample of just the clinical columns to allow for.

        Validation passes those of the pipeline's model, with its strata. Otherwise genes that only
        mirror a covariate would be kept, and beat the noise that a permutation keeps.
        """
        if not isinstance(X, pd.DataFrame):
            raise InputError("Screen keeps genes by name, so it needs a DataFrame.")
        if self.scores is None and (self.top is None or self.threshold is not None):
            raise InputError("Screen needs scores, top or both; a threshold applies to scores.")
        kept = np.zeros(X.shape[1], bool) if self.scores is None else self._known(X.columns)
        if self.top is not None:
            sizes = _statistics(X, y, covariates).abs().fillna(-1).to_numpy()
            kept[np.argsort(-sizes, kind="stable")[: whole_number("top", self.top, 1)]] = True
        self.kept_ = X.columns[kept]
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The kept genes that `X` has; the model says if it lacks one that matters."""
        check_is_fitted(self)
        return X[self.kept_[self.kept_.isin(X.columns)]]

    def _known(self, genes: pd.Index) -> Any:
        if not isinstance(self.scores, GeneScores):
            raise InputError("scores must come from read_gene_scores or GeneScores(values, kind).")
        known = genes.astype(str).isin(self.scores.within(genes).passing(self.threshold))
        if not known.any():
            raise InputError(
                f"No measured gene ({examples(genes)}) passes the score table "
                f"({examples(self.scores.values.index)}): check the identifiers and the threshold."
            )
        return known


def _statistics(X: pd.DataFrame, y: Any, covariates: Any) -> pd.Series:
    if covariates is None:
        return univariate_cox(X, y)["z"]
    if not isinstance(covariates, Covariates):
        rows = rows_for(covariates, X)
        covariates = Covariates.read(rows, list(rows.columns))
    return z_beyond(X, y, covariates)
