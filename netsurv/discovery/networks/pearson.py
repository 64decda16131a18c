"""Networks of significant Pearson correlations."""

import math

import numpy as np
from scipy.special import stdtrit

from ...solvers.compiled import Array
from .links import NO_RULE, Judged, Links, search_pairs

SIGNS = ("positive", "negative")


def pearson_links(
    values: Array, cuts: None, min_correlation: float = 0.5, level: float | None = None
) -> Links:
    """The pairs with a two-sided p below `level`. Strength is the correlation's size.

    Each pair uses the samples in which both genes are measured. The default level lets chance
    link at most one pair on average, as in an implication network.
    """
    if level is None:
        level = 1 / max(math.comb(values.shape[1], 2), 1000)
    measured = np.isfinite(values)
    # Shifting by a gene's own value keeps the sums accurate, and a constant gene exactly zero.
    shifted = np.where(measured, values - np.fmax.reduce(values, axis=0), 0).T
    present, complete = measured.T.astype(float), measured.all()
    freedom = np.arange(len(values) + 1) - 2
    t = stdtrit(freedom, level / 2)  # NaN below three samples, so that nothing passes
    critical = -t / np.sqrt(freedom + t**2)
    if complete:
        shifted = shifted - shifted.mean(axis=1, keepdims=True)
        shifted /= np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), np.finfo(float).tiny)

    def judge(rows: slice, columns: slice, floor: float) -> Judged:
        x, y = shifted[rows], shifted[columns]
        if complete:
            r, significant = x @ y.T, critical[-1]
        else:
            r, count = _pairwise_correlation(x, y, present[rows], present[columns])
            significant = critical[count]
        size = np.minimum(np.abs(r), 1)
        passes = (size > significant) & (size >= max(min_correlation, floor))
        return Judged(np.where(passes, r < 0, np.int8(NO_RULE)), size, size)

    return search_pairs(len(shifted), judge, lambda floor: f"min_correlation={floor:g}")


def _pairwise_correlation(x: Array, y: Array, has_x: Array, has_y: Array) -> tuple[Array, Array]:
    count = has_x @ has_y.T
    sum_x, sum_y = x @ has_y.T, has_x @ y.T
    raw_x, raw_y = count * (x**2 @ has_y.T), count * (has_x @ (y**2).T)
    spread_x, spread_y = raw_x - sum_x**2, raw_y - sum_y**2
    varying = (spread_x > 1e-12 * raw_x) & (spread_y > 1e-12 * raw_y)
    scale = np.sqrt(np.where(varying, spread_x * spread_y, np.inf))
    return (count * (x @ y.T) - sum_x * sum_y) / scale, count.astype(int)
