"""Score statistics, which need no fit, and p-values adjusted by their maximum over a search."""

from collections.abc import Iterator

import numpy as np

from ...resampling import single_threaded
from ...solvers.compiled import Array
from ...solvers.filters.score_test import martingale_residuals
from ...solvers.pairs.scan import weaker_scores
from .search import Search

ADJUSTING_PERMUTATIONS = 1_000
_BLOCK = 64  # permutations in one matrix product


def single_scores(search: Search, orders: Array) -> Iterator[Array]:
    """For each order, each gene's score statistic over its spread under permutation."""
    residuals = _residuals(search)
    for first in range(0, len(orders), _BLOCK):
        block = orders[first : first + _BLOCK]
        by_patient = np.empty(block.shape)
        np.put_along_axis(by_patient, block, residuals, axis=1)
        with single_threaded():
            scores = by_patient @ search.values.T
        yield from scores


def pair_scores(search: Search, orders: Array) -> Iterator[Array]:
    """For each order, each pair's weaker score statistic: either gene given the other."""
    genes, patients = search.values.shape
    with single_threaded():
        correlation = search.values @ search.values.T / patients
    for alone in single_scores(search, orders):
        weaker = np.empty(genes * (genes - 1) // 2)
        weaker_scores(alone, correlation, weaker)
        yield weaker


def adjusted(scores: Iterator[Array]) -> tuple[Array, Array]:
    """The sizes of the first scores, and their p-values against the largest of each other."""
    observed = np.abs(next(scores))
    maxima = np.sort([max(null.max(), -null.min()) for null in scores])
    matched = len(maxima) - np.searchsorted(maxima, observed - 1e-9)
    return observed, (matched + 1) / (len(maxima) + 1)


def _residuals(search: Search) -> Array:
    """Martingale residuals of the model without genes, by place, scaled to unit variance."""
    risks, patients = search.risks, search.values.shape[1]
    residuals = martingale_residuals(risks, np.zeros(patients))[risks.order]
    spread = np.sqrt(residuals @ residuals * patients / max(patients - 1, 1))
    return residuals / spread if spread > 1e-9 else np.zeros(patients)
