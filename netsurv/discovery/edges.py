"""What networks learned from expression share: their table of edges, and its limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from ..data.network import GeneNetwork
from ..data.training import GeneMatrix, refuse_infinite
from ..errors import InputError
from ..markup import paragraph_html, table_html
from ..resampling import name_order
from ..solvers.compiled import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_EDGES = 20_000_000


class TooManyEdgesError(InputError):
    """A network would not fit in memory at its thresholds."""


@dataclass(frozen=True, eq=False, repr=False)
class RuleNetwork:
    """`edges` starts with `source` (A), `target` (B) and `rule`.

    The source is the gene whose name sorts first; the rule gives the direction.
    """

    edges: pd.DataFrame
    genes: pd.Index
    _weight: ClassVar[str]  # the column that says how strong an edge is

    @property
    def rule_counts(self) -> pd.Series:
        return self.edges["rule"].value_counts(sort=False)

    def to_network(self) -> GeneNetwork:
        """Undirected and unsigned, weighted by precision or strength, with every gene."""
        weights = self.edges[self._weight].to_numpy()
        return GeneNetwork.from_positions(
            self.genes, self._codes("source"), self._codes("target"), weights
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The number of edges with each rule."""
        from ..plots.rules import plot_rule_counts

        return plot_rule_counts(self.rule_counts, ax)

    def _codes(self, column: str) -> Array:
        return self.edges[column].cat.codes.to_numpy(np.int32, copy=True)

    def _above_strongest(self, text: str) -> str:
        """The text as HTML, above a table of the strongest edges."""
        if self.edges.empty:
            return paragraph_html(text)
        return paragraph_html(text) + table_html(self.edges.nlargest(10, self._weight), index=False)


def edge_table(
    genes: pd.Index, rules: Sequence[str], first: Array, second: Array, rule: Array, **more: Array
) -> pd.DataFrame:
    """From positions in `genes` and `rules`."""
    names = pd.CategoricalDtype(genes)
    columns = {
        "source": pd.Categorical.from_codes(first, dtype=names),
        "target": pd.Categorical.from_codes(second, dtype=names),
        "rule": pd.Categorical.from_codes(rule, pd.Index(rules)),
    }
    return pd.DataFrame(columns | more, copy=False)


def name_sorted(genes: pd.Index) -> pd.Index:
    """In the order that decides which gene of a pair is its source."""
    if genes.hasnans:
        raise InputError("A gene has no name: name its column or drop it.")
    return genes[name_order(genes)]


def sorted_genes(matrix: GeneMatrix) -> tuple[pd.Index, Array]:
    """The genes by name, and their finite or missing values."""
    refuse_infinite(matrix.genes[np.isinf(matrix.values).any(axis=0)])
    genes = name_sorted(matrix.genes)
    return genes, matrix.values.T[matrix.genes.get_indexer(genes)].T


def first_step_within(tally: Array, max_edges: int) -> int:
    """The lowest step from which a tally of edges by strength sums to at most `max_edges`."""
    return int(np.count_nonzero(tally[::-1].cumsum() > max_edges))


def too_many_edges(tally: Array, max_edges: int, setting: str | None) -> TooManyEdgesError:
    """`setting` is the threshold at the first step within the limit, if there is such a step."""
    remaining = tally[first_step_within(tally, max_edges) :].sum()
    fix = (
        f"{setting} would fit, with {remaining:,}, or keep fewer genes"
        if setting
        else "even the strongest would not fit, so drop duplicated genes"
    )
    return TooManyEdgesError(f"The network has more than {max_edges:,} edges: {fix}.")
