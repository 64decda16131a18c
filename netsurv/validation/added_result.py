"""What the genes add to clinical covariates, on out-of-fold scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from ..data.cohort import Cohort
from ..markup import paragraph_html, table_html
from ..resampling import permutation_p_value
from ..solvers.compiled import Array
from ..verdict import format_p, in_words, is_significant, too_few_permutations
from .multivariable import MultivariableCox, multivariable_cox

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class AddedValue:
    """The result of `added_value`.

    `concordance` is that of the `clinical`, `genes` and `both` scores, over pairs of patients in
    one fold and one stratum. `patients` has each sample's fold (from 1) and those three scores,
    centred and scaled on the fold's training scores.
    """

    name: str
    covariates: tuple[str, ...]
    strata: tuple[str, ...]
    concordance: pd.Series
    null_statistics: Array
    patients: pd.DataFrame
    cohort: Cohort
    seed: int

    @property
    def statistic(self) -> float:
        """The gain in concordance of both over clinical alone."""
        return float(self.concordance["both"] - self.concordance["clinical"])

    @property
    def p_value(self) -> float:
        """One-sided, from the permutations; NaN if there were none."""
        return permutation_p_value(self.statistic, self.null_statistics)

    @property
    def adds(self) -> bool:
        """Whether the gain is both positive and significant."""
        return is_significant(self.statistic, self.p_value)

    @property
    def table(self) -> pd.DataFrame:
        """Each score's concordance, and its gain over clinical alone."""
        gain = self.concordance - self.concordance["clinical"]
        return pd.DataFrame({"concordance": self.concordance, "gain": gain}).rename_axis("score")

    @cached_property
    def multivariable(self) -> MultivariableCox:
        """Hazard ratios of the out-of-fold `genes` score beside the covariates."""
        scores = self.patients.rename(columns={"genes": "score"})
        return multivariable_cox(scores, self.cohort, self.covariates, self.strata)

    def verdict(self, outcome: str = "survival") -> str:
        permutations = len(self.null_statistics)
        known = in_words(dict.fromkeys((*self.covariates, *self.strata)))
        within = " within strata" if self.strata else ""
        evidence = (
            f"concordance{within} is {self.concordance['clinical']:.3f} without the genes and "
            f"{self.concordance['both']:.3f} with them"
        )
        if refusal := too_few_permutations(permutations):
            return f"{refusal} Given {known}, {evidence}."
        # Beating shuffled genes, which usually do harm, is no gain: a small p would mislead.
        if self.statistic <= 0:
            return f"The genes did not improve on {known} in predicting {outcome}: {evidence}."
        claim = "The genes add" if self.adds else "There is no clear evidence that the genes add"
        return (
            f"{claim} to {known} in predicting {outcome}: {evidence} "
            f"(p = {format_p(self.p_value)} from {permutations:,} permutations)."
        )

    def summary(self) -> dict[str, float]:
        return {**self.concordance, "gain": self.statistic, "p_value": self.p_value}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The gain against those of the permutations."""
        from ..plots.permutation import plot_gains

        return plot_gains(self.null_statistics, self.statistic, ax)

    def __repr__(self) -> str:
        figures = ", ".join(f"{key}={value:.3g}" for key, value in self.summary().items())
        return f"AddedValue({self.name}, {figures})"

    def _repr_html_(self) -> str:
        return paragraph_html(self.verdict()) + table_html(self.table)
