"""Fitting any estimator on one training set, for one outcome after another."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from ..data.clinical_columns import column_names
from ..data.cohort import Cohort
from ..data.covariates import Covariates
from ..data.training import Outcome, gene_matrix, training_data
from ..errors import ConvergenceError, InputError, TooFewInClassError
from ..models.base import CoxModel
from ..models.cutoff import choose_cutoff
from ..models.fitted import clinical_argument, final_estimator, fitted_attribute, screen_arguments
from ..models.genet import Genet
from ..models.trainer import Trainer
from ..solvers.compiled import Array


class Scored(NamedTuple):
    """Every patient's score and the cut-off, both learned from the training patients."""

    scores: Array
    cutoff: float
    model: Any


class Fitter(Protocol):
    def __call__(
        self, outcome: Outcome, keep_model: bool, covariates: Covariates | None = None
    ) -> Scored:
        """Learn from `outcome`, which holds the training patients and no others.

        `covariates`, from `covariates_for`, has a row for every patient. A permutation gives
        `outcome.take(donors[training])` and `covariates.take(donors)`.
        """


def uses_clinical(model: Any) -> bool:
    """Whether it is, or ends in, a Cox model with covariates or strata."""
    cox = final_estimator(model)
    return isinstance(cox, CoxModel) and cox.uses_clinical()


def clinical_columns(model: Any) -> tuple[str, ...]:
    """The names of its covariates, then of its strata."""
    if not uses_clinical(model):
        return ()
    cox = final_estimator(model)
    names = column_names(cox.covariates, "covariates") + column_names(cox.strata, "strata")
    return tuple(dict.fromkeys(names))


def covariates_for(model: Any, cohort: Cohort) -> Covariates:
    """The cohort's columns that the model names; it may name none."""
    if not uses_clinical(model):
        return Covariates.none(len(cohort.survival))
    cox, (_, outcome) = final_estimator(model), training_data(cohort.expression, cohort.survival)
    return Covariates.read(cohort.clinical, cox.covariates, cox.strata, outcome)


def check_outcome(model: Any, cohort: Cohort) -> None:
    """Let the model refuse a whole cohort, since a fold that it cannot learn from is no error."""
    if check := fitted_attribute(model, "check_outcome"):
        outcome = training_data(cohort.expression, cohort.survival)[1]
        check(outcome)
        if _groups_patients(model):
            final_estimator(model).clinical_groups(cohort.clinical, outcome)


def _groups_patients(model: Any) -> bool:
    """Whether it learns from a clinical column that its score does not include."""
    return isinstance(last := final_estimator(model), Genet) and last.group is not None


def fitted_on_all(model: Any, cohort: Cohort) -> Any:
    """A copy fitted on the whole cohort, with its clinical table if the model names a column."""
    needs_table = uses_clinical(model) or _groups_patients(model)
    clinical = {clinical_argument(model): cohort.clinical} if needs_table else {}
    screens = _for_screens(model, covariates_for(model, cohort))
    return clone(model, safe=False).fit(cohort.expression, cohort.survival, **clinical, **screens)


def _for_screens(model: Any, covariates: Covariates) -> dict[str, Covariates]:
    return dict.fromkeys(screen_arguments(model) if uses_clinical(model) else (), covariates)


def fitter_for(
    model: Any, expression: pd.DataFrame, training: Array, clinical: pd.DataFrame | None = None
) -> Fitter:
    """`clinical` starts with the same rows as `expression`, and has all the training patients."""
    if shares_work(model):
        # A copy draws from a generator in `random_state`, so every process gets the same folds.
        return _SharedWork(model, clone(model).trainer(gene_matrix(expression), training))
    values = expression.to_numpy(float)
    if (gaps := np.isnan(values)).any() and not _handles_gaps(model):
        means = expression.iloc[training].mean().fillna(0.0).to_numpy()
        expression = pd.DataFrame(
            np.where(gaps, means, values), expression.index, expression.columns
        )
    grouping = {}
    if clinical is not None and _groups_patients(model):
        # A group belongs with its patient's expression: a permutation moves only the outcomes.
        grouping[clinical_argument(model)] = clinical.iloc[training]
    return _Refit(model, expression, training, grouping)


def _handles_gaps(model: Any) -> bool:
    """Whether it brings its own imputer, or every step accepts missing values."""
    steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    return any(type(step).__module__.startswith("sklearn.impute") for step in steps) or all(
        isinstance(step, BaseEstimator) and get_tags(step).input_tags.allow_nan for step in steps
    )


def on_training_scale(scores: Array, learned: Array) -> Array:
    """Centred and scaled by the training scores `learned`; 0 if those are all equal."""
    return (scores - learned.mean()) / (learned.std() if np.ptp(learned) else np.inf)


def shares_work(model: Any) -> bool:
    """Whether the model's outcome-blind work can be done once. An override must be run."""
    return isinstance(model, CoxModel) and all(
        getattr(type(model), method) is getattr(CoxModel, method) for method in ("fit", "predict")
    )


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy in which every unset `random_state` is `seed`, so that runs repeat.

    Its transformers pass gene names on.
    """
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError("The model must be an object with fit and predict, such as FastCox().")
    model = clone(model, safe=False)
    settings = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in settings.items():
        if name.split("__")[-1] == "random_state" and value is None:
            model.set_params(**{name: seed})
    for part in (model, *settings.values()):
        if isinstance(part, BaseEstimator) and hasattr(part, "set_output"):
            with suppress(ValueError):  # a step that cannot name its columns still works
                part.set_output(transform="pandas")
    return model


def _needed(model: Any, covariates: Covariates | None) -> Covariates | None:
    if not uses_clinical(model):
        return None
    if covariates is None:
        raise InputError("This analysis takes no covariates or strata: give a model without them.")
    return covariates


@dataclass(frozen=True)
class _SharedWork:
    model: CoxModel
    trainer: Trainer

    def __call__(
        self, outcome: Outcome, keep_model: bool, covariates: Covariates | None = None
    ) -> Scored:
        trained = self.trainer.train(outcome, _needed(self.model, covariates))
        model = clone(self.model).adopt(self.trainer, trained) if keep_model else None
        return Scored(trained.scores, trained.cutoff, model)


@dataclass(frozen=True)
class _Refit:
    model: Any
    expression: pd.DataFrame
    training: Array
    grouping: dict[str, pd.DataFrame]

    def __call__(
        self, outcome: Outcome, keep_model: bool, covariates: Covariates | None = None
    ) -> Scored:
        covariates = _needed(self.model, covariates)

        def clinical(name: str, patients: Array) -> dict[str, Covariates]:
            return {name: covariates.take(patients)} if covariates else {}

        scores = np.zeros(len(self.expression))
        if not outcome.event.any():
            return Scored(scores, 0.0, None)
        model = clone(self.model, safe=False)
        try:
            model.fit(
                self.expression.iloc[self.training],
                outcome.structured(),
                **clinical(clinical_argument(model), self.training),
                **(_for_screens(model, covariates.take(self.training)) if covariates else {}),
                **self.grouping,
            )
        except TooFewInClassError:
            return Scored(scores, 0.0, None)
        # Apart, in case `predict` scales by the patients that it is given.
        for part in (self.training, np.setdiff1d(np.arange(len(scores)), self.training)):
            scores[part] = np.ravel(
                model.predict(self.expression.iloc[part], **clinical("clinical", part))
            )
        if not np.isfinite(scores).all():
            raise ConvergenceError(f"{type(model).__name__} gave scores that are not finite.")
        cutoff = fitted_attribute(model, "cutoff_")
        if cutoff is None:
            cutoff = choose_cutoff(scores[self.training], outcome)
        return Scored(scores, float(cutoff), model if keep_model else None)
