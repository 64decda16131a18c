"""Which genes the Newton steps work on, and the proof that the others stay at zero."""

import numpy as np

from .compiled import inner
from .design import Design
from .likelihood import RiskSets
from .newton import minimise
from .products import dot_all, fill
from .state import Fit, Goal, Penalty, Scratch, likelihood_gradient


@inner
def solve(
    design: Design,
    risks: RiskSets,
    penalty: Penalty,
    goal: Goal,
    watch_level: float,
    fit: Fit,
    scratch: Scratch,
) -> tuple[float, float]:
    """Solve over all genes; return the largest optimality violation and the log likelihood.

    The working set is left with the non-zero genes and those whose gradient reaches
    `watch_level` (at most `l1`), which are likely to enter at the next penalty.
    """
    for k in range(fit.size[0]):
        scratch.place[fit.genes[k]] = k
    while True:
        edge_count = _list_edges(penalty, fit, scratch)
        violation, likelihood = minimise(design, risks, penalty, goal, fit, edge_count, scratch)
        if violation > goal.tolerance or fit.size[0] == scratch.place.size:
            break
        violation = max(violation, _admit(design, penalty, goal, watch_level, fit, scratch))
        if violation <= goal.tolerance:
            break
    kept = 0
    for k in range(fit.size[0]):
        gene, coef, previous = fit.genes[k], fit.coef[k], fit.previous[k]
        scratch.place[gene] = -1
        fit.genes[kept], fit.coef[kept], fit.previous[kept] = gene, coef, previous
        kept += (coef != 0.0) | (abs(fit.gradient[k]) >= watch_level * penalty.weights[gene])
    fit.size[0] = kept
    return violation, likelihood


@inner
def _list_edges(penalty: Penalty, fit: Fit, scratch: Scratch) -> int:
    edges = scratch.edges
    count = 0
    for k in range(fit.size[0] if penalty.neighbour.size else 0):
        gene = fit.genes[k]
        for e in range(penalty.row_start[gene], penalty.row_start[gene + 1]):
            other = penalty.neighbour[e]
            if other > gene:
                break
            if scratch.place[other] >= 0:
                edges.first[count], edges.second[count] = k, scratch.place[other]
                edges.value[count] = (
                    -penalty.signs[gene] * penalty.signs[other] * penalty.strength[e]
                )
                count += 1
    return count


@inner
def _admit(
    design: Design,
    penalty: Penalty,
    goal: Goal,
    watch_level: float,
    fit: Fit,
    scratch: Scratch,
) -> float:
    """Add the outside genes whose gradient reaches `watch_level`; return their worst violation.

    The sketch bounds every gradient, and only the genes it cannot clear are computed exactly.
    """
    size = fit.size[0]
    pull, signs, weights = scratch.screen.pull, penalty.signs, penalty.weights
    if penalty.neighbour.size:
        fill(pull, 0.0)
        for k in range(size):
            if fit.coef[k] != 0.0:
                gene = fit.genes[k]
                signed = goal.l2 * signs[gene] * fit.coef[k]
                for e in range(penalty.row_start[gene], penalty.row_start[gene + 1]):
                    pull[penalty.neighbour[e]] += signed * penalty.strength[e]

    residual, padded = scratch.residual, scratch.residual.size
    squares, largest = 0.0, 1e-300
    for i in range(padded):
        squares += residual[i] * residual[i]
        largest = max(largest, abs(residual[i]))
    length = np.sqrt(squares)
    # Small enough that no residual overflows 16 bits and no product with the sketch 32.
    unit = max(largest / 32000.0, 127.0 * np.sqrt(padded) * length / 2e9)
    for i in range(padded):
        scratch.screen.rounded[i] = np.int32(np.rint(residual[i] / unit))
    dot_all(design.sketch, scratch.screen.rounded, scratch.screen.sketched)
    rounding = np.float32(0.5 * 127.0 * padded)

    doubtful = scratch.screen.doubtful
    for j in range(weights.size):
        step = design.sketch_step[j] * np.float32(unit)
        estimate = np.float32(scratch.screen.sketched[j]) * step + signs[j] * pull[j]
        margin = design.sketch_error[j] * np.float32(length) + step * rounding
        doubtful[j] = abs(estimate) + margin >= np.float32(watch_level * weights[j])
    stop = size
    words = doubtful.view(np.uint64)  # most runs of eight genes are all clear
    for word in range(words.size):
        if words[word]:
            for j in range(8 * word, 8 * word + 8):
                if doubtful[j] and scratch.place[j] < 0:
                    fit.genes[stop] = j
                    stop += 1
    likelihood_gradient(design, goal.exact, size, stop, fit, scratch)

    violation = 0.0
    for k in range(size, stop):
        gene = fit.genes[k]
        gradient = fit.gradient[k] + signs[gene] * pull[gene]
        if abs(gradient) >= watch_level * weights[gene]:
            fit.genes[size], fit.gradient[size], scratch.place[gene] = gene, gradient, size
            fit.coef[size] = fit.previous[size] = 0.0
            violation = max(violation, abs(gradient) - goal.l1 * weights[gene])
            size += 1
    fit.size[0] = size
    return violation
