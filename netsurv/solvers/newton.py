"""Projected Newton steps on the working set, with a line search."""

import numpy as np

from .compiled import inner
from .design import Design
from .direction import newton_direction
from .likelihood import RiskSets, log_likelihood, residuals
from .products import add_rows, fill
from .state import (
    Edges,
    Fit,
    Free,
    Goal,
    Penalty,
    Scratch,
    add_edges,
    likelihood_gradient,
    penalty_diagonal,
)

_MAX_STEPS = 300
_MAX_HALVINGS = 40
# The share of the violation that a Newton step may leave. Without kinks one step can go further.
_FORCING, _RIDGE_FORCING = 0.1, 0.003


@inner
def minimise(
    design: Design,
    risks: RiskSets,
    penalty: Penalty,
    goal: Goal,
    fit: Fit,
    edge_count: int,
    scratch: Scratch,
) -> tuple[float, float]:
    """Improve `fit` on its working set; return its largest violation and log likelihood.

    A failure has an infinite violation. The scratch keeps the solution's predictor and residuals.
    """
    l1, l2, tolerance, exact = goal
    size, free = fit.size[0], scratch.free
    for _ in range(2):
        objective, likelihood = _objective(design, risks, penalty, goal, fit, edge_count, scratch)
        if objective < np.inf:
            break
        fill(fit.coef[:size], 0.0)  # the warm start overshot
    for _ in range(_MAX_STEPS):
        residuals(risks, scratch.at, scratch.residual)
        likelihood_gradient(design, exact, 0, size, fit, scratch)
        for k in range(size):
            fit.gradient[k] -= penalty_diagonal(penalty, l2, fit.genes[k]) * fit.coef[k]
        add_edges(scratch.edges, edge_count, -l2, fit.coef, fit.gradient)
        count, violation = _choose_free(penalty, l1, fit, free)
        if violation <= tolerance:
            return violation, likelihood
        free_edges = _keep_free_edges(scratch.edges, edge_count, free)
        target = max(0.9 * tolerance, (_FORCING if l1 else _RIDGE_FORCING) * violation)
        # Pinning genes at zero can, rarely, point uphill; the plain direction never does.
        for attempt in range(2):
            newton_direction(
                design, risks, penalty, l2, target, attempt == 0, count, free_edges, scratch
            )
            descent = 0.0
            for f in range(count):
                descent += free.slope[f] * free.step[f]
            if descent > 0.0:
                break
        length = 1.0
        for _ in range(_MAX_HALVINGS):
            promised = 0.0
            for f in range(count):
                moved = free.start[f] + length * free.step[f]
                moved = 0.0 if moved * free.side[f] < 0.0 else moved
                fit.coef[free.source[f]] = moved
                promised += free.slope[f] * (moved - free.start[f])
            trial, likelihood = _objective(design, risks, penalty, goal, fit, edge_count, scratch)
            # The last term lets a step through whose gain is below the objective's rounding.
            if trial <= objective - 1e-4 * max(promised, 0.0) + 1e-13 * (1.0 + objective):
                break
            length *= 0.5
        else:
            break
        objective = trial
    return np.inf, likelihood


@inner
def _objective(
    design: Design,
    risks: RiskSets,
    penalty: Penalty,
    goal: Goal,
    fit: Fit,
    edge_count: int,
    scratch: Scratch,
) -> tuple[float, float]:
    """The penalised objective at `fit`, and the log likelihood in it."""
    l1, l2 = goal.l1, goal.l2
    rows, coef = scratch.nonzero_genes, scratch.spare
    count = 0
    cost = 0.0
    for k in range(fit.size[0]):
        value = fit.coef[k]
        rows[count], coef[count] = fit.genes[k], value
        count += value != 0.0
        cost += l1 * penalty.weights[fit.genes[k]] * abs(value)
        cost += 0.5 * penalty_diagonal(penalty, l2, fit.genes[k]) * value * value
    edges = scratch.edges
    for e in range(edge_count):
        cost += l2 * edges.value[e] * fit.coef[edges.first[e]] * fit.coef[edges.second[e]]
    fill(scratch.eta, 0.0)
    add_rows(design.values, rows, 0, count, coef, scratch.eta)
    if goal.exact:
        add_rows(design.remainder, rows, 0, count, coef, scratch.eta)
    likelihood = log_likelihood(risks, scratch.eta, scratch.at)
    return cost - likelihood / risks.order.size, likelihood


@inner
def _choose_free(penalty: Penalty, l1: float, fit: Fit, free: Free) -> tuple[int, float]:
    """List the free genes; return their number and the largest violation."""
    count = 0
    violation = 0.0
    for k in range(fit.size[0]):
        value, gradient = fit.coef[k], fit.gradient[k]
        bound = l1 * penalty.weights[fit.genes[k]]
        is_free = (value != 0.0) | (abs(gradient) > bound)
        side = np.copysign(bound, value if value != 0.0 else gradient)
        free.source[count], free.genes[count], free.start[count] = k, fit.genes[k], value
        free.side[count], free.slope[count] = side, gradient - side
        free.place[k] = count if is_free else -1
        violation = max(violation, abs(gradient - side) if is_free else 0.0)
        count += is_free
    return count, violation


@inner
def _keep_free_edges(edges: Edges, edge_count: int, free: Free) -> int:
    kept = free.edges
    count = 0
    for e in range(edge_count):
        first, second = free.place[edges.first[e]], free.place[edges.second[e]]
        kept.first[count], kept.second[count], kept.value[count] = first, second, edges.value[e]
        count += (first >= 0) & (second >= 0)
    return count
