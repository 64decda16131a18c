"""Patients' clinical covariates and strata."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..solvers.compiled import Array
from ..solvers.likelihood import NO_STRATA
from .clinical_columns import (
    MISSING,
    Names,
    as_covariate,
    as_levels,
    column_names,
    column_of,
    refuse_outcome,
)
from .training import Outcome


@dataclass(frozen=True, eq=False)
class Covariates:
    """Patients' covariates and strata, read once so that folds and permutations only take rows.

    `columns` holds floats with NaN, or levels as text. `strata` is each patient's label, if any.
    """

    columns: Mapping[str, Array]
    strata: Array | None
    size: int

    @classmethod
    def read(
        cls,
        clinical: pd.DataFrame,
        names: Names,
        strata: Names = None,
        outcome: Outcome | None = None,
    ) -> Covariates:
        """From the named columns. Given the `outcome`, a column that repeats it is refused."""
        columns = {}
        for name in column_names(names, "covariates"):
            column = column_of(clinical, name)
            columns[name] = as_covariate(column)
            refuse_outcome(column, columns[name], outcome)
        for name in column_names(strata, "strata"):
            column = column_of(clinical, name)
            refuse_outcome(column, as_levels(column), outcome)
        labels = stratum_labels(clinical, strata)
        if labels is not None:
            sizes = np.unique(labels, return_counts=True)[1]
            if 2 * (alone := np.count_nonzero(sizes == 1)) > len(labels):
                raise InputError(
                    f"The strata leave {alone:,} of {len(labels):,} patients alone in theirs, with "
                    "nobody to be compared with: stratify by a column with a few levels."
                )
        return cls(columns, labels, len(clinical))

    @classmethod
    def none(cls, size: int) -> Covariates:
        return cls({}, None, size)

    def take(self, patients: Array) -> Covariates:
        columns = {name: values[patients] for name, values in self.columns.items()}
        strata = None if self.strata is None else self.strata[patients]
        return Covariates(columns, strata, len(np.arange(self.size)[patients]))

    def followed_by(self, others: Covariates) -> Covariates:
        columns = {name: np.append(x, others.columns[name]) for name, x in self.columns.items()}
        strata = None
        if self.strata is not None and others.strata is not None:
            strata = np.append(self.strata, others.strata)
        return Covariates(columns, strata, self.size + others.size)

    @property
    def complete(self) -> Array:
        """Which patients have every covariate."""
        lacking = np.zeros(self.size, bool)
        for values in self.columns.values():
            lacking |= missing_in(values)
        return ~lacking

    @property
    def stratum(self) -> Array:
        """The strata as the solver takes them: numbered, or empty if there are none."""
        return NO_STRATA if self.strata is None else np.unique(self.strata, return_inverse=True)[1]

    @property
    def groups(self) -> Array:
        """Each patient's stratum as a number from 0; all 0 without strata."""
        return np.zeros(self.size, np.intp) if self.strata is None else self.stratum


def missing_in(values: Array) -> Array:
    """Where a column of `Covariates` has no value."""
    return np.isnan(values) if values.dtype.kind == "f" else np.equal(values, MISSING)


def stratum_labels(clinical: pd.DataFrame, strata: Names) -> Array | None:
    """Each patient's stratum in lower case. A missing value is a level of its own."""
    levels = [as_levels(column_of(clinical, name)) for name in column_names(strata, "strata")]
    labels = [" / ".join(parts).casefold() for parts in zip(*levels, strict=True)]
    return np.array(labels, str) if levels else None


def stratum_codes(clinical: pd.DataFrame, strata: Names) -> Array:
    """Each patient's stratum as a number from 0; all 0 without strata."""
    return Covariates.read(clinical, None, strata).groups
