"""What every scan starts from: screened, standardised genes and one outcome's risk sets."""

from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.training import GeneMatrix, Outcome, checked_design, training_data
from ...errors import InputError
from ...resampling import draw_permutations, name_order, whole_number
from ...solvers.compiled import Array
from ...solvers.design import Design
from ...solvers.likelihood import RiskSets, risk_sets
from ...solvers.pairs.fit import STATUSES
from ...solvers.pairs.scan import FIT, Fits, fit_sets

PAIR_GENES, MOST_PAIR_GENES = 1_000, 2_000


class Search(NamedTuple):
    values: Array  # genes x patients; a missing value is at its gene's mean
    inverse_scale: Array
    columns: Array  # where the genes are in the matrix that was given
    genes: pd.Index
    measured: int
    risks: RiskSets

    def fit(self, sets: Array, stage: int = FIT) -> Fits:
        """With coefficients on the input's scale."""
        fits = fit_sets(self.values, sets, self.risks.order, self.risks, stage)
        return fits._replace(coef=fits.coef * self.inverse_scale[sets])

    def singles(self) -> Array:
        return np.arange(len(self.genes))[:, None]

    def pairs(self) -> Array:
        return np.column_stack(np.triu_indices(len(self.genes), 1))

    def orders(self, count: int, seed: int) -> Array:
        """The patient at each place in time order: as observed, then in each permutation."""
        donors = draw_permutations(pd.RangeIndex(self.values.shape[1]), count, seed)
        for row in donors:
            row[:] = np.argsort(row)[self.risks.order]
        return donors.view(np.uint32)

    def attrs(self, sets: int) -> dict[str, Any]:
        """What was searched, for a table's `attrs`."""
        scanned = len(self.genes)
        screen = f"all {scanned:,} genes"
        if scanned < self.measured:
            screen = (
                f"the {scanned:,} most variable of {self.measured:,} genes, chosen without "
                "looking at outcomes"
            )
        counts = {"genes_measured": self.measured, "genes_scanned": scanned, "sets": sets}
        return counts | {"screen": screen}

    def table(self, sets: Array, fits: Fits, **by_gene: Array) -> pd.DataFrame:
        """A row for each set. What each gene has gets a column `_a`, `_b`, ... unless alone."""
        size = sets.shape[1]
        suffixes = [f"_{letter}" for letter in ascii_lowercase[:size]] if size > 1 else [""]
        by_gene = {"gene": self.genes.to_numpy()[sets], "coef": fits.coef, "z": fits.z} | by_gene
        if size > 1:
            by_gene["z_alone"] = self.fit(self.singles()).z[sets, 0]
        columns = {
            name + suffix: column
            for name, values in by_gene.items()
            for suffix, column in zip(suffixes, values.T, strict=True)
        }
        return pd.DataFrame(columns | set_columns(fits))


def set_columns(fits: Fits) -> dict[str, Array]:
    status = np.array(STATUSES, object)[fits.status]
    return {"z_logrank": fits.z_logrank, "hazard_ratio": fits.hazard_ratio, "status": status}


def new_search(matrix: GeneMatrix, outcome: Outcome, size: int, keep: int, ties: str) -> Search:
    """Over the `keep` most variable genes, for sets of `size`.

    Patients are put in the order of their names, so that row order changes nothing.
    """
    measured = len(matrix.genes)
    if measured < size:
        raise InputError(f"Sets of {size} need at least {size} genes, but there are {measured}.")
    patients = name_order(matrix.samples)
    survival = outcome.take(patients).ordered(ties)
    design = checked_design(matrix, patients)
    columns, values = most_variable(design, len(patients), keep)
    risks = risk_sets(survival, np.ones(len(patients), bool))
    scales = design.inverse_scale[columns]
    return Search(values, scales, columns, matrix.genes[columns], measured, risks)


def most_variable(design: Design, patients: int, keep: int) -> tuple[Array, Array]:
    """Where the `keep` most variable genes are, and their standardised values by gene."""
    narrowness = np.where(design.inverse_scale > 0, design.inverse_scale, np.inf)
    columns = np.sort(np.argsort(narrowness, kind="stable")[:keep])
    values = design.values[columns, :patients].astype(float) + design.remainder[columns, :patients]
    return columns, values


def cohort_data(cohort: Cohort) -> tuple[GeneMatrix, Outcome]:
    if not isinstance(cohort, Cohort):
        raise InputError(
            f"A scan needs a Cohort, not a {type(cohort).__name__}: use read_cohort or "
            "Cohort(expression, survival)."
        )
    return training_data(cohort.expression, cohort.survival)


def pair_search(matrix: GeneMatrix, outcome: Outcome, max_genes: int, ties: str) -> Search:
    keep = whole_number("max_genes", max_genes, 2, MOST_PAIR_GENES)
    return new_search(matrix, outcome, 2, keep, ties)
