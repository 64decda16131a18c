"""What a score says in a cohort once that cohort's own covariates and strata are allowed for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates
from ..data.training import Outcome
from ..solvers.compiled import Array
from ..solvers.covariates import adjusted_for
from ..solvers.likelihood import Survival, risk_sets
from ..verdict import in_words

NO_GENES = "Nothing was found: no gene was selected, so the risk groups are clinical alone."


class Effect(NamedTuple):
    """`z` is the signed root of the likelihood ratio; the rest is NaN where it is not estimable."""

    z: float
    hazard_ratio: tuple[float, float, float]  # per unit, with its 95% Wald interval


def effect_beyond(values: Array, outcome: Outcome, covariates: Covariates) -> Effect:
    """Of one more term in the Cox model of the covariates, all of them fitted in these patients."""
    name = "+" + "".join(covariates.columns)  # unlike any of theirs
    both = Covariates({**covariates.columns, name: values}, covariates.strata, covariates.size)
    coding, nothing = CovariateCoding.of(both), (np.nan, np.nan, np.nan)
    if name not in coding.names:
        return Effect(0.0, nothing)
    terms, survival = coding.standardised(both), outcome.ordered("efron", covariates.stratum)
    everyone = np.empty((0, len(terms)), bool)
    full, coef = adjusted_for(terms, survival, everyone)
    likelihood, information = _expansion(terms, coef, survival)
    without = np.append(adjusted_for(terms[:, :-1], survival, everyone)[1], 0.0)
    gain = likelihood - _expansion(terms, without, survival)[0]
    z = float(np.sign(coef[-1]) * np.sqrt(2 * max(gain, 0.0)))
    prior = full.covariates.prior[0]
    if prior[-1]:
        return Effect(z, nothing)
    error = np.sqrt(np.linalg.pinv(information + len(terms) * np.diag(prior))[-1, -1])
    ratio, lower, upper = np.exp(
        (coef[-1] + norm.ppf([0.5, 0.025, 0.975]) * error) / coding.spread[-1]
    )
    return Effect(z, (float(ratio), float(lower), float(upper)))


def _expansion(terms: Array, coef: Array, survival: Survival) -> tuple[float, Array]:
    """The log partial likelihood at `coef`, and its information."""
    risks = risk_sets(survival, np.ones(len(terms), bool))
    ordered = np.ascontiguousarray(terms[risks.order])
    eta = ordered @ coef
    hazard = np.exp(eta - eta.max())

    def over_risk_sets(values: Array) -> Array:
        parts = np.split(hazard[:, None] * values, risks.bounds[1:-1])
        running = np.vstack([0 * values[:1], *(part.cumsum(axis=0) for part in parts)])
        share = risks.tie_share[:, None]
        sums: Array = (1 - share) * running[risks.tie_stop] + share * running[risks.tie_start]
        return sums

    total = over_risk_sets(np.ones((len(terms), 1)))
    means = over_risk_sets(ordered) / total
    squares = [(over_risk_sets(ordered * x[:, None]) / total).sum(axis=0) for x in ordered.T]
    likelihood = (eta[risks.position] - eta.max()).sum() - np.log(total).sum()
    return float(likelihood), np.array(squares) - means.T @ means


def beyond(outcome: str, columns: Sequence[str]) -> str:
    """'survival beyond age and stage', for a verdict."""
    return f"{outcome} beyond {in_words(columns)}" if columns else outcome
