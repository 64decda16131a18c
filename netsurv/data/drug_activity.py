"""The activity of drugs in a panel of cell lines, as CellMiner publishes it."""

import re
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..checks import one_of
from ..errors import InputError, examples
from .audit import Audit, Note, naming
from .expression import are_totals
from .formats.cells import NotANumber, are_measurements, is_missing, is_number, read_numbers
from .formats.files import FilePath
from .formats.headings import compact
from .formats.tables import read_text_table

Repeats = Literal["mean", "first", "separate"]

# CellMiner's headings may end in a footnote's letter.
_DRUG_HEADING = re.compile(r"(drug|compound|agent)(name)?[a-z]?|name")
_ANNOTATION = re.compile("nsc|pubchem|fda|mechanism|smiles|total|experiment|failure|drug|unnamed")


def read_drug_activity(
    path: FilePath,
    drugs: Sequence[str] | None = None,
    *,
    repeats: Repeats = "mean",
    sheet: str | None = None,
) -> pd.DataFrame:
    """Cell lines x drugs, from a table with a row for each drug and a column for each line.

    Parameters
    ----------
    drugs
        The names to keep, in any case; by default all. An unnamed drug goes by its NSC number.
    repeats
        Rows that share a name are averaged, or the "first" is kept, or they stay "separate" as
        "name", "name (2)" and so on. `attrs["notes"]` lists them, with how well they agree.
    """
    one_of("repeats", repeats, get_args(Repeats))
    text, source, delimiter, sheet_notes = read_text_table(path, sheet)
    position, names = _drug_names(text, source)
    is_line = np.array(
        [i != position and _is_line(str(h), text.iloc[:, i]) for i, h in enumerate(text.columns)]
    )
    if not is_line.any():
        raise InputError(f"{source} has no column of numbers: give each cell line a column.")
    others = (str(h) for i, h in enumerate(text.columns) if not is_line[i] and i != position)
    notes = naming("Source", "column(s) left out as annotation or empty", others)
    rows = _numbers(text.loc[:, is_line].set_axis(names), source, delimiter)
    usable = rows.notna().any(axis=1).to_numpy() & (names != "") & ~are_totals(names)
    if not usable.any():
        raise InputError(f"{source} has no drug names: put them in a column headed 'Drug name'.")
    notes += naming("Drugs", "row(s) dropped as unnamed, empty or a summary", names[~usable])
    rows = rows[usable] if drugs is None else _chosen(rows[usable], drugs, source)
    rows, repeat_notes = _without_repeats(rows, repeats)
    activity = rows.T.rename_axis(index="line", columns="drug")
    activity.attrs["notes"] = repr(Audit((*sheet_notes, *notes, *repeat_notes)))
    return activity


def _drug_names(text: pd.DataFrame, source: str) -> tuple[int, pd.Index]:
    headings = [compact(str(heading)) for heading in text.columns]
    position = next((i for i, h in enumerate(headings) if _DRUG_HEADING.fullmatch(h)), 0)
    names = ["" if is_missing(name) else name for name in text.iloc[:, position]]
    if are_measurements(names):
        raise InputError(f"{source} has no drug names: put them in a column headed 'Drug name'.")
    if numbered := [i for i, heading in enumerate(headings) if heading.startswith("nsc")]:
        pairs = zip(names, text.iloc[:, numbered[0]], strict=True)
        names = [name or (nsc and f"NSC {nsc}") for name, nsc in pairs]
    spelling: dict[str, str] = {}
    return position, pd.Index([spelling.setdefault(name.casefold(), name) for name in names])


def _is_line(heading: str, cells: pd.Series) -> bool:
    if not heading or _ANNOTATION.match(compact(heading)) or are_totals(pd.Index([heading]))[0]:
        return False
    return any(map(is_number, cells))


def _numbers(text: pd.DataFrame, source: str, delimiter: str) -> pd.DataFrame:
    try:
        values = read_numbers(text.to_numpy().ravel().tolist(), source, delimiter)
    except NotANumber as error:
        row, column = divmod(error.position, text.shape[1])
        raise InputError(
            f"{source} has {error.cell!r} for {text.index[row]!r} in {text.columns[column]!r}: "
            "give a number, or leave the cell empty."
        ) from None
    return pd.DataFrame(values.reshape(text.shape), text.index, text.columns)


def _chosen(rows: pd.DataFrame, drugs: Sequence[str], source: str) -> pd.DataFrame:
    known = {name.casefold(): name for name in rows.index}
    asked = [drugs] if isinstance(drugs, str) else drugs
    if absent := [drug for drug in asked if drug.casefold() not in known]:
        raise InputError(
            f"{source} has no row for {examples(absent)}: its drugs are {examples(known.values())}."
        )
    return rows.loc[list(dict.fromkeys(known[drug.casefold()] for drug in asked))]


def _without_repeats(rows: pd.DataFrame, repeats: Repeats) -> tuple[pd.DataFrame, list[Note]]:
    repeated = rows[rows.index.duplicated(keep=False)].groupby(level=0, sort=False)
    agreement = [
        f"{drug}: {len(group)} rows, lowest r {group.T.corr().min(axis=None):.2f}"
        for drug, group in repeated
    ]
    by_name = rows.groupby(level=0, sort=False)
    if repeats == "mean":
        rows, fate = by_name.mean(), "their rows are averaged"
    elif repeats == "first":
        rows, fate = by_name.head(1), "the first row is kept"
    else:
        copies = by_name.cumcount().items()
        rows = rows.set_axis([f"{drug} ({copy + 1})" if copy else drug for drug, copy in copies])
        fate = "their rows are numbered"
    return rows, naming("Drugs", f"listed more than once; {fate}", agreement)
