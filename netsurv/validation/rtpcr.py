"""Whether RT-PCR finds the fold changes that an array found."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data.ct_table import CtTable
from ..data.expression import numeric_values
from ..data.gene_sets import gene_list
from ..data.identifiers import matrix_spelling
from ..discovery.fold_changes import fold_changes
from ..errors import InputError, examples
from ..markup import paragraph_html, table_html
from ..plots.biology import plot_fold_changes
from ..verdict import LEVEL

Housekeeping = str | Iterable[str] | None


def delta_ct(ct: CtTable | pd.DataFrame, housekeeping: Housekeeping = None) -> pd.DataFrame:
    """Each other gene's Ct minus its sample's mean Ct of the housekeeping genes.

    By default those are the files' endogenous controls. A sample that lacks one has no values.
    """
    targets, controls = _targets_and_controls(ct, housekeeping)
    return targets.sub(controls.mean(axis=1, skipna=False), axis=0)


def relative_expression(
    ct: CtTable | pd.DataFrame,
    housekeeping: Housekeeping = None,
    calibrator: str | Iterable[str] | None = None,
) -> pd.DataFrame:
    """2^-ddCt (Livak and Schmittgen 2001), against the mean of the `calibrator` samples or all."""
    delta = baseline = delta_ct(ct, housekeeping)
    if calibrator is not None:
        names = [calibrator] if isinstance(calibrator, str) else list(calibrator)
        if not names or not set(names) <= set(delta.index):
            raise InputError(
                f"calibrator must name samples such as {examples(delta.index)}, not "
                f"{examples(name for name in names if name not in delta.index) or 'none'}."
            )
        baseline = delta.loc[names]
    return np.exp2(baseline.mean() - delta)


@dataclass(frozen=True, eq=False, repr=False)
class RtpcrConfirmation:
    """`table` has each shared gene's fold change, `up` over `down`, and p on both platforms."""

    table: pd.DataFrame
    up: Hashable
    down: Hashable
    housekeeping: tuple[str, ...]
    cautions: tuple[str, ...]

    def verdict(self) -> str:
        same = self.table["same_direction"].dropna()
        if same.empty:
            return "No gene has a fold change on both platforms."
        confirmed = (self.table["rtpcr_p"][same.index] <= LEVEL) & same
        return (
            f"RT-PCR and the array agree in direction for {same.sum()} of {len(same)} genes, where "
            f"chance gives half. Of those that agree, {confirmed.sum()} also have p ≤ {LEVEL} by "
            "RT-PCR, unadjusted for the number of genes."
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        return plot_fold_changes(self.table, LEVEL, ax)

    def __repr__(self) -> str:
        return f"RtpcrConfirmation({self.verdict()})"

    def _repr_html_(self) -> str:
        text = (self.verdict(), f"Fold changes are {self.up} over {self.down}.", *self.cautions)
        return "".join(map(paragraph_html, text)) + table_html(self.table)


def confirm_by_rtpcr(
    ct: CtTable | pd.DataFrame,
    labels: pd.Series,
    array: pd.DataFrame,
    array_labels: pd.Series,
    housekeeping: Housekeeping = None,
    up: Hashable = None,
) -> RtpcrConfirmation:
    """Fold changes between the same two classes by RT-PCR and in the log2 `array`.

    The samples may differ. Welch's tests are on dCt, and `up` is as in `t_test`.
    """
    controls = _targets_and_controls(ct, housekeeping)[1]
    delta = delta_ct(ct, housekeeping)
    by_pcr = fold_changes(-delta, labels, up)
    up, down = by_pcr.attrs["up"], by_pcr.attrs["down"]
    if not {up, down} <= set(classes := pd.Series(array_labels).dropna().unique()):
        raise InputError(
            f"The RT-PCR samples are {up!r} or {down!r} but the array's are {examples(classes)}: "
            "use the same two labels for both."
        )
    spelling = matrix_spelling(array.columns, delta.columns, "The Ct table")
    shared = delta.columns[delta.columns.isin(spelling)].rename("gene")
    on_array = array.rename(columns=str, copy=False)[[spelling[gene] for gene in shared]]
    by_array = fold_changes(on_array, array_labels, up).set_axis(shared)
    by_pcr = by_pcr.loc[shared]
    product = by_pcr["log2_fold_change"] * by_array["log2_fold_change"]
    product = product.where(by_pcr["p"].notna() & by_array["p"].notna())
    table = pd.concat(
        [
            by_pcr[["fold_change", "p", "n_up", "n_down"]].add_prefix("rtpcr_"),
            by_array[["fold_change", "p"]].add_prefix("array_"),
            (product > 0).astype("boolean").mask(product.isna()).rename("same_direction"),
        ],
        axis=1,
    )
    cautions = [f"{text}." for text in ct.audit.cautions] if isinstance(ct, CtTable) else []
    complete = controls.notna().all(axis=1)
    shift = fold_changes(controls.mean(axis=1, skipna=False).to_frame(), labels, up)
    if shift["p"].iloc[0] <= LEVEL:
        cautions.append(
            "The housekeeping Ct itself differs between the classes. Unless they differ in the "
            "amount of RNA, that shifts every fold change."
        )
    for text, names in {
        "Left out, as the array lacks them": delta.columns.difference(shared),
        "Left out, as a housekeeping gene was not detected": delta.index[~complete],
        "Not detected in some samples, which hides their lowest values": shared[
            delta.loc[complete, shared].isna().any()
        ],
    }.items():
        if len(names):
            cautions.append(f"{text}: {len(names)} ({examples(names, 5)}).")
    return RtpcrConfirmation(table, up, down, tuple(controls.columns), tuple(cautions))


def _targets_and_controls(
    ct: CtTable | pd.DataFrame, housekeeping: Housekeeping
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if isinstance(ct, CtTable):
        ct, housekeeping = ct.ct, ct.housekeeping if housekeeping is None else housekeeping
    if not isinstance(ct, pd.DataFrame):
        raise InputError("Ct values must be a table of samples x genes: read files with read_ct.")
    cycles = pd.DataFrame(numeric_values(ct), ct.index, ct.columns.astype(str))
    if isinstance(housekeeping, str):
        housekeeping = [housekeeping]
    names = [] if housekeeping is None else gene_list(housekeeping)
    if not names:
        raise InputError("No gene is marked as a control: name some with housekeeping.")
    if unknown := [name for name in names if name not in cycles]:
        raise InputError(
            f"The housekeeping gene {examples(unknown)} is not among the Ct table's genes, "
            f"{examples(cycles.columns)}: check its name, or head a first column of genes 'Gene'."
        )
    if len(names) == cycles.shape[1]:
        raise InputError("The Ct table holds only housekeeping genes: add the genes to confirm.")
    return cycles.drop(columns=names), cycles[names]
