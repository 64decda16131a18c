"""Boolean implication networks (Sahoo et al. 2008); see docs/network-comparison.md."""

import numpy as np

from ...solvers.compiled import Array
from ...solvers.implications.boolean import judge_quadrants
from ...solvers.implications.counts import gene_means, pack
from .links import NO_RULE, Judged, Links, search_pairs


def step_thresholds(values: Array) -> Array:
    """StepMiner's cut for each column: midway across the step of least squared error."""
    ordered = np.sort(values, axis=0)
    count = np.isfinite(ordered).sum(axis=0)
    below = np.arange(1, len(ordered))[:, None]
    sums = np.nancumsum(ordered - gene_means(ordered), axis=0)[:-1]
    explained = np.where(below < count, sums**2 / (below * np.maximum(count - below, 1)), -1)
    step, genes = explained.argmax(axis=0), np.arange(values.shape[1])
    return (ordered[step, genes] + ordered[step + 1, genes]) / 2


def boolean_links(
    values: Array,
    cuts: Array,
    margin: float = 0.5,
    min_statistic: float = 3.0,
    max_error: float = 0.1,
) -> Links:
    """The pairs with a sparse quadrant. Strength is one minus the error rate."""
    high = values >= cuts + margin
    low = (values <= cuts - margin) & ~high
    decided = low.sum(axis=0) + high.sum(axis=0)
    rarer = np.minimum(low.sum(axis=0), high.sum(axis=0))
    kept = np.flatnonzero((3 * decided >= len(values)) & ((rarer >= 20) | (20 * rarer >= decided)))
    bits = pack(high[:, kept], (low | high)[:, kept])

    def judge(rows: slice, columns: slice, floor: float) -> Judged:
        shape = len(kept[rows]), len(kept[columns])
        judged = Judged(np.full(shape, NO_RULE, np.int8), *np.empty((2, *shape)))
        judge_quadrants(bits, rows.start, float(min_statistic), min(max_error, 1 - floor), *judged)
        return judged

    links = search_pairs(len(kept), judge, lambda floor: f"max_error={1 - floor:g}")
    return links._replace(first=kept[links.first], second=kept[links.second])
