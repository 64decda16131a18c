"""A validated model refitted, fold by fold, at penalties around the tuned one."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ..data.cohort import Cohort
from ..data.training import training_data
from ..errors import ConvergenceError
from ..models.fitted import final_estimator
from ..resampling import single_threaded
from ..solvers.compiled import Array
from ..validation.folds import covariates_for
from ..validation.result import CrossValidatedKM


class FoldFit(NamedTuple):
    """What one training set learned at one penalty."""

    coef: pd.Series  # the non-zero log hazard ratios, per unit
    selected: list[Any]
    standardised_coef: pd.Series
    scores: Array  # of all patients


@dataclass(frozen=True)
class PenaltyPath:
    """`fits` maps a multiple of each fold's tuned penalty to one fit for each fold."""

    fold_of: Array
    fits: dict[float, tuple[FoldFit, ...]]

    def genes(self, multiple: float) -> pd.DataFrame:
        """As in a report: the `folds` that chose each gene and its mean `coef`, steadiest first."""
        fits = self.fits[multiple]
        chosen = pd.Series([gene for fit in fits for gene in fit.selected], dtype=object)
        folds = chosen.value_counts()
        coef = [fit.standardised_coef.reindex(folds.index, fill_value=0.0) for fit in fits]
        table = pd.DataFrame({"folds": folds, "coef": np.mean(coef, axis=0)})
        return table.sort_values(["folds", "coef"], key=abs, ascending=False)


def penalty_path(result: CrossValidatedKM, cohort: Cohort) -> PenaltyPath:
    """A multiple at which some fold has no solution is left out."""
    fold_of = result.patients["fold"].to_numpy() - 1
    with single_threaded():
        folds = [
            _fold_path(model, cohort, np.flatnonzero(fold_of != fold))
            for fold, model in enumerate(result.models)
        ]
    solved = [multiple for multiple in folds[0] if all(multiple in fold for fold in folds)]
    return PenaltyPath(fold_of, {m: tuple(fold[m] for fold in folds) for m in solved})


def _fold_path(fitted: Any, cohort: Cohort, training: Array) -> dict[float, FoldFit]:
    expression = cohort.expression
    if isinstance(fitted, Pipeline):
        expression = fitted[:-1].transform(expression)
    matrix, outcome = training_data(expression, cohort.survival)
    model = final_estimator(fitted).at_fitted_penalty()
    trainer = model.trainer(matrix, training)
    covariates, fits = covariates_for(model, cohort), {}
    for multiple in model.penalty_multiples:
        moved = replace(trainer, learner=trainer.learner.scaled(multiple))
        with suppress(ConvergenceError):
            trained = moved.train(outcome.take(training), covariates)
            model.adopt(moved, trained)
            used = trained.coef != 0
            fits[multiple] = FoldFit(
                model.coef_[used], model.genes_, model.standardised_coef_[used], trained.scores
            )
    return fits
