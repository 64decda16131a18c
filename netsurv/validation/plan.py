"""The folds and permutations of a cross-validated test, drawn without looking at outcomes."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from ..data.cohort import Cohort
from ..data.training import Outcome, training_data
from ..errors import InputError
from ..resampling import (
    RandomState,
    Stream,
    draw_folds,
    draw_permutations,
    resolve_seed,
    whole_number,
)
from ..solvers.compiled import Array

MIN_EVENTS = 5
MAX_PERMUTATIONS = 100_000


@dataclass(frozen=True)
class Plan:
    """The same for every test of one cohort with one seed."""

    samples: pd.Index
    outcome: Outcome
    seed: int
    folds: int
    fold_of: Array
    permutations: int

    @classmethod
    def of(cls, cohort: Cohort, folds: int, permutations: int, random_state: RandomState) -> Self:
        require_events(cohort, "cohort")
        matrix, outcome = training_data(cohort.expression, cohort.survival)
        folds = whole_number("folds", folds, 2, len(matrix.samples))
        permutations = whole_number("permutations", permutations, 0, MAX_PERMUTATIONS)
        seed = resolve_seed(random_state)
        fold_of = draw_folds(matrix.samples, folds, seed, Stream.OUTER_FOLDS)
        return cls(matrix.samples, outcome, seed, folds, fold_of, permutations)

    @property
    def fits(self) -> int:
        return self.folds * (1 + self.permutations)

    def donors(self, groups: Array) -> Array:
        """Whose outcome each patient gets: their own, then a row a permutation within `groups`."""
        return draw_permutations(self.samples, self.permutations, self.seed, groups)


def require_events(cohort: Cohort, role: str) -> None:
    if not isinstance(cohort, Cohort):
        raise InputError(
            f"{role} must be a Cohort: see read_cohort or Cohort(expression, survival)."
        )
    if (events := int(cohort.survival["event"].sum())) < MIN_EVENTS:
        raise InputError(f"Validation needs at least {MIN_EVENTS} events; {role} has {events}.")
