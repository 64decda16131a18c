"""Putting raw counts and intensities on a log scale, one patient at a time."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ..checks import one_of
from .audit import Note, counting

Matrix = NDArray[np.float64]
Transform = Literal["auto", "none", "log2", "log2cpm"]

_ABOVE_ANY_LOGARITHM = 30  # 2**30 is beyond every assay
_ABOVE_ANY_CT = 50  # PCR cycles are logarithms too
_ABOVE_ANY_RESCALING = 10_000
WHOLE_LIBRARY = 1000  # with fewer genes, their total says little about sequencing depth
_FORMULAS = {
    "none": "used as given",
    "log2": "transformed to log2(x + 1)",
    "log2cpm": "transformed to log2(counts per million + 1)",
}


def log_scale(values: Matrix, transform: str = "auto") -> tuple[Matrix, str, list[Note]]:
    """The samples x genes values on a log scale, the transform applied, and a note of it."""
    one_of("transform", transform, get_args(Transform))
    applied, reason = evident_transform(values) if transform == "auto" else (transform, "as asked")
    notes = [Note("Values", f"{_FORMULAS[applied]}, {reason}")]
    if applied == "none":
        return values, applied, notes
    notes += counting("Values", "below 0 were raised to 0 first", np.count_nonzero(values < 0))
    logged = np.maximum(values, 0)
    if applied == "log2cpm":
        logged *= 1e6 / np.maximum(np.nansum(logged, axis=1, keepdims=True), 1)
    logged += 1
    return np.log2(logged, out=logged), applied, notes


def evident_transform(values: Matrix) -> tuple[str, str]:
    """The transform that samples x genes values call for, and why."""
    genes = values.shape[1]
    highest = np.fmax.reduce(values, axis=0, initial=0)
    large = np.count_nonzero(highest > _ABOVE_ANY_LOGARITHM)
    is_raw = (
        highest.max(initial=0) > _ABOVE_ANY_CT
        # A few large columns among logarithms are stray measurements, such as CA125.
        and large >= max(min(5, genes / 2), 0.002 * genes)
        # Z-scores can have huge outliers, but about half of them are negative.
        and np.count_nonzero(values < 0) < 0.4 * np.count_nonzero(~np.isnan(values))
        and not _are_rescaled_logarithms(values, highest.max())
    )
    if not is_raw:
        return "none", "since they do not look like raw counts or intensities"
    reason = f"since they reach {highest.max():,.0f}"
    if values.shape[1] >= WHOLE_LIBRARY and _are_counts(values):
        return "log2cpm", f"{reason} and all are whole numbers (set transform to overrule)"
    return "log2", f"{reason} (set transform to overrule)"


def _are_rescaled_logarithms(values: Matrix, highest: float) -> bool:
    """Raw values have a long upper tail, which no change of unit gives to logarithms."""
    if highest >= _ABOVE_ANY_RESCALING or _are_counts(values):
        return False
    mean = np.sum(values, where=~np.isnan(values)) / np.count_nonzero(~np.isnan(values))
    return bool(highest - mean < 2 * (mean - np.nanmin(values)))


def _are_counts(values: Matrix) -> bool:
    return not any(((row < 0) | (row > np.floor(row))).any() for row in values)
