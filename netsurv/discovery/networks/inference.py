"""From an expression table to a network of any kind."""

from dataclasses import dataclass
from typing import Any

from ...data.training import gene_matrix
from ...errors import InputError
from ..edges import RuleNetwork, edge_table, sorted_genes
from ..implications import ImplicationNetwork, implication_network
from .methods import method_named


@dataclass(frozen=True, eq=False, repr=False)
class InferredNetwork(RuleNetwork):
    """`edges` has `source` (A), `target` (B), `rule` and a `strength` between 0 and 1."""

    method: str
    _weight = "strength"

    def __repr__(self) -> str:
        size = f"{len(self.genes):,} genes, {len(self.edges):,} edges"
        return f"InferredNetwork({self.method}, {size})"

    def _repr_html_(self) -> str:
        return self._above_strongest(
            f"A {self.method.capitalize()} network of {len(self.genes):,} genes and "
            f"{len(self.edges):,} edges."
        )


def infer_network(
    expression: Any, method: str = "implication", **settings: Any
) -> ImplicationNetwork | InferredNetwork:
    """The network of a table of samples x genes, by one of four methods.

    "implication"
        `implication_network`, with its settings.
    "boolean"
        Sahoo's Boolean implications, for log2 values: `margin`, `min_statistic`, `max_error`.
    "pearson"
        Correlations of at least `min_correlation` in size, with a two-sided p below `level`.
    "bayesian"
        A Bayesian network of at most 60 genes. It needs the `bayesian` extra.
    """
    if method == "implication":
        return implication_network(expression, **settings)
    chosen, matrix = method_named(method, settings), gene_matrix(expression)
    if len(matrix.samples) < 2 or not len(matrix.genes):
        raise InputError("A network needs at least two samples and a gene.")
    genes, values = sorted_genes(matrix)
    links = chosen.links(values, chosen.cuts(values) if chosen.cuts else None)
    return InferredNetwork(edge_table(genes, chosen.rules, **links._asdict()), genes, method)
