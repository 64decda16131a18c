"""Training on one cohort and testing on others."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args, overload

import numpy as np
import pandas as pd

from ..checks import one_of
from ..data.cohort import Cohort
from ..errors import InputError
from ..models.fitted import final_estimator
from ..models.transfer import match_scale
from ..resampling import RandomState, resolve_seed, single_threaded
from .absolute_risk import forecast
from .accuracy import measure_accuracy, outcome_of
from .beyond_covariates import effect_beyond
from .cohort_pair import CohortPair, Scaling, paired
from .external_result import ExternalValidation, ExternalValidations
from .folds import (
    check_outcome,
    clinical_columns,
    fitter_for,
    on_training_scale,
    seeded,
    uses_clinical,
)
from .groups import logrank_statistic
from .horizons import Horizons, checked_horizons
from .plan import require_events


@overload
def validate_external(
    model: Any,
    train: Cohort,
    test: Cohort,
    scaling: Scaling = ...,
    horizons: Horizons = ...,
    drop_shared: bool = ...,
    random_state: RandomState = ...,
) -> ExternalValidation: ...
@overload
def validate_external(
    model: Any,
    train: Cohort,
    test: Mapping[str, Cohort],
    scaling: Scaling = ...,
    horizons: Horizons = ...,
    drop_shared: bool = ...,
    random_state: RandomState = ...,
) -> ExternalValidations: ...
def validate_external(
    model: Any,
    train: Cohort,
    test: Cohort | Mapping[str, Cohort],
    scaling: Scaling = "cohort",
    horizons: Horizons = None,
    drop_shared: bool = False,
    random_state: RandomState = 0,
) -> ExternalValidation | ExternalValidations:
    """Fit a copy of the model to `train`, on the genes it shares with `test`, and test it there.

    The coefficients, their sign, the cut-off and the baseline survival all come from `train`.
    With covariates, which both cohorts' clinical tables must have, the test is of what the genes'
    part of the score adds to them in the test cohort.

    Parameters
    ----------
    model
        Anything with `fit` and `predict`, as for `cross_validated_km`.
    test
        A cohort, or cohorts by name; each gets its own fit, on its own shared genes.
    scaling
        "cohort" standardises each gene within the test cohort, blind to outcomes. "training"
        takes the values as they are, and is for cohorts measured and normalised alike.
    horizons
        When to judge predictions, in the training cohort's time unit; by default 1, 3 and 5 years.
    drop_shared
        Leave the training patients out of the test cohort instead of refusing it.
    random_state
        Seeds the bootstrap, and the model if it has no seed.
    """
    one_of("scaling", scaling, get_args(Scaling))
    require_events(train, "train")
    seed = resolve_seed(random_state)
    model = seeded(model, seed)
    check_outcome(model, train)
    times = None if horizons is None else checked_horizons(horizons)
    if not isinstance(test, Mapping):
        return _validate(
            model, paired(model, train, test, scaling, times, drop_shared), scaling, seed
        )
    if not test:
        raise InputError("test names no cohort: give a Cohort, or a dict of them by name.")
    pairs, results = {}, {}
    for name, cohort in test.items():
        with naming_input(name):
            pairs[name] = paired(model, train, cohort, scaling, times, drop_shared)
    for name, pair in pairs.items():
        with naming_input(name):
            results[name] = _validate(model, pair, scaling, seed)
    return ExternalValidations(results)


@contextmanager
def naming_input(name: str) -> Iterator[None]:
    """Say which of several inputs a refusal is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _validate(model: Any, pair: CohortPair, scaling: Scaling, seed: int) -> ExternalValidation:
    train, test, ours, theirs, training_times, test_times = pair
    known, learned_from = outcome_of(test.survival), outcome_of(train.survival)
    values = test.expression[train.expression.columns]
    if scaling == "cohort":
        values = match_scale(values, train.expression.mean(), train.expression.std())
    n = len(train.survival)
    with single_threaded():
        both = pd.concat([train.expression, values])
        fitter = fitter_for(model, both, np.arange(n), train.clinical)
        fit = fitter(learned_from, keep_model=True, covariates=ours.followed_by(theirs))
    learned, new = fit.scores[:n], fit.scores[n:]
    high = new > fit.cutoff
    patients = pd.DataFrame(
        {"score": on_training_scale(new, learned), "risk_group": np.where(high, "high", "low")},
        test.survival.index,
    )
    if theirs.strata is not None:
        patients["stratum"] = theirs.strata
    statistic, adjusted_ratio = logrank_statistic(known, high, theirs.stratum), None
    # Genes could stand in for a covariate that a patient lacks, and be credited with its effect.
    complete = theirs.complete
    tested = known.take(complete), theirs.take(complete)
    if uses_clinical(model):
        adjusted_ratio = effect_beyond(1.0 * high[complete], *tested).hazard_ratio
    if theirs.columns:
        from_genes = new - final_estimator(fit.model).covariate_scores(theirs)
        statistic = effect_beyond(from_genes[complete], *tested).z
    predicted = None
    if training_times is not None:
        predicted = forecast(fit.model, learned, learned_from, new, training_times, (ours, theirs))
    return ExternalValidation(
        name=type(final_estimator(model)).__name__,
        statistic=statistic,
        patients=patients,
        accuracy=measure_accuracy(
            test.survival, patients, test.time_unit, test_times, predicted, seed
        ),
        model=fit.model,
        cutoff=float(on_training_scale(np.array(fit.cutoff), learned)),
        train=train,
        test=test,
        covariates=theirs,
        adjusted_for=clinical_columns(model),
        adjusted_hazard_ratio=adjusted_ratio,
    )
