"""What an estimator is given, as checked arrays."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError, examples
from ..solvers.compiled import Array
from ..solvers.design import Design, make_design
from ..solvers.likelihood import NO_STRATA, Survival, time_order


class GeneMatrix(NamedTuple):
    """Samples x genes. An array without names has its positions for names."""

    values: Array
    samples: pd.Index
    genes: pd.Index


class Outcome(NamedTuple):
    time: Array
    event: Array

    def take(self, patients: Array) -> Outcome:
        return Outcome(self.time[patients], self.event[patients])

    def ordered(self, ties: str, stratum: Array = NO_STRATA) -> Survival:
        """As the solver takes it."""
        if ties not in ("efron", "breslow"):
            raise InputError(f"ties must be 'efron' or 'breslow', not {ties!r}.")
        return Survival(*self, time_order(*self, stratum), ties == "efron", stratum)

    def structured(self) -> Array:
        """In scikit-survival's form."""
        array = np.empty(len(self.time), [("event", bool), ("time", float)])
        array["event"], array["time"] = self.event, self.time
        return array


def gene_matrix(expression: Any) -> GeneMatrix:
    """The numbers and names of a DataFrame or an array, without a copy where possible."""
    if np.ndim(expression) != 2:
        raise InputError("Expression must be a table of samples (rows) by genes (columns).")
    frame = expression if isinstance(expression, pd.DataFrame) else pd.DataFrame(expression)
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()]
        raise InputError(f"Gene names are repeated: {examples(repeated)}. Keep one column of each.")
    values = frame.to_numpy()
    if values.dtype.kind not in "fiub":
        try:
            values = frame.astype(float).to_numpy()
        except TypeError, ValueError:
            text = frame.select_dtypes(exclude=["number", "bool"]).columns
            raise InputError(f"Expression must be numbers, unlike {examples(text)}.") from None
    return GeneMatrix(values.astype(float, copy=False), frame.index, frame.columns)


def named_values(expression: Any, genes: Any, fitted: pd.Index) -> Array:
    """Samples x `genes`, all of which must be there. An array needs `fitted` to be positions."""
    genes, frame = pd.Index(genes), expression
    if not isinstance(expression, pd.DataFrame):
        frame = pd.DataFrame(gene_matrix(expression).values)
        if not frame.columns.equals(fitted):
            raise InputError("Genes are matched by name: give a DataFrame with the fitted genes.")
    if len(missing := genes[~genes.isin(frame.columns)]):
        raise InputError(
            f"Expression lacks {len(missing)} of the model's genes: {examples(missing)}."
        )
    values = gene_matrix(frame[genes]).values
    refuse_infinite(genes[np.isinf(values).any(axis=0)])
    return values


def checked_design(
    matrix: GeneMatrix, patients: Array | None = None, standardize: bool = True
) -> Design:
    """`make_design`, refusing an empty matrix and infinite values."""
    if 0 in matrix.values.shape:
        raise InputError("The expression matrix is empty.")
    design = make_design(matrix.values, patients, standardize)
    refuse_infinite(matrix.genes[~np.isfinite(design.centre + design.variance)])
    return design


def refuse_infinite(genes: pd.Index) -> None:
    if len(genes):
        raise InputError(f"Expression is infinite for {examples(genes)}; was log(0) taken?")


def training_data(expression: Any, survival: Any) -> tuple[GeneMatrix, Outcome]:
    """Pair expression with outcomes, by sample name when both are DataFrames."""
    matrix = gene_matrix(expression)
    samples = matrix.samples
    if isinstance(survival, pd.DataFrame) and {"time", "event"} <= set(survival.columns):
        if isinstance(expression, pd.DataFrame) and not survival.index.equals(samples):
            survival = _in_order_of(samples, survival)
        time, event = survival["time"], survival["event"]
    elif len(getattr(getattr(survival, "dtype", None), "names", None) or ()) == 2:
        event_field, time_field = survival.dtype.names
        if survival.dtype[event_field].kind != "b":
            raise InputError("A survival array needs a boolean event field first, then the time.")
        time, event = survival[time_field], survival[event_field]
    else:
        raise InputError(
            "Survival must be a DataFrame with columns time and event, or a scikit-survival array."
        )
    if len(time) != len(samples):
        raise InputError(f"There are {len(samples)} samples but {len(time)} outcomes.")
    time, event = _numbers(time), _numbers(event)
    if (bad := ~(np.isfinite(time) & (time >= 0))).any():
        raise InputError(f"Time is negative, missing or not a number for {examples(samples[bad])}.")
    if (bad := (event != 0) & (event != 1)).any():
        raise InputError(
            f"Event must be 0 (censored) or 1, but is not for {examples(samples[bad])}. "
            "read_cohort(..., event_value=) recodes other labels."
        )
    if not event.any():
        raise InputError("No patient has an event, so there is nothing to fit.")
    return matrix, Outcome(time, event == 1)


def _in_order_of(samples: pd.Index, survival: pd.DataFrame) -> pd.DataFrame:
    if not survival.index.is_unique:
        repeated = survival.index[survival.index.duplicated()]
        raise InputError(f"Survival has several rows for {examples(repeated)}.")
    positions = survival.index.get_indexer(samples)
    if (positions < 0).any():
        raise InputError(
            f"Survival has no row for {examples(samples[positions < 0])}; it names "
            f"{examples(survival.index)}. Samples are matched by name."
        )
    return survival.iloc[positions]


def _numbers(column: Any) -> Array:
    """A fresh float array, with NaN for whatever is not a number."""
    return np.array(pd.to_numeric(np.asarray(column), errors="coerce"), float)
