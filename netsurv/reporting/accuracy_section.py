"""Concordance, AUC, Brier score and calibration, for cross-validated or external scores."""

from collections.abc import Mapping

import pandas as pd

from ..plots.accuracy import interval_text
from ..validation.accuracy import DESCRIPTIVE, Accuracy
from ..validation.horizons import horizon_label
from .report import Report
from .sections import each_study
from .study import Study
from .wording import duration

_HEADINGS = {"auc": "AUC", "brier": "Brier score", "brier_no_genes": "Brier score, no genes"}


def show_accuracy(report: Report, *studies: Study) -> None:
    """The measures from each study's cross-validated scores."""
    for study, prefix in each_study(report, studies):
        measures = {name: result.accuracy for name, result in study.comparison.results.items()}
        show_measures(report, measures, prefix)
    report.note(
        "Patients are compared only within a fold, and each predicted risk comes from the "
        f"patient's own training set. {DESCRIPTIVE}"
    )


def show_measures(report: Report, measures: Mapping[str, Accuracy], prefix: str) -> None:
    """Several models in the same patients."""
    first = next(iter(measures.values()))
    concordance = pd.DataFrame(
        {
            name: {
                f"{kind}'s (95%)": interval_text(*row) for kind, row in found.concordance.iterrows()
            }
            for name, found in measures.items()
        }
    ).T.reset_index(names="Model")
    caption = (
        "Concordance: 0.5 is guessing, 1 a perfect order. Uno's corrects for censoring, and "
        f"counts the events before {duration(first.uno_limit, first.time_unit)}."
    )
    report.table(concordance, f"{prefix}concordance", caption, index=False)
    if len(first.by_horizon):
        table = pd.concat({name: m.by_horizon for name, m in measures.items()}, names=["Model"])
        table = table.dropna(axis=1, how="all").round(3).rename(columns=_HEADINGS).reset_index()
        table.insert(0, "At", [horizon_label(h, first.time_unit) for h in table["horizon"]])
        table = table.sort_values("horizon", kind="stable").drop(columns="horizon")
        caption = (
            "AUC: how often a patient with an event by then outscores one without. Brier score: "
            "the error of the predicted risks, which should be below that with no genes."
        )
        report.table(table, f"{prefix}accuracy", caption, index=False)
    for reason in dict.fromkeys(reason for m in measures.values() for reason in m.left_out):
        report.note(reason)
    if len(first.risks.columns):
        _show_calibration(report, measures, prefix)


def _show_calibration(report: Report, measures: Mapping[str, Accuracy], prefix: str) -> None:
    draws = {name: accuracy.plot for name, accuracy in measures.items()}
    caption = (
        "Calibration. Patients are grouped by predicted risk, and each dot is a group's observed "
        "risk with its 95% interval. Above the diagonal, patients fared worse than predicted."
    )
    report.panels(draws, f"{prefix}calibration", caption, (3.4, 3.1))
    risks = pd.concat({name: m.risks for name, m in measures.items()}, names=["model"])
    report.table(risks, f"{prefix}predicted-risks", rows=0)
