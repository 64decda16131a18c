"""Each gene's bearing on survival beyond a Cox model that is fitted already."""

import numpy as np

from ..compiled import Array, kernel
from ..likelihood import Expansion, RiskSets, log_likelihood, new_expansion, residuals

_REDUNDANT = 1e-6  # of a gene's variance that the model's terms leave unexplained


def martingale_residuals(risks: RiskSets, eta: Array) -> Array:
    """Each patient's observed minus expected deaths under the linear predictor `eta`."""
    out = np.empty(len(eta))
    _fill_residuals(risks, eta, new_expansion(len(eta)), out)
    return out * len(eta)


@kernel
def _fill_residuals(risks: RiskSets, eta: Array, at: Expansion, out: Array) -> None:
    log_likelihood(risks, eta, at)
    residuals(risks, at, out)


def adjusted_scores(genes: Array, terms: Array, event: Array, residual: Array) -> Array:
    """The score statistic of each row of `genes`, given the columns of `terms`; 0 if redundant.

    `terms` includes an indicator of each stratum. The variance takes the baseline hazard's shape
    as known, which is close enough for a ranking.
    """
    expected = event - residual
    shared = genes @ (terms * expected[:, None])
    slopes = shared @ np.linalg.pinv((terms.T * expected) @ terms, hermitian=True)
    total = np.einsum("gi,gi,i->g", genes, genes, expected)
    left = total - (slopes * shared).sum(axis=1)
    score = genes @ residual - slopes @ (residual @ terms)
    return np.asarray(score / np.sqrt(np.where(left > _REDUNDANT * total, left, np.inf)))
