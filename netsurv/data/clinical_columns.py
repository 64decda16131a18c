"""Clinical columns as numbers or levels, by name, refusing those that cannot be covariates."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from ..errors import InputError, examples
from ..solvers.compiled import Array
from .formats.cells import is_missing, is_number, read_numbers
from .formats.headings import heads_names
from .formats.tables import column_position
from .patients.column_names import CONTACT_TIME, DEATH_TIME, outcome_candidates, plain_name
from .patients.outcome import plain_label
from .patients.samples import as_names, matching_rows
from .training import Outcome

Names = str | Sequence[str] | None
MISSING = "missing"  # never a real level, since a cell that says so is missing
MAX_LEVELS = 50
_FEW_LEVELS = 10
# With fewer, a real covariate could follow the outcome by chance.
_COPY_PATIENTS, _COPY_EACH_SIDE = 20, 5


def column_names(names: Names, role: str) -> list[str]:
    """One name or several, each once."""
    if names is None or isinstance(names, str):
        return [] if names is None else [names]
    if isinstance(names, pd.DataFrame | pd.Series) or not (
        isinstance(names, Iterable) and all(isinstance(name, str) for name in names)
    ):
        raise InputError(f"{role} must name clinical columns, as in ['age', 'stage'].")
    return list(dict.fromkeys(names))


def column_of(clinical: pd.DataFrame, name: str) -> pd.Series:
    """The column of that name, or else the only one that differs in case or punctuation."""
    headings = list(as_names(clinical.columns))
    position = column_position(headings, name, "The clinical table", "choose from")
    return clinical.iloc[:, position].rename(name)


def rows_for(clinical: object, expression: object) -> pd.DataFrame:
    """Each sample's row, by name; by position if the expression is an array without names."""
    if not isinstance(clinical, pd.DataFrame):
        raise InputError(
            "The model has covariates or strata: give clinical=, a DataFrame indexed by sample "
            "such as cohort.clinical."
        )
    if not isinstance(expression, pd.DataFrame):
        if (count := len(np.asarray(expression))) != len(clinical):
            raise InputError(f"There are {count} samples but {len(clinical)} clinical rows.")
        return clinical
    if clinical.index.equals(expression.index):
        return clinical
    samples, names = as_names(expression.index), as_names(clinical.index)
    found = matching_rows(samples, names)
    if lacking := [sample for sample in samples if not found.get(sample)]:
        raise InputError(
            f"The clinical table has no row for {examples(lacking)}; it names {examples(names)}. "
            "Samples are matched by name."
        )
    if repeated := [sample for sample in samples if len(found[sample]) > 1]:
        raise InputError(f"The clinical table has several rows for {examples(repeated)}: keep one.")
    return clinical.iloc[[found[sample][0] for sample in samples]].set_axis(expression.index)


def as_levels(column: pd.Series) -> Array:
    """Each cell's level. Spellings that differ in letter case or spacing take the commonest."""
    labels = _labels(column)
    spelling: dict[str, str] = {}
    for label in (
        labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    ):
        spelling.setdefault(label.casefold(), label)
    return np.array([spelling[label.casefold()] for label in labels], str)


def as_numbers(column: pd.Series) -> Array:
    """Floats, NaN where missing."""
    column = column.infer_objects()
    if column.dtype.kind in "fiu":
        values = column.to_numpy(float, na_value=np.nan)
    else:
        labels = _as_written(column)
        if words := [cell for cell in labels.unique() if cell != MISSING and not is_number(cell)]:
            raise InputError(
                f"The covariate {column.name!r} is a number, but has {examples(words)}: replace "
                "such cells with numbers, or leave them empty."
            )
        # The text may come from a file with semicolons, where points too can group thousands.
        values = read_numbers(labels.tolist(), f"The covariate {column.name!r}", ";")
    if np.isinf(values).any():
        raise InputError(
            f"The covariate {column.name!r} is infinite for "
            f"{examples(column.index[np.isinf(values)])}: give numbers, or leave the cells empty."
        )
    return values


def as_covariate(column: pd.Series) -> Array:
    """Numbers if the cells are numbers, even as text; levels otherwise, or if it is categorical."""
    known = pd.Index(_labels(column)).drop(MISSING, errors="ignore")
    if known.empty:
        raise InputError(f"The covariate {column.name!r} has no values: leave it out.")
    distinct, numbers = known.nunique(), sum(map(is_number, known.unique()))
    is_code = known.str.fullmatch(r"0\d+").any() or isinstance(column.dtype, pd.CategoricalDtype)
    is_numeric = not is_code and (
        column.dtype.kind in "fiu" or numbers == distinct or numbers > _FEW_LEVELS
    )
    if is_numeric and not (known.is_unique and heads_names(str(column.name))):
        return as_numbers(column)
    levels = as_levels(column)
    if (count := len(np.unique(levels))) > min(MAX_LEVELS, max(_FEW_LEVELS, len(known) / 2)):
        raise InputError(
            f"The covariate {column.name!r} has {count:,} levels in {len(column):,} patients "
            f"({examples(known.unique())}), like an identifier: leave it out, or merge its levels."
        )
    return levels


def refuse_outcome(column: pd.Series, values: Array, outcome: Outcome | None) -> None:
    """Refuse a column that is named like an outcome, or whose `values` follow this one."""
    name = plain_name(str(column.name))
    named = any(outcome_candidates(_labels(column).to_frame())) and name != "metastasis"
    if named or DEATH_TIME.fullmatch(name) or CONTACT_TIME.fullmatch(name):
        raise InputError(
            f"{column.name!r} is named like an outcome, which would predict itself: adjust only "
            "for what was known at the start of follow-up, and rename the column if it was."
        )
    if outcome is not None and len(values) >= _COPY_PATIENTS and _follows(values, outcome):
        raise InputError(
            f"{column.name!r} repeats the patients' time or event, which would predict itself: "
            "adjust only for what was known at the start of follow-up."
        )


def _follows(values: Array, outcome: Outcome) -> bool:
    time, event = outcome
    labels, sizes = np.unique(values, return_counts=True)
    if len(labels) <= _FEW_LEVELS:
        shared = np.intersect1d(values[event].astype(str), values[~event].astype(str))
        return not len(shared) and min(event.sum(), (~event).sum()) >= _COPY_EACH_SIDE
    if values.dtype.kind != "f" or sizes[~np.isnan(labels)].sum() < _COPY_PATIENTS:
        return False
    agreement = pd.DataFrame({"values": values, "time": time}).corr("spearman").to_numpy()[0, 1]
    return bool(abs(agreement) > 0.995)


def _as_written(column: pd.Series) -> pd.Series:
    def label(cell: object) -> str:
        text = " ".join(normalize("NFKC", str(cell)).split())
        return MISSING if is_missing(text) else text

    cells = column.astype(object)
    return cells.where(cells.notna(), MISSING).map(label)


def _labels(column: pd.Series) -> pd.Series:
    return _as_written(column).map(plain_label)
