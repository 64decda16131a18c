"""Gene identifiers and former symbols, translated to current symbols."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from ..errors import InputError, examples
from .audit import Note, naming
from .formats.cells import are_measurements, is_missing
from .formats.delimited import Table, open_table
from .formats.download import local_file
from .formats.files import FilePath
from .formats.headings import compact
from .formats.long_tables import MAX_LONG_TABLE_BYTES, column_batches

Pairs = Iterable[tuple[str, str]]

_DECORATED = re.compile(r"(?:\d+\.)?(ens[a-z]*\d+)(?:\.\d+)?(?:_par_y)?|(\d+)\.0")
_IDENTIFIER = re.compile(r"\d+|ens[a-z]*\d+|hgnc:\d+")

# Headings of HGNC's complete set and custom downloads, STRING's protein.info and BioMart.
_SYMBOL_HEADING = re.compile(
    "(approved|hgnc|hugo|gene|current|new)?symbol|preferredname|(external)?genename"
)
_NAME_HEADINGS = [
    re.compile(
        "hgncid|(entrez|ncbi).*|ensembl((gene|protein|peptide)?id.*|gene)?|geneid"
        "|(gene|protein)stableid(version)?|(string)?protein(external)?id"
    ),
    re.compile("(prev(ious)?|old)symbols?"),
    re.compile("alias(es|symbols?)?|(gene)?synonyms?"),
]
# The header of STRING's protein.aliases, or a row of it: the header may pass for a comment.
_STRING_ALIAS_ROW = re.compile(
    r"#?string_protein_id\talias\tsource"
    r"|\d+\..*\t.*\t(Ensembl|BioMart|UniProt|BLAST|KEGG|RefSeq)\w*"
)
# The `source` column of STRING's protein.aliases. Other sources hold numbers that are no gene ids.
_SYMBOL_SOURCES = [
    "Ensembl_HGNC_symbol",
    "BioMart_HUGO",
    "Ensembl_HGNC",
    "Ensembl_EntrezGene",
    "UniProt_GN_Name",
    "BLAST_UniProt_GN_Name",
]
_NAME_SOURCES = [
    re.compile("(?i).*(entrez_(gene_)?id|_geneid|ensembl_(gene_)?id|hgnc_id).*|Ensembl_gene"),
    re.compile("(?i).*_prev(ious)?_symbols?"),
    re.compile("(?i).*(_alias_symbol|_synonyms?|_synonym_HGNC)"),
]


class GeneMap:
    """Current symbols, and groups of (other name, symbol) pairs, the most trusted group first."""

    def __init__(self, symbols: Iterable[str], *groups: Pairs) -> None:
        self.symbols = frozenset(symbols)
        self._meanings: dict[str, set[str]] = {}
        for pairs in [((symbol, symbol) for symbol in self.symbols), *groups]:
            found: dict[str, set[str]] = {}
            for name, symbol in pairs:
                found.setdefault(_key(name), set()).add(symbol)
            self._meanings = found | self._meanings

    def meanings(self, name: str) -> set[str]:
        """The current symbols that `name` may stand for."""
        if name in self.symbols:
            return {name}
        # In TCGA's SYMBOL|entrez, the number outlives the symbol.
        parts = sorted(map(_key, name.split("|")), key=lambda part: not _IDENTIFIER.fullmatch(part))
        keys = [_key(name), *parts] if len(parts) == 2 and is_identifier(parts[0]) else [_key(name)]
        return next((self._meanings[key] for key in keys if key in self._meanings), set())

    def rename(self, names: pd.Index, topic: str = "Genes") -> tuple[pd.Index, list[Note]]:
        """Each name's current symbol; ambiguous and unknown names stay. Repeats may arise."""
        texts = names.astype(str)
        meanings = {name: self.meanings(name) for name in texts.unique()}
        mapped = {
            name: min(found)
            for name, found in meanings.items()
            if len(found) == 1 and name not in found
        }
        changes = (f"{name} → {symbol}" for name, symbol in mapped.items())
        ambiguous = (name for name, found in meanings.items() if len(found) > 1)
        unknown = (name for name, found in meanings.items() if not found)
        return texts.map(lambda name: mapped.get(name, name)), [
            *naming(topic, "names mapped to current symbols", changes),
            *naming(topic, "ambiguous names, which fit several genes, left unchanged", ambiguous),
            *naming(topic, "names not in the gene map, left unchanged", unknown),
        ]

    def __repr__(self) -> str:
        return f"GeneMap({len(self.symbols):,} symbols, {len(self._meanings):,} names)"


GeneMapSource = FilePath | GeneMap


def _key(name: str) -> str:
    """A name without its case, Ensembl's version or STRING's species."""
    text = name.strip().casefold()
    match = _DECORATED.fullmatch(text)
    return match[1] or match[2] if match else text


def is_identifier(name: str) -> bool:
    """Whether this is an Entrez, Ensembl, STRING or HGNC id rather than a symbol."""
    return _IDENTIFIER.fullmatch(_key(name)) is not None


def current_symbols(
    names: pd.Index, gene_map: GeneMapSource | None, topic: str
) -> tuple[pd.Index, list[Note]]:
    """`GeneMap.rename`, or the names as they are when there is no map."""
    return (names, []) if gene_map is None else read_gene_map(gene_map).rename(names, topic)


def read_gene_map(source: GeneMapSource) -> GeneMap:
    """Read an HGNC table, STRING's protein.aliases or protein.info, or two columns: name, symbol.

    `source` is a path or an http(s) address; a `GeneMap` is returned as it is.
    """
    if isinstance(source, GeneMap):
        return source
    path = local_file(source, max_bytes=MAX_LONG_TABLE_BYTES)
    with open_table(path, MAX_LONG_TABLE_BYTES) as table:
        headings = [compact(heading) for heading in table.header]
    symbol = [i for i, heading in enumerate(headings) if _SYMBOL_HEADING.fullmatch(heading)]
    groups = [
        [i for i, heading in enumerate(headings) if pattern.fullmatch(heading)]
        for pattern in _NAME_HEADINGS
    ]
    if len(headings) == 3 and _STRING_ALIAS_ROW.fullmatch("\t".join(table.header)):
        gene_map = _from_string_aliases(path, table)
    elif symbol and any(groups):
        # Beside a column of symbols, "gene name" is the description.
        best = min(symbol, key=lambda i: ("symbol" not in headings[i], -len(headings[i])))
        gene_map = _from_named_columns(path, table, best, groups)
    else:
        gene_map = _from_two_columns(path, table, symbol)
    if not gene_map.symbols:
        raise InputError(f"{table.name} holds no gene symbols: check that the file is whole.")
    return gene_map


def _cells(path: Path, table: Table, columns: list[int], has_header: bool = True) -> pd.DataFrame:
    batches = [batch.astype(object) for batch in column_batches(path, table, columns, has_header)]
    return pd.concat(batches) if batches else pd.DataFrame(columns=columns, dtype=object)


def _from_named_columns(path: Path, table: Table, symbol: int, groups: list[list[int]]) -> GeneMap:
    status = [i for i, heading in enumerate(table.header) if compact(heading) == "status"]
    rows = _cells(path, table, [symbol, *status, *chain(*groups)])
    for column in [symbol, *status]:
        rows = rows[~rows[column].str.contains("withdrawn", case=False)]
    rows = rows[~rows[symbol].map(is_missing).astype(bool)]

    def pairs(columns: list[int]) -> Iterator[tuple[str, str]]:
        for column in columns:
            for cell, current in zip(rows[column], rows[symbol], strict=True):
                if not is_missing(cell):
                    yield from ((name, current) for name in re.split("[|,]", cell) if name.strip())

    return GeneMap(rows[symbol], *map(pairs, groups))


def _from_two_columns(path: Path, table: Table, headed_as_symbol: list[int]) -> GeneMap:
    columns = [i for i, heading in enumerate(table.header) if heading]
    if len(columns) != 2:
        raise InputError(
            f"{table.name} has the columns {examples(table.header, 5)}: a gene map is an HGNC "
            "table, STRING's protein.aliases or protein.info, or two columns, name and symbol."
        )
    # An unrecognised header becomes one more pair, which no gene will match.
    rows = _cells(path, table, columns, bool(headed_as_symbol) or columns[0] > 0)
    rows = rows[~rows.map(is_missing).any(axis=1)]
    first_ids, second_ids = (rows[column].map(is_identifier).mean() > 0.5 for column in columns)
    is_reversed = second_ids or (headed_as_symbol == columns[:1] and not first_ids)
    names, symbols = (rows[column] for column in (columns[::-1] if is_reversed else columns))
    if (
        (first_ids and second_ids)
        or (not (first_ids or second_ids) and are_measurements(names.tolist()))
        or are_measurements(symbols.tolist())
    ):
        raise InputError(
            f"{table.name} pairs {examples(names, 1)} with {examples(symbols, 1)}: a gene map "
            "needs a column of names or ids and a column of gene symbols."
        )
    return GeneMap(symbols, zip(names, symbols, strict=True))


def _from_string_aliases(path: Path, table: Table) -> GeneMap:
    ranked: list[list[tuple[str, str]]] = [[] for _ in _SYMBOL_SOURCES]
    groups: list[list[tuple[str, str]]] = [[] for _ in _NAME_SOURCES]
    patterns = [*map(re.compile, _SYMBOL_SOURCES), *_NAME_SOURCES]
    # STRING never quotes, so a mark in a protein's name is only text.
    for batch in column_batches(
        path, table, [0, 1, 2], has_header=False, quoted=table.delimiter != "\t"
    ):
        for pairs, pattern in zip(ranked + groups, patterns, strict=True):
            rows = batch[batch[2].isin(filter(pattern.fullmatch, batch[2].cat.categories))]
            pairs += zip(rows[0], rows[1], strict=True)
    symbols: dict[str, set[str]] = {}
    for pairs in ranked:
        found: dict[str, set[str]] = {}
        for protein, symbol in pairs:
            found.setdefault(protein, set()).add(symbol)
        symbols = found | symbols
    groups[0] += [(protein, protein) for protein in symbols]
    groups[-1] += chain(*ranked)
    return GeneMap(
        chain(*symbols.values()),
        *(
            [(name, symbol) for protein, name in pairs for symbol in symbols.get(protein, ())]
            for pairs in groups
        ),
    )
