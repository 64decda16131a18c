"""Sahoo's sparse quadrants, from the tables of genes that are high, low or left out."""

import numpy as np

from ..compiled import Array, inner, kernel
from .counts import Bits, cells, count_partners

_TIE = 1e-12  # a ratio that equals its threshold does not pass by rounding


@inner
def _error_rate(
    count: float, row: float, column: float, floor: float, excess: float, max_error: float
) -> float:
    """A quadrant's, or infinity unless it is sparse."""
    sparse = count * (row + column) < 2 * max_error * row * column * (1 - _TIE)
    if sparse and excess * excess > floor * row * column:
        return (count / row + count / column) / 2
    return np.inf


@kernel
def judge_quadrants(
    bits: Bits,
    start: int,
    min_statistic: float,
    max_error: float,
    rule: Array,
    strength: Array,
    firmness: Array,
) -> None:
    """Fill in the pairs that have a rule. Rows and columns both begin at the gene `start`.

    `rule` is a position in `RULES`. `strength` is one minus an equivalence's larger error rate,
    and `firmness` one minus its smaller.
    """
    height, width = rule.shape
    counts = np.empty((4, width), np.int64)
    for row in range(height):
        count_partners(bits, start + row, start, start + width, counts)
        for column in range(row + 1, width):
            a, b, c, d = cells(counts, column)
            negative = a * d < b * c
            if negative:  # read "not B" for B, so that only b and c can be sparse
                a, b, c, d = b, a, d, c
            excess = float(a * d - b * c)  # the samples times (expected - count), in b and in c
            floor = min_statistic**2 * (a + b + c + d) * (1 + _TIE)
            forward = _error_rate(b, a + b, b + d, floor, excess, max_error)
            backward = _error_rate(c, c + d, a + c, floor, excess, max_error)
            better, worse = min(forward, backward), max(forward, backward)
            if better == np.inf:
                continue
            firmness[row, column] = 1 - better - _TIE
            if worse < np.inf:
                rule[row, column], strength[row, column] = 4 + negative, 1 - worse
            else:
                rule[row, column] = 0 + negative if forward < backward else 3 - negative
                strength[row, column] = 1 - better
