"""The sections of a cross-dataset report."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..plots.accuracy import plot_forest
from ..validation.external_result import ExternalValidation, ExternalValidations
from ..validation.horizons import horizon_label
from ..verdict import format_p, is_significant
from .accuracy_section import show_measures
from .curves import show_curves
from .report import Report
from .signature_section import show_signature
from .unlinked_networks import show_unlinked_training
from .wording import cautions_by_name, concordance_in_words, duration, hazard_ratios, without_list


@dataclass(frozen=True)
class ExternalStudy:
    """A training cohort, and each model's results in the same test cohorts."""

    title: str
    train: Cohort
    results: Mapping[str, ExternalValidations]
    outcome: str = "survival"

    @property
    def by_cohort(self) -> dict[str, dict[str, ExternalValidation]]:
        return {
            cohort: {model: results[cohort] for model, results in self.results.items()}
            for cohort in next(iter(self.results.values()))
        }

    @property
    def tests(self) -> int:
        return sum(map(len, self.results.values()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """By cohort and model. `p_adjusted` allows for every model in every cohort."""
        rows = {
            (cohort, model): result.summary() | {"p_adjusted": result.adjusted_p_value(self.tests)}
            for cohort, results in self.by_cohort.items()
            for model, result in results.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["cohort", "model"])

    def best(self, cohort: str) -> str:
        results = self.by_cohort[cohort]
        return min(results, key=lambda model: (results[model].p_value, results[model].is_empty))


def show_answer(report: Report, study: ExternalStudy) -> None:
    best = {cohort: results[study.best(cohort)] for cohort, results in study.by_cohort.items()}
    confirmed = [
        cohort
        for cohort, result in best.items()
        if is_significant(result.statistic, result.adjusted_p_value(study.tests))
    ]
    headline = _headline(study, confirmed, [cohort for cohort in best if cohort not in confirmed])
    cohorts = {study.title: study.train} | {name: result.test for name, result in best.items()}
    cautions = cautions_by_name(cohorts)
    report.verdict(headline, *(_finding(study, cohort) for cohort in best), *cautions)
    report.record("verdict", headline)
    report.record("p_value", study.table["p_adjusted"].min())
    report.record("tests", study.table.reset_index().to_dict("records"))


def show_cohorts(report: Report, study: ExternalStudy) -> None:
    rows = [(f"{study.title} (training)", study.train, study.train)]
    rows += [(name, r.test, r.train) for name, r in next(iter(study.results.values())).items()]
    facts = []
    for name, cohort, used in rows:
        about = cohort.describe()
        follow_up = about["median follow-up"]
        facts.append(
            {
                "Cohort": name,
                "Patients": about["patients"],
                "Events": about["events"],
                "Median follow-up": follow_up
                if isinstance(follow_up, str)
                else duration(follow_up, cohort.time_unit),
                "Training genes measured": used.expression.shape[1],
            }
        )
    report.table(pd.DataFrame(facts), "cohorts", index=False)
    audits = pd.concat({name: cohort.audit.to_frame() for name, cohort, _ in rows})
    report.table(audits.droplevel(1).rename_axis("cohort"), "audit", rows=0)
    show_unlinked_training(report, study.by_cohort)


def show_survival_curves(report: Report, study: ExternalStudy) -> None:
    for cohort, results in study.by_cohort.items():
        report.heading(cohort)
        curves = {f"{model}, p = {format_p(r.p_value)}": r.plot for model, r in results.items()}
        caption = (
            f"Kaplan-Meier curves in {cohort}, with 95% bands; ticks mark censored patients. Each "
            "p-value is that model's own, from the one-sided log-rank test."
        )
        # Test cohorts may each follow another kind of event.
        show_curves(report, curves, f"{cohort}-kaplan-meier", caption, "free of the event")
        patients = {model: r.patients.join(r.survival) for model, r in results.items()}
        report.table(pd.concat(patients, names=["model"]), f"{cohort}-patients", rows=0)


def show_forest(report: Report, study: ExternalStudy) -> None:
    table = study.table
    draw = partial(plot_forest, table.set_axis(table.index.map(", ".join)))
    caption = "To the right of the dashed line, the patients called high risk did fare worse."
    report.plot(draw, "forest", caption, (7.5, 0.9 + 0.32 * len(table)))


def show_statistics(report: Report, study: ExternalStudy) -> None:
    table = study.table
    shown = pd.DataFrame(
        {
            "Genes": table["genes"],
            "Hazard ratio (95%)": hazard_ratios(table),
            "Log-rank z": table["statistic"].round(2),
            "Chi-square": table["chi_square"].round(1),
            "p": table["p_value"].map(format_p),
            "p, allowing for all tests": table["p_adjusted"].map(format_p),
            "Concordance": table["concordance"].round(2),
        }
    )
    shown = shown.reset_index(names=["Cohort", "Model"])
    report.table(shown, "statistics", rows=len(shown), index=False)
    for model, results in study.results.items():
        if all(result.genes.index.empty and not result.is_empty for result in results.values()):
            report.note(without_list(model))


def show_predictions(report: Report, study: ExternalStudy) -> None:
    for cohort, results in study.by_cohort.items():
        report.heading(cohort)
        show_measures(report, {model: r.accuracy for model, r in results.items()}, f"{cohort}-")


def show_signatures(report: Report, study: ExternalStudy) -> None:
    """Save every signature that was tested, and print the one with the smallest p-value."""
    first = study.table["p_value"].idxmin()[0]
    for cohort, results in study.by_cohort.items():
        for model, result in results.items():
            lead = (cohort, model) == (first, study.best(first))
            name = f"{model} for {cohort}"
            show_signature(report, result.model, result.train, name, headline=lead, show=lead)


def _headline(study: ExternalStudy, confirmed: list[str], others: list[str]) -> str:
    claim = f"signature learned in {study.title} predicts {study.outcome} in"
    if not confirmed:
        text = f"There is no clear evidence that a {claim} {' or '.join(others)}."
    else:
        text = f"A {claim} {' and '.join(confirmed)}."
        text += f" There is no clear evidence that it does in {' or '.join(others)}." * bool(others)
    if study.tests > 1:
        text += f" The p-values allow for all {study.tests} tests of a model in a cohort."
    return text


def _finding(study: ExternalStudy, cohort: str) -> str:
    model = study.best(cohort)
    result = study.results[model][cohort]
    if result.patients["risk_group"].nunique() < 2:
        return f"{cohort}. {result.verdict()}"
    text = f"{cohort}. {model} {'did best' if len(study.results) > 1 else 'was tested'} "
    text += f"(p = {format_p(result.adjusted_p_value(study.tests))})"
    ratio, lower, upper = result.hazard_ratio
    if np.isfinite(ratio):
        text += (
            f": its high-risk patients had events at {ratio:.2f} times the rate of its low-risk "
            f"patients (95% interval {lower:.2f} to {upper:.2f})"
        )
    text += f". {concordance_in_words(result.concordance)}"
    if len(errors := result.accuracy.by_horizon.dropna()):
        last = errors.iloc[-1]
        gain = 1 - last["brier"] / last["brier_no_genes"]
        text += (
            f" Its predicted risks at {horizon_label(last.name, result.time_unit)} had "
            f"{abs(gain):.0%} {'less' if gain > 0 else 'more'} error than a prediction without "
            "genes."
        )
    return text
