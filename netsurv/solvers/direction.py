"""The Newton direction on the free genes, by conjugate gradients that respect their signs."""

import numpy as np

from .compiled import inner
from .design import Design
from .likelihood import RiskSets, hessian_times
from .products import add_rows, dot_rows, fill
from .state import Penalty, Scratch, add_edges, penalty_diagonal

_MAX_ITERATIONS = 400
_PIN_EVERY = 6  # pinning restarts the search, so crossings are gathered for a while
_DAMPING = 0.3  # times the violation: keeps a singular Hessian solvable, and fades at the optimum
_CACHED_VALUES = 4096  # a run of rows this long is still in the first-level cache when reread


@inner
def newton_direction(
    design: Design,
    risks: RiskSets,
    penalty: Penalty,
    l2: float,
    target: float,
    pin_crossings: bool,
    size: int,
    edge_count: int,
    scratch: Scratch,
) -> None:
    """Solve `(X'HX + l2 Q + damping) step = slope` until no entry is off by more than `target`.

    With `pin_crossings`, a gene whose step would take it through zero is held at zero and the
    others make up for it. The direction's image in patient space follows its own recurrence,
    so an iteration reads each row of the design from memory once.
    """
    free, search = scratch.free, scratch.search
    step, remainder, direction = free.step, search.remainder, search.direction
    scaled, penalised, inverse_diagonal = search.scaled, search.penalised, search.inverse_diagonal
    image, next_image, weighted = search.image, search.next_image, search.weighted
    values, rows, variance = design.values, free.genes, search.variance
    diagonal = search.diagonal
    run = max(4, _CACHED_VALUES // image.size // 4 * 4)
    death_rate = risks.position.size / risks.order.size

    damping = 0.0
    for f in range(size):
        variance[f] = design.variance[rows[f]]
        diagonal[f] = penalty_diagonal(penalty, l2, rows[f])
        damping = max(damping, free.slope[f] ** 2 / (variance[f] + diagonal[f]))
    damping = _DAMPING * np.sqrt(damping)
    energy = 0.0
    for f in range(size):
        inverse_diagonal[f] = 1.0 / ((death_rate + damping) * variance[f] + diagonal[f])
        step[f], remainder[f] = 0.0, free.slope[f]
        direction[f] = remainder[f] * inverse_diagonal[f]
        energy += remainder[f] * direction[f]
    fill(weighted, 0.0)
    fill(image, 0.0)
    add_rows(values, rows, 0, size, direction, image)
    pinning = False
    since = 0
    for iteration in range(_MAX_ITERATIONS):
        curvature = hessian_times(risks, scratch.at, image, weighted)
        for f in range(size):
            penalised[f] = (damping * variance[f] + diagonal[f]) * direction[f]
        add_edges(free.edges, edge_count, l2, direction, penalised)
        for f in range(size):
            curvature += direction[f] * penalised[f]
        if not (pinning or curvature > 0.0):  # single precision is spent
            break
        length = 1.0 if pinning else energy / curvature
        fill(next_image, 0.0)
        for forwards in range(0, size, run):
            # To and fro, so that each sweep starts on the rows that are still in the cache.
            first = forwards if iteration % 2 else (size - 1) // run * run - forwards
            stop = min(first + run, size)
            dot_rows(values, rows, first, stop, weighted, scaled)
            for f in range(np.uint64(first), np.uint64(stop)):
                remainder[f] -= length * (scaled[f] + penalised[f])
                scaled[f] = remainder[f] * inverse_diagonal[f]
            add_rows(values, rows, first, stop, scaled, next_image)
        next_energy = 0.0
        unsolved = crossed = 0
        for f in range(size):
            step[f] += length * direction[f]
            next_energy += remainder[f] * scaled[f]
            movable = inverse_diagonal[f] > 0.0
            unsolved += movable & (abs(remainder[f]) > target)
            crossed += movable & ((free.start[f] + step[f]) * free.side[f] < 0.0)
        carry = 0.0 if pinning else next_energy / energy
        energy = next_energy
        since = 0 if pinning else since + 1
        pinning = pin_crossings and crossed > 0 and (unsolved == 0 or since >= _PIN_EVERY)
        if pinning:
            # One move of unit length puts them at zero; the search then starts afresh.
            fill(image, 0.0)
            for f in range(size):
                direction[f] = 0.0
                if inverse_diagonal[f] > 0.0 and (free.start[f] + step[f]) * free.side[f] < 0.0:
                    direction[f] = -free.start[f] - step[f]
                    inverse_diagonal[f] = 0.0
                    add_rows(values, rows, f, f + 1, direction, image)
        elif unsolved == 0:
            break
        else:
            for f in range(size):
                direction[f] = scaled[f] + carry * direction[f]
            for i in range(image.size):
                image[i] = next_image[i] + np.float32(carry) * image[i]
    for f in range(size):
        if inverse_diagonal[f] == 0.0:
            step[f] = -free.start[f]  # exactly, whatever the rounding
