"""How clinical columns become the terms of a Cox model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError, examples
from ..solvers.compiled import Array
from ..solvers.design import linear_scores
from .clinical_columns import (
    MISSING,
    as_levels,
    as_numbers,
    column_of,
)
from .covariates import Covariates, missing_in

_REDUNDANT = 1e-4  # of a term's spread: what strata and earlier terms must leave unexplained
_OTHER_UNIT = 20  # standard deviations from the training mean, for the median patient


class Term(NamedTuple):
    """A number, or the indicator of a `level`, with its training mean and standard deviation."""

    column: str
    level: str | None
    centre: float
    spread: float

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}: {self.level}"


@dataclass(frozen=True)
class CovariateCoding:
    """How clinical columns become terms, learned from training patients without their outcomes.

    A missing number takes the training mean, and missing values get a term of their own. `levels`
    has each categorical column's levels, first the commonest, which is the reference; it has
    `None` for a number. `notes` are sentences on what was filled in and left out.
    """

    terms: tuple[Term, ...]
    levels: Mapping[str, tuple[str, ...] | None]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, covariates: Covariates) -> CovariateCoding:
        """A term that the strata and earlier terms determine is left out."""
        offered: list[tuple[str, str | None, Array]] = []
        levels: dict[str, tuple[str, ...] | None] = {}
        notes = []
        for name, values in covariates.columns.items():
            gaps = missing_in(values)
            if values.dtype.kind == "f":
                levels[name] = None
                mean = 0.0 if gaps.all() else values[~gaps].mean()
                offered.append((name, None, np.where(gaps, mean, values)))
                offered += [(name, MISSING, 1.0 * gaps)] if gaps.any() else []
                remedy = f"they take the mean, {mean:.4g}, and a term of their own"
            else:
                labels, sizes = np.unique(values, return_counts=True)
                reference = labels[np.argmax(sizes * (labels != MISSING))]
                others = labels[labels != reference].tolist()
                levels[name] = (str(reference), *others)
                offered += [(name, level, 1.0 * (values == level)) for level in others]
                notes.append(f"The levels of {name} are compared with {reference}, the commonest.")
                remedy = "they form a level of their own"
            if gaps.any():
                notes.append(f"{gaps.sum():,} of {len(gaps):,} patients lack {name}: {remedy}.")
        if covariates.strata is not None:
            labels, sizes = np.unique(covariates.strata, return_counts=True)
            if lacking := sizes[[MISSING in label.split(" / ") for label in labels]].sum():
                notes.append(f"{lacking:,} patients lack a stratum: they form their own.")
        terms = [Term(name, level, float(x.mean()), float(x.std())) for name, level, x in offered]
        kept = _informative([x for _, _, x in offered], covariates)
        notes += [
            f"{term.name} is left out: it is constant, or follows from strata or earlier terms."
            for term, keep in zip(terms, kept, strict=True)
            if not keep
        ]
        return cls(tuple(t for t, keep in zip(terms, kept, strict=True) if keep), levels, (*notes,))

    @property
    def names(self) -> pd.Index:
        return pd.Index([term.name for term in self.terms], object, name="term")

    def apply(self, clinical: pd.DataFrame) -> pd.DataFrame:
        """Patients x terms. A level that training lacked counts as the average patient's."""
        return pd.DataFrame(self.encode(self.read(clinical)), clinical.index, self.names)

    def read(self, clinical: pd.DataFrame) -> Covariates:
        """New patients' columns, each as numbers or levels like the training patients'."""
        columns = {
            name: (as_numbers if levels is None else as_levels)(column_of(clinical, name))
            for name, levels in self.levels.items()
        }
        return Covariates(columns, None, len(clinical))

    def encode(self, covariates: Covariates) -> Array:
        """`apply`, on columns that have been read."""
        encoded = np.empty((covariates.size, len(self.terms)))
        places = {name: self._places(name, covariates) for name in self.levels if self.levels[name]}
        for k, (name, level, centre, _) in enumerate(self.terms):
            values = covariates.columns[name]
            if levels := self.levels[name]:
                place = places[name]
                encoded[:, k] = np.where(place < 0, centre, place == levels.index(level))
            else:
                gaps = np.isnan(values)
                encoded[:, k] = gaps if level else np.where(gaps, centre, values)
        return encoded

    @property
    def centre(self) -> Array:
        return np.array([term.centre for term in self.terms], float)

    @property
    def spread(self) -> Array:
        return np.array([term.spread for term in self.terms], float)

    def standardised(self, covariates: Covariates) -> Array:
        """Patients x terms, on the training means and standard deviations."""
        terms: Array = (self.encode(covariates) - self.centre) / self.spread
        return terms

    def scores(self, covariates: Covariates, coef: Array) -> Array:
        """The covariates' part of the score, given a coefficient for each unit of each term."""
        return linear_scores(self.encode(covariates), self.centre, coef)

    def check(self, covariates: Covariates, unseen_share: float = 0.0) -> list[str]:
        """Refuse new patients who are coded differently; say what will count as average."""
        notes = []
        for name, levels in self.levels.items():
            values = covariates.columns[name]
            if levels is None:
                average = np.isnan(values) & (f"{name}: {MISSING}" not in self.names)
            else:
                average = self._places(name, covariates) < 0
                if (unseen := average & (values != MISSING)).mean() > unseen_share:
                    raise InputError(
                        f"The covariate {name!r} has {examples(np.unique(values[unseen]))}, which "
                        f"no training patient had: use {examples(levels, 12)}, or an empty cell."
                    )
            if average.any():
                notes.append(
                    f"{average.sum():,} of {len(values):,} patients have no {name} that the model "
                    "knows, and count as average in it."
                )
        for name, level, centre, spread in self.terms:
            median = (
                pd.Series(covariates.columns[name]).dropna().median() if level is None else centre
            )
            if abs(median - centre) > _OTHER_UNIT * spread:
                raise InputError(
                    f"The covariate {name!r} is typically {median:.4g}, but was {centre:.4g} in "
                    "training: give it in the same unit."
                )
        return notes

    def _places(self, name: str, covariates: Covariates) -> Array:
        """Where each patient's level is among the known ones, else -1."""
        known = {level.casefold(): k for k, level in enumerate(self.levels[name] or ())}
        labels, label_of = np.unique(covariates.columns[name], return_inverse=True)
        places: Array = np.array([known.get(label.casefold(), -1) for label in labels])[label_of]
        return places


def _informative(columns: list[Array], covariates: Covariates) -> list[bool]:
    """Whether each column varies within strata in a way that those before it do not."""
    stratum = covariates.groups
    basis, kept = np.empty((0, covariates.size)), []
    for column in columns:
        rest = column - (np.bincount(stratum, column) / np.bincount(stratum))[stratum]
        rest -= (basis @ rest) @ basis
        kept.append(bool(rest.std() > max(_REDUNDANT * column.std(), 1e-12 * abs(column.mean()))))
        if kept[-1]:
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return kept
