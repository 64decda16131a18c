"""The report's controls: the network, random genes, stability and repeated splits."""

from math import isnan
from typing import Any

from ..plots.controls import plot_risk_shares
from ..plots.style import new_figure
from ..validation.controls.network import network_control, networks_of
from ..validation.controls.random_genes import random_gene_control
from ..validation.controls.repeats import repeated_cross_validation
from ..validation.controls.stability import stability_selection
from .report import Report
from .study import Study
from .wording import HEADINGS


def show_controls(
    report: Report,
    study: Study,
    rewirings: int = 19,
    random_sets: int = 199,
    stability_pairs: int = 25,
    repeats: int = 10,
    n_jobs: int | None = -1,
) -> None:
    """All four controls, each under its own heading. A size of 0 leaves one out."""
    sections = (
        ("Did the network help?", show_network_control, rewirings),
        ("Would random genes do as well?", show_random_genes, random_sets),
        ("Which genes are stable?", show_stability, stability_pairs),
        ("How much does the split matter?", show_repeats, repeats),
    )
    for heading, show, size in sections:
        if size:
            report.heading(heading)
            show(report, study, size, n_jobs)
    if not any(size for _, _, size in sections):
        report.note("No controls were run.")


def show_network_control(report: Report, study: Study, rewirings: int, n_jobs: int | None) -> None:
    name = next((name for name, model in study.final_models.items() if networks_of(model)), None)
    if name is None:
        report.text("None of the report's models uses a network.")
        return
    result = network_control(rewirings=rewirings, n_jobs=n_jobs, **_as_validated(study, name))
    report.verdict(result.verdict())
    figures = {"gain": result.gain, "p_value": result.p_value, "helped": result.helped}
    report.record("network_control", {"model": name} | figures)
    if isnan(result.gain):
        return
    caption = (
        f"{name}, the report's first model with a network, on the same folds throughout. In a "
        "rewired network each gene keeps its number of neighbours, but they are random ones."
    )
    report.plot(result.plot, "network-control", caption, (6.4, 3.0))
    table = result.table.rename(columns=HEADINGS).reset_index(names="Network")
    report.table(table, "network-control", index=False)
    report.table(result.rewired, "rewired-networks", rows=0)
    lower, upper = result.gain_interval
    report.note(
        f"The network changes concordance by {result.gain:+.3f} (descriptive 95% interval "
        f"{lower:+.3f} to {upper:+.3f}). It counts as helping only if this interval lies above "
        "zero and the real network also beats the rewired ones."
    )


def show_random_genes(report: Report, study: Study, sets: int, n_jobs: int | None) -> None:
    results = study.comparison.results
    name = next((name for name, r in results.items() if len(r.genes)), next(iter(results)))
    if name != next(iter(results)):
        report.text(f"This control uses {name}, the report's first model that lists any gene.")
    result = random_gene_control(sets=sets, n_jobs=n_jobs, **_as_validated(study, name))
    report.verdict(result.verdict())
    if result.sizes.any() and not isnan(result.concordance):
        caption = (
            f"The genes that {name} selects in each training fold "
            f"({result.sizes.mean():,.0f} on average), against as many random genes. Both get "
            "the same ridge refit, so the signature's concordance differs from the model's own."
        )
        report.plot(result.plot, "random-genes", caption, (6.4, 3.0))
        report.table(result.random.to_frame(), "random-genes", rows=0)
    elif not result.sizes.any():
        report.note(f"This control uses {name}, the report's first model.")
    figures = {"concordance": result.concordance, "p_value": result.p_value}
    report.record("random_gene_control", {"model": name} | figures)


def show_stability(report: Report, study: Study, pairs: int, n_jobs: int | None) -> None:
    name, validated = next(iter(study.comparison.results.items()))
    result = stability_selection(
        study.final_models[name], study.cohort, pairs, random_state=validated.seed, n_jobs=n_jobs
    )
    report.verdict(result.verdict())
    caption = (
        f"{name}, the report's first model, refitted on halves of the patients. Each fit names at "
        f"most {result.genes_per_half:,} of {result.candidates:,} genes. Stable genes reach the "
        "dashed line."
    )
    report.plot(result.plot, "stability", caption, (5.4, 4.2))
    report.table(result.table, "stability", rows=0)
    report.note(
        "The bound on chance selections assumes that genes unrelated to the outcome are all "
        "equally likely to be selected. A stable gene may only be correlated with one that "
        "matters, and a gene that matters may be missed."
    )
    report.record("stability", {"model": name, "genes": result.genes, "bound": result.bound})


def show_repeats(report: Report, study: Study, repeats: int, n_jobs: int | None) -> None:
    name = next(iter(study.comparison.results))
    result = repeated_cross_validation(repeats=repeats, n_jobs=n_jobs, **_as_validated(study, name))
    report.verdict(result.verdict())
    figure, (left, right) = new_figure(2, 4.2, 3.2)
    result.plot(left)
    plot_risk_shares(result.high_risk, right)
    caption = (
        f"{name}, the report's first model, cross-validated on {repeats:,} splits, of which the "
        "first is the report's own. On the right, patients at either end never change group. All "
        "splits share the same patients, so their spread is no confidence interval."
    )
    report.figure(figure, "repeated-splits", caption)
    report.table(result.splits, "repeated-splits", rows=0)
    report.table(result.patients, "risk-group-changes", rows=0)
    figures = {"concordance": result.table.loc["concordance"], "change_rate": result.change_rate}
    report.record("repeated_cross_validation", {"model": name} | figures)


def _as_validated(study: Study, name: str) -> dict[str, Any]:
    """The arguments that give a control the report's own model and folds."""
    result = study.comparison.results[name]
    return {
        "model": study.final_models[name],
        "cohort": study.cohort,
        "folds": len(result.models),
        "random_state": result.seed,
    }
