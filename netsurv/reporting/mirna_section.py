"""The section of a report that sets miRNAs' targets among pathways."""

from collections.abc import Iterable

import pandas as pd

from ..data.gene_sets import Sets
from ..data.mirna_targets import MirnaTargets
from ..pathways.mirna import INTERSECTION, STUDY_BIAS, UNION, MirnaPathways, mirna_pathways
from ..plots.enrichment import MAX_PATHWAYS
from ..verdict import LEVEL
from .pathway_sections import readable_enrichment
from .report import Report
from .wording import HEADINGS

_SHOWN_SETS = 8
_TITLES = {UNION: "Targets of any (union)", INTERSECTION: "Targets of all (intersection)"}


def show_mirna_pathways(
    report: Report,
    mirnas: Iterable[str],
    targets: MirnaTargets,
    gene_sets: Sets,
    background: Iterable[str] | None = None,
) -> MirnaPathways:
    """How the names were matched, then the pathways of each list of targets."""
    result = mirna_pathways(mirnas, targets, gene_sets, background)
    headings = HEADINGS | {"mirna": "miRNA", "matched": "Name in the target table"}
    report.table(result.names, "mirna-names", headings=headings)
    report.table(targets.audit.to_frame(), "mirna-target-audit", rows=0, index=False)
    for caution in result.cautions:
        report.text(caution)
    significant = result.significant
    lists = significant.index.get_level_values("list")
    passing = {name: significant[lists == name].droplevel("list") for name in result.genes}
    report.record("mirna_pathways", {name: table.index for name, table in passing.items()})
    if not passing:
        report.text("No miRNA was found in the target table, so no pathway was tested.")
        return result
    origin = "of the target table" if background is None else "given"
    report.text(f"The background is the {len(result.background):,} genes {origin}. {STUDY_BIAS}")
    report.table(result.table, "mirna-pathways", rows=0)
    if len(lists):
        caption = f"The pathways with the smallest FDR in any list. The line marks {LEVEL:.0%}."
        size = 8, 1.2 + 0.35 * min(len(lists), MAX_PATHWAYS)
        report.plot(result.plot, "mirna-pathways", caption, size)
    for name, table in passing.items():
        report.heading(_TITLES.get(name, f"Targets of {name}"))
        _show_list(report, name, len(result.genes[name]), table)
    return result


def _show_list(report: Report, name: str, n_genes: int, passing: pd.DataFrame) -> None:
    if not n_genes:
        report.text("This list holds no gene.")
        return
    report.text(
        f"Targets: {n_genes:,}. Pathways over-represented at a false discovery rate (FDR) of "
        f"{LEVEL:.0%}: {len(passing) or 'none'}."
    )
    if len(passing):
        shown = readable_enrichment(passing, str(passing.index.name), "Targets")
        report.table(shown, f"mirna-pathways-{name}", rows=_SHOWN_SETS, index=False)
