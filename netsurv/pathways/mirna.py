"""The pathways among the targets of miRNAs: each one's, their union and their intersection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes

from ..data.gene_sets import GeneSets, Sets, gene_list
from ..data.identifiers import matrix_spelling
from ..data.mirna_targets import MirnaTargets
from ..errors import InputError, examples
from ..markup import paragraph_html, table_html
from ..plots.enrichment import plot_enrichment
from ..verdict import LEVEL
from .enrichment import over_representation

UNION, INTERSECTION = "union", "intersection"
STUDY_BIAS = (
    "Validated targets are mostly well-studied genes, so they favour cancer pathways whichever "
    "miRNA is asked about. A small FDR here is no evidence that a pathway affects the outcome."
)


@dataclass(frozen=True, repr=False, eq=False)
class MirnaPathways:
    """The lists are each matched miRNA's targets and, given two, their union and intersection."""

    names: pd.DataFrame
    """By miRNA as asked for: `matched`, its name in the target table, and `status`."""
    genes: Mapping[str, tuple[str, ...]]
    """Each list's genes within the background."""
    table: pd.DataFrame
    """`over_representation` by list and pathway. The FDR is within a list."""
    background: tuple[str, ...]

    @property
    def significant(self) -> pd.DataFrame:
        return self.table[self.table["fdr"] <= LEVEL]

    @property
    def summary(self) -> pd.DataFrame:
        """By list: its number of targets and of over-represented pathways."""
        passing = self.significant.index.get_level_values("list").tolist()
        rows = [(name, len(genes), passing.count(name)) for name, genes in self.genes.items()]
        return pd.DataFrame(rows, columns=["list", "targets", "pathways"]).set_index("list")

    @property
    def cautions(self) -> list[str]:
        """A sentence for each miRNA that found no match."""
        lost = self.names["status"][self.names["matched"] == ""]
        return [f"{name} is left out of every list ({status})." for name, status in lost.items()]

    def plot(self, ax: Axes | None = None) -> Axes:
        return plot_enrichment(self.table, LEVEL, ax)

    def __repr__(self) -> str:
        return "\n".join([self.summary.to_string(), *self.cautions])

    def _repr_html_(self) -> str:
        tables = (table_html(t.reset_index(), index=False) for t in (self.names, self.summary))
        return "".join([*tables, *map(paragraph_html, [*self.cautions, STUDY_BIAS])])


def mirna_pathways(
    mirnas: Iterable[str],
    targets: MirnaTargets,
    gene_sets: Sets,
    background: Iterable[str] | None = None,
) -> MirnaPathways:
    """Test the targets of each miRNA, of any and of all, for over-represented gene sets.

    `background` defaults to the genes that could have been a target: those of the table. Targets
    outside it are not counted. A miRNA whose name finds no match is reported and left out.
    """
    if not isinstance(targets, MirnaTargets):
        raise InputError("targets must be a target table: read one with read_mirna_targets.")
    sets, known = GeneSets.of(gene_sets), targets.genes
    universe = known if background is None else gene_list(background)
    spelling = _spelling(universe, known, "The target table")
    _spelling(universe, sorted(sets.genes), "The gene sets")
    asked = gene_list([mirnas] if isinstance(mirnas, str) else mirnas)
    matches = {name: targets.match(name) for name in asked}
    lists = {
        name: {spelling[gene] for gene in targets.genes_of(match) if gene in spelling}
        for name, match in matches.items()
        if match.names
    }
    if len({match.names for match in matches.values() if match.names}) > 1:
        each = list(lists.values())
        lists |= {UNION: set.union(*each), INTERSECTION: set.intersection(*each)}
    tests = {name: over_representation(genes, sets, universe) for name, genes in lists.items()}
    tests = tests or {UNION: over_representation([], sets, universe).head(0)}
    names = [(name, ", ".join(match.names), match.status) for name, match in matches.items()]
    return MirnaPathways(
        pd.DataFrame(names, columns=["mirna", "matched", "status"]).set_index("mirna"),
        {name: tuple(sorted(genes)) for name, genes in lists.items()},
        pd.concat(tests, names=["list"]),
        tuple(universe),
    )


def _spelling(background: list[str], genes: list[str], source: str) -> dict[str, str]:
    """The background's name for each of `genes` that it has."""
    refusal = InputError(
        f"{source} ({examples(genes)}) and the background ({examples(background)}) share too few "
        "genes: use gene symbols of one species in the targets, gene sets and background."
    )
    if not (background and genes):
        raise refusal
    try:
        return matrix_spelling(pd.Index(background), pd.Index(genes), source)
    except InputError:  # Its message speaks of an expression matrix.
        raise refusal from None
