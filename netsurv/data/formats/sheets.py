"""Tables whose cells have types: Excel workbooks, Parquet files and DataFrames."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError, examples
from ..audit import Note
from ..patients.samples import as_names
from .files import check_size, starts_with

Cells = Iterable[Iterable[Any]]
SheetScore = Callable[[list[list[str]], int], float]
"""How well a sheet fits a purpose, given its first rows and its height."""

MAX_SHEET_CELLS = 50_000_000
_BYTES_PER_VALUE = 10  # turns a limit on text into one on Parquet's values, which pack to nothing
_HEAD_ROWS = 30
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def cell_text(cell: object) -> str:
    """A value as a text file would hold it: 3 for 3.0, ISO dates, nothing where missing."""
    if isinstance(cell, str):
        return re.sub(r"[\t\r\n]", " ", cell).strip()
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, date):
        return cell.isoformat()
    return cell_text(str(cell))


def is_workbook(file: IO[bytes]) -> bool:
    return starts_with(file, _ZIP, _OLD_EXCEL)


def is_parquet(file: IO[bytes]) -> bool:
    return starts_with(file, b"PAR1\x15")  # Without the fifth byte it could be the gene PAR1.


def holds_table(head: list[list[str]], _height: int) -> float:
    return sum(sum(map(bool, row)) > 1 for row in head) > 1


def read_sheet(
    name: str, file: IO[bytes], max_bytes: int, sheet: str | None, score: SheetScore
) -> tuple[Cells, list[Note]]:
    """The named sheet, or the first of the visible ones that score highest."""
    try:
        if starts_with(file, _ZIP):
            _check_archive(name, file, max_bytes)
        book = CalamineWorkbook.from_filelike(file)
        titles = [
            entry.name
            for entry in book.sheets_metadata
            if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
        ]
        if sheet is None and titles:
            sheet = titles[0] if len(titles) == 1 else _best_sheet(book, titles, score)
        if sheet not in book.sheet_names:
            raise InputError(
                f"{name} has no sheet {sheet!r}: set sheet to one of "
                f"{examples(book.sheet_names, 12)}."
            )
        chosen = book.get_sheet_by_name(sheet, load_merged_cells=False)
    except CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError:
        raise InputError(
            f"{name} is not a readable workbook: unpack it if it is an archive, remove any "
            "password, or save it again as .xlsx."
        ) from None
    others = [title for title in titles if title != sheet]
    text = f"sheet {sheet!r} of {name}; not read: {examples(others, 12)}"
    return chosen.iter_rows() if chosen.height else [], [Note("Source", text)] if others else []


def _best_sheet(book: CalamineWorkbook, titles: list[str], score: SheetScore) -> str:
    def fit(title: str) -> tuple[float, float]:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        rows = islice(sheet.iter_rows(), _HEAD_ROWS) if sheet.height else []
        head = [list(map(cell_text, row)) for row in rows]
        return holds_table(head, sheet.height), score(head, sheet.height)

    return max(titles, key=fit)


def _check_archive(name: str, file: IO[bytes], max_bytes: int) -> None:
    with zipfile.ZipFile(file) as archive:
        check_size(name, sum(member.file_size for member in archive.infolist()), max_bytes)
        for member in archive.infolist():
            with archive.open(member) as content:
                corner = _LAST_CELL.search(content.read(4096))
            if corner is None:
                continue
            # A sheet is held as a full rectangle, however few of its cells are filled.
            width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet that reaches cell {(corner[1] + corner[2]).decode()}, "
                    f"more than the limit of {MAX_SHEET_CELLS:,} cells: delete unused rows and "
                    "columns, or save it as CSV."
                )
    file.seek(0)


def read_parquet(name: str, file: IO[bytes], max_bytes: int) -> pd.DataFrame:
    """The table, once its footer shows that it is within the limits."""
    try:
        about = ParquetFile(file).metadata
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        check_size(name, sum(group.total_byte_size for group in groups), max_bytes)
        values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
        if values > max_bytes // _BYTES_PER_VALUE:
            raise InputError(
                f"{name} holds more than the limit of {max_bytes // _BYTES_PER_VALUE:,} values: "
                "keep fewer rows or columns."
            )
        # As categories, so that repeated text is held once.
        texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
        return ParquetFile(file, metadata=about, read_dictionary=texts).read().to_pandas()
    except pa.ArrowException, OSError:
        raise InputError(
            f"{name} is cut short or is not a plain Parquet table: fetch or write it again."
        ) from None


def labels_and_header(frame: pd.DataFrame) -> tuple[list[pd.Index], list[str]]:
    """The index's levels, unless it merely counts rows; and their headings, then the columns'."""
    index = frame.index
    counts_rows = index.name is None and index.equals(pd.RangeIndex(len(index)))
    levels = [] if counts_rows else [index.get_level_values(i) for i in range(index.nlevels)]
    return levels, [*(cell_text(level.name) for level in levels), *as_names(frame.columns)]


def column_values(column: pd.Index | pd.Series) -> Iterable[Any]:
    # Iterating a Series would widen a 32-bit 0.1 to 0.10000000149.
    return column.to_numpy() if column.dtype == np.float32 else column


def frame_cells(frame: pd.DataFrame) -> Iterator[Iterable[Any]]:
    """The header, then each row."""
    levels, header = labels_and_header(frame)
    columns = [*levels, *(column for _, column in frame.items())]
    return chain([header], zip(*map(column_values, columns), strict=True))
