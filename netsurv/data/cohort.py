"""A cohort: expression and outcomes, checked once and joined by sample name."""

from collections.abc import Iterable
from copy import copy

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError, examples
from ..markup import table_html
from ..resampling import whole_number
from .audit import Audit, Note, naming
from .expression import checked_expression, numeric_values, select
from .formats.headings import is_no_gene
from .patients.outcome import EventValue, checked_time_unit, coded_outcome
from .patients.pairing import Pairing, pair_samples, refuse_repeats
from .patients.samples import as_names, matching_rows

# With fewer, one of many genes could equal an outcome by chance.
_COPY_PATIENTS, _COPY_UNUSUAL_VALUES = 30, 10


class Cohort:
    """Patients with expression and an outcome. Treat it and its tables as read-only.

    Parameters
    ----------
    expression
        Samples x genes. Missing values are allowed; text and infinities are not. Columns with
        clinical headings, such as `OS.time` or `age`, are left out.
    survival
        Columns `time` and `event`, indexed by sample.
    clinical
        Further columns, indexed by sample. A patient that it lacks gets missing values.
    time_unit
        "days", "weeks", "months" or "years", if known.
    event_value
        The label or labels that mean the event, where that is not evident. Other labels
        then mean censored.
    transform
        "auto" takes logarithms of raw counts and intensities; or "none", "log2", "log2cpm".
    notes
        What a reader did before this point; they open the audit.
    pairing
        From a reader that has matched the samples already: `survival` and `clinical` then have
        one row for each of its samples.

    Attributes
    ----------
    expression
        Float64, stored gene by gene: `to_numpy()` is a Fortran-ordered view.
    survival
        `time` as floats and `event` as 0 or 1, in the order of `expression`.
    clinical
        In the same order; it has no columns when none were given.
    transform, library_genes
        The one that was applied, and the number of genes that it saw.
    audit
        What was joined, dropped and recoded.
    """

    def __init__(
        self,
        expression: pd.DataFrame,
        survival: pd.DataFrame,
        clinical: pd.DataFrame | None = None,
        time_unit: str | None = None,
        *,
        event_value: EventValue | None = None,
        transform: str = "auto",
        notes: Iterable[Note] = (),
        pairing: Pairing | None = None,
    ) -> None:
        self.time_unit = checked_time_unit(time_unit)
        _require_tables(expression, survival, clinical)
        values = numeric_values(expression)
        samples, headings = as_names(expression.index), as_names(expression.columns)
        refuse_outcome_as_gene(headings, ["time", "event"])
        is_gene = np.array([not is_no_gene(heading) for heading in headings])
        if not is_gene.any():
            raise InputError(
                f"The expression table has only clinical columns ({examples(headings)}): give "
                "genes in its columns."
            )
        survival = survival[["time", "event"]].set_axis(as_names(survival.index).rename("sample"))
        clinical, lacking = _aligned_clinical(clinical, survival.index, samples)
        if pairing is None:
            pairing = pair_samples(samples, values, survival, clinical)
            survival, clinical = pairing.rows_of(survival), pairing.rows_of(clinical)
            lacking = lacking[pairing.rows]
        self.survival, outcome_notes = coded_outcome(survival, event_value)
        known = survival.index.isin(self.survival.index)
        patients, rows = self.survival.index, pairing.positions[known]
        values, genes = select(values, rows, np.flatnonzero(is_gene)), headings[is_gene]
        _refuse_copied_outcome(values, genes, self.survival)
        self.expression, self.transform, gene_notes = checked_expression(
            values, patients, genes, transform
        )
        self.library_genes = self.expression.shape[1]
        self.clinical = clinical[known].set_axis(patients)
        self.audit = Audit(
            (
                *notes,
                *pairing.notes,
                *naming("Samples", "dropped for a missing time or event", survival.index[~known]),
                Note("Samples", "kept for analysis, one for each patient", len(patients)),
                *naming("Samples", "of them have no clinical details", patients[lacking[known]]),
                *outcome_notes,
                Note("Outcome", f"time is in {self.time_unit or 'an unstated unit'}"),
                *naming("Genes", "left out as clinical data", headings[~is_gene]),
                *gene_notes,
            )
        )

    def describe(self) -> pd.Series:
        """Counts, median follow-up (reverse Kaplan-Meier) and median survival.

        A median is "not reached" when its curve stays above one half.
        """
        time, event = self.survival["time"], self.survival["event"]
        summary = {
            "patients": len(time),
            "events": int(event.sum()),
            "genes": self.expression.shape[1],
            "median follow-up": _median(time, 1 - event),
            "median survival": _median(time, event),
        }
        return pd.Series(summary, dtype=object)

    def most_variable(self, n: int) -> Cohort:
        """The cohort with its `n` genes of largest variance, chosen blind to outcomes."""
        n = whole_number("The number of genes to keep", n, 1)
        values, genes = self.expression.to_numpy(), self.expression.columns
        if n >= len(genes):
            return self
        kept = np.sort(np.argsort(-np.nanvar(values, axis=0), kind="stable")[:n])
        smaller = copy(self)
        smaller.expression = pd.DataFrame(
            select(values, np.arange(len(values)), kept), self.expression.index, genes[kept]
        )
        text = f"kept as the most variable of {len(genes):,}, without looking at outcomes"
        smaller.audit = Audit((*self.audit.notes, Note("Genes", text, n)))
        return smaller

    def __repr__(self) -> str:
        patients, genes = self.expression.shape
        events = self.survival["event"].sum()
        return f"Cohort({patients:,} patients, {events:,} events, {genes:,} genes)"

    def _repr_html_(self) -> str:
        def shown(value: float | str) -> str:
            if isinstance(value, float):
                return f"{value:,.1f} {self.time_unit or ''}".strip()
            return value if isinstance(value, str) else f"{value:,}"

        return table_html(self.describe().map(shown).to_frame().T, index=False)


def refuse_outcome_as_gene(genes: pd.Index, outcome_columns: Iterable[str]) -> None:
    leaked = genes[genes.str.casefold().isin([name.casefold() for name in outcome_columns])]
    if len(leaked):
        raise InputError(
            f"The expression table holds {examples(leaked)}, which would predict itself: keep "
            "only genes in it."
        )


def _refuse_copied_outcome(
    values: NDArray[np.float64], genes: pd.Index, survival: pd.DataFrame
) -> None:
    for name, outcome in survival.items():
        unusual = len(outcome) - outcome.value_counts().max()
        if len(outcome) < _COPY_PATIENTS or unusual < _COPY_UNUSUAL_VALUES:
            continue
        if len(copies := genes[(values == outcome.to_numpy()[:, None]).all(axis=0)]):
            raise InputError(
                f"The expression table holds {examples(copies)}, equal to every patient's {name}, "
                "which would predict itself: keep only genes in it."
            )


def _require_tables(expression: pd.DataFrame, survival: pd.DataFrame, clinical: object) -> None:
    given = {"expression": expression, "survival": survival}
    for name, table in (given if clinical is None else given | {"clinical": clinical}).items():
        if not isinstance(table, pd.DataFrame):
            raise InputError(
                f"{name} is a {type(table).__name__}: give a DataFrame indexed by sample, or "
                "read files with read_cohort."
            )
    if expression.empty:
        raise InputError("The expression table is empty: give samples in rows, genes in columns.")
    if any(list(survival.columns).count(name) != 1 for name in ("time", "event")):
        raise InputError(
            f"The survival table has the columns {examples(survival.columns, 6)}: it needs one "
            "named 'time' and one named 'event'."
        )


def _aligned_clinical(
    clinical: pd.DataFrame | None, names: pd.Index, samples: pd.Index
) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
    """A clinical row for each row of the survival table, and which of them had none."""
    if clinical is None:
        return pd.DataFrame(index=names), np.zeros(len(names), bool)
    own_names = as_names(clinical.index)
    if own_names.equals(names) and names.is_unique:
        return clinical.set_axis(names), np.zeros(len(names), bool)
    found = matching_rows(names, own_names)
    if not found:
        raise InputError(
            f"No sample of the survival table ({examples(names)}) is in the clinical table "
            f"({examples(own_names)}): index both by the same sample names."
        )
    used = matching_rows(samples, own_names).values()
    refuse_repeats(own_names[sorted({row for rows in used for row in rows})], "clinical table")
    rows = np.array([found.get(name, [-1])[0] for name in names], np.intp)
    return clinical.reset_index(drop=True).reindex(rows).set_axis(names), rows < 0


def _median(time: pd.Series, observed: pd.Series) -> float | str:
    # Imported here because it takes a second, which parallel workers need not pay.
    from lifelines import KaplanMeierFitter

    median = float(KaplanMeierFitter().fit(time, observed).median_survival_time_)
    return median if np.isfinite(median) else "not reached"
