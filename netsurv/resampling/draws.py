"""Seeds, folds and permutations.

All draws follow the samples' names and never their outcomes or their order, and each has
its own stream, so neither the number of workers nor the backend changes a result.
"""

from enum import IntEnum
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError

RandomState = int | np.random.RandomState | np.random.Generator | None


class Stream(IntEnum):
    """What a draw is for. The numbers are part of what a seed means: never change one."""

    OUTER_FOLDS = 0
    INNER_FOLDS = 1
    PERMUTATIONS = 2
    SIMULATION = 3
    REPLICATES = 4
    BOOTSTRAP = 5
    REWIRING = 6
    RANDOM_GENES = 7
    HALF_SAMPLES = 8
    REPEATS = 9


def resolve_seed(random_state: RandomState) -> int:
    """A whole number as it is, or one drawn from a generator."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random).randint(2**31))
    return whole_number("random_state", random_state, 0)


def whole_number(name: str, value: Any, lowest: int, highest: float = np.inf) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not lowest <= int(value) <= highest
    ):
        bounds = f"from {lowest} to {highest:,}" if highest < np.inf else f"of at least {lowest}"
        raise InputError(f"{name} must be a whole number {bounds}, not {value!r}.")
    return int(value)


def generator(seed: int, stream: Stream) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream,)))


def name_order(samples: pd.Index) -> NDArray[np.intp]:
    names = samples if samples.dtype.kind in "iuf" else samples.astype(str)
    return np.argsort(names.to_numpy(), kind="stable")


def draw_folds(samples: pd.Index, folds: int, seed: int, stream: Stream) -> NDArray[np.intp]:
    """Each sample's fold, from 0; the sizes differ by at most one."""
    fold_of = np.empty(len(samples), np.intp)
    fold_of[name_order(samples)] = generator(seed, stream).permutation(len(samples)) % folds
    return fold_of


def draw_permutations(
    samples: pd.Index, count: int, seed: int, strata: NDArray[Any] | None = None
) -> NDArray[np.int32]:
    """Row 0 leaves the samples in place; each further row gives them another's outcome.

    With `strata`, a label for each sample, the other is of the same stratum.
    """
    order = name_order(samples)
    labels = np.zeros(len(order)) if strata is None else np.asarray(strata)[order]
    groups = [order[labels == label] for label in pd.unique(labels)]
    draws = generator(seed, Stream.PERMUTATIONS)
    donors = np.empty((count + 1, len(samples)), np.int32)
    donors[0, order] = order
    for row in donors[1:]:
        for group in groups:
            row[group] = draws.permutation(group)
    return donors


def permutation_p_value(observed: float, null: NDArray[np.float64]) -> float:
    """One-sided: `(count + 1) / (M + 1)`, with ties up to rounding counted against the result."""
    if not len(null):
        return float("nan")
    return float((np.count_nonzero(null >= observed - 1e-9) + 1) / (len(null) + 1))
