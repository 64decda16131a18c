"""How a score is distributed, and how often patients of like score had the event."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from ...data.cohort import Cohort
from ...errors import InputError
from ...markup import paragraph_html, table_html, table_text
from ...resampling import whole_number
from ..horizons import checked_horizons, horizon_label
from ..observed import equal_bands, observed_risk
from .patients import Scores, scored_patients

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SMALLEST_BAND = 20


@dataclass(frozen=True, eq=False, repr=False)
class RiskByScore:
    """The result of `risk_by_score`.

    `table` has a row for each band: its patients, its `lowest`, mean and `highest` score, and the
    Kaplan-Meier risk `observed` by `horizon`, from `lower` to `upper`. The risk is NaN where the
    band's follow-up ends sooner.
    """

    table: pd.DataFrame
    patients: pd.DataFrame
    horizon: float
    time_unit: str | None

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The observed risk against the score."""
        from ...plots.scores import plot_risk_by_score

        return plot_risk_by_score(self.table, horizon_label(self.horizon, self.time_unit), ax)

    def plot_distribution(self, ax: "Axes | None" = None) -> "Axes":
        """The histogram of the scores, by risk group if they have one."""
        from ...plots.scores import plot_scores

        return plot_scores(self.patients, ax)

    def __repr__(self) -> str:
        return table_text(self.table)

    def _repr_html_(self) -> str:
        about = f"Observed risk by {horizon_label(self.horizon, self.time_unit)}."
        return paragraph_html(about) + table_html(self.table)


def risk_by_score(score: Scores, cohort: Cohort, horizon: float, bands: int = 5) -> RiskByScore:
    """The Kaplan-Meier risk by `horizon` in up to `bands` equal bands of about 20 or more patients.

    Equal scores share a band.
    """
    patients, times = scored_patients(score, cohort), checked_horizons(horizon)
    if len(times) != 1:
        raise InputError(f"horizon must be one time, not {horizon!r}.")
    band = equal_bands(patients["score"], whole_number("bands", bands, 1, 100), _SMALLEST_BAND)
    rows = [
        (len(part), *part["score"].agg(["min", "mean", "max"]), *observed_risk(part, times[0]))
        for _, part in patients.groupby(band)
    ]
    columns = ["patients", "lowest", "score", "highest", "observed", "lower", "upper"]
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="band"), columns)
    return RiskByScore(table, patients, float(times[0]), cohort.time_unit)
