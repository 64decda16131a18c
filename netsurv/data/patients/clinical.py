"""Clinical tables as text: joining several, choosing rows, and typing the columns."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ..audit import Note, naming
from ..formats.cells import is_missing, is_number, read_numbers
from ..formats.headings import compact
from ..formats.tables import TextTable
from ..sources import read_clinical
from .column_names import named_column
from .outcome import plain_label
from .pairing import Condition, heads_patients
from .row_numbers import could_name_rows, counts_rows, heads_ids
from .samples import matching_rows

Where = Mapping[str, object]


def read_clinical_tables(sources: Any, sheet: str | None) -> TextTable:
    """One table, or a list of them joined on their shared column of names."""
    listed = sources if isinstance(sources, list | tuple) else [sources]
    tables = [read_clinical(source, sheet) for source in listed]
    if not tables:
        raise InputError("The list of clinical files is empty: name at least one.")
    return reduce(_joined, tables)


def conditions(table: TextTable, where: Where | None) -> list[Condition]:
    """For each column in `where`, the rows that have one of its values, or none of them."""
    found = []
    for name, given in (where or {}).items():
        column = named_column(table.cells, table.source, "where", str(name))
        cells = table.cells[column]
        labels = cells.map(_comparable)
        excluding = isinstance(given, Mapping) and list(given) == ["not"]
        if isinstance(given, Mapping):
            if not excluding:
                raise InputError(f"where needs values for {name!r}, or {{'not': values}}.")
            given = given["not"]
        values = list(given) if pd.api.types.is_list_like(given) else [given]  # type: ignore[call-overload]
        for value in values or [None]:
            if not labels.eq(_comparable(value)).any():
                raise InputError(
                    f"No row of {table.source} has {value!r} in column {column!r}: choose from "
                    f"{examples(cells[cells != ''].value_counts().index, 40)}."
                )
        text = f"{column} {'is not' if excluding else '='} {' or '.join(map(str, values))}"
        found.append(Condition(text, labels.isin(map(_comparable, values)).to_numpy() != excluding))
    return found


def typed(cells: pd.DataFrame, delimiter: str) -> tuple[pd.DataFrame, list[Note]]:
    """Numbers where a whole column is plainly numbers, and otherwise text."""
    columns, notes = {}, []
    for position, (name, column) in enumerate(cells.items()):
        columns[position] = filled = column.mask(column.map(is_missing), np.nan)
        known = filled.dropna().astype(str)
        words = known[~known.map(is_number).astype(bool)]
        if known.str.fullmatch(r"0\d+").any():  # Codes such as 007 are names.
            continue
        if words.empty:
            try:
                values = read_numbers(column.tolist(), f"column {name!r}", delimiter)
                columns[position] = pd.Series(values, cells.index)
            except InputError as error:
                notes.append(Note("Clinical", f"kept as text, since {str(error).rstrip('.')}"))
        elif len(words) <= max(len(known) > 2, len(known) // 10):
            text = f"column {name!r} is kept as text, though all but a few cells are numbers"
            names = tuple(f"{patient}: {word}" for patient, word in words.items())
            notes.append(Note("Clinical", text, names=names))
    return pd.DataFrame(columns, cells.index).set_axis(cells.columns, axis=1), notes


def _comparable(value: object) -> str:
    return plain_label(value).casefold()


def _joined(first: TextTable, second: TextTable) -> TextTable:
    ours, theirs = (table.cells.drop(columns="", errors="ignore") for table in (first, second))
    key, other_key = _keys(first.cells, second.cells)
    our_names, their_names = first.cells.iloc[:, key], second.cells.iloc[:, other_key]
    found = matching_rows(our_names, their_names)
    if not found:
        raise InputError(
            f"{first.source} ({examples(our_names)}) and {second.source} ({examples(their_names)}) "
            "share no names: give both a column of the same patients or samples."
        )
    if sum(len(found.get(name, ())) for name in our_names) > 10 * (len(ours) + len(theirs)):
        raise InputError(
            f"{first.source} and {second.source} both repeat the names in {our_names.name!r} many "
            "times: keep one row for each name in one of them."
        )
    pairs = [(row, other) for row, name in enumerate(our_names) for other in found.get(name, [-1])]
    unmatched = sorted(set(range(len(theirs))) - {other for _, other in pairs})
    rows, other_rows = np.array(pairs + [(-1, other) for other in unmatched]).T

    def at(table: pd.DataFrame | pd.Series, positions: Sequence[int]) -> Any:
        return table.reset_index(drop=True).reindex(positions, fill_value="").reset_index(drop=True)

    # The longer of two barcodes says more.
    names = at(our_names, rows).combine(at(their_names, other_rows), partial(max, key=len))
    key_names = [our_names.name, their_names.name]
    left = at(ours.drop(columns=key_names[0], errors="ignore"), rows)
    right = at(theirs.drop(columns=key_names[1], errors="ignore"), other_rows)
    names = names.rename(key_names[0] or "sample")
    shared = right.columns.isin([*left.columns, names.name])
    text = f"{first.source} and {second.source} joined on column {names.name!r}"
    notes = [*first.notes, *second.notes, Note("Source", text)]
    notes += naming("Clinical", f"in both files; taken from {first.source}", right.columns[shared])
    cells = pd.concat([names, left, right.loc[:, ~shared]], axis=1)
    # Points may group thousands only in a file with semicolons, so that is the careful choice.
    delimiter = ";" if ";" in (first.delimiter, second.delimiter) else first.delimiter
    return TextTable(cells, f"{first.source} with {second.source}", delimiter, notes)


def _keys(ours: pd.DataFrame, theirs: pd.DataFrame) -> tuple[int, int]:
    """The positions of the columns to join on: samples first, of one name if it is a key."""

    def name_columns(table: pd.DataFrame) -> dict[str, int]:
        found = [(i, c) for i, c in enumerate(table) if heads_ids(c)]
        found.sort(key=lambda one: (heads_patients(one[1]), counts_rows(table.iloc[:, one[0]])))
        return {compact(c): i for i, c in found}

    first, second = name_columns(ours), name_columns(theirs)
    for name in first:
        if name in second and (
            ours.iloc[:, first[name]].is_unique or theirs.iloc[:, second[name]].is_unique
        ):
            return first[name], second[name]
    key, other_key = next(iter(first.values()), 0), next(iter(second.values()), 0)
    if not (first and second) and counts_rows(ours.iloc[:, key]):
        for i, (column, cells) in enumerate(ours.items()):
            if column in theirs and could_name_rows(cells) and not counts_rows(cells):
                return i, list(theirs).index(column)
    return key, other_key
