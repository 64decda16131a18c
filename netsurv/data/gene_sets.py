"""Named sets of genes, such as pathways, and the GMT files that hold them."""

import csv
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from ..errors import InputError, examples
from ..markup import paragraph_html
from .audit import Audit, Note, naming
from .formats.download import local_file
from .formats.files import FilePath, open_lines
from .gene_map import GeneMapSource, current_symbols
from .identifiers import matrix_spelling, overlap_notes

Sets = Mapping[str, Iterable[str]]

_SOURCE = "The collection of gene sets"
_LAYOUT = "a GMT line holds a name, a description and the genes, separated by tabs"


class GeneSets(Mapping[str, frozenset[str]]):
    """A read-only mapping from each set's name to its genes.

    `are_modules` marks sets that were cut from a gene network, not taken from a database.
    """

    def __init__(self, sets: Sets, are_modules: bool = False, notes: Iterable[Note] = ()) -> None:
        if not isinstance(sets, Mapping):
            raise InputError("Gene sets must map names to genes: read a file with read_gene_sets.")
        self._sets = {str(name): frozenset(gene_list(genes)) for name, genes in sets.items()}
        self.are_modules = are_modules
        self.audit = Audit(tuple(notes))

    @classmethod
    def of(cls, sets: Sets) -> GeneSets:
        return sets if isinstance(sets, GeneSets) else cls(sets)

    @property
    def genes(self) -> frozenset[str]:
        """The genes that are in any set."""
        return frozenset().union(*self.values())

    def within(self, genes: Iterable[str]) -> GeneSets:
        """The sets cut down to a matrix's genes, in its spelling. Too few shared are refused."""
        spelling = matrix_spelling(pd.Index(gene_list(genes)), self._sorted_genes(), _SOURCE)
        cut = {
            name: shared
            for name, members in self.items()
            if (shared := [spelling[gene] for gene in members if gene in spelling])
        }
        return GeneSets(cut, self.are_modules)

    def overlap(self, genes: Iterable[str]) -> list[Note]:
        """The genes and sets that a matrix's `genes` leave. Too small an overlap is refused."""
        measured = pd.Index(gene_list(genes))
        left = self.within(measured)
        return [
            *overlap_notes("Gene sets", measured, self._sorted_genes(), _SOURCE),
            Note("Gene sets", f"of {len(self):,} sets have a measured gene", len(left)),
            *naming("Gene sets", "sets have none", (name for name in self if name not in left)),
        ]

    def _sorted_genes(self) -> pd.Index:
        return pd.Index(sorted(self.genes), dtype=object)

    def __getitem__(self, name: str) -> frozenset[str]:
        return self._sets[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sets)

    def __len__(self) -> int:
        return len(self._sets)

    def __repr__(self) -> str:
        return f"GeneSets({len(self):,} sets, {len(self.genes):,} genes)"

    def _repr_html_(self) -> str:
        return paragraph_html(f"{len(self):,} sets of {len(self.genes):,} genes: {examples(self)}")


def gene_list(genes: Iterable[str]) -> list[str]:
    """The distinct names as text, in their order; a set has none, so it is sorted."""
    if isinstance(genes, str):
        raise InputError(f"Expected a list of genes, not the text {examples([genes])}.")
    names = list(dict.fromkeys(map(str, genes)))
    return sorted(names) if isinstance(genes, set | frozenset) else names


def read_gene_sets(
    source: FilePath, sha256: str | None = None, gene_map: GeneMapSource | None = None
) -> GeneSets:
    """Read a GMT file, gzipped or not, from a path or an http(s) address.

    A file whose checksum is not `sha256` is refused. Sets without genes are dropped.
    `gene_map` translates the genes to current symbols.
    """
    path = local_file(source, sha256)
    sets: dict[str, frozenset[str]] = {}
    empty = []
    with open_lines(path) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip() or line.startswith("#"):
                continue
            place = f"{path.name}, line {number},"
            name, genes = _parse(line, place)
            if not genes:
                empty.append(name)
            elif sets.setdefault(name, genes) != genes:
                raise InputError(
                    f"{place} repeats the name {examples([name])} with other genes: "
                    "give each set one line and its own name."
                )
    if not sets:
        raise InputError(f"{path.name} holds no gene set: {_LAYOUT}.")
    names = pd.Index(sorted(frozenset().union(*sets.values())))
    symbols, notes = current_symbols(names, gene_map, "Gene sets")
    symbol = dict(zip(names, symbols, strict=True))
    return GeneSets(
        {name: [symbol[gene] for gene in genes] for name, genes in sets.items()},
        notes=[*naming("Gene sets", "sets without genes dropped", empty), *notes],
    )


def _parse(line: str, place: str) -> tuple[str, frozenset[str]]:
    if "\t" not in line:
        raise InputError(f"{place} has no tab: {_LAYOUT}.")
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], "excel-tab", strict=True))]
    except csv.Error:
        raise InputError(f"{place} has a stray quotation mark or an overlong cell.") from None
    genes = frozenset(filter(None, cells[2:]))
    if genes and not cells[0]:
        raise InputError(f"{place} has no name: {_LAYOUT}.")
    return cells[0], genes
