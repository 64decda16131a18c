"""A file or DataFrame as a table of text, and its columns by name."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd

from ...errors import InputError, examples
from ..audit import Note
from .delimited import Table, open_table
from .download import local_file, source_name
from .files import FilePath
from .headings import compact
from .sheets import SheetScore, holds_table


class TextTable(NamedTuple):
    """Every cell as stripped text. `delimiter` tells how to read its numbers."""

    cells: pd.DataFrame
    source: str
    delimiter: str = "\t"
    notes: Sequence[Note] = ()


def read_text_table(
    source: FilePath, sheet: str | None = None, score: SheetScore = holds_table
) -> TextTable:
    """The table at a path or an address. Without `sheet`, `score` chooses among a workbook's."""
    with open_table(local_file(source), sheet=sheet, score=score) as table:
        return TextTable(text_frame(table), source_name(source), table.delimiter, table.notes)


def text_frame(table: Table) -> pd.DataFrame:
    """The rest of an open table, without columns that have neither a name nor a cell."""
    header = table.header
    rows = [[cell.strip() for cell in table.fitted(row, len(header))] for row in table.rest]
    if not rows:
        raise InputError(f"{table.name} has a header but no rows.")
    frame = pd.DataFrame(rows, columns=header, dtype=object)
    in_use = [bool(name) or any(row[i] for row in rows) for i, name in enumerate(header)]
    return frame.loc[:, in_use]


def column_position(headings: Sequence[str], name: str, source: str, advice: str) -> int:
    """The column of that name, or else the only one that differs in case or punctuation.

    `advice` leads up to the choices in a message, as in "set time to one of".
    """
    found = [i for i, heading in enumerate(headings) if heading == name]
    if len(found) > 1:
        raise InputError(f"{source} has several columns named {name!r}: keep one.")
    found = found or [i for i, heading in enumerate(headings) if compact(heading) == compact(name)]
    if len(found) == 1:
        return found[0]
    nearest_first = [*get_close_matches(name, headings), *filter(None, headings)]
    choices = dict.fromkeys([headings[i] for i in found] or nearest_first)
    fix = f"{advice} {examples(choices, 12)}" if choices else "it has none"
    raise InputError(f"{source} has no column {name!r}: {fix}.")


def columns_by_role(headings: Sequence[str], usual: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The position of each role that has one of its `usual` compact headings, the best first."""
    plain = list(map(compact, headings))
    return {
        role: plain.index(found[0])
        for role, names in usual.items()
        if (found := [name for name in names if name in plain])
    }
