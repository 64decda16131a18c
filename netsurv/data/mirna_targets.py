"""The genes that miRNAs are known to target, from a table such as miRTarBase."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..errors import InputError, examples
from .audit import Audit, Note, drop_rows, naming
from .formats.cells import is_date, is_missing
from .formats.files import FilePath
from .formats.headings import compact
from .formats.tables import columns_by_role, read_text_table
from .gene_map import GeneMapSource, current_symbols
from .mirna_names import Match, Renamings, is_mirna, match_name, read_mirna_names

_TOPIC = "miRNA targets"
# Each column's headings, the most specific first.
_HEADINGS = {
    "mirna": ("mirna", "mirnaname", "maturemirna", "microrna", "mirnaid"),
    "gene": ("targetgene", "targetsymbol", "genesymbol", "genename", "gene", "target", "symbol"),
    "support": ("supporttype", "evidence"),
    "species": ("speciestargetgene", "species"),
}
_STRONG = ("strong", "functionalmti")
# Releases of miRTarBase spell a species out or give miRBase's prefix.
_SPECIES = {
    **dict.fromkeys(["hsa", "human"], "homosapiens"),
    **dict.fromkeys(["mmu", "mouse"], "musmusculus"),
    **dict.fromkeys(["rno", "rat"], "rattusnorvegicus"),
}


@dataclass(frozen=True, repr=False, eq=False)
class MirnaTargets:
    """`pairs` has one row for each distinct `mirna` and `gene`."""

    pairs: pd.DataFrame
    renamings: Renamings
    audit: Audit

    @property
    def genes(self) -> list[str]:
        """Every gene that some miRNA targets."""
        return sorted(self.pairs["gene"].unique())

    def match(self, mirna: str) -> Match:
        return match_name(mirna, self._genes_by_mirna, self.renamings)

    def genes_of(self, match: Match) -> frozenset[str]:
        return frozenset().union(*(self._genes_by_mirna[name] for name in match.names))

    @cached_property
    def _genes_by_mirna(self) -> dict[str, frozenset[str]]:
        return {mirna: frozenset(genes) for mirna, genes in self.pairs.groupby("mirna")["gene"]}

    def __repr__(self) -> str:
        return repr(self.audit)

    def _repr_html_(self) -> str:
        return self.audit._repr_html_()


def read_mirna_targets(
    path: FilePath,
    names: FilePath | None = None,
    *,
    species: str = "Homo sapiens",
    strong_only: bool = False,
    gene_map: GeneMapSource | None = None,
) -> MirnaTargets:
    """Read miRTarBase, as text or Excel, or any table with the columns mirna and gene.

    `names` is a table of old and current miRNA names. `species` is that of the target genes,
    where the table gives it. Rows that report a non-functional interaction are dropped, and with
    `strong_only` those of weak evidence too. `gene_map` translates genes to current symbols.
    """
    renamings = {} if names is None else read_mirna_names(names)
    cells, file, *_ = read_text_table(path)
    rows = _columns(cells, file)
    reasons = _exclusions(rows, file, species, strong_only)
    rows, notes = drop_rows(rows, _TOPIC, {f"rows dropped: {r}": reasons[r] for r in reasons})
    dates = sorted(filter(is_date, rows["gene"].unique()))
    notes += naming(_TOPIC, "genes dropped because a spreadsheet made dates of them", dates)
    rows = rows[~rows["gene"].isin(dates)]
    if rows.empty:
        causes = "; ".join(note.text for note in notes)
        raise InputError(f"{file} has no usable target ({causes}): check the table.")
    symbols, renamed = current_symbols(pd.Index(rows["gene"]), gene_map, _TOPIC)
    spelling = rows["mirna"].groupby(rows["mirna"].str.casefold()).transform("first")
    pairs = pd.DataFrame({"mirna": spelling.to_numpy(), "gene": symbols})
    pairs = pairs.drop_duplicates().sort_values(["mirna", "gene"], ignore_index=True)
    extent = f"pairs of {pairs['mirna'].nunique():,} miRNAs and {pairs['gene'].nunique():,} genes"
    audit = Audit((Note(_TOPIC, extent, len(pairs)), *notes, *renamed))
    return MirnaTargets(pairs, renamings, audit)


def _columns(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    positions = columns_by_role(list(frame.columns), _HEADINGS)
    columns = {role: frame.iloc[:, position] for role, position in positions.items()}
    if not {"mirna", "gene"} <= columns.keys():
        raise InputError(
            f"{name} has the columns {examples(frame.columns, 5)}: a target table needs the "
            "headings 'miRNA' and 'Target Gene', or 'mirna' and 'gene'."
        )
    if not any(map(is_mirna, columns["mirna"])):
        raise InputError(
            f"{name} has {examples(columns['mirna'])} as miRNAs: use names such as hsa-miR-21-5p."
        )
    return pd.DataFrame(columns)


def _exclusions(
    rows: pd.DataFrame, name: str, species: str, strong_only: bool
) -> dict[str, pd.Series]:
    """The rows to drop, by reason."""
    unnamed = rows[["mirna", "gene"]].map(is_missing).any(axis=1)
    repeats_header = rows["mirna"].map(compact).isin(_HEADINGS["mirna"])
    unwanted = {"no miRNA or no gene": unnamed | repeats_header}
    if "species" in rows:
        unwanted["another species"] = rows["species"].map(_species) != _species(species)
        if unwanted["another species"].all():
            raise InputError(
                f"{name} has no target in {examples([species])}: set species to one of "
                f"{examples(rows['species'].unique(), 5)}."
            )
    if "support" in rows:
        support = rows["support"].map(compact)
        unwanted["non-functional"] = support.str.startswith("nonfunctional")
        if strong_only:
            unwanted["no strong evidence"] = ~support.isin(_STRONG)
    elif strong_only:
        raise InputError(f"{name} has no column 'Support Type' or 'evidence': drop strong_only.")
    return unwanted


def _species(name: str) -> str:
    return _SPECIES.get(compact(name), compact(name))
