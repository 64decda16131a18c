"""High and low risk, from survival at a horizon."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...checks import number_below
from ...data.training import GeneMatrix, Outcome, training_data
from ...errors import TooFewInClassError
from ...resampling import name_order
from ...solvers.compiled import Array

MIN_CLASS = 5


class Classified(NamedTuple):
    """The patients whose class is known, in the order of their names."""

    expression: pd.DataFrame
    high: Array


def risk_classes(survival: Any, horizon: float) -> pd.Series:
    """By patient: "high" for an event by `horizon`, "low" if followed that long without one.

    A patient censored earlier is missing. `horizon` is in the unit of the survival times.
    """
    samples = survival.index if isinstance(survival, pd.DataFrame) else range(np.size(survival))
    matrix, outcome = training_data(pd.DataFrame(index=samples), survival)
    high, low = _sides(outcome, horizon)
    classes = pd.Series("high", matrix.samples, name="risk_class")
    return classes.mask(low, "low").where(high | low)


def require_classes(outcome: Outcome, horizon: float) -> tuple[Array, Array]:
    """Who is high risk and who is low, if there are enough of each to learn from."""
    high, low = _sides(outcome, horizon)
    if min(high.sum(), low.sum()) < MIN_CLASS:
        raise TooFewInClassError(
            f"The horizon {float(horizon):g} leaves {high.sum():,} high-risk and {low.sum():,} "
            f"low-risk patients, and each class needs {MIN_CLASS}: give it in the cohort's time "
            f"unit, in which the median event is at {np.median(outcome.time[outcome.event]):g} "
            f"and follow-up ends at {outcome.time.max():g}."
        )
    return high, low


def classified(matrix: GeneMatrix, outcome: Outcome, horizon: float) -> Classified:
    high, low = require_classes(outcome, horizon)
    order = name_order(matrix.samples)
    rows = order[(high | low)[order]]
    return Classified(pd.DataFrame(matrix.values[rows], columns=matrix.genes), high[rows])


def _sides(outcome: Outcome, horizon: float) -> tuple[Array, Array]:
    horizon = number_below("horizon", horizon, np.inf, positive=True)
    high = outcome.event & (outcome.time <= horizon)
    return high, ~high & (outcome.time >= horizon)
