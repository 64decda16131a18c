"""The headings and phrases that reports share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..plots.accuracy import interval_text

# What a reader sees above a result's column, where it means the same in every table.
HEADINGS = {
    "chi_square": "Chi-square",
    "concordance": "Concordance",
    "events": "Events",
    "fdr": "FDR",
    "gene": "Gene",
    "genes": "Genes",
    "p_value": "p",
    "patients": "Patients",
    "statistic": "Log-rank z",
    "status": "Status",
}


def hazard_ratios(table: pd.DataFrame) -> pd.Series:
    """Each row's `hazard_ratio` with its interval, as a column to show."""
    texts = [interval_text(*row) for row in table[["hazard_ratio", "lower", "upper"]].to_numpy()]
    return pd.Series(texts, table.index, name="Hazard ratio (95%)")


def duration(time: float, unit: str | None) -> str:
    if not np.isfinite(time):
        return "not reached"
    return f"{time:,.{0 if time >= 100 else 1}f} {unit or ''}".strip()


def cautions_of(cohort: Cohort) -> list[str]:
    return [f"Caution: {text}." for text in cohort.audit.cautions]


def cautions_by_name(cohorts: Mapping[str, Cohort]) -> list[str]:
    return [
        f"Caution, {name}: {text}."
        for name, cohort in cohorts.items()
        for text in cohort.audit.cautions
    ]


def concordance_in_words(concordance: float) -> str:
    return (
        f"Given two patients, the score picked the one who fared worse {concordance:.0%} of the "
        "time; guessing gives 50%."
    )


def without_list(name: str) -> str:
    """For a model that scores patients although its gene list is empty."""
    return f"No gene stood out for {name}: its score is spread over many, and it lists none."


def first_names(names: list[str], limit: int = 10) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
