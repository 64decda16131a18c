"""How many specific relations and candidates there are when the groups mean nothing."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...markup import paragraph_html, table_html
from ...resampling import (
    RandomState,
    draw_permutations,
    map_blocks,
    permutation_p_value,
    progress_bar,
    resolve_seed,
    whole_number,
)
from ...solvers.compiled import Array
from ...verdict import LEVEL, can_reach_level, format_p
from ..hybrid.scores import Genes
from .relations import (
    Grouped,
    Means,
    grouped,
    hallmark_candidates,
    measured_hallmarks,
    specific_relations,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PERMUTATIONS = 10_000
_COUNTED = ("specific relations", "candidates")


@dataclass(frozen=True, eq=False, repr=False)
class SpecificityControl:
    """`counts` has a column for each thing counted and group. Row 0 is observed, the rest permuted.

    `patients` has each group's size.
    """

    counts: pd.DataFrame
    patients: pd.Series

    @property
    def table(self) -> pd.DataFrame:
        """Each count beside its mean under permuted labels, with its own one-sided p-value."""
        observed, null = self.counts.iloc[0], self.counts.iloc[1:]
        return pd.DataFrame(
            {
                "patients": self.patients[observed.index.get_level_values("group")].to_numpy(),
                "observed": observed,
                "permuted": null.mean(),
                "p": [permutation_p_value(observed[key], null[key].to_numpy()) for key in null],
            }
        )

    @property
    def p_value(self) -> float:
        """Of the number of specific relations in all groups together."""
        return permutation_p_value(self._totals[0], self._totals[1:])

    @property
    def _totals(self) -> Array:
        return np.asarray(self.counts[_COUNTED[0]].sum(axis=1))

    def verdict(self) -> str:
        totals = self._totals
        if self.p_value <= LEVEL:
            reading = (
                "There are more than chance gives, but any one of them may still be noise, and a "
                "hallmark that is merely higher in one group can cause the excess."
            )
        elif not can_reach_level(len(totals) - 1):
            reading = "There are too few permutations to tell these apart."
        else:
            reading = "Their number is no evidence that the groups' networks differ."
        return (
            f"Relations specific to one group: {totals[0]:,}. Shuffled group labels give "
            f"{totals[1:].mean():,.1f} on average (p = {format_p(self.p_value)}). {reading}"
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each group's number of specific relations, among those of the permutations."""
        from ...plots.genet import plot_specific_counts

        return plot_specific_counts(pd.DataFrame(self.counts[_COUNTED[0]]), self.patients, ax)

    def __repr__(self) -> str:
        return f"SpecificityControl({self.verdict()})"

    def _repr_html_(self) -> str:
        return paragraph_html(self.verdict()) + table_html(self.table)


def specificity_control(
    expression: Any,
    groups: Any,
    hallmarks: Genes,
    min_hallmarks: int | None = None,
    means: Means = "cohort",
    *,
    permutations: int = 199,
    random_state: RandomState = 0,
    n_jobs: int | None = 1,
    progress: bool | None = None,
    **settings: Any,
) -> SpecificityControl:
    """Repeat Genet's first three steps with the labels shuffled, which keeps the groups' sizes.

    A relation near a threshold passes in one group and fails in another by chance, and the larger
    group has more power to pass a test. The arguments are those of the steps.
    """
    permutations = whole_number("permutations", permutations, 1, MAX_PERMUTATIONS)
    patients = grouped(expression, groups, means)
    known = measured_hallmarks(hallmarks, patients.expression.columns)[0]
    donors = draw_permutations(patients.labels.index, permutations, resolve_seed(random_state))
    work = partial(_count, patients, known, min_hallmarks, settings)
    with progress_bar(len(donors), "Specific relations", progress) as bar:
        rows = map_blocks(work, donors, n_jobs, False, bar)
    sizes = patients.labels.groupby(patients.labels.to_numpy()).size()
    columns = pd.MultiIndex.from_product([_COUNTED, sizes.index], names=["counted", "group"])
    return SpecificityControl(pd.DataFrame(rows, columns=columns), sizes)


def _count(
    patients: Grouped,
    hallmarks: list[Any],
    min_hallmarks: int | None,
    settings: dict[str, Any],
    donors: Array,
) -> list[Array]:
    rows = []
    for row in donors:
        shuffled = patients._replace(labels=patients.labels.iloc[row])
        specific = specific_relations(shuffled.networks(hallmarks, settings))
        found = specific, hallmark_candidates(specific, hallmarks, min_hallmarks)
        rows.append(np.concatenate([table["group"].value_counts(sort=False) for table in found]))
    return rows
