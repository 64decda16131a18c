"""The opening of a report: what was found, in words for a clinician."""

import numpy as np
import pandas as pd

from ..validation.added_result import AddedValue
from ..validation.groups import group_table
from ..validation.result import CrossValidatedKM
from ..verdict import is_significant
from .report import Report
from .study import Study
from .wording import cautions_of, concordance_in_words, duration, first_names, without_list


def show_answer(report: Report, *studies: Study, added: AddedValue | None = None) -> None:
    """`added` belongs to the first study."""
    for study in studies:
        comparison = study.comparison
        best = comparison.results[comparison.best]
        headline = comparison.verdict(study.outcome)
        paragraphs = [f"{study.title}. {headline}" if len(studies) > 1 else headline]
        paragraphs += cautions_of(study.cohort)
        own = added if study is studies[0] else None
        if own:
            paragraphs.append(f"{own.verdict(study.outcome)} This test used {own.name}.")
        if not best.is_empty:
            paragraphs += [_how_groups_fared(study, best), _what_follows(study, best, bool(own))]
        report.verdict(*paragraphs)
    report.record("cohorts", {study.title: _recorded(study) for study in studies})


def _how_groups_fared(study: Study, best: CrossValidatedKM) -> str:
    groups = group_table(best.survival, best.patients["risk_group"])
    text = (
        f"Each of the {len(best.patients):,} patients was called high or low risk by a model "
        "that had never seen them. "
    )
    if (tried := len(study.comparison.results)) > 1:
        text += f"The best of {tried} models was {study.comparison.best}; "
        text += "the p-value allows for that choice. "
    if len(groups) == 2:
        high, low = (duration(t, best.time_unit) for t in groups.loc[["high", "low"], "median"])
        text += (
            f"Median {study.outcome} was not reached in either group. "
            if high == low == "not reached"
            else f"Median {study.outcome} was {high} in the high-risk group and {low} in the "
            "low-risk group. "
        )
    if np.isfinite(best.concordance):
        text += concordance_in_words(best.concordance)
    return text


def _what_follows(study: Study, best: CrossValidatedKM, adjusted: bool) -> str:
    if not is_significant(best.statistic, study.comparison.p_value):
        return (
            f"With {best.survival['event'].sum():,} events this does not rule out an effect, but "
            "the genes listed below should not be reported as prognostic."
        )
    steady = best.genes.index[best.genes["frequency"] == 1].astype(str)
    if len(steady):
        genes = f"Chosen in every fold: {first_names(list(steady))}."
    elif len(best.genes):
        genes = "No single gene was chosen in every fold, so the gene list is unstable."
    else:
        genes = without_list(study.comparison.best)
    limit = "" if adjusted else ", and does not show that it adds to stage or age"
    return f"{genes} The test is of the score as a whole, not of any one gene{limit}."


def _recorded(study: Study) -> dict[str, object]:
    comparison = study.comparison
    models = {}
    for name, result in comparison.results.items():
        models[name] = result.summary() | {
            "p_adjusted": comparison.table.loc[name, "p_adjusted"],
            "hazard_ratio": study.hazard_ratios[name][0],
        }
    return {
        "verdict": comparison.verdict(study.outcome),
        "p_value": comparison.p_value,
        "best_model": comparison.best,
        "cohort": pd.concat([study.cohort.describe(), pd.Series({"unit": study.cohort.time_unit})]),
        "models": models,
    }
