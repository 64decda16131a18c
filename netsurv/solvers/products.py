"""Products of chosen design rows with a vector, four rows at a time.

They accumulate in the vector's precision. A last, short group repeats its final row.
"""

import numpy as np

from .compiled import Array, inner
from .four_rows import add_four, dot_four


@inner
def dot_rows(values: Array, rows: Array, start: int, stop: int, vector: Array, out: Array) -> None:
    """`out[k] = values[rows[k]] @ vector` for k from start to stop."""
    for first in range(start, stop, 4):
        a, b, c, d = _group(first, stop)
        chosen = rows[a], rows[b], rows[c], rows[d]
        out[a], out[b], out[c], out[d] = dot_four(values, chosen, vector)


@inner
def dot_all(values: Array, vector: Array, out: Array) -> None:
    """`out = values @ vector`."""
    for first in range(0, out.size, 4):
        a, b, c, d = _group(first, out.size)
        out[a], out[b], out[c], out[d] = dot_four(values, (a, b, c, d), vector)


@inner
def add_rows(values: Array, rows: Array, start: int, stop: int, times: Array, out: Array) -> None:
    """`out += times[k] * values[rows[k]]` for k from start to stop."""
    for first in range(start, stop, 4):
        a, b, c, d = _group(first, stop)
        factors = (
            times[a],
            times[b] if b > a else 0.0,
            times[c] if c > b else 0.0,
            times[d] if d > c else 0.0,
        )
        add_four(values, (rows[a], rows[b], rows[c], rows[d]), out, factors)


@inner
def _group(first: int, stop: int) -> tuple[np.uint64, ...]:
    """Unsigned, so that indexing need not look for negative positions."""
    last = stop - 1
    return (
        np.uint64(first),
        np.uint64(min(first + 1, last)),
        np.uint64(min(first + 2, last)),
        np.uint64(min(first + 3, last)),
    )


@inner
def fill(out: Array, value: float) -> None:
    for i in range(out.size):
        out[i] = value
