"""The sections of a report on Genet's four steps."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import partial
from typing import Any

import pandas as pd

from ..data.audit import Audit, Note
from ..data.cohort import Cohort
from ..data.gene_sets import Sets
from ..discovery.networks.bayesian import check_bayesian
from ..errors import InputError, examples
from ..models.genet import Genet
from ..models.genet.noise import SpecificityControl
from ..models.genet.relations import links_needed
from ..models.hybrid.classes import require_classes, risk_classes
from ..pathways.graph import write_graphml
from ..pathways.hallmark_graph import hallmark_graph
from ..plots.genet import MAX_NODES, plot_hallmark_graph
from ..plots.permutation import plot_permutations
from ..plots.style import axis_label, new_figure
from ..validation.accuracy import outcome_of
from ..validation.result import CrossValidatedKM
from ..validation.scores.signatures import measured_genes
from ..verdict import format_p, is_significant
from .curves import note_empty_folds
from .hybrid_study import candidates
from .network_sections import show_network_comparison, show_recurrence
from .report import Report
from .score_sections import in_unit
from .wording import HEADINGS, cautions_by_name, first_names

_WEIGHTS = {"cox": "Cox |z|", "forest": "Forest importance", "relieff": "ReliefF weight"}
_BELIEFS = HEADINGS | {
    "up": "Belief: up",
    "down": "Belief: down",
    "unknown": "Unknown",
    "score": "Up + half of unknown",
}


def show_answer(
    report: Report,
    model: Genet,
    result: CrossValidatedKM,
    control: SpecificityControl,
    external: Mapping[str, Any],
    cohorts: Mapping[str, Cohort],
    outcome: str,
) -> None:
    """`cohorts` are by name, the training cohort first; `external` is by test cohort."""
    verdict = f"Cross-validated in {next(iter(cohorts))}. {result.verdict(outcome)}"
    found = (
        f"On all training patients Genet keeps {first_names(model.genes_)}."
        if model.genes_
        else "On all training patients Genet finds no candidate, so there is no signature."
    )
    tests = [f"{name}: {_in_test(test, len(external), outcome)}" for name, test in external.items()]
    cautions = cautions_by_name(cohorts)
    report.verdict(verdict, *tests, found, control.verdict(), *cautions)
    report.record("verdict", verdict)
    report.record("p_value", result.p_value)
    report.record("genes", model.genes_)


def _in_test(result: Any, tests: int, outcome: str) -> str:
    if result.is_empty:
        return "no gene was selected, so there was nothing to test."
    p_value = result.adjusted_p_value(tests)
    doubt = "" if is_significant(result.statistic, p_value) else "there is no clear evidence that "
    allowing = f", allowing for {tests} tests" * (tests > 1)
    return f"{doubt}the signature predicts {outcome} (p = {format_p(p_value)}{allowing})."


def show_groups(report: Report, model: Genet, unmeasured: list[str]) -> None:
    """Steps 1 and 2."""
    report.text(f"Hallmarks: {', '.join(map(str, model.hallmarks_))}.")
    if unmeasured:
        report.text(f"Not measured in every cohort, and left out: {examples(unmeasured, 100)}.")
    table = pd.DataFrame(
        {
            "Patients": model.groups_.value_counts(),
            "Relations with a hallmark": {g: len(n.edges) for g, n in model.networks_.items()},
            "Specific to the group": model.specific_["group"].value_counts(),
        }
    ).loc[list(model.networks_)]
    report.table(table.rename_axis(model.group or "Risk"), "groups")
    report.table(model.specific_, "specific-relations", rows=0, index=False)
    if without := int(model.groups_.isna().sum()):
        why = "censored before the horizon" if model.group is None else "in no group of 5 or more"
        report.note(f"Patients {why}, and so in no network: {without:,}.")


def show_noise(report: Report, control: SpecificityControl) -> None:
    report.text(control.verdict())
    caption = "Grey: shuffled group labels. Orange: the real ones."
    size = 6.5, 1.3 + 0.7 * len(control.patients)
    report.plot(control.plot, "specific-relations", caption, size)
    headings = ["Counted", "Group", "Patients", "Observed", "Mean when shuffled", "p"]
    table = control.table.reset_index().set_axis(headings, axis=1)
    report.table(
        table, "specificity-control", "Each p-value makes no allowance for the others.", index=False
    )
    report.record("specificity_p_value", control.p_value)


def show_candidates(report: Report, model: Genet) -> None:
    """Steps 3 and 4."""
    total = len(model.hallmarks_)
    report.text(
        f"Genes linked to at least {links_needed(model.min_hallmarks, total)} of the {total} "
        f"hallmarks: {model.stages_['candidates']:,}. In the signature: {len(model.genes_):,}."
    )
    if model.candidates_.empty:
        report.note("A lower min_hallmarks or min_precision admits more genes, and more noise.")
        return
    table = model.candidates_.join(model.ranking_, on="gene")
    table = table.sort_values("weight", ascending=False, kind="stable")
    table.columns = pd.Index(["Gene", "Group", "Hallmarks linked", _WEIGHTS[model.ranking]])
    caption = "The weights come from the patients who chose the genes: they rank, and test nothing."
    report.table(table, "candidates", caption, rows=10, index=False)


def show_graph(report: Report, model: Genet) -> None:
    """Draw each group's part of the graph, and save the whole for Cytoscape."""
    if not model.genes_:
        report.text("There is no signature to draw.")
        return
    graph = hallmark_graph(model.specific_, model.hallmarks_, model.genes_)
    titles = {
        group: f"{model.group}: {group}" if model.group else f"{group} risk".capitalize()
        for group in model.networks_
    }
    draws = {
        title: partial(plot_hallmark_graph, graph, group=group) for group, title in titles.items()
    }
    caption = (
        "Each group's specific relations among hallmarks (dark) and signature genes (light). "
        "An arrow runs from A to B. It is an implication, not a cause."
    )
    if len(graph) <= MAX_NODES:
        report.panels(draws, "hallmark-graph", caption, (4.8, 5.2))
    else:
        report.text(f"Not drawn: a figure holds {MAX_NODES} genes, and there are {len(graph):,}.")
    if report.folder:
        write_graphml(graph, report.folder / "hallmark-graph.graphml")
        report.note("Cytoscape opens hallmark-graph.graphml, in the report's folder.")


def show_validation(report: Report, result: CrossValidatedKM, outcome: str) -> None:
    report.text(result.verdict(outcome))
    if result.is_empty:
        return
    figure, (curves, null) = new_figure(2, 4.4, 4.0)
    result.plot(curves).set_ylabel(axis_label(outcome))
    plot_permutations(result.null_statistics, result.statistic, null)
    caption = (
        "Left: cross-validated Kaplan-Meier curves, whose bands are descriptive. Right: what all "
        "four steps find when outcomes are shuffled among patients."
    )
    report.figure(figure, "cross-validation", caption)
    report.table(result.genes, "genes-by-fold", rows=0)
    note_empty_folds(report, "Genet", result)
    folds = len(result.models)
    report.text(
        f"Concordance is {result.concordance:.2f}, where guessing gives 0.50. Genes chosen by some "
        f"fold: {len(result.genes):,}; by all {folds}: {(result.genes['folds'] == folds).sum():,}."
    )


def show_beliefs(report: Report, beliefs: pd.DataFrame, observed: Mapping[str, bool]) -> None:
    beliefs = beliefs.drop(list(observed))
    moved = beliefs[beliefs["unknown"] < 1].sort_values("unknown", kind="stable")
    states = (f"{gene} is {'up' if up else 'down'}" for gene, up in observed.items())
    report.text(f"Observed: {', '.join(states)}. Other genes that this bears on: {len(moved):,}.")
    if len(moved):
        report.table(moved, "beliefs", "The firmest beliefs first.", rows=8, headings=_BELIEFS)


def show_networks(
    report: Report,
    model: Genet,
    cohorts: Mapping[str, Cohort],
    years: float,
    gene_sets: Sets | None,
    **options: Any,
) -> None:
    """Compare the kinds of network on the signature and hallmarks, then seek what recurs."""
    if not model.genes_:
        report.text("Not run: there is no signature.")
        return
    genes, grouped = [*model.hallmarks_, *model.genes_], {}
    if "bayesian" in options.get("methods", ()):
        try:
            check_bayesian(len(genes))
        except InputError as error:  # the signature's size is known only now, so the run goes on
            report.note(f"The Bayesian network is left out. {error}")
            options["methods"] = [name for name in options["methods"] if name != "bayesian"]
    for name, cohort in cohorts.items():
        try:
            grouped[name] = cohort.expression[genes], _groups_of(model, cohort, years)
        except InputError as error:
            report.note(f"{name} is left out. {error}")
    training, *tests = grouped
    name = tests[0] if tests else training
    report.heading(f"Specific relations in {name}")
    show_network_comparison(report, *grouped[name], gene_sets, independent=bool(tests), **options)
    if gene_sets is None:
        report.note("To score the relations against known biology, supply gene_sets, a GMT file.")
    report.heading("Relations that recur")
    if tests:
        show_recurrence(report, grouped, gene_sets=gene_sets, **options)
    else:
        report.text("Not run. Supply tests: independent cohorts with the same groups.")


def _groups_of(model: Genet, cohort: Cohort, years: float) -> pd.Series:
    if model.group is None:
        horizon = in_unit(years, cohort)
        require_classes(outcome_of(cohort.survival), horizon)
        return risk_classes(cohort.survival, horizon)
    groups = model.clinical_groups(cohort.clinical, None)
    spelling = {str(group).casefold(): group for group in model.networks_}
    matched = groups.str.casefold().map(spelling)
    if matched.nunique() < len(spelling):
        raise InputError(f"Its groups are not the training cohort's: {examples(model.networks_)}.")
    return matched


def training_cohort(
    train: Cohort,
    tests: Mapping[str, Cohort],
    hallmarks: list[str],
    observed: Iterable[str],
    top: int | None,
) -> tuple[Cohort, list[str], list[str]]:
    """The cohort on genes that all cohorts have; the hallmarks among them; and the others.

    A hallmark or an `observed` gene stays even if it is not among the `top` most variable genes.
    """
    shared = candidates(train, tests.values(), None)
    known = measured_genes(hallmarks, shared)
    if not known:
        raise InputError(f"No hallmark ({examples(hallmarks)}) is in every cohort: name others.")
    unmeasured = [gene for gene in hallmarks if not measured_genes([gene], shared)]
    if not top:
        return shared, known, unmeasured
    smaller = copy(shared.most_variable(top))
    named = pd.Index(measured_genes([*known, *observed], shared))
    if len(added := named.difference(smaller.expression.columns)):
        smaller.expression = smaller.expression.join(shared.expression[added])
        note = Note("Genes", "less variable, but kept as hallmarks or observed genes", len(added))
        smaller.audit = Audit((*smaller.audit.notes, note))
    return smaller, known, unmeasured
