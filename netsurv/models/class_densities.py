"""The arithmetic of WEKA's naive Bayes, which a saved signature applies without scikit-learn."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from ..solvers.compiled import Array

_CONSTANT_STEP = 0.01
_LEAST_LIKELIHOOD = 1e-75
_VALUES_AT_ONCE = 250_000
_EXACT_LOG_ODDS = 14.0  # beyond which a probability is within a millionth of 0 or 1


class ClassDensities(NamedTuple):
    """For each class and gene, a normal distribution of values rounded to the gene's `step`."""

    step: Array  # by gene
    mean: Array  # classes x genes; NaN where a class has no value
    sd: Array
    prior: Array  # by class

    def log_likelihoods(self, values: Array) -> Array:
        """Classes x samples x genes; 0 for a missing value, or a gene that some class lacks."""
        # Always in the lower tail, where the difference of two probabilities does not cancel.
        below = -np.abs(_rounded(values, self.step) - self.mean[:, None])
        sd, half = self.sd[:, None], self.step / 2
        mass = ndtr((below + half) / sd) - ndtr((below - half) / sd)
        return np.where(np.isnan(mass).any(axis=0), 0, np.log(np.maximum(mass, _LEAST_LIKELIHOOD)))

    def evidence(self, values: Array) -> Array:
        """Samples x genes: the log likelihood ratio of the second of two classes to the first."""
        first, second = self.log_likelihoods(values)
        return np.asarray(second - first)

    @property
    def prior_log_odds(self) -> float:
        return float(np.log(self.prior[1] / self.prior[0]))

    def log_odds(self, values: Array) -> Array:
        """By sample, for the second of two classes."""
        blocks = np.array_split(values, 1 + values.size // _VALUES_AT_ONCE)
        return self.prior_log_odds + np.concatenate([self.evidence(b).sum(axis=1) for b in blocks])


def fit_densities(values: Array, codes: Array, classes: int) -> ClassDensities:
    """From samples x genes, and each sample's class as a number from 0."""
    gaps = np.nan_to_num(np.diff(np.sort(values, axis=0), axis=0))
    distinct = np.count_nonzero(gaps, axis=0)
    step = np.where(distinct, gaps.sum(axis=0) / np.maximum(distinct, 1), _CONSTANT_STEP)
    rounded = _rounded(values, step)
    mean, sd = np.empty((2, classes, len(step)))
    for code in range(classes):
        own = rounded[codes == code]
        count = np.count_nonzero(~np.isnan(own), axis=0)
        known = np.where(count, count, np.nan)
        mean[code] = np.nansum(own, axis=0) / known
        sd[code] = np.sqrt(np.nansum((own - mean[code]) ** 2, axis=0) / known)
    prior = (np.bincount(codes, minlength=classes) + 1) / (len(codes) + classes)
    return ClassDensities(step, mean, np.maximum(sd, step / 6), prior)


def ordered_posterior(log_odds: Array) -> Array:
    """The probability to within a millionth, nearing 0 and 1 slowly enough to keep its order.

    The exact one rounds to 1 above a log odds of 37, which would tie the riskiest patients.
    """
    inner = np.clip(log_odds, -_EXACT_LOG_ODDS, _EXACT_LOG_ODDS)
    return np.asarray(expit(inner + np.sign(inner) * np.log1p(np.abs(log_odds - inner))))


def _rounded(values: Array, step: Array) -> Array:
    return np.asarray(np.rint(values / step) * step)
