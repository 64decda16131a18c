"""ReliefF weights as WEKA computes them; see docs/filters.md."""

import numpy as np

from ..compiled import Array, inner, kernel
from .t_test import varying

_GENES_IN_CACHE = 16
_DISTANCES_AT_ONCE = 100_000


def relieff_weights(values: Array, classes: Array, neighbours: int = 10) -> Array:
    """Each column's weight, for classes coded from 0. Row order settles ties in distance."""
    lowest = np.fmin.reduce(values)
    span = np.where(varying(values), np.fmax.reduce(values) - lowest, np.inf)
    scaled = np.subtract(values.T, lowest[:, None], order="C", dtype=float)
    scaled /= span[:, None]
    incomplete = np.isnan(scaled).any(axis=1)
    classes = classes.astype(np.intp)
    sizes = np.bincount(classes)

    nearest = _nearest(scaled, incomplete, classes, min(neighbours, int(sizes.max())))
    found = nearest >= 0
    sample, other_class, _ = np.nonzero(found)
    own_class = classes[sample]
    prior = sizes[other_class] / (len(classes) - sizes[own_class])
    share = np.where(other_class == own_class, -1, prior) / found.sum(axis=2)[sample, other_class]
    weights = np.empty(len(scaled))
    pairs = sample.astype(np.uint32), nearest[found].astype(np.uint32)
    _sum_differences(scaled, incomplete, *pairs, share, weights)
    return weights / len(classes)


def _nearest(scaled: Array, incomplete: Array, classes: Array, neighbours: int) -> Array:
    """Samples x classes x neighbours; -1 where a class has too few.

    Each distance is offered to both its samples and forgotten, so that memory grows only with
    their number. Every sample still meets the others in row order.
    """
    samples = len(classes)
    nearest = np.full((samples, classes.max() + 1, neighbours), -1)
    reach, farthest = np.full(nearest.shape, np.inf), np.zeros(nearest.shape[:2], np.intp)
    height = max(16, _DISTANCES_AT_ONCE // samples)
    for start in range(0, samples, height):
        distances = np.zeros((min(height, samples - start), samples))
        _add_distances(scaled, incomplete, start, distances)
        _offer(distances, start, classes, nearest, reach, farthest)
    return nearest


@inner
def _difference(a: float, b: float) -> float:
    """A missing value is as far from the other as the range allows."""
    if np.isnan(a):
        return 1.0 if np.isnan(b) else max(b, 1 - b)
    return max(a, 1 - a) if np.isnan(b) else abs(a - b)


@kernel
def _add_distances(scaled: Array, incomplete: Array, start: int, distances: Array) -> None:
    """From the samples from `start` to the earlier ones.

    Each sum runs in gene order, so near ties round as in WEKA.
    """
    for first in range(0, len(scaled), _GENES_IN_CACHE):
        for row in range(len(distances)):
            for gene in range(first, min(first + _GENES_IN_CACHE, len(scaled))):
                value = scaled[gene, start + row]
                if incomplete[gene]:
                    for j in range(start + row):
                        distances[row, j] += _difference(value, scaled[gene, j])
                else:
                    for j in range(start + row):
                        distances[row, j] += abs(value - scaled[gene, j])


@kernel
def _offer(
    distances: Array, start: int, classes: Array, nearest: Array, reach: Array, farthest: Array
) -> None:
    """A strictly nearer sample takes the first `farthest` slot. `reach` is each slot's distance."""
    for row in range(len(distances)):
        for j in range(start + row):
            for sample, other in ((start + row, j), (j, start + row)):
                code = classes[other]
                slot = farthest[sample, code]
                if distances[row, j] < reach[sample, code, slot]:
                    nearest[sample, code, slot] = other
                    reach[sample, code, slot] = distances[row, j]
                    farthest[sample, code] = reach[sample, code].argmax()


@kernel
def _sum_differences(
    scaled: Array, incomplete: Array, first: Array, second: Array, share: Array, weights: Array
) -> None:
    for gene in range(len(scaled)):
        row, total = scaled[gene], 0.0
        if incomplete[gene]:
            for pair in range(len(share)):
                total += share[pair] * _difference(row[first[pair]], row[second[pair]])
        else:
            for pair in range(len(share)):
                total += share[pair] * abs(row[first[pair]] - row[second[pair]])
        weights[gene] = total
