"""A network as a table with one row and one column for each gene."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from ..formats.cells import NotANumber, NumberReader, is_number, is_text
from ..formats.delimited import open_table
from ..formats.long_tables import MAX_LONG_TABLE_BYTES
from ..patients.samples import match_names
from .edge_columns import Cells
from .edges import Edges

MAX_ADJACENCY_GENES = 15_000


def is_adjacency(top: Cells, columns: Sequence[Cells]) -> bool:
    if len(top) < 3 or is_number(top[0]) or not columns[0]:
        return False
    if any(is_text(cell) for column in columns[1:] for cell in column):
        return False
    across = match_names(columns[0], top[1:])
    if not top[0] and not all(name.isdigit() for name in columns[0]):
        return True
    return 2 * sum(name in across for name in columns[0]) > len(columns[0])


def read_adjacency(path: Path, edges: Edges) -> None:
    genes, columns, values = _square(path)
    order, positions = _column_order(edges.source, genes, columns), edges.positions(genes)
    if np.isinf(values).any():
        raise InputError(f"{edges.source} has an infinite weight: give every edge a number.")
    one_sided = unequal = 0
    for row, position in enumerate(positions):
        across = np.nan_to_num(values[row, order[row:]])
        down = np.nan_to_num(values[row:, order[row]])
        both = (across != 0) & (down != 0)
        one_sided += ((across != down) & ~both).sum()
        unequal += ((across != down) & both).sum()
        weights = np.where(np.abs(across) >= np.abs(down), across, down)
        linked = np.flatnonzero(weights)
        edges.add(np.full(len(linked), position), positions[row + linked], weights[linked])
    edges.note(f"an adjacency matrix of {len(genes):,} genes; zeros and empty cells are no edge")
    if one_sided:
        edges.note(f"{one_sided:,} edges given on one side of the diagonal only")
    if unequal:
        edges.note(f"{unequal:,} pairs differ across the diagonal; the larger weight is kept")


def _square(path: Path) -> tuple[pd.Index, pd.Index, NDArray[np.float64]]:
    """The names down and across, and the numbers."""
    with open_table(path, MAX_LONG_TABLE_BYTES) as table:
        header, numbers = table.header, NumberReader(table.name, table.delimiter)
        while not header[-1]:
            header.pop()
        size = len(header) - 1
        if size > MAX_ADJACENCY_GENES:
            raise InputError(
                f"{table.name} has more than the limit of {MAX_ADJACENCY_GENES:,} genes in a "
                "matrix: save it as an edge list."
            )
        genes, values = [], np.zeros((size + 1, size))
        # One row too many is enough to show that the sides differ.
        for place, row in enumerate(islice(table.rest, size + 1)):
            gene, *cells = table.fitted(row, len(header))
            genes.append(gene.strip())
            try:
                values[place] = numbers.read(cells)
            except NotANumber as error:
                raise InputError(
                    f"{table.name}, line {row.line}, has {error.cell!r}: every cell of an "
                    "adjacency matrix must be a number or empty."
                ) from None
    numbers.confirm()
    return pd.Index(genes), pd.Index(header[1:]), values[: len(genes)]


def _column_order(name: str, rows: pd.Index, columns: pd.Index) -> NDArray[np.intp]:
    """The column of each row's gene. R rewrites HLA-A as HLA.A, and 7157 as X7157, in a header."""
    for side in (rows, columns):
        if len(wrong := side[side.duplicated() | (side == "")]):
            raise InputError(
                f"{name} repeats or lacks a name ({examples(wrong)}): "
                "an adjacency matrix has one row and one column for each gene."
            )
    headings = match_names(rows, columns)
    order = columns.get_indexer([headings.get(gene) for gene in rows])
    if len(rows) != len(columns) or len(set(order) - {-1}) != len(rows):
        alone = [*rows[order < 0], *columns.delete(order[order >= 0])]
        raise InputError(
            f"{name} has {examples(alone)} on one side only: an adjacency matrix needs the same "
            "genes in its header and its first column."
        )
    return order
