"""The sections of a report on the hybrid signature."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..data.gene_sets import Sets
from ..models.hybrid import risk_classes
from ..validation.accuracy import outcome_of
from ..validation.groups import hazard_ratio
from ..validation.horizons import convert, why_not_estimable
from ..validation.result import CrossValidatedKM
from ..verdict import format_p, is_significant
from . import external_sections
from .biology_sections import show_gsea
from .curves import note_empty_folds, show_curves
from .hybrid_study import COX, HYBRID, FixedList, HybridStudy, with_lists
from .report import Report
from .wording import cautions_by_name, first_names


def show_answer(report: Report, study: HybridStudy) -> None:
    p_values = study.honest.table["p_adjusted"]
    verdicts = {
        name: result.verdict_at(p_values[name], study.outcome)
        for name, result in study.honest.results.items()
    }
    paragraphs = [
        f"{name}, cross-validated in {study.train_name}. {text}" for name, text in verdicts.items()
    ]
    honest = study.honest.results[HYBRID]
    if genes := study.fitted[HYBRID].genes_:
        paragraphs.append(
            f"The hybrid recipe keeps {first_names(genes)}. Its cross-validated concordance is "
            f"{honest.concordance:.2f}, where guessing gives 0.50; the paper's way of "
            f"cross-validating would claim {study.optimistic[HYBRID].concordance:.2f}."
        )
    else:
        paragraphs.append("On all training patients the hybrid recipe keeps no gene.")
    cautions = cautions_by_name(study.cohorts)
    findings, p_value = [], p_values[HYBRID]
    if study.external:
        findings = [_in_tests(study, name) for name in study.external]
        table = study.tested.table
        p_value = table["p_adjusted"].xs(HYBRID, level="model").min()
        report.record("tests", table.reset_index().to_dict("records"))
    report.verdict(*findings, *paragraphs, *cautions)
    report.record("verdict", [*findings, *paragraphs][0])
    report.record("p_value", p_value)
    report.record("cross_validation", study.honest.table.reset_index().to_dict("records"))


def _in_tests(study: HybridStudy, name: str) -> str:
    """Each model has its own sentence, so that one's success is not taken for another's."""
    results, tests = study.external[name], study.tested.tests
    if all(result.is_empty for result in results.values()):
        return f"{name}: no gene was selected, so there was nothing to test."
    confirmed: list[str] = []
    others: list[str] = []
    for cohort, result in results.items():
        p_value = result.adjusted_p_value(tests)
        side = confirmed if is_significant(result.statistic, p_value) else others
        side.append(f"{cohort} (p = {format_p(p_value)})")
    claims = [f"it predicts {study.outcome} in {' and '.join(confirmed)}"] * bool(confirmed)
    doubt = f"there is no clear evidence that it predicts {study.outcome} in {' or '.join(others)}"
    return f"{name}: {'; '.join(claims + [doubt] * bool(others))}, allowing for {tests} tests."


def show_funnel(report: Report, study: HybridStudy) -> None:
    model = study.fitted[HYBRID]
    classes = risk_classes(study.cohorts[study.train_name].survival, model.horizon)
    report.text(
        f"{(classes == 'high').sum():,} patients are high risk and {(classes == 'low').sum():,} "
        f"low risk. {classes.isna().sum():,} were censored sooner: they are scored, but not "
        "learned from."
    )
    folds = {
        f"Fold {fold}": own.stages_
        for fold, own in enumerate(study.honest.results[HYBRID].models, 1)
        if own is not None
    }
    stages = pd.DataFrame(
        {"All patients": model.stages_, **folds}, model.stages_.index, dtype="Int64"
    )
    caption = "The genes left after each stage, on all patients and in each training set."
    report.table(stages.reset_index(names="Stage"), "funnel", caption, index=False)


def show_selection(report: Report, study: HybridStudy) -> None:
    model = study.fitted[HYBRID]
    if not model.genes_:
        report.text("No gene passed both filters, so there was nothing to rank or select.")
        return
    caption = (
        "Forward selection. The genes were filtered and ranked on these same patients, so this "
        "accuracy overstates that in new ones."
    )
    report.plot(model.selection_.plot, "forward-selection", caption, (5.6, 3.0))
    chosen = study.honest.results[HYBRID].genes["folds"]
    table = pd.DataFrame(
        {
            "Gene": model.genes_,
            "ReliefF weight": model.ranking_[model.genes_].to_numpy(),
            "Folds that also chose it": chosen.reindex(model.genes_, fill_value=0).to_numpy(),
        }
    )
    report.table(table, "genes", index=False)
    report.table(model.ranking_.to_frame("weight"), "ranking", rows=0)


def show_optimism(report: Report, study: HybridStudy, name: str) -> None:
    """One recipe, cross-validated with and without its selection."""
    honest = study.honest.results[name]
    results = {"Selection repeated in each fold": honest}
    if name in study.optimistic:
        results["The paper's way: genes chosen once"] = study.optimistic[name]
    caption = (
        f"{name}: cross-validated Kaplan-Meier curves with descriptive 95% bands."
        + " Those on the right part even on noise." * (len(results) > 1)
    )
    _show_cross_validated(report, results, name, caption, study.outcome)
    report.table(honest.patients.join(honest.survival), f"{name}-patients", rows=0)
    note_empty_folds(report, name, honest)


def show_cox_variant(report: Report, study: HybridStudy) -> None:
    model = study.fitted[COX]
    kept = f"keeps {first_names(model.genes_, 20)}" if model.genes_ else "keeps no gene"
    report.text(f"On all patients, {model.stages_['t-test']:,} genes pass the test, and it {kept}.")
    show_optimism(report, study, COX)


def show_fixed_list(
    report: Report, fixed: FixedList, result: CrossValidatedKM | None, outcome: str = "survival"
) -> None:
    for text in fixed.notes:
        report.text(text)
    if result is not None:
        caption = "Valid only if the list was chosen without these patients."
        _show_cross_validated(report, {fixed.name: result}, "fixed-list", caption, outcome)


def show_tests(report: Report, study: HybridStudy) -> None:
    if not study.external:
        report.text("Not run. Supply tests: independent cohorts, by name.")
        return
    external_sections.show_cohorts(report, study.tested)
    external_sections.show_survival_curves(report, study.tested)
    external_sections.show_statistics(report, study.tested)


def show_enrichment(
    report: Report, study: HybridStudy, fixed: FixedList, lists: Sets, permutations: int, seed: int
) -> None:
    """GSEA of every signature in the first test cohort, or else in the training cohort."""
    name = list(study.cohorts)[1 if study.external else 0]
    cohort, train = study.cohorts[name], study.cohorts[study.train_name]
    units = str(train.time_unit), str(cohort.time_unit)
    horizon = float(convert(np.array(study.fitted[HYBRID].horizon), *units))
    own = {recipe: model.genes_ for recipe, model in study.fitted.items()}
    sets = with_lists(own | {fixed.name: fixed.genes}, lists)
    if not (sets := {label: genes for label, genes in sets.items() if genes}):
        report.text("There is no gene list to test.")
    elif reason := why_not_estimable(outcome_of(cohort.survival), horizon):
        report.text(f"Not run: in {name} at the horizon, {reason}.")
    else:
        report.heading(name)
        classes = risk_classes(cohort.survival, horizon)
        show_gsea(report, cohort.expression, classes, sets, permutations, seed, not study.external)


def _show_cross_validated(
    report: Report, results: Mapping[str, CrossValidatedKM], name: str, caption: str, outcome: str
) -> None:
    curves = {title: result.plot for title, result in results.items()}
    show_curves(report, curves, f"{name}-cross-validation", caption, outcome)
    rows = []
    for title, result in results.items():
        ratio = hazard_ratio(result.survival, result.patients["risk_group"])[0]
        rows.append(
            {
                "Cross-validation": title,
                "Concordance": round(result.concordance, 2),
                "Hazard ratio": round(ratio, 2),
                "Log-rank z": round(result.statistic, 2),
                "Permutation p": format_p(result.p_value)
                if len(result.null_statistics)
                else "no valid test",
            }
        )
    report.table(pd.DataFrame(rows), f"{name}-cross-validation", index=False)
