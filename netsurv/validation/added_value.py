"""A permutation test of whether genes predict survival beyond clinical covariates."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.clinical_columns import Names, column_names
from ..data.cohort import Cohort
from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates
from ..data.training import Outcome
from ..errors import InputError
from ..models.base import CoxModel
from ..models.fitted import final_estimator
from ..resampling import (
    RandomState,
    map_folds,
    progress_bar,
    single_threaded,
)
from ..solvers.compiled import Array
from ..solvers.covariates import adjusted_for
from ..solvers.likelihood import time_order
from ..solvers.ranks import concordance, count_pairs
from .added_result import AddedValue
from .folds import Fitter, fitter_for, on_training_scale, seeded, shares_work
from .multivariable import strata_within_folds
from .plan import Plan

_ROUNDING = 1e-9  # of a gene's largest value


def added_value(
    model: Any,
    cohort: Cohort,
    covariates: Names,
    strata: Names = None,
    folds: int = 5,
    permutations: int = 500,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> AddedValue:
    """Test whether genes improve on the named clinical columns in patients not yet seen.

    On the folds of `cross_validated_km`, the statistic is the concordance of genes and covariates
    together less that of the covariates alone, over pairs within a fold and a stratum. Each
    permutation moves outcomes and covariates together, within strata, and relearns both models.
    Beside the covariates, a gene enters as the part of it that they do not explain.

    `model` is one of netsurv's Cox models, or a pipeline that ends in one. These `covariates`
    and `strata` replace its own.
    """
    plan = Plan.of(cohort, folds, permutations, random_state)
    covariates, strata = column_names(covariates, "covariates"), column_names(strata, "strata")
    if not covariates and not strata:
        raise InputError("Name the clinical columns to add to, as in covariates=['age', 'stage'].")
    model, outcome = seeded(model, plan.seed), plan.outcome
    clinical = Covariates.read(cohort.clinical, covariates, strata, outcome)
    cox = final_estimator(model)
    if not isinstance(cox, CoxModel) or "covariates" not in cox.get_params(deep=False):
        raise InputError(
            f"{type(cox).__name__} takes no covariates: use one of netsurv's Cox models, such as "
            "NetCox(), alone or at the end of a pipeline."
        )
    cox.covariates, cox.strata = covariates, strata

    groups = strata_within_folds(cohort, strata, plan.fold_of)
    if np.isnan(concordance(*outcome, np.zeros(len(groups)), groups)):
        raise InputError("No fold has a pair of patients to compare: use fewer folds or strata.")
    donors = plan.donors(clinical.groups)
    scores = np.empty((3, len(groups)))
    name = type(cox).__name__

    def observe(fold: _Fold) -> None:
        training, held_out = fold.training, fold.held_out
        alone, both = fold.scores(donors[0])
        fitter = fitter_for(model, cohort.expression, training)
        genes = fitter(outcome.take(training), False, replace(clinical, columns={})).scores
        for row, score in zip(scores, (alone, genes, both), strict=True):
            row[held_out] = on_training_scale(score[held_out], score[training])

    prepare = partial(_prepare, model, cohort.expression, outcome, clinical, plan.fold_of)
    with single_threaded(), progress_bar(plan.fits, f"{name}, added", progress) as bar:
        found = map_folds(prepare, observe, plan.folds, donors, n_jobs, shares_work(model), bar)
    pairs = np.sum([counts for _, counts in found], axis=0)

    by_score = dict(zip(("clinical", "genes", "both"), scores, strict=True))
    patients = pd.DataFrame({"fold": plan.fold_of + 1, **by_score}, plan.samples)
    comparable = np.maximum(pairs[:, 2], 1)
    return AddedValue(
        name=name,
        covariates=tuple(covariates),
        strata=tuple(strata),
        concordance=pd.Series(
            {
                "clinical": pairs[0, 0] / comparable[0],
                "genes": concordance(*outcome, by_score["genes"], groups),
                "both": pairs[0, 1] / comparable[0],
            }
        ),
        null_statistics=((pairs[:, 1] - pairs[:, 0]) / comparable)[1:],
        patients=patients,
        cohort=cohort,
        seed=plan.seed,
    )


def _prepare(
    model: Any,
    expression: pd.DataFrame,
    outcome: Outcome,
    clinical: Covariates,
    fold_of: Array,
    fold: int,
) -> _Fold:
    training = np.flatnonzero(fold_of != fold)
    fitter = fitter_for(model, _unexplained(expression, clinical, training), training)
    return _Fold(fitter, outcome, clinical, final_estimator(model).ties, training, fold_of == fold)


def _unexplained(expression: pd.DataFrame, clinical: Covariates, training: Array) -> pd.DataFrame:
    """Expression less its regression on the covariates, learned within the training strata.

    Shuffled, the part that follows a covariate would turn into noise that the real genes do not
    have, and genes that merely mirror the covariate would beat their permutations too often.
    """
    terms = CovariateCoding.of(clinical.take(training)).standardised(clinical)
    if not terms.shape[1]:
        return expression
    values, known = expression.to_numpy(float), expression.iloc[training]
    known = known.fillna(known.mean()).fillna(0.0) if np.isnan(values).any() else known
    design = np.hstack([terms, pd.get_dummies(clinical.groups, dtype=float)])[training]
    slopes = np.linalg.pinv(design)[: terms.shape[1]] @ known.to_numpy(float)
    rest = values - terms @ slopes
    # Standardising would blow up the rounding error of a gene that is wholly explained.
    spread = np.fmax.reduce(rest[training]) - np.fmin.reduce(rest[training])
    rest[:, spread <= _ROUNDING * np.fmax.reduce(np.abs(values[training]))] = 0.0
    return pd.DataFrame(rest, expression.index, expression.columns)


@dataclass(frozen=True)
class _Fold:
    """One split. Expression stays put; a row of donors says whose outcome and covariates it has."""

    fitter: Fitter
    outcome: Outcome
    clinical: Covariates
    ties: str
    training: Array
    held_out: Array

    def scores(self, donors: Array) -> tuple[Array, Array]:
        """Everyone's score from the covariates alone, and from covariates and genes."""
        outcome, clinical = self.outcome.take(donors[self.training]), self.clinical.take(donors)
        own = clinical.take(self.training)
        coding, survival = CovariateCoding.of(own), outcome.ordered(self.ties, own.stratum)
        no_parts = np.empty((0, len(self.training)), bool)
        _, coef = adjusted_for(coding.standardised(own), survival, no_parts)
        alone = coding.scores(clinical, coef / coding.spread)
        return alone, self.fitter(outcome, False, clinical).scores

    def __call__(self, rows: Array) -> list[Array]:
        """For each row of donors: the held-out pairs that each score gets right, and all pairs."""
        groups = self.clinical.groups
        strata = [self.held_out & (groups == group) for group in np.unique(groups[self.held_out])]
        counts = np.zeros((len(rows), 3))
        with single_threaded():
            for count, donors in zip(counts, rows, strict=True):
                scores = self.scores(donors)
                for part in strata:
                    outcome = self.outcome.take(donors[part])
                    order = time_order(*outcome)
                    for column, score in enumerate(scores):
                        rank = np.unique(score[part], return_inverse=True)[1] + 1
                        concordant, comparable = count_pairs(*outcome, order, rank)
                        count[column] += concordant.sum()
                    count[2] += comparable.sum()
        return list(counts)
