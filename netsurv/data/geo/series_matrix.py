"""The text of a GEO series matrix: lines about the samples, then a table of values."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd

from ...errors import InputError, examples
from ..formats.delimited import Row, Table
from ..formats.files import open_lines
from ..formats.grid import table_grid
from .characteristics import SampleLines
from .site import MAX_GEO_BYTES

_ATTRIBUTE = re.compile(r'[\s,;"]*!(\w+)"? *([\t,;=]?)')
_USED = re.compile(r"sample_(title|geo_accession|description|platform_id|source_name|charac).*")


@dataclass(frozen=True)
class SeriesText:
    """An open series, read up to the start of its table."""

    name: str
    delimiter: str
    samples: list[str]
    attributes: SampleLines
    rows: Iterator[Row]

    @property
    def platform(self) -> str | None:
        """The accession of the platform, if the samples agree on one."""
        named = {cell for line in self.attributes.get("platform_id", []) for cell in line}
        return named.pop() if len(named) == 1 else None


@contextmanager
def open_series(file: Path, name: str) -> Iterator[SeriesText]:
    with open_lines(file, MAX_GEO_BYTES) as stream:
        lines = enumerate(stream, 1)
        found, delimiter = _sample_lines(name, lines)
        if "geo_accession" not in found:
            raise InputError(f"{name} has no !Sample_geo_accession line: download it again.")
        samples = found["geo_accession"][0][1]
        while samples and not samples[-1]:
            samples.pop()
        attributes = {
            attribute: [_one_each(name, number, cells, len(samples)) for number, cells in group]
            for attribute, group in found.items()
        }
        yield SeriesText(name, delimiter, samples, attributes, _rows(name, lines, delimiter))


def read_values(series: SeriesText) -> pd.DataFrame:
    """The table, probes x samples, under the names in its own header."""
    header, top = next(series.rows, None), next(series.rows, None)
    if header is None or top is None:
        raise InputError(
            f"{series.name} has an empty table, as is usual for sequencing: give the matrix from "
            "the series' supplementary files as expression, and the series as clinical."
        )
    samples = [cell.strip() for cell in header.text.rstrip().split("\t")[1:]]
    if sorted(samples) != sorted(series.samples):
        raise InputError(
            f"The header of the table in {series.name} does not name the samples of its "
            "!Sample_geo_accession line: download the file again."
        )
    table = Table(series.name, series.delimiter, header, chain([top], series.rows), False)
    grid = table_grid(table, named=lambda heading: heading == table.header[0])
    text = [grid.header[i] for i in grid.columns if i] + [cells[0] for _, cells in grid.rows]
    if text:
        raise InputError(
            f"{series.name} has text for {examples(text)}: every value must be a number, or empty."
        )
    return pd.DataFrame(grid.values, index=grid.columns[0], columns=samples, copy=False)


def _sample_lines(
    name: str, lines: Iterator[tuple[int, str]]
) -> tuple[dict[str, list[tuple[int, list[str]]]], str]:
    found: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
    delimiter = "\t"
    for number, line in lines:
        if not (match := _ATTRIBUTE.match(line)):
            continue
        attribute = match[1].lower()
        if attribute == "series_matrix_table_begin":
            return found, delimiter
        if match[2] == "=":
            raise InputError(
                f"{name} is a SOFT file: give the series matrix, whose name ends in "
                "_series_matrix.txt.gz, or its accession, as in geo:GSE26712."
            )
        if _USED.fullmatch(attribute):
            delimiter = match[2] or delimiter
            cells = _cells(name, number, line[match.end() :], delimiter)
            found[attribute.removeprefix("sample_")].append((number, cells))
    raise InputError(f"{name} has no !series_matrix_table_begin line: download it again.")


def _rows(name: str, lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    for number, line in lines:
        if "!series_matrix_table_end" in line[:40].lower():
            return
        if delimiter == "\t":
            text = line.removesuffix("\n").replace('"', "")
        else:
            text = "\t".join(_cells(name, number, line, delimiter))
        if text.strip():
            yield Row(number, text)
    raise InputError(f"{name} is cut short, before !series_matrix_table_end: download it again.")


def _cells(name: str, number: int, line: str, delimiter: str) -> list[str]:
    if delimiter == "\t":  # GEO does not escape a quotation mark within a cell.
        return [_unquoted(cell) for cell in line.split("\t")]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]
    except csv.Error:
        raise InputError(f"{name}, line {number}, is damaged: download the file again.") from None


def _unquoted(cell: str) -> str:
    text = cell.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def _one_each(name: str, number: int, cells: list[str], count: int) -> list[str]:
    if not count or len(cells) < count or any(cell.strip() for cell in cells[count:]):
        raise InputError(
            f"{name}, line {number}, has {len(cells)} cells for {count} samples: use the file as "
            "GEO gives it."
        )
    return cells[:count]
