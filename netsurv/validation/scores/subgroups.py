"""Survival by risk group within the levels of clinical columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats import norm

from ...data.clinical_columns import MAX_LEVELS, MISSING, as_levels, column_names, column_of
from ...data.cohort import Cohort
from ...data.covariates import Covariates
from ...errors import InputError, examples
from ...markup import paragraph_html, table_html, table_text
from ..accuracy import outcome_of
from ..groups import hazard_ratio, logrank_statistic
from ..plan import MIN_EVENTS
from .patients import NOT_INDEPENDENT, Scores, grouped_patients

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Columns = str | Sequence[str | Sequence[str]]
EVERYONE, TESTED = "All patients", "estimated"
_SMALLEST_GROUP = 5  # below it the log-rank z is far from normal
_FIGURES = ["hazard_ratio", "lower", "upper", "statistic"]


@dataclass(frozen=True, eq=False, repr=False)
class SubgroupSurvival:
    """The result of `subgroup_survival`.

    `table` has a row for all patients, then one for each subgroup: its counts, the `hazard_ratio`
    of high against low risk from `lower` to `upper`, the signed log-rank `statistic`, and a
    `status` that says why figures are missing. `p_value` is one-sided, and `p_adjusted` allows
    for every row that has one; both are NaN if `descriptive`. `members` has each row's patients.
    """

    table: pd.DataFrame
    members: dict[str, pd.DataFrame]
    descriptive: bool
    time_unit: str | None
    notes: tuple[str, ...]

    def plot(self, ax: "Axes | None" = None, subgroup: str | None = None) -> "Axes":
        """The forest plot, or the Kaplan-Meier curves of one row of `table`."""
        from ...plots.accuracy import plot_forest
        from ...plots.survival import plot_kaplan_meier

        if subgroup is None:
            return plot_forest(self.table, ax)
        if subgroup not in self.members:
            raise InputError(f"There is no {subgroup!r}: choose from {examples(self.members, 12)}.")
        part = self.members[subgroup]
        return plot_kaplan_meier(part, part["risk_group"], self.time_unit, ax)

    def __repr__(self) -> str:
        return table_text(self.table, *self.notes)

    def _repr_html_(self) -> str:
        return table_html(self.table) + "".join(map(paragraph_html, self.notes))


def subgroup_survival(
    score: Scores,
    cohort: Cohort,
    by: Columns,
    cutoff: float | None = None,
    *,
    independent: bool = False,
) -> SubgroupSurvival:
    """Compare high with low risk within each level of the clinical columns `by`.

    A list within `by` crosses its columns: `["stage", ["stage", "chemo"]]`. `score` is a result's
    `patients` table, or a Series by sample with a `cutoff`; no subgroup gets a cut-off of its own.
    `independent=True` states that neither owes anything to this cohort's outcomes; only then are
    there p-values.
    """
    patients = grouped_patients(score, cohort, cutoff, independent)
    members, notes = {EVERYONE: patients}, []
    for columns in _crossings(by):
        levels = _levels(cohort, columns)
        known = (levels != MISSING).all(axis=1)
        if not known.all():
            notes.append(f"Left out for lack of {' or '.join(columns)}: {(~known).sum():,}.")
        for values, part in levels[known].groupby(columns):
            name = ", ".join(f"{c}: {value}" for c, value in zip(columns, values, strict=True))
            members[name] = patients.loc[part.index]
    table = pd.DataFrame(map(_compare, members.values()), pd.Index(members, name="subgroup"))
    p_values = norm.sf(table["statistic"]) if independent else np.nan
    table.insert(table.shape[1] - 1, "p_value", p_values)
    adjusted = (table["p_value"] * table["p_value"].count()).clip(upper=1.0)
    table.insert(table.shape[1] - 1, "p_adjusted", adjusted)
    notes += [] if independent else [NOT_INDEPENDENT]
    return SubgroupSurvival(table, members, not independent, cohort.time_unit, tuple(notes))


def check_subgroups(cohort: Cohort, by: Columns) -> None:
    """Refuse unusable columns before any score has been computed."""
    for columns in _crossings(by):
        _levels(cohort, columns)


def _crossings(by: Columns) -> Iterator[list[str]]:
    for names in by if isinstance(by, list | tuple) else [by]:
        if columns := column_names(names, "by"):  # type: ignore[arg-type]
            yield columns


def _levels(cohort: Cohort, columns: list[str]) -> pd.DataFrame:
    levels = pd.DataFrame(
        {name: as_levels(column_of(cohort.clinical, name)) for name in columns},
        cohort.survival.index,
    )
    if (count := len(levels.drop_duplicates())) > min(MAX_LEVELS, max(10, len(levels) // 4)):
        raise InputError(
            f"{examples(columns)} would make {count:,} subgroups of {len(levels):,} patients: "
            "use a column with a few levels, such as age in bands."
        )
    # Subgroups formed from the outcome would bias every comparison within them.
    Covariates.read(cohort.clinical, None, columns, outcome_of(cohort.survival))
    return levels


def _compare(part: pd.DataFrame) -> dict[str, object]:
    high = (part["risk_group"] == "high").to_numpy()
    counts = {"patients": len(part), "events": int(part["event"].sum()), "high_risk": high.sum()}
    figures, status = [np.nan] * len(_FIGURES), TESTED
    if high.all() or not high.any():
        status = f"all are {part['risk_group'].iloc[0]} risk"
    elif counts["events"] < MIN_EVENTS:
        status = f"under {MIN_EVENTS} events"
    elif min(high.sum(), (~high).sum()) < _SMALLEST_GROUP:
        status = f"under {_SMALLEST_GROUP} patients in a risk group"
    else:
        ratio = hazard_ratio(part, part["risk_group"])
        figures = [*ratio, logrank_statistic(outcome_of(part), high)]
        status = TESTED if np.isfinite(ratio[0]) else "hazard ratio not estimable"
    return {**counts, **dict(zip(_FIGURES, figures, strict=True)), "status": status}
