"""The sections of a report on a signature's biology: GSEA, hallmark genes and RT-PCR."""

from collections.abc import Hashable, Iterable

import networkx as nx
import pandas as pd

from ..data.ct_table import CtTable
from ..data.gene_sets import Sets
from ..data.network import GeneNetwork
from ..data.published import LUNG_HALLMARKS
from ..pathways.gsea import SELECTION_CAUTION, Gsea, gsea
from ..pathways.hallmarks import HallmarkLinks, hallmark_links
from ..plots.biology import MAX_GENES
from ..resampling import RandomState
from ..validation.rtpcr import Housekeeping, RtpcrConfirmation, confirm_by_rtpcr
from ..verdict import LEVEL
from .report import Report
from .wording import HEADINGS, first_names

_SHOWN_ROWS = 12
_GSEA_HEADINGS = HEADINGS | {"size": "Genes", "es": "ES", "nes": "NES"}
_RTPCR_HEADINGS = {
    "rtpcr_fold_change": "RT-PCR fold change",
    "rtpcr_p": "RT-PCR p",
    "array_fold_change": "Array fold change",
    "array_p": "Array p",
    "same_direction": "Same direction",
}


def show_gsea(
    report: Report,
    expression: pd.DataFrame,
    labels: pd.Series,
    gene_sets: Sets,
    permutations: int = 1000,
    random_state: RandomState = 0,
    selected_here: bool = True,
) -> Gsea:
    """The sets' enrichment. `selected_here` says that some were chosen on these patients."""
    result = gsea(expression, labels, gene_sets, permutations, random_state=random_state)
    report.text(result.verdict())
    report.record("gsea_enriched", result.table.index[result.table["fdr"] <= LEVEL])
    if result.untested:
        report.note(f"Too few or too many measured genes: {first_names(list(result.untested), 5)}.")
    if result.table.empty:
        return result
    if selected_here:
        report.text(SELECTION_CAUTION)
    shown = result.table.rename(columns=_GSEA_HEADINGS | {"leading_edge": "Leading edge"})
    report.table(shown, "gsea", rows=0)
    caption = (
        f"A positive enrichment score (ES; normalised, NES) means up in '{result.up}'. Genes "
        "that move in opposite directions cancel, so a good signature may score low."
    )
    best = shown.drop(columns="Leading edge").head(_SHOWN_ROWS).rename_axis("Gene set")
    report.table(best, "gsea-best", caption)
    caption = "The set with the smallest p-value. Ticks mark its genes."
    report.plot(result.plot, "gsea", caption, (6, 3.2))
    return result


def show_hallmark_links(
    report: Report,
    genes: Iterable[str],
    network: GeneNetwork | nx.Graph,
    hallmarks: Iterable[str] = LUNG_HALLMARKS,
    draws: int = 1000,
    random_state: RandomState = 0,
) -> HallmarkLinks:
    """The genes' links to the hallmarks, and whether random genes have as many."""
    result = hallmark_links(genes, network, hallmarks, draws, random_state)
    report.text(result.verdict())
    if result.absent:
        report.note(f"Not in the network: {first_names(list(result.absent), 12)}.")
    if result.are_hallmarks:
        report.note(f"Hallmarks themselves, so not counted: {', '.join(result.are_hallmarks)}.")
    if result.steps.empty:
        return result
    report.record("hallmark_links", result.table.to_dict("index"))
    report.table(result.links, "hallmark-links", rows=0, index=False)
    height, width = result.steps.head(MAX_GENES).shape
    caption = "Links from the signature's genes (rows) to the hallmarks (columns)."
    size = max(4, 1.5 + 0.33 * width), 1.4 + 0.25 * height
    report.plot(result.plot, "hallmark-links", caption + _cut_short(result.steps), size)
    return result


def show_rtpcr(
    report: Report,
    ct: CtTable | pd.DataFrame,
    labels: pd.Series,
    array: pd.DataFrame,
    array_labels: pd.Series,
    housekeeping: Housekeeping = None,
    up: Hashable = None,
) -> RtpcrConfirmation:
    """Fold changes by RT-PCR beside the array's."""
    result = confirm_by_rtpcr(ct, labels, array, array_labels, housekeeping, up)
    report.text(result.verdict())
    for caution in result.cautions:
        report.note(caution)
    if isinstance(ct, CtTable):
        report.table(ct.audit.to_frame(), "rtpcr-audit", rows=0, index=False)
    same = result.table["same_direction"]
    report.record("rtpcr", {"compared": same.count(), "same_direction": same.sum()})
    counts = {"rtpcr_n_up": f"n, {result.up}", "rtpcr_n_down": f"n, {result.down}"}
    caption = (
        f"Fold changes, {result.up} over {result.down}, with RT-PCR normalised to "
        f"{', '.join(result.housekeeping)}."
    )
    shown = result.table.rename(columns=_RTPCR_HEADINGS | counts).rename_axis("Gene")
    report.table(shown, "rtpcr", caption)
    stars = f" A star marks p ≤ {LEVEL} in Welch's t-test."
    size = min(9, 3 + 0.3 * len(shown)), 3.4
    report.plot(result.plot, "rtpcr", caption + stars + _cut_short(shown), size)
    return result


def _cut_short(table: pd.DataFrame) -> str:
    return f" The first {MAX_GENES} of {len(table):,} genes." if len(table) > MAX_GENES else ""
