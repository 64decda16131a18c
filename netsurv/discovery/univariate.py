"""A Cox model for each gene on its own."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates
from ..data.training import checked_design, training_data
from ..solvers.covariates import adjusted_for
from ..solvers.filters.score_test import adjusted_scores, martingale_residuals
from ..solvers.likelihood import risk_sets
from ..solvers.univariate import fit_each
from .false_discovery import false_discovery_rates


def univariate_cox(expression: Any, survival: Any, ties: str = "efron") -> pd.DataFrame:
    """By gene: `coef` and `se` on the input's scale, Wald `z`, two-sided `p`, `fdr`, `status`.

    A constant gene, or one that orders the deaths perfectly, has NaN and says why.
    """
    matrix, outcome = training_data(expression, survival)
    design = checked_design(matrix)
    coef, information = np.empty((2, len(matrix.genes)))
    risks = risk_sets(outcome.ordered(ties), np.ones(len(outcome.time), bool))
    fit_each(design, risks, coef, information)
    z = coef * np.sqrt(information)
    p, fitted = 2 * ndtr(-np.abs(z)), np.isfinite(z)
    status = np.select([fitted, design.variance == 0], ["fitted", "constant"], "not estimable")
    columns = {
        "coef": coef * design.inverse_scale,
        "se": design.inverse_scale / np.sqrt(information),
        "z": z,
        "p": p,
        "fdr": false_discovery_rates(p),
        "status": status,
    }
    return pd.DataFrame(columns, matrix.genes)


def z_beyond(expression: Any, survival: Any, covariates: Covariates) -> pd.Series:
    """By gene: the score statistic for adding it to the Cox model of the covariates and strata."""
    matrix, outcome = training_data(expression, survival)
    n, ordered = covariates.size, outcome.ordered("efron", covariates.stratum)
    terms = CovariateCoding.of(covariates).standardised(covariates)
    _, coef = adjusted_for(terms, ordered, np.empty((0, n), bool))
    residual = martingale_residuals(risk_sets(ordered, np.ones(n, bool)), terms @ coef)
    terms = np.hstack([terms, pd.get_dummies(covariates.groups, dtype=float)])
    genes = checked_design(matrix).values[:, :n].astype(float)
    return pd.Series(adjusted_scores(genes, terms, outcome.event, residual), matrix.genes, name="z")
