"""How well risk scores rank patients, and how near their predicted risks come."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..data.training import Outcome
from ..markup import paragraph_html, table_html
from ..resampling import Stream, generator, name_order
from ..solvers.compiled import Array
from ..solvers.ranks import concordance
from .absolute_risk import Forecast
from .horizons import horizon_label, why_not_estimable
from .metrics import brier_score, concordances, dynamic_auc, uno_limit
from .observed import equal_bands, observed_risk

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RESAMPLES = 500
_CALIBRATION_GROUPS = 5
_SMALLEST_GROUP = 30
DESCRIPTIVE = (
    "Intervals are descriptive: they take the fitted models as given, and are too narrow to "
    "serve as a test."
)


@dataclass(frozen=True, eq=False, repr=False)
class Accuracy:
    """Discrimination and calibration in patients whom the model had not seen.

    Attributes
    ----------
    concordance
        Rows "Harrell" and "Uno": `estimate`, and a 95% bootstrap interval `lower` to `upper`.
        Uno's counts the events before `uno_limit`.
    by_horizon
        `auc`, `brier`, and `brier_no_genes`, for which everyone gets the training survival curve,
        or that of the model's covariates and strata alone.
    risks
        Patients x horizons: the predicted chance of an event by then.
    left_out
        What could not be estimated, and why.
    descriptive
        Whether the scores are cross-validated, so that the intervals are no test.

    Times are those of the scored patients, in `time_unit`.
    """

    concordance: pd.DataFrame
    uno_limit: float
    by_horizon: pd.DataFrame
    risks: pd.DataFrame
    left_out: tuple[str, ...]
    descriptive: bool
    survival: pd.DataFrame
    time_unit: str | None

    def calibration(self, horizon: float) -> pd.DataFrame:
        """Predicted and Kaplan-Meier risk in groups of like prediction, at a column of `risks`."""
        risk = self.risks[horizon]
        groups = equal_bands(risk, _CALIBRATION_GROUPS, _SMALLEST_GROUP)
        rows = [
            (len(part), risk[part.index].mean(), *observed_risk(part, horizon))
            for _, part in self.survival.groupby(groups)
        ]
        return pd.DataFrame(rows, columns=["patients", "predicted", "observed", "lower", "upper"])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Calibration at the last horizon that has predicted risks."""
        from ..plots.accuracy import plot_calibration
        from ..plots.style import panel, say_nothing_to_show

        if self.risks.columns.empty:
            return say_nothing_to_show(panel(ax), "No risks could be predicted")
        horizon = self.risks.columns[-1]
        label = horizon_label(horizon, self.time_unit)
        return plot_calibration(self.calibration(horizon), label, ax)

    def __repr__(self) -> str:
        return "\n".join([str(self.concordance), str(self.by_horizon), *self._notes()])

    def _repr_html_(self) -> str:
        tables = table_html(self.concordance) + table_html(self.by_horizon)
        return tables + "".join(map(paragraph_html, self._notes()))

    def _notes(self) -> tuple[str, ...]:
        return (*self.left_out, DESCRIPTIVE) if self.descriptive else self.left_out


def outcome_of(survival: pd.DataFrame) -> Outcome:
    return Outcome(np.array(survival["time"], float), np.array(survival["event"], bool))


def comparable_groups(patients: pd.DataFrame) -> Array:
    """A number for each fold and stratum: scores compare patients only within one."""
    keys = [key for key in ("fold", "stratum") if key in patients]
    return patients.groupby(keys).ngroup().to_numpy() if keys else np.zeros(len(patients))


def bootstrap_rows(samples: pd.Index, seed: int, count: int = _RESAMPLES) -> Array:
    """A row of patients for each resample, drawn by name so that their order changes nothing."""
    return generator(seed, Stream.BOOTSTRAP).choice(name_order(samples), (count, len(samples)))


def resampled_concordance(
    survival: pd.DataFrame, patients: pd.DataFrame, draws: Array
) -> pd.Series:
    """Harrell's concordance of the `patients`' scores in each row of `draws`."""
    outcome, score = outcome_of(survival), patients["score"].to_numpy()
    groups = comparable_groups(patients)
    return pd.Series(
        [concordance(*outcome.take(rows), score[rows], groups[rows]) for rows in draws]
    )


def measure_accuracy(
    survival: pd.DataFrame,
    patients: pd.DataFrame,
    time_unit: str | None,
    horizons: Array,
    predicted: Forecast | None,
    seed: int,
) -> Accuracy:
    """`patients` has each score, its fold if cross-validated, and its stratum if there are any.

    `predicted` is None where the training times cannot be set against these.
    """
    outcome, score = outcome_of(survival), patients["score"].to_numpy()
    fold = comparable_groups(patients)
    left_out, rows, risks = [], {}, {}
    if predicted is None:
        left_out.append("No Brier score or calibration: they need time_unit for both cohorts.")
    for column, horizon in enumerate(horizons):
        label = horizon_label(horizon, time_unit)
        if reason := why_not_estimable(outcome, horizon):
            left_out.append(f"Nothing is estimated at {label}: {reason}.")
            continue
        briers = [np.nan, np.nan]
        if predicted is not None and np.isnan(predicted.with_genes[:, column]).any():
            where = " in a stratum, or lacks it" if "stratum" in patients else ""
            left_out.append(
                f"No risk is predicted at {label}: training follow-up ends sooner{where}."
            )
        elif predicted is not None:
            briers = [brier_score(outcome, chances[:, column], horizon) for chances in predicted]
            risks[horizon] = 1 - predicted.with_genes[:, column]
        rows[horizon] = [dynamic_auc(outcome, score, fold, horizon), *briers]
    by_horizon = pd.DataFrame(
        list(rows.values()),
        pd.Index(list(rows), float, name="horizon"),
        ["auc", "brier", "brier_no_genes"],
        float,
    )
    limit, draws = uno_limit(outcome), bootstrap_rows(survival.index, seed)
    return Accuracy(
        concordance=_concordance_table(outcome, score, fold, limit, draws),
        uno_limit=limit,
        by_horizon=by_horizon,
        risks=pd.DataFrame(risks, survival.index),
        left_out=tuple(left_out),
        descriptive="fold" in patients,
        survival=survival,
        time_unit=time_unit,
    )


def _concordance_table(
    outcome: Outcome, score: Array, fold: Array, limit: float, draws: Array
) -> pd.DataFrame:
    resampled = pd.DataFrame(
        [concordances(outcome.take(rows), score[rows], fold[rows], limit) for rows in draws]
    )
    lower, upper = resampled.quantile([0.025, 0.975]).to_numpy()
    return pd.DataFrame(
        {"estimate": concordances(outcome, score, fold, limit), "lower": lower, "upper": upper},
        ["Harrell", "Uno"],
    )
