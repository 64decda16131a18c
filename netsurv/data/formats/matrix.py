"""A table's expression, told apart from its names, its annotation and its clinical data."""

import re
from bisect import bisect
from collections.abc import Sequence, Set
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ..audit import Note, naming
from .cells import are_measurements, is_missing, is_number
from .combined import Field, count_outcomes, split_clinical
from .delimited import file_table
from .files import FilePath, open_bytes
from .grid import Grid, Named, frame_grid, table_grid
from .headings import (
    compact,
    heads_names,
    heads_symbols,
    is_annotation,
    is_clinical,
    is_counter_summary,
)
from .sheets import cell_text, is_parquet, read_parquet

MAX_MATRIX_BYTES = 2_000_000_000

_IDENTIFIERS, _NO_NAMES = 4, 6
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile("entrez|ensembl|probe|accession|symbol|(gene|transcript|feature)id")
_ACCESSION = re.compile(r"ENS[A-Z]*\d|HGNC:")
_OF_GENES = re.compile("gene|entrez|ensembl|probe|chr|symbol")


class Loaded(NamedTuple):
    """A matrix laid out as in its source, and whatever came with it."""

    matrix: pd.DataFrame
    clinical: pd.DataFrame | None
    """Text, with the sample names in the first column."""
    notes: list[Note]
    delimiter: str = "\t"
    """The source's, which tells how to read the numbers in `clinical`."""
    genes_in_rows: bool | None = None
    """None where the source does not say."""


def load_matrix(
    source: FilePath | pd.DataFrame,
    sheet: str | None = None,
    combined: bool = False,
    clinical_columns: Sequence[str] = (),
    samples: Set[str] = frozenset(),
) -> Loaded:
    """Read a file or DataFrame. Only a `combined` table's clinical data are kept."""
    asked = {compact(str(column)) for column in clinical_columns} - {""}

    def named(heading: str) -> bool:
        if asked and compact(heading) in asked:
            return True
        if heading in samples:
            return False
        if _DIGIT.search(heading):  # Samples may be called Batch1_A or day 3.
            return heading.startswith("Unnamed: ")
        return is_annotation(heading) or is_clinical(heading)

    grid, notes, delimiter, is_gct = _read_grid(source, sheet, named)
    position, names, name_notes = _names(grid, is_gct)
    matrix, columns, rows, summaries = _parts(grid, position, names, named)
    notes += name_notes + naming("Genes", "dropped as a read counter's summary", summaries)

    across, down = count_outcomes(columns, asked), count_outcomes(rows, asked)
    if max(across, down) < (1 if combined else 2):
        if combined:
            raise InputError(
                f"No clinical file was given, and {grid.name} has no evident time and event: "
                "name a clinical file, or set time and event."
            )
        headings = [compact(grid.header[position]), *(compact(field.heading) for field in columns)]
        # A lone corner cell proves little: Xena writes 'sample' above its genes.
        says_genes = headings[0] == "hugosymbol" or any(map(_OF_GENES.search, headings[1:]))
        notes += _left_out("column", columns) + _left_out("row", rows)
        return Loaded(matrix, None, notes, delimiter, True if is_gct or says_genes else None)

    in_rows = down > across
    matrix, clinical = split_clinical(*((matrix.T, rows) if in_rows else (matrix, columns)))
    ours, other = ("row", "column") if in_rows else ("column", "row")
    fate = "read as clinical data, not as genes" if combined else "left out as clinical data"
    notes += naming("Source", f"{ours}(s) {fate}", filter(None, clinical.columns[1:]))
    notes += _left_out(other, columns if in_rows else rows)
    matrix = matrix.T if in_rows else matrix
    return Loaded(matrix, clinical if combined else None, notes, delimiter, in_rows)


def _read_grid(
    source: FilePath | pd.DataFrame, sheet: str | None, named: Named
) -> tuple[Grid, list[Note], str, bool]:
    """The grid, notes on its source, its delimiter, and whether it is a GCT file."""
    if isinstance(source, pd.DataFrame):
        return frame_grid("The expression table", source, named), [], "\t", False
    with open_bytes(source, MAX_MATRIX_BYTES) as file:
        name = Path(source).name
        if is_parquet(file):
            frame = read_parquet(name, file, MAX_MATRIX_BYTES)
            return frame_grid(name, frame, named), [], "\t", False
        table = file_table(name, file, MAX_MATRIX_BYTES, sheet, _count_numbers)
        return table_grid(table, named), list(table.notes), table.delimiter, bool(table.gct)


def _count_numbers(head: list[list[str]], height: int) -> float:
    return height * max((sum(map(is_number, row)) for row in head), default=0)


def _names(grid: Grid, is_gct: bool) -> tuple[int, list[str], list[Note]]:
    """The position of the column of names, and the names."""
    ranks = {i: _name_rank(grid.header[i], cells, i) for i, cells in grid.columns.items()}
    if is_gct:  # Its first column is the id, and the others describe it.
        ranks[0] = min(ranks[0], 1)
    order = sorted((i for i in ranks if ranks[i] < _NO_NAMES), key=ranks.__getitem__)
    if not order or are_measurements(grid.columns[order[0]]):
        raise InputError(
            f"{grid.name} has no gene or sample names in its first column or any other: put them "
            "in the first column, or in the index of a DataFrame."
        )
    best, names = order[0], grid.columns[order[0]]
    if len(ranks) == 1 or not grid.header[best]:
        return best, names, []
    notes = [Note("Source", f"names from column {grid.header[best]!r}")]
    if ranks[best] == 0 and len(order) > 1 and ranks[order[1]] <= _IDENTIFIERS:
        pairs = list(zip(names, grid.columns[order[1]], strict=True))
        names = [other if is_missing(symbol) else symbol for symbol, other in pairs]
        filled = (other for symbol, other in pairs if is_missing(symbol) and other)
        notes += naming("Genes", f"without a symbol, named by {grid.header[order[1]]!r}", filled)
    return best, names, notes


def _name_rank(heading: str, cells: list[str], position: int) -> int:
    """From 0 for gene symbols, through identifiers, to `_NO_NAMES`."""
    filled = [cell for cell in cells if not is_missing(cell)]
    words = [cell for cell in filled if not is_number(cell)]
    if not any(cells) or (is_clinical(heading) and not words and not heads_names(heading)):
        return _NO_NAMES
    are_labels = 2 * sum(" " not in word for word in words) > len(cells)
    are_distinct = 2 * len(set(filled)) > len(cells)
    if heads_symbols(heading) and are_labels and not _are_accessions(words):
        return 0
    is_identifier = heads_names(heading) or bool(_IDENTIFIER.search(compact(heading)))
    is_other = not is_identifier and (is_annotation(heading) or is_clinical(heading))
    if are_labels and are_distinct and not is_other and (is_identifier or position == 0):
        return 1
    if heads_names(heading) and are_distinct:
        return 2
    if 2 * len(words) > len(cells) and are_distinct and not is_other:
        return 3
    return _IDENTIFIERS if is_identifier else 5 if position == 0 else _NO_NAMES


def _are_accessions(words: list[str]) -> bool:
    return 2 * sum(_ACCESSION.match(word) is not None for word in words) > len(words)


def _parts(
    grid: Grid, position: int, names: list[str], named: Named
) -> tuple[pd.DataFrame, list[Field], list[Field], list[str]]:
    """The matrix, the other columns and rows cut to fit it, and the counters' summaries."""
    places = [i for i in range(len(grid.header)) if i not in grid.columns]
    header = [grid.header[i] for i in places]
    summaries = list(filter(is_counter_summary, names + header))
    down = np.array([not (name in summaries or named(name)) for name in names])
    across = np.array([name not in summaries for name in header])
    if "" in names:  # Empty rows and columns only space a sheet out.
        down &= (np.array(names) != "") | ~np.isnan(grid.values).all(axis=1)
    if "" in header:
        across &= (np.array(header) != "") | ~np.isnan(grid.values).all(axis=0)
    if not (down.any() and across.any()):
        raise InputError(f"{grid.name} holds no expression, only clinical data or annotation.")
    matrix = pd.DataFrame(grid.values, names, header, copy=False)
    kept_places = list(compress(places, across))
    above = np.append(0, np.cumsum(down)).tolist()
    rows = [
        Field(_heading(row, position), [row[i].strip() for i in kept_places], above[at])
        for at, row in grid.rows
    ] + [
        Field(names[i], list(map(cell_text, grid.values[i, across])), above[i])
        for i in np.flatnonzero(~down)
        if names[i] and names[i] not in summaries
    ]
    columns = [
        Field(grid.header[i], list(compress(cells, down)), bisect(kept_places, i))
        for i, cells in grid.columns.items()
        if i != position
    ]
    if not (down.all() and across.all()):
        matrix = matrix.loc[down, across]
    return matrix, columns, rows, summaries


def _heading(row: list[str], position: int) -> str:
    return row[0].strip() if is_missing(row[position]) else row[position].strip()


def _left_out(kind: str, fields: list[Field]) -> list[Note]:
    headings = (field.heading for field in fields if field.heading)
    return naming("Source", f"{kind}(s) left out as annotation or other text", headings)
