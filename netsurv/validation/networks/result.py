"""The scores of several networks, observed and with permuted labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...markup import paragraph_html, table_html
from ...resampling import permutation_p_value
from ...verdict import LEVEL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COUNTS = ("relations", "true", "false")


@dataclass(frozen=True, eq=False, repr=False)
class NetworkComparison:
    """Group-specific relations of several networks; with several `cohorts`, those in all of them.

    `counts` has `relations`, `true` and `false` by network and permutation, of which 0 is the
    observed one. `relations` lists the observed ones. `random_share` is the precision of random
    pairs of the same genes.
    """

    counts: pd.DataFrame
    relations: pd.DataFrame
    random_share: float
    cohorts: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each network; docs/network-comparison.md defines the columns."""
        networks = self.counts.groupby("network", sort=False)
        rows = {name: self._row(counts) for name, counts in networks}
        return pd.DataFrame.from_dict(rows, "index").rename_axis("network")

    def _row(self, counts: pd.DataFrame) -> dict[str, float]:
        relations, true, false = (counts[name].to_numpy() for name in COUNTS)
        precision = true / np.where(true + false, true + false, np.nan)
        # Given which labellings have a precision at all, they are still exchangeable.
        observed, null = precision[0], precision[1:][~np.isnan(precision[1:])]
        return {
            "relations": relations[0],
            "by_chance": relations[1:].mean(),
            "p_relations": permutation_p_value(relations[0], relations[1:]),
            "true": true[0],
            "false": false[0],
            "precision": observed,
            "random_share": self.random_share,
            "p_precision": np.nan if np.isnan(observed) else permutation_p_value(observed, null),
            "paper_fdr": 1 - null.mean() if len(null) else np.nan,
            "scored_permutations": len(null),
        }

    def verdict(self) -> str:
        """Which networks beat permuted labels, allowing for the number compared."""
        table, several = self.table, len(self.cohorts) > 1
        kind = f"recurs in all {len(self.cohorts)} cohorts" if several else "is specific to a group"
        if not table["relations"].any():
            return f"In no network is there a relation that {kind}."
        level = LEVEL / len(table)
        if len(table) / len(self.counts) > level:
            return f"There are too few permutations to test {len(table)} networks."
        more, better = (
            ", ".join(table.index[table[column] <= level]) or "none"
            for column in ("p_relations", "p_precision")
        )
        counted = "recurring" if several else "group-specific"
        sentences = [f"Networks with more {counted} relations than permuted labels give: {more}."]
        if table["precision"].notna().any():
            sentences += [
                f"With a higher precision: {better}.",
                f"{self.random_share:.0%} of random pairs of these genes would count as true.",
            ]
        return " ".join([*sentences, f"Each test is at {LEVEL:.0%} divided by {len(table)}."])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Precision in one cohort, or the number of relations that recur in several."""
        from ...plots.network_comparison import plot_precision, plot_relation_counts

        return (plot_relation_counts if len(self.cohorts) > 1 else plot_precision)(self.table, ax)

    def __repr__(self) -> str:
        return f"NetworkComparison({self.verdict()})"

    def _repr_html_(self) -> str:
        return paragraph_html(self.verdict()) + table_html(self.table)
