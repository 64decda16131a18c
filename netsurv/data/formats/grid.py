"""A table parted into a block of numbers and the rows and columns of text around it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from .cells import NotANumber, NumberReader, are_measurements, is_missing, is_number, is_text
from .delimited import Row, Table, frame_table
from .headings import heads_names, is_annotation
from .sheets import cell_text, column_values, labels_and_header

MAX_MATRIX_VALUES = 200_000_000
_BATCH_CELLS = 250_000

Block = tuple[NDArray[np.float64], NDArray[np.bool_]]
TextRow = tuple[int, list[str]]
"""The number of rows of values above it, and its cells."""
Named = Callable[[str], bool]
"""Whether a heading alone shows that its row or column holds no expression."""


@dataclass(frozen=True)
class Grid:
    """`values` has every column that is not in `columns`, and every row that is not in `rows`."""

    name: str
    header: list[str]
    values: NDArray[np.float64]
    columns: dict[int, list[str]]
    """Text by position in the header, one cell for each row of `values`."""
    rows: list[TextRow]


def check_values(name: str, count: int) -> None:
    if count > MAX_MATRIX_VALUES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_MATRIX_VALUES:,} values: keep fewer genes "
            "or samples."
        )


def table_grid(table: Table, named: Named) -> Grid:
    """Parse a table in batches. A column is text if it is `named` or holds no number at all."""
    header, top = table.header, next(table.rest, None)
    if top is None:
        raise InputError(f"{table.name} has a header but no rows of values.")
    while not header[-1]:
        header.pop()
    _refuse_shifted_header(table, header, top.cells)
    known = _known_text(header, top.cells[0], named)
    rows = (_complete(table, row, len(header)) for row in chain([top], table.rest))
    text_rows: list[TextRow] = []
    if table.gct:
        known |= set(range(len(header))[: 1 + table.gct.annotation_columns])
        text_rows += [(0, row.cells) for row in islice(rows, table.gct.annotation_rows)]
    parser = _Parser(table, header, known)
    numeric = _numeric_rows(rows, named, known, text_rows)
    while batch := list(islice(numeric, 1 + _BATCH_CELLS // len(header))):
        parser.add(batch)
    values = parser.finish()
    if not values.size:
        text = (cell for i, cell in enumerate(top.cells) if i not in known)
        raise InputError(
            f"{table.name} holds no expression: line {top.line} has "
            f"{next(text, top.cells[-1])[:60]!r}, and a matrix needs names and plain numbers."
        )
    if table.gct:
        table.gct.check(table.name, len(values) + len(text_rows), len(header))
    return Grid(table.name, header, values, dict(sorted(parser.columns.items())), text_rows)


def frame_grid(name: str, frame: pd.DataFrame, named: Named) -> Grid:
    """The same for a DataFrame, whose numbers need no parsing unless they lie among text."""
    check_values(name, frame.size)
    if frame.empty:
        raise InputError(f"{name} is empty.")
    levels, header = labels_and_header(frame)
    first = cell_text(levels[0][0] if levels else frame.iat[0, 0])
    known = _known_text(header, first, named) | set(range(len(levels)))
    if not levels and is_number(first) and not named(header[0]):
        known.discard(0)  # More likely counts that lost their index than names.
    kinds = enumerate((dtype.kind for dtype in frame.dtypes), len(levels))
    typed_text = {position for position, kind in kinds if kind not in "fiu"}
    columns = {}
    for position in sorted(known | typed_text):
        place = position - len(levels)
        column = levels[position] if place < 0 else frame.iloc[:, place]
        columns[position] = list(map(cell_text, column_values(column)))
        if position not in known and any(map(is_number, columns[position])):
            return table_grid(frame_table(name, frame), named)
    numeric = [i not in columns for i in range(len(levels), len(header))]
    if not any(numeric):
        raise InputError(f"{name} holds no expression: a matrix needs names and plain numbers.")
    values = frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    return Grid(name, header, values, columns, [])


def _known_text(header: list[str], first_cell: str, named: Named) -> set[int]:
    known = {position for position, heading in enumerate(header) if named(heading)}
    # The first column holds names, unless it holds numbers and the names are elsewhere.
    elsewhere = are_measurements([first_cell]) or any(map(heads_names, header[1:]))
    if header[0] in ("", "X", "...1") or not (is_number(first_cell) and elsewhere):
        known.add(0)
    return known


def _refuse_shifted_header(table: Table, header: list[str], top: list[str]) -> None:
    """A header that lacks a sample's name is one cell short too, and would shift the rest."""
    if not (table.first_is_short and heads_names(header[1])) or top[0].strip().isdigit():
        return
    if len(top) > 1 and (is_number(top[1]) or is_missing(top[1])):
        raise InputError(
            f"{table.name} has {header[1]!r} above a column of values: check that the header "
            "lacks no name."
        )


def _complete(table: Table, row: Row, width: int) -> Row:
    """The row with exactly `width` cells."""
    found = row.text.count("\t") + 1
    if found < width and not all(map(is_annotation, table.header[found:width])):
        raise InputError(
            f"{table.name}, line {row.line}, has {found} of {width} cells: remove notes, write NA "
            "for missing values, and check that the file is whole."
        )
    return row if found == width else Row(row.line, "\t".join(table.fitted(row, width)))


def _numeric_rows(
    rows: Iterator[Row], named: Named, known: set[int], text_rows: list[TextRow]
) -> Iterator[Row]:
    """The rows of numbers. Rows all of text, or `named` and with any, go to `text_rows`."""
    height = 0
    for row in rows:
        is_named = named(row.text.lstrip().partition("\t")[0].strip())
        is_wordy = False
        if is_named or not is_number(row.text.rpartition("\t")[2]):
            cells = [cell for i, cell in enumerate(row.cells) if i not in known]
            if is_named:
                is_wordy = any(map(is_text, cells))
            elif not any(map(is_number, cells)):
                is_wordy = 2 * sum(map(is_text, cells)) > max(len(cells), 2)
        if is_wordy:
            text_rows.append((height, row.cells))
        else:
            height += 1
            yield row


class _Parser:
    """Reads batches of rows, setting a column aside from the first text that it shows."""

    def __init__(self, table: Table, header: list[str], known: set[int]) -> None:
        self.columns: dict[int, list[str]] = {position: [] for position in known}
        self._table, self._header = table, header
        self._numbers = NumberReader(table.name, table.delimiter)
        self._numeric = np.array([i not in known for i in range(len(header))])
        self._has_number = np.zeros(len(header), bool)
        self._first_text: dict[int, Row] = {}
        self._blocks: list[Block] = []
        self._height = 0

    def add(self, batch: list[Row]) -> None:
        while self._numeric.any():
            # Only as far as the last text column: most of a row is never split.
            reach = max(self.columns, default=-1) + 1
            split = [row.text.split("\t", reach) for row in batch]
            keep = self._numeric[: reach + 1].tolist()
            keep[reach:] = [True]
            try:
                block = self._numbers.read(["\t".join(compress(parts, keep)) for parts in split])
            except NotANumber as error:
                down, across = divmod(error.position, int(self._numeric.sum()))
                self._set_aside(batch[down], int(np.flatnonzero(self._numeric)[across]))
                continue
            block = block.reshape(len(batch), -1)
            self._has_number[self._numeric] |= ~np.isnan(block).all(axis=0)
            self._blocks.append((block, self._numeric.copy()))
            for position, cells in self.columns.items():
                cells += [parts[position].strip() for parts in split]
                if position in self._first_text and any(map(is_number, cells[self._height :])):
                    raise self._stray_text(self._first_text[position], position)
            self._height += len(batch)
            check_values(self._table.name, self._height * block.shape[1])
            return
        for position, row in self._first_text.items():
            raise self._stray_text(row, position)

    def finish(self) -> NDArray[np.float64]:
        self._numbers.confirm()
        values, end = np.empty((self._height, self._numeric.sum())), self._height
        while self._blocks:  # Each block is freed as it is copied.
            block, held = self._blocks.pop()
            kept = self._numeric[held]
            values[end - len(block) : end] = block if kept.all() else block[:, kept]
            end -= len(block)
        return values

    def _set_aside(self, row: Row, failed: int) -> None:
        for position, cell in enumerate(row.cells):
            if position == failed or (self._numeric[position] and is_text(cell)):
                if self._has_number[position]:
                    raise self._stray_text(row, position)
                self._numeric[position] = False
                self._first_text[position] = row
                self.columns[position] = [""] * self._height

    def _stray_text(self, row: Row, position: int) -> InputError:
        return InputError(
            f"{self._table.name}, line {row.line}, has {row.cells[position][:60]!r} in column "
            f"{self._header[position][:60]!r}: write a plain number or NA, or remove the column "
            "if it is not expression."
        )
