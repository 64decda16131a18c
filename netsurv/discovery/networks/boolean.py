"""Boolean implication networks (Sahoo et al. 2008); see docs/network-comparison.md."""

import numpy as np

from ...solvers.compiled import Array
from ...solvers.implications.counts import gene_means
from .links import NO_RULE, Judged, Links, search_pairs

# The sparse quadrant of each rule, by the states (0 low, 1 high) of its two genes. With the
# equivalences after them, these are in the order of the implication network's rules.
_QUADRANTS = ((1, 0), (1, 1), (0, 0), (0, 1))
_EQUIVALENCES = {4: (0, 3), 5: (1, 2)}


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
    states = np.stack([low.T[kept], high.T[kept]]).astype(np.float32)

    def judge(rows: slice, columns: slice, floor: float) -> Judged:
        allowed = min(float(max_error), round(1 - floor, 9))
        counts = states[:, None, rows] @ states[None, :, columns].mT
        by_first, by_second = counts.sum(axis=1, keepdims=True), counts.sum(axis=0, keepdims=True)
        # Most pairs fail on their error rates, which single precision can tell with some slack.
        slack = 2.001 * allowed
        near = (counts * (by_first + by_second) < slack * by_first * by_second).any(axis=(0, 1))
        judged = Judged(np.full(near.shape, NO_RULE, np.int8), *np.zeros((2, *near.shape)))
        found = _rules(counts[:, :, near].astype(float), min_statistic, allowed)
        for field, values in zip(judged, found, strict=True):
            field[near] = values
        return judged

    links = search_pairs(len(kept), judge, lambda floor: f"max_error={1 - floor:g}")
    return links._replace(first=kept[links.first], second=kept[links.second])


def _rules(counts: Array, min_statistic: float, max_error: float) -> Judged:
    """From `counts[state of a, state of b, pair]`."""
    by_first, by_second = counts.sum(axis=1), counts.sum(axis=0)
    total = by_first.sum(axis=0)
    rule, error = np.full(total.shape, NO_RULE, np.int8), np.full(total.shape, np.inf)
    errors = []
    for code, (a, b) in enumerate(_QUADRANTS):
        with np.errstate(invalid="ignore"):  # an empty margin gives NaN, which is never sparse
            expected = by_first[a] * by_second[b] / total
            statistic = (expected - counts[a, b]) / np.sqrt(expected)
            rate = (counts[a, b] / by_first[a] + counts[a, b] / by_second[b]) / 2
        errors.append(np.where((statistic > min_statistic) & (rate < max_error), rate, np.inf))
        sparse = np.isfinite(errors[code])
        rule[sparse], error[sparse] = code, errors[code][sparse]
    for code, (one, other) in _EQUIVALENCES.items():
        worse = np.maximum(errors[one], errors[other])
        both = np.isfinite(worse)
        rule[both], error[both] = code, worse[both]
    # An error rate that equals the limit does not pass.
    return Judged(rule, 1 - error, 1 - np.minimum.reduce(errors) - 1e-12)
