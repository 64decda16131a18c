"""A fitted model's score as one coefficient for each raw gene."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..errors import InputError
from ..solvers.compiled import Array
from .base import CoxModel
from .fitted import final_estimator

_PROBE_CELLS = 5_000_000
_ROUNDING = 1e-12
_AGREEMENT = 1e-8


def linear_form(model: Any, cohort: Cohort) -> tuple[pd.DataFrame, Array]:
    """The `coef`, `centre` and `spread` of each gene in use, strongest first; and their scores.

    The result is checked against the model's own score for every patient of the cohort.
    """
    cox = final_estimator(model)
    if not isinstance(cox, CoxModel) or not hasattr(cox, "coef_"):
        raise InputError(
            "A signature needs a fitted NetCox, AdaLnet, FastCox, AutoCox, BestPair or hybrid "
            "model, or a pipeline ending in one: call fit on the cohort first."
        )
    expression = cohort.expression
    covariates = cox.coding_.read(cohort.clinical) if cox.coding_.terms else None

    def gene_scores(patients: pd.DataFrame) -> Array:
        if covariates is None:
            return np.asarray(model.predict(patients), float)
        alike = covariates.take(np.zeros(len(patients), int))
        scores: Array = np.asarray(model.predict(patients, clinical=alike), float)
        return scores - cox.covariate_scores(alike)

    scores = gene_scores(expression)

    def in_use(coef: pd.Series) -> pd.DataFrame:
        used = expression.loc[:, coef.to_numpy() != 0]
        return pd.DataFrame(
            {"coef": coef[used.columns], "centre": used.mean(), "spread": used.std()}
        )

    def reproduces(genes: pd.DataFrame) -> bool:
        deviations = (expression[genes.index] - genes["centre"]).fillna(0.0)
        error = np.abs(deviations.to_numpy() @ genes["coef"].to_numpy() - scores).max()
        return bool(error <= _AGREEMENT * np.abs(scores).max())

    genes = in_use(cox.coef_.reindex(expression.columns, fill_value=0.0))
    if model is not cox and not reproduces(genes):
        genes = in_use(_probed(gene_scores, expression.mean(), expression.std()))
    if not reproduces(genes):
        raise InputError(
            "The model's score is not a weighted sum of this cohort's centred genes: give the "
            "cohort that it was fitted on, and apply steps such as logarithms before building it."
        )
    sizes = (genes["coef"] * genes["spread"]).abs()
    strongest = sizes[sizes > _ROUNDING * sizes.max()].sort_values(ascending=False, kind="stable")
    return genes.loc[strongest.index].rename_axis("gene"), scores


def _probed(
    score: Callable[[pd.DataFrame], Array], centre: pd.Series, spread: pd.Series
) -> pd.Series:
    """How the average patient's score moves with each gene alone."""
    coef, steps = np.zeros(len(centre)), spread.to_numpy()
    varying, size = np.flatnonzero(steps > 0), 1 + _PROBE_CELLS // len(centre)
    for start in range(0, len(varying), size):
        moved = varying[start : start + size]
        patients = np.tile(centre.to_numpy(), (len(moved) + 1, 1))
        patients[np.arange(len(moved)), moved] += steps[moved]
        scores = score(pd.DataFrame(patients, columns=centre.index))
        coef[moved] = (scores[:-1] - scores[-1]) / steps[moved]
    return pd.Series(coef, centre.index)
