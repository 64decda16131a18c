"""Sensitivity and specificity of risk groups at fixed times, under censoring."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from lifelines.utils import survival_table_from_events
from scipy.special import expit, logit
from scipy.stats import norm

from ...data.cohort import Cohort
from ...errors import InputError
from ...markup import paragraph_html, table_html, table_text
from ...solvers.compiled import Array
from ..accuracy import outcome_of
from ..horizons import Horizons, checked_horizons, convert, horizon_label, why_not_estimable
from ..observed import all_or_none
from .patients import Scores, grouped_patients

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_YEARS = np.array([3.0, 5.0])
_COLUMNS = ["horizon", "measure", "estimate", "lower", "upper", "known", "among_known"]


@dataclass(frozen=True, eq=False, repr=False)
class SensitivitySpecificity:
    """The result of `sensitivity_specificity`.

    `table` is by horizon and measure: the `estimate`, with a 95% interval from `lower` to `upper`.
    `among_known` is the plain share among the `known` patients, whose state at the horizon was
    seen. `left_out` says which horizons could not be estimated.
    """

    table: pd.DataFrame
    left_out: tuple[str, ...]
    time_unit: str | None

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each estimate with its interval."""
        from ...plots.scores import plot_intervals

        labels = [f"{what}, {horizon_label(at, self.time_unit)}" for at, what in self.table.index]
        return plot_intervals(self.table.set_axis(labels), "Share (95% interval)", ax)

    def __repr__(self) -> str:
        return table_text(self.table, *self.left_out)

    def _repr_html_(self) -> str:
        return table_html(self.table) + "".join(map(paragraph_html, self.left_out))


def sensitivity_specificity(
    score: Scores, cohort: Cohort, horizons: Horizons = None, cutoff: float | None = None
) -> SensitivitySpecificity:
    """The share called high risk of those with an event by a horizon, and low risk of the rest.

    Both come from each risk group's Kaplan-Meier curve by Bayes' rule, so patients censored
    earlier still count, and censoring may differ between the groups. `horizons` are in the
    cohort's unit; by default 3 and 5 years.
    """
    patients = grouped_patients(score, cohort, cutoff)
    if horizons is not None:
        times = checked_horizons(horizons)
    elif cohort.time_unit is not None:
        times = convert(_YEARS, "years", cohort.time_unit)
    else:
        raise InputError("3 and 5 years need the cohort's time_unit: set it, or give horizons.")
    groups = [patients[patients["risk_group"] == name] for name in ("high", "low")]
    sizes = np.array([len(group) for group in groups])
    rows, left_out = [], []
    for horizon in times:
        surviving, variance = np.transpose([_kaplan_meier(group, horizon) for group in groups])
        reason = why_not_estimable(outcome_of(patients), horizon)
        if reason or np.isnan(surviving).any():
            reason = reason or "one risk group's follow-up ends sooner"
            label = horizon_label(horizon, cohort.time_unit)
            left_out.append(f"Nothing is estimated at {label}: {reason}.")
            continue
        died = np.array([g["event"][g["time"] <= horizon].sum() for g in groups])
        free = np.array([(g["time"] > horizon).sum() for g in groups])
        rows += [
            (horizon, "sensitivity", *_share(sizes, 1 - surviving, variance, died)),
            (horizon, "specificity", *_share(*np.flip([sizes, surviving, variance, free], 1))),
        ]
    table = pd.DataFrame(rows, columns=_COLUMNS).set_index(["horizon", "measure"])
    return SensitivitySpecificity(table, tuple(left_out), cohort.time_unit)


def _kaplan_meier(group: pd.DataFrame, horizon: float) -> tuple[float, float]:
    """Survival to the horizon, NaN if follow-up ends sooner, and Greenwood's variance."""
    if group.empty:
        return 0.0, 0.0
    steps = survival_table_from_events(group["time"], group["event"]).loc[:horizon]
    deaths, at_risk = steps[["observed", "at_risk"]].to_numpy(float).T
    surviving = float(np.prod(1 - deaths / at_risk))
    if not surviving:
        return 0.0, 0.0
    if group["time"].max() < horizon:
        return np.nan, np.nan
    return surviving, float(surviving**2 * np.sum(deaths / at_risk / (at_risk - deaths)))


def _share(sizes: Array, chance: Array, variance: Array, seen: Array) -> tuple[float, ...]:
    """The first group's share of the patients in a state, given each group's `chance` of it."""
    expected, known = sizes * chance, int(seen.sum())
    share = expected[0] / expected.sum()
    if expected.all():
        # The delta method on the log odds, in which the groups' sizes are random too.
        error = np.sqrt(np.sum(1 / sizes + variance / chance**2))
        lower, upper = expit(logit(share) + norm.ppf([0.025, 0.975]) * error)
    else:
        lower, upper = all_or_none(bool(share), known)
    return share, lower, upper, known, seen[0] / known
