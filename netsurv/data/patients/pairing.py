"""One tumour sample and one clinical row for each patient, with every loss counted."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from ..audit import Note, naming
from ..formats.cells import is_missing
from .barcodes import parse_barcode
from .column_names import plain_name
from .outcome import plain_label
from .samples import matching_rows

_PATIENT_COLUMN = re.compile(
    r"(bcr)?(patient|subject|donor|individual|participant)(id|identifier|barcode|number|no|code|name)?"
    r"|(cases)?(case|submitter|casesubmitter)id|pt?id|mrn"
)
_TISSUE_COLUMN = re.compile(r"(tissue|sample)type|tissue|diseasestate|source(name)?")
_NORMAL = re.compile(
    r"((tumou?r.)?adjacent |matched |paired |solid tissue |blood derived )?"
    r"(normal\b(?!.*(like|karyotype|cytogenetic))|non.?(tumou?r|cancer|malignant|neoplastic)|healthy\b)"
    r"|[\w ]+[ ,(]+normal( tissue)?\)?$"
)


class Pairing(NamedTuple):
    """The samples that are kept, with their positions in the matrix and in the table."""

    samples: pd.Index
    positions: NDArray[np.intp]
    rows: NDArray[np.intp]
    notes: list[Note]

    def rows_of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.iloc[self.rows].set_axis(self.samples)


class Condition(NamedTuple):
    """Which rows of the clinical table the user wants, and the same in words."""

    text: str
    holds: NDArray[np.bool_]


def heads_patients(column: object) -> bool:
    return _PATIENT_COLUMN.fullmatch(plain_name(str(column))) is not None


def refuse_repeats(names: pd.Index, table: str) -> None:
    repeated = names[names.duplicated()].unique()
    if len(repeated):
        raise InputError(
            f"The {table} repeats the sample name {examples(repeated)}: keep one entry for each "
            "patient, or a patient could be in a training and a test set at once."
        )


def pair_samples(
    samples: pd.Index,
    values: NDArray[np.float64],
    outcome: pd.DataFrame,
    details: pd.DataFrame,
    conditions: Sequence[Condition] = (),
    *,
    one_table: bool = False,
) -> Pairing:
    """Match `samples` to the rows of `outcome`, which `details` shares.

    With `one_table`, both came from the same rows of one file, so names may repeat until the
    conditions have been applied. No choice depends on a time or an event, only on having them.
    """
    names = outcome.index
    by_name = matching_rows(samples, names)
    if not by_name:
        raise InputError(
            f"No sample of the expression table ({examples(samples)}) is in the survival table "
            f"({examples(names)}): index both by the same sample names, with genes in columns."
        )
    rows = {i: by_name[sample] for i, sample in enumerate(samples) if sample in by_name}
    if one_table and samples.equals(names):
        rows = {i: [i] for i in rows}
    linked = {row for found in rows.values() for row in found}
    respelt = (
        f"{samples[i]} = {names[r[0]]}" for i, r in rows.items() if samples[i] != names[r[0]]
    )
    notes = [
        Note("Samples", "in the expression data", len(samples)),
        Note("Samples", "matched to the clinical table by name", len(rows)),
        *naming("Samples", "of them matched by TCGA barcode or under another spelling", respelt),
        *naming("Samples", "dropped for having no clinical row", samples.delete(list(rows))),
    ]

    def drop(positions: Sequence[int], reason: str) -> None:
        notes.extend(naming("Samples", reason, samples[sorted(positions)]))
        for position in positions:
            del rows[position]

    empty = np.flatnonzero(np.isnan(values).all(axis=1))
    drop([i for i in empty.tolist() if i in rows], "dropped for having no expression values")
    if not rows:
        raise InputError("Every expression value is missing: check the expression table.")
    for condition in conditions:
        rows = {i: [row for row in found if condition.holds[row]] for i, found in rows.items()}
        drop([i for i in rows if not rows[i]], f"left out by the filter {condition.text}")
        if not rows:
            raise InputError(f"No sample with expression is left by {condition.text}: widen where.")

    normal_row, primary_row = _tissues(details)
    # Of a patient's several rows, those of the primary tumour describe the sample best.
    for i, found in rows.items():
        best = min((normal_row[row], not primary_row[row]) for row in found)
        rows[i] = [row for row in found if (normal_row[row], not primary_row[row]) == best]
    barcodes = {i: parse_barcode(samples[i]) for i in rows}
    is_normal = {
        i: barcode.is_normal if barcode and barcode.tissue else normal_row[rows[i][0]]
        for i, barcode in barcodes.items()
    }
    if all(is_normal.values()):
        notes.append(Note("Caution", "every sample is marked as normal tissue"))
    else:
        drop([i for i in rows if is_normal[i]], "dropped as normal tissue")
    refuse_repeats(samples[list(rows)], "expression table")
    repeated = _agreeing_repeats([found for found in rows.values() if len(found) > 1], outcome)

    incomplete = _text(outcome).eq("").sum(axis=1).to_numpy()

    def preference(i: int) -> tuple[bool, int, str]:
        barcode, row = barcodes[i], rows[i][0]
        primary = barcode.is_primary if barcode and barcode.tissue else primary_row[row]
        return not primary, incomplete[row], samples[i]

    rule = "the primary tumour is kept, then the first by name"
    patients = {i: barcode.patient for i in rows if (barcode := barcodes[i])}
    drop(_repeats(patients, preference), f"dropped as a patient's further sample; {rule}")
    for column, cells in _patient_columns(details).items():
        patients = {i: cells.iloc[found[0]] for i, found in rows.items()}
        reason = f"dropped as a further sample of a patient in column {column!r}; {rule}"
        drop(_repeats(patients, preference), reason)

    unused = [name or "no name" for name in names.delete(list(linked))]
    notes += [
        Note("Clinical", "rows in the clinical table", len(names)),
        *naming("Clinical", "of them not used, for having no expression", unused),
        *naming("Clinical", "on several rows with the same outcome; the first is used", repeated),
    ]
    positions = np.array(list(rows), np.intp)
    first_rows = np.array([found[0] for found in rows.values()], np.intp)
    return Pairing(samples[positions].rename("sample"), positions, first_rows, notes)


def _text(table: pd.DataFrame, spell: Callable[[object], str] = plain_label) -> pd.DataFrame:
    """Cells as comparable text, empty where they are missing."""
    cells = table.astype(object).map(spell).astype(object)
    return cells.mask(table.isna().to_numpy(bool) | cells.map(is_missing).to_numpy(bool), "")


def _tissues(details: pd.DataFrame) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The rows that a column of tissue types calls normal, and those that it calls primary."""
    normal, primary = np.zeros((2, len(details)), bool)
    for column, cells in details.items():
        if _TISSUE_COLUMN.fullmatch(plain_name(str(column))):
            words = [str(cell).casefold().replace("_", " ") for cell in cells]
            marked = np.array([_NORMAL.match(word) is not None for word in words])
            # The common reference of two-colour arrays is no mark.
            normal |= marked & ~marked.all()
            primary |= np.array([word.startswith("primary") for word in words])
    return normal, primary


def _agreeing_repeats(groups: list[list[int]], outcome: pd.DataFrame) -> list[str]:
    """The names of samples with several clinical rows, which must tell the same outcome."""
    text = _text(outcome).to_numpy()
    for group in groups:
        if (text[group] != text[group[0]]).any():
            raise InputError(
                f"The survival table repeats the sample name {outcome.index[group[0]]!r} with "
                "different outcomes: keep one row for each patient, or choose rows with where."
            )
    return list(dict.fromkeys(outcome.index[group[0]] for group in groups))


def _patient_columns(details: pd.DataFrame) -> pd.DataFrame:
    columns = details.iloc[:, [i for i, name in enumerate(details) if heads_patients(name)]]
    # As names, not numbers: 1.1 and 1.10 are two patients.
    text = _text(columns, lambda cell: str(cell).strip().removesuffix(".0"))
    # 'patient: yes' on every row names nobody.
    return text.loc[:, (text.nunique() > 2).to_numpy(bool) | (len(text) <= 6)]


def _repeats(
    patients: dict[int, str], preference: Callable[[int], tuple[bool, int, str]]
) -> list[int]:
    """Every sample but the preferred one of each named patient."""
    ranked = sorted((i for i in patients if patients[i]), key=preference)
    kept = {patients[i].casefold(): i for i in reversed(ranked)}
    return [i for i in ranked if kept[patients[i].casefold()] != i]
