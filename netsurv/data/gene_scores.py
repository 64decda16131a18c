"""How strongly each gene is linked to a disease, from knowledge outside the cohort."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..checks import one_of
from ..errors import InputError, examples
from .audit import Audit, Note, naming
from .expression import are_totals
from .formats.cells import NotANumber, is_number, read_numbers
from .formats.files import FilePath
from .formats.headings import compact, heads_symbols
from .formats.tables import read_text_table
from .gene_map import GeneMapSource, current_symbols
from .identifiers import matrix_spelling, overlap_notes

Kind = Literal["p", "score"]
_SOURCE = "The score table"
_P_HEADING = re.compile("(adj(usted)?|raw)?[pq](val(ue)?s?)?(adj(usted)?)?|fdr")


@dataclass(frozen=True, eq=False)
class GeneScores:
    """`values` by gene: p-values, where lower is stronger, or scores, where higher is.

    Genes without a value are dropped, and a repeated gene keeps its strongest.
    """

    values: pd.Series
    kind: Kind
    audit: Audit = field(default=Audit(()))

    def __post_init__(self) -> None:
        one_of("kind", self.kind, get_args(Kind))
        values = pd.Series(self.values, dtype=float).dropna().rename(index=str)
        valid = values.between(0, 1) if self.kind == "p" else np.isfinite(values)
        if not valid.all():
            wanted = "p-values from 0 to 1" if self.kind == "p" else "finite"
            raise InputError(f"The values of {examples(values.index[~valid])} are not {wanted}.")
        strongest = values.groupby(level=0).agg("min" if self.kind == "p" else "max")
        object.__setattr__(self, "values", strongest)

    @property
    def strength(self) -> pd.Series:
        """Higher is stronger: the score, or -log10 of the p-value."""
        if self.kind == "score":
            return self.values
        floor = self.values[self.values > 0].min() if self.values.any() else 1.0
        return -np.log10(self.values.clip(lower=floor))

    def passing(self, threshold: float | None = None) -> pd.Index:
        """Genes with p below `threshold` (0.05), or a score that reaches it (any)."""
        if self.kind == "p":
            return self.values.index[self.values < (0.05 if threshold is None else threshold)]
        return self.values.index[self.values >= (-np.inf if threshold is None else threshold)]

    def within(self, genes: Iterable[str]) -> GeneScores:
        """The scores of a matrix's genes, in its spelling. Too small an overlap is refused."""
        spelling = matrix_spelling(pd.Index(list(genes)), self.values.index, _SOURCE)
        return GeneScores(self.values[list(spelling)].rename(spelling), self.kind)

    def overlap(self, genes: Iterable[str]) -> list[Note]:
        """The genes shared with a matrix. Too small an overlap is refused."""
        return overlap_notes("Gene scores", pd.Index(list(genes)), self.values.index, _SOURCE)

    def __repr__(self) -> str:
        return f"GeneScores({len(self.values):,} genes, kind={self.kind!r})"


def read_gene_scores(
    source: FilePath, kind: Kind | None = None, gene_map: GeneMapSource | None = None
) -> GeneScores:
    """Read genes and their p-values or scores: two columns in that order, or found by heading.

    `source` is a path or an http(s) address. `gene_map` translates the genes to current symbols.
    """
    table, name, delimiter, _ = read_text_table(source)
    genes, cells = _genes_and_values(table, name)
    try:
        values = pd.Series(read_numbers(cells.tolist(), name, delimiter), genes.to_numpy())
    except NotANumber as error:
        raise InputError(
            f"{name} has {error.cell!r} for {genes.iloc[error.position]!r}: put the genes first "
            "and plain numbers second."
        ) from None
    totals = are_totals(values.index)
    summaries = naming("Gene scores", "dropped as a spreadsheet's summary", values.index[totals])
    values = values[(values.index != "") & ~totals]
    if values.isna().all():
        raise InputError(f"{name} has no gene with a value: check that the file is whole.")
    symbols, notes = current_symbols(values.index, gene_map, "Gene scores")
    repeated = symbols[symbols.duplicated()].unique()
    notes += naming("Gene scores", "rows without a value dropped", symbols[values.isna()])
    notes += naming("Gene scores", "repeated genes keep their strongest value", repeated)
    kind = kind or _evident_kind(name, str(cells.name), values)
    return GeneScores(values.set_axis(symbols), kind, Audit((*summaries, *notes)))


def _genes_and_values(table: pd.DataFrame, name: str) -> tuple[pd.Series, pd.Series]:
    if table.shape[1] == 3 and not table.columns[0]:  # row numbers from R or pandas
        table = table.iloc[:, 1:]
    genes = [cells for heading, cells in table.items() if heads_symbols(heading)]
    values = [cells for heading, cells in table.items() if _kind_in(heading)]
    if len(genes) == len(values) == 1:
        return genes[0], values[0]
    if table.shape[1] != 2 or is_number(table.columns[1]):
        raise InputError(f"{name} needs two columns under a header: gene, and p_value or score.")
    return table.iloc[:, 0], table.iloc[:, 1]


def _kind_in(heading: str) -> Kind | None:
    if _P_HEADING.fullmatch(compact(heading)):
        return "p"
    return "score" if "score" in compact(heading) else None


def _evident_kind(name: str, heading: str, values: pd.Series) -> Kind:
    if kind := _kind_in(heading):
        return kind
    if values.max() > 1 and values.min() >= 0:
        return "score"
    raise InputError(
        f"Column {heading!r} of {name} could hold p-values or scores: name it p_value if lower "
        "is stronger, or score if higher is."
    )
