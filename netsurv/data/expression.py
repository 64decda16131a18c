"""Checks on an expression matrix, none of which looks at outcomes."""

from collections import defaultdict
from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from .audit import Note, counting, naming
from .formats.cells import is_date
from .transform import Matrix, log_scale


def numeric_values(expression: pd.DataFrame) -> Matrix:
    """The table as floats, without a copy where it is floats already."""
    kinds = np.array([dtype.kind for dtype in expression.dtypes])
    for position in np.flatnonzero(~np.isin(kinds, list("fiub"))):
        for sample, cell in expression.iloc[:, position].dropna().items():
            if not isinstance(cell, int | float | np.integer | np.floating):
                raise InputError(
                    f"Gene {str(expression.columns[position])!r} has {str(cell)[:60]!r} for "
                    f"sample {str(sample)!r}: expression must be numbers, not text."
                )
    if all(isinstance(dtype, np.dtype) and dtype.kind != "O" for dtype in set(expression.dtypes)):
        return expression.to_numpy(dtype=np.float64)
    return np.where(expression.isna(), np.nan, expression.to_numpy()).astype(np.float64)


def select(values: Matrix, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Matrix:
    """The given ascending rows and columns, stored gene by gene, copied at most once."""
    if (len(rows), len(columns)) == values.shape:
        return np.asfortranarray(values)
    return np.asfortranarray(values.T[np.ix_(columns, rows)].T)


def checked_expression(
    values: Matrix, samples: pd.Index, genes: pd.Index, transform: str
) -> tuple[pd.DataFrame, str, list[Note]]:
    """One log-scale column for each named and measured gene, the transform used, and notes."""
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"Gene {genes[column]!r} is infinite in sample {samples[row]!r}: if that is the "
            "logarithm of 0, use log2(x + 1)."
        )
    gaps = np.isnan(values).sum(axis=0)
    unnamed, unmeasured = genes == "", gaps == len(samples)
    totals = are_totals(genes)
    usable = np.flatnonzero(~unnamed & ~unmeasured & ~totals)
    if not len(usable):
        raise InputError("No gene has both a name and a value: check the expression table.")
    kept, repeated = _one_per_name(values, genes, usable)
    values, names = select(values, np.arange(len(samples)), kept), genes[kept]
    values, applied, value_notes = log_scale(values, transform)

    notes = [Note("Genes", "in the expression data", len(genes))]
    notes += counting("Genes", "dropped for having no name", unnamed.sum())
    notes += naming("Genes", "dropped for having no values", genes[unmeasured & ~unnamed])
    notes += naming("Genes", "dropped as a spreadsheet's summary", genes[totals])
    notes += naming("Genes", "measured more than once; the highest mean is kept", repeated)
    incomplete = f"with missing values, {gaps[kept].sum():,} in all, which models impute"
    notes += naming("Genes", incomplete, names[gaps[kept] > 0])
    notes += _uninformative(values, names)
    dates = filter(is_date, names)
    notes += naming("Genes", "named like dates, as spreadsheets rewrite SEPT2 or MARCH1", dates)
    if len(names) < len(genes):
        notes.append(Note("Genes", "kept for analysis", len(names)))
    frame = pd.DataFrame(values, index=samples, columns=names.rename("gene"), copy=False)
    return frame, applied, notes + value_notes


def are_totals(names: pd.Index) -> NDArray[np.bool_]:
    return names.str.casefold().isin(["total", "grand total", "sum", "mean", "average"])


def _one_per_name(
    values: Matrix, genes: pd.Index, usable: NDArray[np.intp]
) -> tuple[NDArray[np.intp], pd.Index]:
    repeats = usable[genes[usable].duplicated(keep=False)]
    by_mean = repeats[np.argsort(-np.nanmean(values[:, repeats], axis=0), kind="stable")]
    weaker = by_mean[genes[by_mean].duplicated()]
    return np.setdiff1d(usable, weaker), genes[repeats].unique()


def _uninformative(values: Matrix, genes: pd.Index) -> list[Note]:
    constant = np.nanmin(values, axis=0) == np.nanmax(values, axis=0)
    by_values = defaultdict(list)
    for column in np.flatnonzero(~constant):
        # Adding zero gives -0.0 the bytes of 0.0.
        by_values[sha256((values[:, column] + 0.0).tobytes()).digest()].append(genes[column])
    twins = (" = ".join(group) for group in by_values.values() if len(group) > 1)
    return naming("Genes", "constant, so of no use to a model", genes[constant]) + naming(
        "Genes", "pairs or larger groups are identical, which no model can tell apart", twins
    )
