"""Solutions along a sequence of penalties, on one training set or on several at once."""

from typing import NamedTuple

import numpy as np

from .compiled import Array, inner, kernel
from .design import Design
from .likelihood import Survival, log_likelihood, residuals, risk_sets
from .products import dot_all
from .state import Fit, Goal, Penalty, Scratch
from .working_set import solve

_TURN_DROP = 3.0  # in log likelihood, from the best step


class Schedule(NamedTuple):
    """Penalties from strong to weak, as the fields of one `Goal` a step."""

    l1: Array
    l2: Array
    tolerance: Array
    exact: Array


@kernel
def walk(
    design: Design,
    survival: Survival,
    training: Array,
    penalty: Penalty,
    schedule: Schedule,
    patience: int,
    fits: Fit,
    scratch: Scratch,
    coef: Array,
    violation: Array,
    held_out: Array,
) -> int:
    """Advance the training sets together along the schedule; return the number of steps taken.

    `training`, `penalty.signs` and the arrays of `fits` have a row for each training set. Each
    step gets its worst `violation` and, in `held_out`, each set's `l_all(b) - l_training(b)`.
    The last `len(coef)` steps' solutions are written into the zeroed `coef`, steps x sets x
    genes. The walk ends when the best step is clearly better and `patience` steps behind.
    """
    everyone = risk_sets(survival, survival.event | True)
    risks = [risk_sets(survival, training[k]) for k in range(len(training))]
    steps = schedule.l1.size
    best, best_step = -np.inf, 0
    for step in range(steps):
        goal = Goal(
            schedule.l1[step], schedule.l2[step], schedule.tolerance[step], schedule.exact[step]
        )
        total = violation[step] = 0.0
        for k in range(len(training)):
            fit = Fit(fits.size[k], fits.genes[k], fits.coef[k], fits.previous[k], fits.gradient[k])
            signed = Penalty(
                penalty.weights,
                penalty.signs[k],
                penalty.row_start,
                penalty.neighbour,
                penalty.strength,
                penalty.ridge,
                penalty.prior,
            )
            watch_level = _prepare_step(schedule, step, fit)
            reached, likelihood = solve(design, risks[k], signed, goal, watch_level, fit, scratch)
            violation[step] = max(violation[step], reached)
            held_out[step, k] = log_likelihood(everyone, scratch.eta, scratch.at) - likelihood
            total += held_out[step, k]
            row = step - (steps - len(coef))
            for place in range(fit.size[0] if row >= 0 else 0):
                coef[row, k, fit.genes[place]] = fit.coef[place]
        if total > best and violation[step] <= goal.tolerance:
            best, best_step = total, step
        if 0 < patience <= step - best_step and total <= best - _TURN_DROP:
            return step + 1
    return steps


@inner
def _prepare_step(schedule: Schedule, step: int, fit: Fit) -> float:
    """Start `fit` on the line through its last two solutions; return the gradient to watch."""
    l1, l2 = schedule.l1, schedule.l2
    reach = 0.0
    if step == 0:
        fit.size[0] = 0
    elif step >= 2:
        before, last = l1[step - 2] + l2[step - 2], l1[step - 1] + l2[step - 1]
        now = l1[step] + l2[step]
        if before > last > now > 0.0:
            reach = min(np.log(last / now) / np.log(before / last), 1.5)
    for k in range(fit.size[0]):
        coef = fit.coef[k]
        guess = coef + reach * (coef - fit.previous[k])
        fit.previous[k] = coef
        fit.coef[k] = guess if guess * coef > 0.0 else 0.0
    # The strong rule, halved: a gene it misses costs one more check, never a wrong answer.
    following = l1[min(step + 1, l1.size - 1)]
    return max(following - 0.5 * (l1[step] - following), 0.5 * l1[step])


@kernel
def gradient_at(
    design: Design, survival: Survival, patients: Array, eta: Array, scratch: Scratch, out: Array
) -> None:
    """The gradient of `l / n` in every gene."""
    risks = risk_sets(survival, patients)
    log_likelihood(risks, eta, scratch.at)
    residuals(risks, scratch.at, scratch.residual)
    dot_all(design.values, scratch.residual, out)
