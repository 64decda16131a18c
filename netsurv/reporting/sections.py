"""The sections of a survival report. Each takes the report and one or more studies."""

from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from sklearn.pipeline import Pipeline

from ..data.audit import Audit
from ..data.cohort import Cohort
from ..data.gene_sets import GeneSets
from ..models.fitted import fitted_attribute
from ..plots.accuracy import interval_text
from ..plots.genes import plot_genes
from ..plots.permutation import plot_permutations
from ..plots.style import literal, new_figure
from ..plots.tuning import plot_tuning, plot_weights
from ..validation.groups import group_table
from ..validation.result import CrossValidatedKM
from ..verdict import format_p
from .curves import note_empty_folds, show_curves
from .inputs import full_audit
from .report import Report
from .signature_section import show_signature
from .study import Study
from .unlinked_networks import show_unlinked_folds
from .wording import HEADINGS, duration, without_list

_FOLDS_DRAWN = 5
_TUNING_PANEL = 1.95, 1.9


def show_cohort(report: Report, *studies: Study, gene_sets: GeneSets | None = None) -> None:
    for study, prefix in each_study(report, studies):
        show_facts(report, study.cohort, full_audit(study.cohort, study.network, gene_sets), prefix)
        show_unlinked_folds(report, study)
        model = study.final_models[study.comparison.best]
        if isinstance(model, Pipeline):
            report.text(
                "Genes are screened within each training set before the models see them. On all "
                f"patients the screen keeps {len(model[0].kept_):,}."
            )


def show_facts(report: Report, cohort: Cohort, audit: Audit, prefix: str = "") -> None:
    facts = {
        name.capitalize(): duration(value, cohort.time_unit)
        if isinstance(value, float)
        else (value if isinstance(value, str) else f"{value:,}")
        for name, value in cohort.describe().items()
    }
    report.table(pd.DataFrame([facts]), f"{prefix}cohort", index=False)
    report.table(audit.to_frame(), f"{prefix}audit", rows=0, index=False)
    display(audit)


def show_tuning(report: Report, *studies: Study) -> None:
    for study, prefix in each_study(report, studies):
        figure = _tuning_figure(study.comparison.results)
        caption = (
            "Tuning within each training set. Bars: the weight of each member of an average. "
            "Curves: lower is better, the dot is the choice, and each ends once it has clearly "
            "turned upwards."
        )
        report.figure(figure, f"{prefix}tuning", caption)
        report.table(_by_model(study, "tuning").droplevel(1), f"{prefix}tuning", rows=0)
        report.table(_by_model(study, "folds"), f"{prefix}folds", rows=0)


def _tuning_figure(results: Mapping[str, CrossValidatedKM]) -> Figure:
    """A row for each model and a column for each fold."""
    folds = min(_FOLDS_DRAWN, len(next(iter(results.values())).models))
    # Fixed gaps, since fitting twenty panels to their labels takes longer than drawing them.
    gaps = {"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0.36, "hspace": 0.65}
    figure, axes = new_figure(
        folds, *_TUNING_PANEL, len(results), sharex="row", layout=None, gridspec_kw=gaps
    )
    panels = iter(axes)
    for name, result in results.items():
        for fold, model in enumerate(result.models[:folds], 1):
            ax, tuning = next(panels), fitted_attribute(model, "tuning_")
            if (weights := fitted_attribute(model, "weights_")) is not None:
                plot_weights(weights, ax)
            else:
                plot_tuning(pd.DataFrame() if tuning is None else tuning, ax)
            ax.set_title(f"{literal(name)}, fold {fold}", fontsize="medium")
            ax.set_ylabel(ax.get_ylabel() if fold == 1 else "")
            ax.tick_params(labelsize="small")
            if legend := ax.get_legend():
                legend.remove()
                if not figure.legends:
                    below = (0.5, -0.5 / figure.get_figheight())
                    figure.legend(
                        *ax.get_legend_handles_labels(),
                        loc="upper center",
                        bbox_to_anchor=below,
                        ncols=6,
                        frameon=False,
                    )
    return figure


def show_survival_curves(report: Report, *studies: Study) -> None:
    for study, prefix in each_study(report, studies):
        results = study.comparison.results
        curves = {f"{name}, p = {format_p(r.p_value)}": r.plot for name, r in results.items()}
        caption = (
            "Cross-validated Kaplan-Meier curves with 95% bands; ticks mark censored patients. "
            "Each p-value is that model's own, from the permutation test."
        )
        show_curves(report, curves, f"{prefix}kaplan-meier", caption, study.outcome)
        groups = pd.DataFrame([_group_row(study, name) for name in results])
        report.table(groups, f"{prefix}risk-groups", index=False)
        report.note(
            "Bands and intervals are descriptive: they treat the groups as given, and are too "
            "narrow to test whether the groups differ."
        )
        for name, result in results.items():
            note_empty_folds(report, name, result)
        patients = _by_model(study, "patients").join(study.cohort.survival)
        report.table(patients, f"{prefix}patients", rows=0)


def show_permutations(report: Report, *studies: Study) -> None:
    for study, prefix in each_study(report, studies):
        results = study.comparison.results
        draws = {
            name: partial(plot_permutations, result.null_statistics, result.statistic)
            for name, result in results.items()
        }
        caption = (
            "Grey: what the whole procedure finds when outcomes are shuffled among patients. "
            "The further the line lies to their right, the less chance explains it."
        )
        report.panels(draws, f"{prefix}permutations", caption, (4.4, 2.7))
        null = pd.DataFrame({name: result.null_statistics for name, result in results.items()})
        report.table(null, f"{prefix}permutations", rows=0, index=False)


def show_statistics(report: Report, *studies: Study) -> None:
    headings = HEADINGS | {"p_adjusted": "p, allowing for all models"}
    for study in studies:
        table = study.comparison.table.round({"statistic": 2, "chi_square": 1, "concordance": 2})
        table = table.rename(columns=headings).reset_index(names="Model")
        caption = study.title if len(studies) > 1 else None
        report.table(table, f"{_prefix(study, studies)}statistics", caption, index=False)


def show_genes(report: Report, *studies: Study) -> None:
    for study, prefix in each_study(report, studies):
        results = study.comparison.results
        draws = {
            f"{name}: {len(result.genes):,} chosen in all": partial(plot_genes, result.genes)
            for name, result in results.items()
        }
        caption = (
            "The genes chosen most often, with the number of folds that chose each in brackets. "
            "Orange: higher expression goes with a worse outcome; blue: with a better one. "
            "Effects are shrunken and averaged over the folds."
        )
        report.panels(draws, f"{prefix}genes", caption, (4.4, 4.3))
        for name, result in results.items():
            report.table(result.genes, f"{prefix}genes-{name}", rows=0)
            if result.genes.empty and not result.is_empty:
                report.note(without_list(name))
        counts = pd.DataFrame({name: result.genes["folds"] for name, result in results.items()})
        counts = counts.fillna(0).astype(int)
        counts = counts.loc[counts.sum(axis=1).sort_values(ascending=False, kind="stable").index]
        if len(counts):
            caption = "The number of folds in which each model chose each gene."
            report.table(counts, f"{prefix}genes", caption, rows=15, headings=HEADINGS)


def show_signatures(report: Report, *studies: Study) -> None:
    """Write every model's signature, and print the best one's formula."""
    for study, prefix in each_study(report, studies):
        for name, model in study.final_models.items():
            best = name == study.comparison.best
            headline = best and study is studies[0]
            show_signature(report, model, study.cohort, f"{prefix}{name}", headline, show=best)


def each_study(report: Report, studies: tuple[Study, ...]) -> Iterator[tuple[Study, str]]:
    """Each study with the prefix of its files, under its own heading if there are several."""
    for study in studies:
        if len(studies) > 1:
            report.heading(study.title)
        yield study, _prefix(study, studies)


def _prefix(study: Study, studies: tuple[Study, ...]) -> str:
    return f"{study.title}-" if len(studies) > 1 else ""


def _by_model(study: Study, table: str) -> pd.DataFrame:
    results = study.comparison.results
    return pd.concat({name: getattr(r, table) for name, r in results.items()}, names=["model"])


def _group_row(study: Study, model: str) -> dict[str, str]:
    result = study.comparison.results[model]
    groups = group_table(result.survival, result.patients["risk_group"])
    row = {"Model": model}
    for name in ("high", "low"):
        counts = median = "–"
        if name in groups.index:
            counts = f"{groups.loc[name, 'events']:,} of {groups.loc[name, 'patients']:,}"
            median = duration(groups.loc[name, "median"], result.time_unit)
        row |= {f"Events, {name} risk": counts, f"Median, {name} risk": median}
    return row | {"Hazard ratio (95%)": interval_text(*study.hazard_ratios[model])}
