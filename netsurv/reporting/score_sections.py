"""The sections of a report that evaluate a given score, in one cohort or several."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..plots.accuracy import interval_text, plot_forest
from ..plots.style import literal, new_figure
from ..validation.horizons import convert, horizon_label
from ..validation.multivariable import multivariable_cox
from ..validation.scores.distribution import risk_by_score
from ..validation.scores.sensitivity import sensitivity_specificity
from ..validation.scores.signatures import SignatureComparison
from ..validation.scores.subgroups import Columns, SubgroupSurvival, subgroup_survival
from ..verdict import format_p
from .clinical_section import show_multivariable
from .curves import show_curves
from .report import Report
from .wording import HEADINGS, hazard_ratios

_MOST_CURVES = 9


class ScoredCohort(NamedTuple):
    """A cohort with a known time unit, and a result's `patients` table for it."""

    cohort: Cohort
    patients: pd.DataFrame

    @property
    def independent(self) -> bool:
        return "fold" not in self.patients

    def title(self, name: str) -> str:
        return name if self.independent else f"{name}, cross-validated"


Scored = Mapping[str, ScoredCohort]


def in_unit(years: float, cohort: Cohort) -> float:
    return float(convert(np.array(years), "years", str(cohort.time_unit)))


def show_distributions(report: Report, scored: Scored, years: float) -> None:
    figure, axes = new_figure(len(scored), 3.6, 2.6, rows=2, sharex="col")
    tables = {}
    for column, (name, own) in enumerate(scored.items()):
        result = risk_by_score(own.patients, own.cohort, in_unit(years, own.cohort))
        result.plot_distribution(axes[column]).set(title=literal(own.title(name)), xlabel="")
        result.plot(axes[column + len(scored)])
        tables[name] = result.table
    caption = (
        "Above: the scores, in standard deviations from the training mean. Below: the "
        "Kaplan-Meier risk in bands of like score, with 95% intervals; it should rise."
    )
    report.figure(figure, "risk-by-score", caption)
    report.table(pd.concat(tables, names=["cohort"]), "risk-by-score", rows=0)


def show_sensitivity(report: Report, scored: Scored) -> None:
    rows, notes, tables = [], [], {}
    for name, own in scored.items():
        result = sensitivity_specificity(own.patients, own.cohort)
        notes += [f"{name}. {reason}" for reason in result.left_out]
        tables[name] = result.table
        for horizon, part in result.table.groupby("horizon"):
            row = {"Cohort": own.title(name), "At": horizon_label(horizon, result.time_unit)}
            for (_, measure), figures in part.iterrows():
                shown = interval_text(*figures[["estimate", "lower", "upper"]])
                row[f"{measure.capitalize()} (95%)"] = shown
            rows.append(row | {"Sum": f"{part['estimate'].sum():.2f}"})
    if rows:
        caption = "Calling patients high risk at random makes the two sum to 1."
        report.table(pd.DataFrame(rows), "sensitivity-summary", caption, len(rows), index=False)
        report.table(pd.concat(tables, names=["cohort"]), "sensitivity", rows=0)
    for text in notes:
        report.note(text)


def show_subgroups(report: Report, scored: Scored, columns: Mapping[str, Columns]) -> None:
    """`columns` are by cohort."""
    if not columns:
        report.text("Not run. Supply subgroups: for each cohort, clinical columns such as stage.")
    for name, by in columns.items():
        own = scored[name]
        result = subgroup_survival(own.patients, own.cohort, by, independent=own.independent)
        report.heading(own.title(name))
        _show_subgroup_curves(report, result, name)
        table = result.table
        ratios = hazard_ratios(table).where(np.isfinite(table["statistic"]), table["status"])
        counts = table[["patients", "events", "high_risk"]]
        shown = counts.rename(columns=HEADINGS | {"high_risk": "High risk"}).join(ratios)
        if not result.descriptive:
            for heading, key in {"p": "p_value", "p, allowing for all rows": "p_adjusted"}.items():
                shown[heading] = table[key].map(format_p, na_action="ignore")
        shown = shown.reset_index(names="Subgroup")
        report.table(shown, f"{name}-subgroups-summary", rows=len(shown), index=False)
        report.table(table, f"{name}-subgroups", rows=0)
        for text in result.notes:
            report.note(text)


def _show_subgroup_curves(report: Report, result: SubgroupSurvival, name: str) -> None:
    compared = result.table.iloc[1:].dropna(subset="statistic")
    drawn = compared.index[
        compared["patients"].rank(method="first", ascending=False) <= _MOST_CURVES
    ]
    if drawn.empty:
        return
    curves = {subgroup: partial(result.plot, subgroup=subgroup) for subgroup in drawn}
    which = f"the {len(drawn)} largest of " * (len(drawn) < len(compared))
    caption = f"Kaplan-Meier curves with 95% bands, in {which}the subgroups that can be compared."
    show_curves(report, curves, f"{name}-subgroups", caption, "free of the event")


def show_adjusted(report: Report, scored: Scored, covariates: Mapping[str, Sequence[str]]) -> None:
    """`covariates` are by cohort."""
    if not covariates:
        report.text("Not run. Supply covariates: for each cohort, clinical columns such as age.")
    for name, columns in covariates.items():
        own = scored[name]
        report.heading(own.title(name))
        fit = multivariable_cox(own.patients, own.cohort, columns, independent=own.independent)
        show_multivariable(report, fit, f"{name}-multivariable")


def show_signature_comparison(report: Report, result: SignatureComparison, name: str) -> None:
    table = result.table
    report.heading(name)
    figure, (left, right) = new_figure(2, 5.0, 0.9 + 0.32 * len(table))
    plot_forest(table, left).set_xlabel("Hazard ratio per SD (95%)")
    result.plot(right).set(yticks=[], xlabel="Concordance probability (95%)")
    caption = "To the right of each dashed line, higher scores went with earlier events."
    report.figure(figure, f"{name}-signatures", caption)
    rows = [
        {
            "Signature": row.Index,
            "Genes measured": "–" if pd.isna(row.genes) else f"{row.genes} of {row.listed}",
            "CPE (standard error)": f"{row.cpe:.3f} ({row.se:.3f})"
            if np.isfinite(row.cpe)
            else row.status,
            "Harrell's concordance": round(row.concordance, 2),
            "Difference from the first (95%)": interval_text(
                row.difference, row.difference_lower, row.difference_upper
            )
            if np.isfinite(row.difference)
            else "–",
        }
        for row in table.itertuples()
    ]
    shown = pd.DataFrame(rows).drop(
        columns=["Genes measured"] if table["genes"].isna().all() else []
    )
    report.table(shown, f"{name}-signatures-summary", rows=len(rows), index=False)
    report.table(table, f"{name}-signatures", rows=0)
