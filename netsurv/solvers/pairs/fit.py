"""Newton's method for `LANES` small Cox models at once.

The models share their risk sets. A permutation only changes which patient stands at each place
in time order, so a lane may hold any set of genes under any permutation. No lane's result
depends on its neighbours.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ..compiled import Array, inner
from ..design import aligned
from ..likelihood import RiskSets
from .lanes import (
    LANES,
    binary_exponent,
    every,
    exp,
    larger,
    load,
    power_of_two,
    smaller,
    store,
)

STATUSES = ("fitted", "constant", "collinear", "separated")
FITTED, CONSTANT, COLLINEAR, SEPARATED = range(4)
_RUNNING = -1
_MAX_STEPS = 60
_CONVERGED = 1e-10  # the squared length of a step, in standard errors
_NO_INFORMATION = 1e-6  # a standardised gene ordinarily has about 1 for each death
_LARGEST_SCORE = 300.0
COLLINEAR_SHARE = 1e-8  # of a gene's variance that the others leave unexplained


class Batch(NamedTuple):
    """Working memory. But for `inverse`, each array has a column for each lane."""

    x: Array  # row `place * genes + gene`
    score: Array  # the risk score, by place
    coef: Array
    step: Array
    z: Array
    gradient: Array
    information: Array  # the lower triangle, row by row
    sums: Array  # over those at risk: of the hazard, times each gene, times each product
    before: Array  # `sums` without the deaths at this time
    mixed: Array  # Efron's blend of the two
    mean: Array
    totals: Array  # scratch for what a pass over the patients returns
    likelihood: Array
    status: Array
    inverse: Array


def new_batch(patients: int, genes: int) -> Batch:
    products = genes * (genes + 1) // 2
    rows = [patients * genes, patients, *[genes] * 4, products, *[1 + genes + products] * 3, genes]
    stops = list(accumulate([*rows, 3], initial=0))
    room = aligned((stops[-1], LANES), np.float64)
    by_lane = np.empty(LANES), np.empty(LANES, np.int64)
    return Batch._make([*(room[a:b] for a, b in pairwise(stops)), *by_lane, np.empty((genes,) * 2)])


@inner
def fill_lane(batch: Batch, lane: int, values: Array, genes: Array, order: Array) -> None:
    size = genes.size
    for a in range(size):
        gene = values[genes[a]]
        for place in range(order.size):
            batch.x[np.uint64(place * size + a), np.uint64(lane)] = gene[order[place]]


@inner
def fit(batch: Batch, risks: RiskSets) -> None:
    """Fill `coef`, `z` and `status`. A model that is not `FITTED` gets zeros."""
    for a in range(len(batch.coef)):
        store(batch.coef, a, every(0.0))
        store(batch.z, a, every(0.0))
    for lane in range(LANES):
        batch.status[lane], batch.likelihood[lane] = _RUNNING, -np.inf
    for steps in range(_MAX_STEPS):
        _expand(batch, risks, steps == 0)
        running = False
        for lane in range(LANES):
            if batch.status[lane] == _RUNNING:
                batch.status[lane] = _advance(batch, lane, steps == 0)
                running |= batch.status[lane] == _RUNNING
        if not running:
            break
    for lane in range(LANES):
        if batch.status[lane] == _RUNNING:
            batch.status[lane] = SEPARATED
        if batch.status[lane] != FITTED:
            for a in range(len(batch.coef)):
                batch.coef[a, lane] = 0.0


@inner
def fill_scores(batch: Batch) -> None:
    x, coef, size = batch.x, batch.coef, len(batch.coef)
    for place in range(len(batch.score)):
        score = every(0.0)
        for a in range(size):
            score += load(coef, a) * load(x, place * size + a)
        store(batch.score, place, score)


@inner
def _expand(batch: Batch, risks: RiskSets, at_zero: bool) -> None:
    """The gradient and information at `coef`, and in `totals` the parts of the likelihood."""
    x, sums, before, mean = batch.x, batch.sums, batch.before, batch.mean
    gradient, information, size = batch.gradient, batch.information, len(batch.coef)
    for array in (sums, gradient, information):
        for row in range(len(array)):
            store(array, row, every(0.0))
    highest, product, halvings = every(0.0), every(1.0), every(0.0)
    hazards = batch.score
    if at_zero:
        for place in range(len(hazards)):
            store(hazards, place, every(1.0))
    else:
        fill_scores(batch)
        for place in range(len(hazards)):
            score = load(hazards, place)
            highest = larger(highest, score * score)
            store(hazards, place, exp(smaller(larger(score, -_LARGEST_SCORE), _LARGEST_SCORE)))
    entered = 0
    for death in range(risks.position.size):
        start, stop = np.int64(risks.tie_start[death]), np.int64(risks.tie_stop[death])
        while entered < stop:
            if entered == start and stop - start > 1:
                for row in range(len(sums)):
                    store(before, row, load(sums, row))
            hazard = load(hazards, entered)
            store(sums, 0, load(sums, 0) + hazard)
            row = 1 + size
            for a in range(size):
                weighted = hazard * load(x, entered * size + a)
                store(sums, 1 + a, load(sums, 1 + a) + weighted)
                for b in range(a + 1):
                    store(sums, row, load(sums, row) + weighted * load(x, entered * size + b))
                    row += 1
            entered += 1
        at_risk, share, dying = sums, risks.tie_share[death], np.int64(risks.position[death])
        if share > 0.0:
            at_risk = batch.mixed
            for row in range(len(sums)):
                store(at_risk, row, load(sums, row) * (1.0 - share) + load(before, row) * share)
        inverse = 1.0 / load(at_risk, 0)
        # The likelihood is kept as a product and a power of two, which needs no logarithms.
        product *= load(hazards, dying) * inverse
        exponent = binary_exponent(product)
        product *= power_of_two(0.0 - exponent)
        halvings += exponent
        row = 0
        for a in range(size):
            own = load(at_risk, 1 + a) * inverse
            store(mean, a, own)
            store(gradient, a, load(gradient, a) + load(x, dying * size + a) - own)
            for b in range(a + 1):
                covariance = load(at_risk, 1 + size + row) * inverse - own * load(mean, b)
                store(information, row, load(information, row) + covariance)
                row += 1
    store(batch.totals, 0, product)
    store(batch.totals, 1, halvings)
    store(batch.totals, 2, highest)


@inner
def _advance(batch: Batch, lane: int, at_zero: bool) -> int:
    """Take a Newton step, or take back half of one that went too far. Returns the status."""
    coef, step, size = batch.coef, batch.step, len(batch.coef)
    likelihood = np.log(batch.totals[0, lane]) + batch.totals[1, lane] * np.log(2.0)
    overflowed = batch.totals[2, lane] > _LARGEST_SCORE**2
    worse = overflowed or likelihood < batch.likelihood[lane] - 1e-8
    defect = FITTED if worse else _invert(batch, lane)
    if defect != FITTED and at_zero:
        return defect
    if worse or defect != FITTED:
        # Where there is no finite maximum, this goes on until the steps run out.
        for a in range(size):
            step[a, lane] *= 0.5
            coef[a, lane] -= step[a, lane]
        return _RUNNING
    batch.likelihood[lane] = likelihood
    length = 0.0
    for a in range(size):
        change = 0.0
        for b in range(size):
            change += batch.inverse[a, b] * batch.gradient[b, lane]
        step[a, lane] = change
        coef[a, lane] += change
        length += change * batch.gradient[a, lane]
    if length > _CONVERGED:
        return _RUNNING
    for a in range(size):
        batch.z[a, lane] = coef[a, lane] / np.sqrt(batch.inverse[a, a])
    return FITTED


@inner
def _invert(batch: Batch, lane: int) -> int:
    """Invert a lane's information by Gauss-Jordan elimination, or say why it is singular."""
    inverse, size = batch.inverse, len(batch.coef)
    row = 0
    for a in range(size):
        for b in range(a + 1):
            inverse[a, b] = inverse[b, a] = batch.information[row, lane]
            row += 1
        if not inverse[a, a] > _NO_INFORMATION:
            return CONSTANT
    for a in range(size):
        alone = batch.information[a * (a + 3) // 2, lane]
        if not inverse[a, a] > max(_NO_INFORMATION, COLLINEAR_SHARE * alone):
            return COLLINEAR
        scale = 1.0 / inverse[a, a]
        inverse[a, a] = 1.0
        for c in range(size):
            inverse[a, c] *= scale
        for b in range(size):
            if b != a:
                factor = inverse[b, a]
                inverse[b, a] = 0.0
                for c in range(size):
                    inverse[b, c] -= factor * inverse[a, c]
    return FITTED
