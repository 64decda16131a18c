"""Cross-validated Kaplan-Meier curves with a permutation test (Iuliano 2016, Procedure 1)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..data.covariates import Covariates
from ..data.training import Outcome
from ..models.fitted import final_estimator
from ..resampling import (
    RandomState,
    map_folds,
    progress_bar,
    single_threaded,
)
from ..solvers.compiled import Array
from .folds import (
    Fitter,
    Scored,
    check_outcome,
    clinical_columns,
    covariates_for,
    fitter_for,
    on_training_scale,
    seeded,
    shares_work,
)
from .groups import logrank_statistic
from .plan import Plan
from .result import CrossValidatedKM


def cross_validated_km(
    model: Any,
    cohort: Cohort,
    folds: int = 5,
    permutations: int = 500,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> CrossValidatedKM:
    """Test whether a model separates survival in patients that it has not seen.

    Each fold's patients are called high or low risk by a model and a cut-off learned on the
    other folds. The pooled groups give a signed log-rank statistic, and the p-value compares it
    with the same statistic after each permutation of the outcomes, for which all is relearned.

    A Cox model's covariates and strata come from `cohort.clinical`. They are permuted with the
    outcomes, within strata, so the p-value is about what the genes add to them.

    `model` needs `fit(X, y)`, with a DataFrame and a scikit-survival array, and `predict(X)`,
    higher being riskier. Its `genes_` and `cutoff_` are used where they exist. By default the
    progress bar shows in a terminal or a live notebook.
    """
    plan = Plan.of(cohort, folds, permutations, random_state)
    model, outcome = seeded(model, plan.seed), plan.outcome
    check_outcome(model, cohort)
    name = type(final_estimator(model)).__name__

    covariates = covariates_for(model, cohort)
    stratum = covariates.stratum
    donors = plan.donors(covariates.groups)
    high = np.empty(donors.shape, bool)
    scores = np.zeros(len(plan.samples))
    models, cutoffs, fold_scores = [], [], []
    prepare = partial(
        _prepare, model, cohort.expression, cohort.clinical, outcome, covariates, plan.fold_of
    )
    with single_threaded(), progress_bar(plan.fits, name, progress) as bar:
        observe = partial(_Fold.observe, bar=bar)
        found = map_folds(prepare, observe, plan.folds, donors[1:], n_jobs, shares_work(model), bar)
    for fold, (observed, null) in enumerate(found):
        held_out = plan.fold_of == fold
        high[:, held_out] = [observed.scores[held_out] > observed.cutoff, *null]
        learned = observed.scores[~held_out]
        scores[held_out] = on_training_scale(observed.scores[held_out], learned)
        cutoffs.append(float(on_training_scale(np.array(observed.cutoff), learned)))
        fold_scores.append(observed.scores)
        models.append(observed.model)

    statistics = np.array(
        [logrank_statistic(outcome.take(d), h, stratum) for d, h in zip(donors, high, strict=True)]
    )
    groups = np.where(high[0], "high", "low")
    patients = pd.DataFrame(
        {"fold": plan.fold_of + 1, "score": scores, "risk_group": groups}, plan.samples
    )
    if covariates.strata is not None:
        patients["stratum"] = covariates.strata
    return CrossValidatedKM(
        name=name,
        statistic=float(statistics[0]),
        null_statistics=statistics[1:],
        patients=patients,
        survival=cohort.survival,
        time_unit=cohort.time_unit,
        models=tuple(models),
        cutoffs=tuple(cutoffs),
        fold_scores=np.array(fold_scores),
        seed=plan.seed,
        covariates=covariates,
        adjusted_for=clinical_columns(model),
    )


@dataclass(frozen=True)
class _Fold:
    fitter: Fitter
    outcome: Outcome
    covariates: Covariates
    held_out: Array

    def observe(self, bar: Any) -> Scored:
        training = np.flatnonzero(~self.held_out)
        observed = self.fitter(self.outcome.take(training), True, self.covariates)
        bar.update()
        return observed

    def __call__(self, donors: Array) -> list[Array]:
        """Which held-out patients are high risk, for each row of outcomes and covariates."""
        with single_threaded():
            fits = (
                self.fitter(
                    self.outcome.take(row[~self.held_out]), False, self.covariates.take(row)
                )
                for row in donors
            )
            return [fit.scores[self.held_out] > fit.cutoff for fit in fits]


def _prepare(
    model: Any,
    expression: pd.DataFrame,
    clinical: pd.DataFrame | None,
    outcome: Outcome,
    covariates: Covariates,
    fold_of: Array,
    fold: int,
) -> _Fold:
    fitter = fitter_for(model, expression, np.flatnonzero(fold_of != fold), clinical)
    return _Fold(fitter, outcome, covariates, fold_of == fold)
