"""The section of a report on what the genes add to clinical covariates."""

import pandas as pd
from IPython.display import display

from ..data.audit import Audit
from ..validation.added_result import AddedValue
from ..validation.estimable import FITTED
from ..validation.multivariable import MultivariableCox
from ..verdict import format_p
from .report import Report
from .wording import hazard_ratios

_SCORES = {"clinical": "Clinical alone", "genes": "Genes alone", "both": "Both"}


def show_added_value(report: Report, added: AddedValue, columns: Audit, outcome: str) -> None:
    """`columns` says how the covariates and strata were read."""
    within = f" and stratum ({', '.join(added.strata)})" if added.strata else ""
    report.heading("Do the genes add to what the clinic knows?", level=2)
    report.text(
        f"This section uses {added.name}, because it was named first: picking the best model "
        "would flatter the genes. On the same folds it is fitted to the clinical columns alone, "
        "to the genes alone, and to both, where each gene enters as the part of it that those "
        "columns do not explain. Concordance counts "
        f"pairs of held-out patients within a fold{within}."
    )
    display(columns)
    table = added.table.round(3).rename(index=_SCORES)
    table = table.set_axis(["Concordance", "Gain over clinical"], axis=1)
    report.table(table.reset_index(names="Score"), "added-value", index=False)
    report.text(added.verdict(outcome))

    caption = (
        "Grey: the gain when each patient keeps their outcome and clinical values but is given "
        f"the expression of another{' in their stratum' if added.strata else ''}, and everything "
        "is learned again. Only a gain above zero counts."
    )
    report.plot(added.plot, "added-value", caption, (5.2, 2.9))
    null = pd.DataFrame({"gain": added.null_statistics})
    report.table(null, "added-value-permutations", rows=0, index=False)
    report.table(added.patients, "added-value-patients", rows=0)
    facts = {"model": added.name, "verdict": added.verdict(outcome), "adds": added.adds}
    report.record("added_value", facts | added.summary())

    report.heading("Hazard ratios")
    report.text(
        "One Cox model holds the held-out score of the genes alone and every covariate, so each "
        f"ratio allows for the others. It too compares patients within a fold{within}."
    )
    show_multivariable(report, added.multivariable)


def show_multivariable(report: Report, fit: MultivariableCox, name: str = "multivariable") -> None:
    """The forest plot and the proportional-hazards check, for any score in any cohort."""
    table = fit.table
    caption = (
        "Above 1, a worse outcome. The score's ratio is for one standard deviation, a number's "
        "for one unit, and a category's is against its column's commonest level."
    )
    size = 7.0, 0.9 + 0.32 * len(table)
    report.plot(fit.plot, name, caption, size)
    report.table(table, name, rows=0)
    ratios = hazard_ratios(table).where(table["status"] == FITTED, table["status"])
    p_values = table[["p_value", "p_proportional"]].map(format_p, na_action="ignore").fillna("–")
    shown = p_values.set_axis(["p", "Proportional hazards, p"], axis=1)
    shown = pd.concat([ratios, shown], axis=1)
    shown = shown.drop(columns=["p"] if fit.descriptive else []).reset_index(names="Term")
    caption = "A small p in the last column suggests that the ratio changes over follow-up."
    report.table(shown, f"{name}-summary", caption, rows=len(shown), index=False)
    for text in fit.cautions:
        report.note(text)
