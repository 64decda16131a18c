"""A training and a test cohort made comparable, or refused, before anything is fitted."""

from copy import copy
from typing import Any, Literal, NamedTuple

import numpy as np

from ..data.audit import Audit, Note, naming
from ..data.cohort import Cohort
from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates, stratum_labels
from ..errors import InputError, examples
from ..models.fitted import final_estimator
from ..models.transfer import standardise
from ..solvers.compiled import Array
from .accuracy import outcome_of
from .folds import covariates_for, uses_clinical
from .horizons import convert, usual_horizons
from .overlap import shared_patients
from .plan import MIN_EVENTS, require_events

Scaling = Literal["cohort", "training"]
_UNSEEN_SHARE = 0.2  # of test patients with a level that training lacks; more is another spelling


class CohortPair(NamedTuple):
    """`train` has only the genes that both measured, and `test` none of its patients."""

    train: Cohort
    test: Cohort
    training_covariates: Covariates
    test_covariates: Covariates
    training_horizons: Array | None  # None unless both time units are known
    test_horizons: Array


def paired(
    model: Any,
    train: Cohort,
    test: Cohort,
    scaling: Scaling,
    horizons: Array | None,
    drop_shared: bool,
) -> CohortPair:
    require_events(test, "test")
    test = _without_training_patients(train, test, drop_shared)
    train = _on_shared_genes(train, test, scaling)
    test_times, training_times = _horizons(horizons, train, test)
    ours = covariates_for(model, train)
    test, theirs = _test_covariates(model, ours, test)
    return CohortPair(train, test, ours, theirs, training_times, test_times)


def _test_covariates(model: Any, training: Covariates, test: Cohort) -> tuple[Cohort, Covariates]:
    """The cohort, cautioning about values that the model cannot use, and its columns."""
    if not uses_clinical(model):
        return test, Covariates.none(len(test.survival))
    coding = CovariateCoding.of(training)
    try:
        read = coding.read(test.clinical)
        notes = coding.check(read, _UNSEEN_SHARE)
        strata = stratum_labels(test.clinical, final_estimator(model).strata)
    except InputError as error:
        raise InputError(f"In the test cohort: {error}") from error
    complete = read.complete
    if (events := int(test.survival["event"][complete].sum())) < MIN_EVENTS:
        raise InputError(
            f"The test patients who have all of {examples(read.columns, 12)} have {events} events, "
            f"and the test needs {MIN_EVENTS}: leave out the covariate that they lack."
        )
    if not complete.all():
        notes.append(
            f"{np.count_nonzero(~complete):,} of {read.size:,} patients lack a covariate: they are "
            "scored, but left out of the p-value and the hazard ratio."
        )
    noted = copy(test)
    noted.audit = Audit((*test.audit.notes, *(Note("Caution", note.rstrip(".")) for note in notes)))
    return noted, Covariates(read.columns, strata, read.size)


def _without_training_patients(train: Cohort, test: Cohort, drop: bool) -> Cohort:
    shared = shared_patients(train, test)
    if shared.empty:
        return test
    # Profiles find only some shared patients, so many finds mean that others would remain.
    by_profile = (shared["evidence"] == "profile").sum()
    separable = len(shared) < len(test.survival) and by_profile <= len(test.survival) / 10
    if not (drop and separable):
        pairs = shared["test"] + " = " + shared["train"]
        fix = (
            "remove them, or set drop_shared to leave them out of the test"
            if separable
            else "test on another cohort"
        )
        raise InputError(
            f"The training and test cohorts share patients: {len(shared):,} of "
            f"{len(test.survival):,}, by {' or '.join(shared['evidence'].unique())} "
            f"({examples(pairs)}); {fix}."
        )
    rest = copy(test)
    rest.expression, rest.survival, rest.clinical = (
        table.drop(shared["test"]) for table in (test.expression, test.survival, test.clinical)
    )
    dropped = naming("Caution", "patients of the training cohort were left out", shared["test"])
    rest.audit = Audit((*test.audit.notes, *dropped))
    require_events(rest, "test")
    return rest


def _on_shared_genes(train: Cohort, test: Cohort, scaling: Scaling) -> Cohort:
    ours, theirs = train.expression.columns, test.expression.columns
    genes = ours[ours.isin(theirs)]
    if scaling == "cohort":
        genes = genes[standardise(test.expression, genes).notna().any().to_numpy()]
    if genes.empty:
        raise InputError(
            f"The cohorts share no measured gene: training has {examples(ours)}, and the test "
            f"cohort {examples(theirs)}. Name the genes alike in both."
        )
    smaller = copy(train)
    smaller.expression = train.expression[genes]
    return smaller


def _horizons(given: Array | None, train: Cohort, test: Cohort) -> tuple[Array, Array | None]:
    """In the test cohort's time unit, and in the training cohort's if both units are known."""
    usual = usual_horizons(outcome_of(test.survival), test.time_unit)
    if train.time_unit is None or test.time_unit is None:
        if given is not None:
            raise InputError(
                "Horizons carry over only if both cohorts' time units are known: set time_unit "
                "for each, or leave horizons out."
            )
        return usual, None
    if given is None:
        return usual, convert(usual, test.time_unit, train.time_unit)
    return convert(given, train.time_unit, test.time_unit), given
