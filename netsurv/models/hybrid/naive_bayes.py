"""WEKA's naive Bayes as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ...data.labels import labelled_samples
from ...data.training import named_values
from ...solvers.compiled import Array
from ..class_densities import fit_densities


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """A normal distribution for each class and gene, on values rounded as WEKA rounds them.

    Missing values are skipped, and so are samples without a label. Genes and labels are matched
    by name where they have names.

    Attributes
    ----------
    classes_
        The labels, sorted.
    densities_
        Each gene's rounding `step`, and each class's `mean`, `sd` and `prior`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        matrix, codes, classes = labelled_samples(X, y)
        self.classes_ = np.asarray(classes)
        self.densities_ = fit_densities(matrix.values, codes, len(self.classes_))
        self.genes_, self.n_features_in_ = list(matrix.genes), len(matrix.genes)
        return self

    def predict_log_proba(self, X: Any) -> Array:
        """Samples x `classes_`."""
        check_is_fitted(self)
        values = named_values(X, self.genes_, pd.Index(self.genes_))
        joint = self.densities_.log_likelihoods(values).sum(axis=2).T
        return np.asarray(log_softmax(joint + np.log(self.densities_.prior), axis=1))

    def predict_proba(self, X: Any) -> Array:
        """Samples x `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
