"""Survival probabilities from any model's scores, learned on training patients alone."""

from typing import Any, NamedTuple

import numpy as np

from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates
from ..data.training import Outcome
from ..models.baseline import breslow_baseline, stratified_survival, stratum_baselines
from ..models.fitted import final_estimator
from ..solvers.compiled import Array
from ..solvers.covariates import adjusted_for
from .folds import shares_work, uses_clinical


class Forecast(NamedTuple):
    """Survival, patients x horizons; NaN beyond the training follow-up."""

    with_genes: Array
    without_genes: Array


def forecast(
    model: Any,
    learned: Array,
    outcome: Outcome,
    new: Array,
    horizons: Array,
    clinical: tuple[Covariates, Covariates] | None = None,
) -> Forecast:
    """For the scores `new`, from the training patients' scores `learned` and their outcomes.

    netsurv's Cox models give log hazard ratios. Any other score is first multiplied by its Cox
    coefficient in the training patients, which may not be negative. `clinical` has the training
    and the new patients' covariates and strata, which the forecast without genes also uses.
    """
    known, fresh = clinical or (Covariates.none(len(learned)), Covariates.none(len(new)))
    learned, new = learned - learned.mean(), new - learned.mean()
    is_cox = shares_work(final_estimator(model)) or uses_clinical(model)
    slope = 1.0 if is_cox else _slope(learned, outcome)

    def survival(ours: Array, theirs: Array) -> Array:
        if known.strata is None or fresh.strata is None:
            return breslow_baseline(ours, outcome).survival(theirs, horizons)
        baselines = stratum_baselines(ours, outcome, known.strata)
        return stratified_survival(baselines, fresh.strata, theirs, horizons)

    coding = CovariateCoding.of(known)
    terms, ordered = coding.standardised(known), outcome.ordered("efron", known.stratum)
    _, coef = adjusted_for(terms, ordered, np.empty((0, known.size), bool))
    return Forecast(
        survival(slope * learned, slope * new),
        survival(terms @ coef, coding.standardised(fresh) @ coef),
    )


def _slope(scores: Array, outcome: Outcome) -> float:
    if not np.ptp(scores):
        return 0.0
    standard = (scores - scores.mean()) / scores.std()
    # Breslow's ties, as in the baseline. A prior holds scores that order the deaths perfectly.
    no_folds = np.empty((0, len(scores)), bool)
    _, (coef,) = adjusted_for(standard[:, None], outcome.ordered("breslow"), no_folds)
    return float(max(coef, 0.0) / scores.std())
