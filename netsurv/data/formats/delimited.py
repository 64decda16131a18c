"""Tables as people save them. Every reader of TSV, CSV or Excel goes through these rows."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from ...errors import InputError
from ..audit import Note
from .cells import is_missing, is_number
from .files import MAX_TABLE_BYTES, FilePath, check_size, open_bytes, text_lines
from .gct import GctShape, gct_shape
from .sheets import (
    Cells,
    SheetScore,
    cell_text,
    frame_cells,
    holds_table,
    is_parquet,
    is_workbook,
    read_parquet,
    read_sheet,
)

_HEAD_LINES = 60
_QUOTED_NAME = re.compile(r'^"([^"\t,;]*)"(?=[\t,;])')


class Row(NamedTuple):
    """A row's cells, joined by tabs: a matrix is read much faster if they are never split."""

    line: int
    text: str

    @property
    def cells(self) -> list[str]:
        return self.text.split("\t")


@dataclass(frozen=True)
class Table:
    """An open table, without its titles, comments and empty rows."""

    name: str
    delimiter: str
    first: Row
    rest: Iterator[Row]
    first_is_short: bool
    """Whether the first row is one cell short, as R writes a header above row names."""
    gct: GctShape | None = None
    notes: tuple[Note, ...] = ()

    @property
    def header(self) -> list[str]:
        """The first row as column names; the column of R's row names is unnamed."""
        return [""] * self.first_is_short + [cell.strip() for cell in self.first.cells]

    def fitted(self, row: Row, width: int) -> list[str]:
        """The row's cells, padded to `width`. Anything beyond it is refused."""
        cells = row.cells
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{self.name}, line {row.line}, has {_width(row)} cells where {width} are "
                f"expected: name every column, and quote cells that contain {self.delimiter!r}."
            )
        return cells[:width] + [""] * (width - len(cells))


@contextmanager
def open_table(
    path: FilePath,
    max_bytes: int = MAX_TABLE_BYTES,
    sheet: str | None = None,
    score: SheetScore = holds_table,
) -> Iterator[Table]:
    """Stream a table from text, Excel or Parquet, gzipped or not, told apart by content."""
    with open_bytes(path, max_bytes) as file:
        yield file_table(Path(path).name, file, max_bytes, sheet, score)


def file_table(
    name: str, file: IO[bytes], max_bytes: int, sheet: str | None, score: SheetScore
) -> Table:
    """The table in an open file. Without `sheet`, `score` chooses among a workbook's sheets."""
    if is_workbook(file):
        cells, notes = read_sheet(name, file, max_bytes, sheet, score)
        return replace(_table(name, _cell_rows(name, cells, max_bytes), "\t"), notes=tuple(notes))
    if is_parquet(file):
        return frame_table(name, read_parquet(name, file, max_bytes), max_bytes)
    lines = text_lines(name, file)
    head = list(islice(lines, _HEAD_LINES))
    delimiter = _delimiter(head)
    return _table(name, _rows(name, chain(head, lines), delimiter), delimiter)


def frame_table(name: str, frame: pd.DataFrame, max_bytes: int = sys.maxsize) -> Table:
    """A DataFrame as text, with its index first unless that merely counts the rows."""
    rows = _cell_rows(name, frame_cells(frame), max_bytes)
    if frame.empty or (first := next(rows, None)) is None:
        raise InputError(f"{name} is empty.")
    return Table(name, "\t", first, rows, first_is_short=False)


def _cell_rows(name: str, cells: Cells, max_bytes: int) -> Iterator[Row]:
    size = 0
    for number, row in enumerate(cells, 1):
        text = "\t".join(map(cell_text, row))
        size += len(text)  # Workbooks and Parquet files store repeated text only once.
        check_size(name, size, max_bytes)
        if text.strip():
            yield Row(number, text)


def _table(name: str, rows: Iterator[Row], delimiter: str) -> Table:
    head = list(islice(rows, _HEAD_LINES))
    if not head:
        raise InputError(f"{name} is empty.")
    gct = gct_shape(head[0].text, head[1].text) if len(head) > 2 else None
    start = 2 if gct else _first_row(name, head)
    first, body = head[start], head[start + 1 :]
    overhanging = [row for row in body if row.text.count("\t") == first.text.count("\t") + 1]
    is_short = 2 * len(overhanging) > len(body) and any(r.cells[-1].strip() for r in overhanging)
    rest = (row for row in chain(body, rows) if not (_is_comment(row) and _width(row) == 1))
    return Table(name, delimiter, first, rest, is_short, gct)


def _delimiter(lines: list[str]) -> str:
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines)).split("\n")
    content = [line for line in unquoted if line.strip() and not line.startswith("#")]

    def agreeing_lines(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in content if delimiter in line)
        return max(counts.values(), default=0)

    common = [d for d in "\t;," if 2 * sum(d in line for line in content) >= len(content)]
    if "\t" in common:
        return "\t"
    # On a tie the semicolon wins, since the commas are then decimal marks.
    return max(common, key=agreeing_lines, default=" ")


def _rows(name: str, lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    number = 1
    for line in lines:
        text, length = _QUOTED_NAME.sub(r"\1", line, count=1), 1
        if '"' in text or delimiter == " " or (delimiter != "\t" and "\t" in text):
            # Strict, or a quotation mark left open would swallow the rows below it.
            reader = csv.reader(
                chain([line], lines), delimiter=delimiter, skipinitialspace=True, strict=True
            )
            try:
                text = "\t".join([cell.replace("\t", " ") for cell in next(reader)])
            except csv.Error:
                raise InputError(
                    f"{name}, line {number}, has a stray quotation mark or an overlong cell: "
                    "correct the line, or save the table again from a spreadsheet."
                ) from None
            length = reader.line_num
        else:
            text = text.removesuffix("\n").replace(delimiter, "\t")
        if text.strip():
            yield Row(number, text)
        number += length


def _first_row(name: str, head: list[Row]) -> int:
    """Where the table starts, below any titles and comments."""
    widths = Counter(_width(row) for row in head if _width(row) > 1 and not _is_comment(row))
    if not widths:
        raise InputError(f"{name} has one column: separate cells by tabs, commas or semicolons.")
    usual = max(widths, key=lambda width: (widths[width], width))
    for position, row in enumerate(head):
        below = head[position + 1] if position + 1 < len(head) else row
        below_is_data = any(is_number(cell) for cell in below.cells)
        if _is_comment(row):
            starts = _width(row) == usual and below_is_data and not _is_comment(below)
        elif _width(row) == usual - 1 > 1:  # R's header, or a title of nearly the same width
            starts = below_is_data or any(map(is_missing, below.cells[:usual]))
        else:
            starts = _width(row) >= usual
        if starts:
            return position
    raise AssertionError("some row has the usual width")


def _is_comment(row: Row) -> bool:
    return row.text.lstrip(" ").startswith("#")


def _width(row: Row) -> int:
    """The number of cells up to the last one that is filled."""
    return row.text.rstrip().count("\t") + 1
