"""The sections of a report that set the selected genes among pathways."""

from collections.abc import Iterable, Mapping
from functools import partial
from math import comb

import pandas as pd

from ..data.cohort import Cohort
from ..data.gene_scores import GeneScores
from ..data.gene_sets import GeneSets, Sets, gene_list, read_gene_sets
from ..data.network import GeneNetwork
from ..data.training import checked_design, gene_matrix
from ..models.settings import training_network
from ..pathways.enrichment import expected_linked, over_representation
from ..pathways.graph import not_isolated, pathway_graph, shared_pathways, write_graphml
from ..pathways.modules import network_modules
from ..pathways.overlap import gene_list_overlap
from ..plots.overlap import plot_overlap
from ..plots.pathways import figure_size, plot_pathway_graph
from ..verdict import LEVEL, is_significant
from .report import Report, unused_path
from .study import Study
from .wording import HEADINGS, cautions_of, first_names

GeneLists = Mapping[str, Iterable[str]]

_SHOWN_SETS = 8
# Edges grow with the square of a pathway's genes, so past this many pairs the list is cut.
_MOST_PAIRS, _GENES_WHEN_CUT = 200_000, 500
_MODULES = (
    "No pathway database was given, so the gene sets are modules of the gene network itself, each "
    "named for its best-linked gene. They are not biological pathways. Testing them would be "
    "circular, since the network also steers the choice of genes, so they get no p-values."
)
_TOO_SMALL = (
    "The test of over-representation takes genes as independent draws. Co-expressed genes are "
    "selected together, and network models can favour linked genes, so its p-values tend to be "
    "too small: read them as a ranking."
)


def load_gene_sets(
    source: str | None,
    cohort: Cohort,
    network: GeneNetwork | str,
    random_state: int = 0,
    gene_map: str | None = None,
) -> GeneSets:
    """A GMT file's sets among the cohort's genes, or without a file the network's modules."""
    genes = cohort.expression.columns
    if source:
        return read_gene_sets(source, gene_map=gene_map).within(genes)
    if isinstance(network, str):
        network, _ = training_network(
            network, checked_design(gene_matrix(cohort.expression)), genes
        )
    return network_modules(network, genes, random_state=random_state)


def selected_genes(study: Study) -> dict[str, list[str]]:
    """The genes that each model chose in any fold, most often chosen first."""
    return {name: gene_list(r.genes.index) for name, r in study.comparison.results.items()}


def show_pathway_answer(
    report: Report, study: Study, gene_sets: GeneSets, background: Iterable[str]
) -> None:
    comparison, background = study.comparison, gene_list(background)
    lists, table = selected_genes(study), comparison.table
    paragraphs = [comparison.verdict(study.outcome)]
    unproven = [
        name
        for name, genes in lists.items()
        if genes and not is_significant(*table.loc[name, ["statistic", "p_adjusted"]])
    ]
    if unproven:
        paragraphs[0] += (
            f" Not shown to predict {study.outcome}: {', '.join(unproven)}. The genes of such a "
            "model, and the pathways they fall in, should not be reported as prognostic."
        )
    paragraphs += cautions_of(study.cohort)
    findings = [
        _finding(name, genes, gene_sets, background) for name, genes in lists.items() if genes
    ]
    if findings:
        paragraphs += [" ".join(findings), _MODULES if gene_sets.are_modules else _TOO_SMALL]
    report.verdict(*paragraphs)
    report.record("verdict", paragraphs[0])
    report.record("p_value", comparison.p_value)


def show_pathways(
    report: Report,
    genes_by_model: GeneLists,
    gene_sets: Sets,
    background: Iterable[str],
    scores: GeneScores | pd.Series | None = None,
) -> None:
    """The overlap of the gene lists, then each model's graph and over-represented sets.

    `background` is the genes that the models could have selected.
    """
    lists = {name: gene_list(genes) for name, genes in genes_by_model.items()}
    background = gene_list(background)
    sets = GeneSets.of(gene_sets).within(background)
    report.text(
        f"{len(sets):,} gene sets hold {len(sets.genes):,} of the {len(background):,} genes that "
        f"could have been selected. {_MODULES if sets.are_modules else _TOO_SMALL}"
    )
    if len(filled := {name: genes for name, genes in lists.items() if genes}) > 1:
        _show_overlap(report, filled)
    if isinstance(scores, GeneScores):
        scores = scores.within(background)
    recorded = {}
    for name, genes in lists.items():
        report.heading(name)
        if not genes:
            report.text(f"{name} selected no gene.")
            continue
        table = over_representation(genes, sets, background)
        _show_graph(report, name, genes, sets, scores)
        _show_enrichment(report, name, table, sets)
        recorded[name] = {"selected": len(genes), "not_isolated": not_isolated(genes, sets)}
        if not sets.are_modules:
            recorded[name]["over_represented"] = _passing(table)
    report.record("pathways", recorded)


def show_pathway_counts(
    report: Report, genes_by_model: GeneLists, gene_sets: Sets, background: Iterable[str]
) -> None:
    background, rows = gene_list(background), []
    for name, genes in genes_by_model.items():
        listed = gene_list(genes)
        rows.append(
            {
                "Model": name,
                "Genes": len(listed),
                "Not isolated": len(not_isolated(listed, gene_sets)),
                "Expected by chance": round(expected_linked(len(listed), gene_sets, background)),
                "Shared sets": len(shared_pathways(listed, gene_sets)),
            }
        )
    report.table(pd.DataFrame(rows), "pathway-counts", index=False)


def readable_enrichment(table: pd.DataFrame, kind: str, overlap: str) -> pd.DataFrame:
    """Rows of `over_representation` for a page; `kind` and `overlap` head those two columns."""
    shown = table.assign(genes=[first_names(genes.split(", "), 5) for genes in table["genes"]])
    shown.index = shown.index.str.replace("_", " ")
    headings = HEADINGS | {"size": "Size", "overlap": overlap, "expected": "Expected"}
    return shown.reset_index(names=kind.capitalize()).rename(columns=headings)


def set_kind(sets: GeneSets) -> str:
    return "module" if sets.are_modules else "pathway"


def _passing(table: pd.DataFrame) -> list[str]:
    return list(table.index[table["fdr"] <= LEVEL])


def _finding(name: str, genes: list[str], sets: GeneSets, background: list[str]) -> str:
    text = (
        f"{name}: {len(not_isolated(genes, sets)):,} of {len(genes):,} genes share a "
        f"{set_kind(sets)} with another, where a random list would have "
        f"{expected_linked(len(genes), sets, background):,.0f}"
    )
    if sets.are_modules:
        return f"{text}."
    passing = _passing(over_representation(genes, sets, background))
    if not passing:
        return f"{text}; no pathway is over-represented."
    return f"{text}; over-represented at FDR {LEVEL:.0%}: {first_names(passing, 3)}."


def _show_overlap(report: Report, lists: dict[str, list[str]]) -> None:
    chosen = gene_list_overlap(lists)
    common = list(chosen.index[chosen.all(axis=1)])
    caption = (
        f"Chosen by every model shown: {first_names(common) or 'no gene'}. The models saw the "
        "same patients, so their agreement is no independent confirmation."
    )
    size = 6, 0.9 + 0.3 * len(chosen.drop_duplicates())
    report.plot(partial(plot_overlap, chosen), "gene-overlap", caption, size)
    report.table(chosen, "gene-overlap", rows=0)


def _show_graph(
    report: Report,
    name: str,
    genes: list[str],
    sets: GeneSets,
    scores: GeneScores | pd.Series | None,
) -> None:
    pairs = sum(comb(len(shared), 2) for shared in shared_pathways(genes, sets).values())
    if pairs > _MOST_PAIRS and len(genes) > _GENES_WHEN_CUT:
        report.note(
            f"Its {len(genes):,} genes have too many links for one graph, which therefore holds "
            f"the first {_GENES_WHEN_CUT}. The tables count them all."
        )
        genes = genes[:_GENES_WHEN_CUT]
    graph, noun = pathway_graph(genes, sets, scores), set_kind(sets)
    if not graph:
        report.text(f"No two of its genes share a {noun}.")
        return
    caption = f"The genes of {name} that share a {noun}; a line's colour names the {noun}."
    if report.folder:
        path = unused_path(report.folder / "graphs", name, ".graphml")
        write_graphml(graph, path)
        caption += f" Cytoscape opens it, with every link, from graphs/{path.name}."
    report.plot(partial(plot_pathway_graph, graph), f"pathways-{name}", caption, figure_size(graph))


def _show_enrichment(report: Report, name: str, table: pd.DataFrame, sets: GeneSets) -> None:
    if sets.are_modules:
        caption = "The modules with the clearest excess of selected genes."
        table = table.drop(columns=["p_value", "fdr"])
    else:
        caption = (
            f"{len(_passing(table)):,} of {len(table):,} pathways tested are over-represented at "
            f"a false discovery rate (FDR) of {LEVEL:.0%}. These come first by p-value."
        )
    report.table(table, f"enrichment-{name}", rows=0)
    shown = table[table["overlap"] > 0].head(_SHOWN_SETS)
    if shown.empty:
        return
    shown = readable_enrichment(shown, set_kind(sets), "Selected")
    report.table(shown, f"enrichment-{name}-top", caption, index=False)
