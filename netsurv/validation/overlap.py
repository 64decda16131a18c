"""Finding the patients whom two cohorts have in common."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from math import ceil

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation

from ..data.cohort import Cohort
from ..data.patients.barcodes import parse_barcode
from ..data.patients.samples import match_names
from ..resampling import name_order
from ..solvers.compiled import Array

_FEWEST_GENES, _MOST_GENES = 10, 1000
_FEWEST_VALUES = 5  # rows with fewer distinct values can be equal by chance
# Rare subtypes make strangers stand out, and few genes make them correlate: a match needs both.
_MATCHES = ((7.5, 0.8), (12.0, 0.5))  # standard deviations above strangers, and correlation
_CONFIRMS_NAME = 4.5
_PAIRS_AT_ONCE = 4_000_000

Pairs = set[tuple[int, int]]  # a training row and a test row


def shared_patients(train: Cohort, test: Cohort) -> pd.DataFrame:
    """The test samples that are also training patients: columns test, train and evidence.

    The evidence is the name, or a near-identical profile. Names that merely count the patients
    (1, 2, ... or P001, P002, ...) need the profiles' support.
    """
    ours, theirs = train.expression.index, test.expression.index
    genes = train.expression.columns.intersection(test.expression.columns)
    genes = train.expression[genes].var().nlargest(_MOST_GENES).index
    first, second = train.expression[genes], test.expression[genes]
    named, alike, supported = _same_names(ours, theirs), _equal_rows(first, second), set()
    if len(genes) >= _FEWEST_GENES:
        left, right = _profiles(first, second)
        spread = max(_spread(left[name_order(ours)], right), len(genes) ** -0.5)
        floor = min(max(np.tanh(stands_out * spread), least) for stands_out, least in _MATCHES)
        alike |= _correlated(left, right, floor)
        supported = {
            (i, j) for i, j in named if left[i] @ right[j] > np.tanh(_CONFIRMS_NAME * spread)
        }
    # One chance likeness among many equal numbers shows nothing.
    numbered = _counts_patients(ours) or _counts_patients(theirs)
    if numbered and 2 * len(named & (supported | alike)) <= len(named):
        named = set()
    pairs = pd.DataFrame(
        [
            (theirs[j], ours[i], "name" if (i, j) in named else "profile")
            for i, j in sorted(named | alike)
        ],
        columns=["test", "train", "evidence"],
    )
    return pairs.sort_values(["evidence", "test"]).drop_duplicates("test", ignore_index=True)


def _same_names(ours: pd.Index, theirs: pd.Index) -> Pairs:
    ours, theirs = ours.map(_patient), theirs.map(_patient)
    return _equal_keys(map(match_names(ours, theirs).get, ours), theirs)


def _equal_keys(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> Pairs:
    places = defaultdict(list)
    for j, key in enumerate(theirs):
        places[key].append(j)
    return {(i, j) for i, key in enumerate(ours) for j in places.get(key, ())}


def _patient(sample: str) -> str:
    barcode = parse_barcode(sample)
    return barcode.patient if barcode else sample


def _counts_patients(names: pd.Index) -> bool:
    parts = names.str.extract(r"^(\D*)(\d+)$")
    if parts[1].isna().any() or parts[0].nunique() > 1:
        return False
    # Twice the count leaves room for patients who were dropped.
    return bool(parts[1].astype(float).max() <= 2 * len(names))


def _equal_rows(first: pd.DataFrame, second: pd.DataFrame) -> Pairs:
    if first.empty:
        return set()
    ours, theirs = (
        pd.util.hash_pandas_object(table, index=False).tolist() for table in (first, second)
    )
    found = set(theirs)
    telling = (
        key if key in found and first.iloc[row].nunique() >= _FEWEST_VALUES else None
        for row, key in enumerate(ours)
    )
    return _equal_keys(telling, theirs)


def _spread(left: Array, right: Array) -> float:
    """Of strangers' correlations on Fisher's scale; in large cohorts, from some rows of `left`."""
    step = ceil(len(left) * len(right) / _PAIRS_AT_ONCE)
    fisher = np.arctanh(np.clip(left[::step] @ right.T, -0.9999, 0.9999))
    return float(median_abs_deviation(fisher, axis=None, scale="normal"))


def _correlated(left: Array, right: Array, floor: float) -> Pairs:
    height = max(1, _PAIRS_AT_ONCE // len(right))
    return {
        (start + i, j)
        for start in range(0, len(left), height)
        for i, j in np.argwhere(left[start : start + height] @ right.T > floor).tolist()
    }


def _profiles(first: pd.DataFrame, second: pd.DataFrame) -> tuple[Array, Array]:
    """Rows whose products are correlations: of each cohort's gene ranks, common patterns damped."""
    ranks = (table.rank() for table in (first, second))
    pooled = np.vstack([((rank - rank.mean()) / rank.std()).fillna(0.0) for rank in ranks])
    patients, genes = pooled.shape
    # Principal components, from whichever product of the table with itself is smaller.
    if patients < genes:
        squares, left = np.linalg.eigh(pooled @ pooled.T)
        components = left * np.sqrt(np.maximum(squares, 0))
    else:
        squares, right = np.linalg.eigh(pooled.T @ pooled)
        components = pooled @ right
    # The floor keeps noise, and the pattern that only two twins share, from being levelled too.
    damped = components / np.sqrt(squares / patients + max(1, 3 * genes / patients))
    damped /= np.maximum(np.linalg.norm(damped, axis=1, keepdims=True), 1e-9)
    return damped[: len(first)], damped[len(first) :]
