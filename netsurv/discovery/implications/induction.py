"""From an expression table to its implication network."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...data.training import gene_matrix
from ...errors import InputError, examples
from ...resampling import whole_number
from ...solvers.compiled import Array
from ...solvers.implications.counts import discretise
from ...solvers.implications.rules import RULES
from ..edges import MAX_EDGES, edge_table, sorted_genes
from .result import ImplicationNetwork, gene_positions
from .search import MIN_PRECISION, MIN_SCOPE, count_pairs, find_links, thresholds


def implication_network(
    expression: Any,
    min_precision: float = MIN_PRECISION,
    min_scope: float = MIN_SCOPE,
    *,
    min_z: float | None = None,
    exact: bool = True,
    sources: Iterable[Hashable] | None = None,
    cuts: Mapping[Any, float] | pd.Series | None = None,
    max_edges: int = MAX_EDGES,
    n_jobs: int | None = -1,
) -> ImplicationNetwork:
    """Give each pair of genes one of the six rules of prediction logic, or none.

    `expression` is samples x genes. A gene is up from its mean, or from its value in `cuts`. A
    pair gets the rule of largest scope that exceeds all three thresholds, over the samples in
    which both genes are measured. The default `min_z` allows for the number of pairs, and 0 turns
    the test off; with `exact`, Fisher's test must reach the same level. `sources` keeps only the
    pairs that include one of these genes.
    """
    matrix = gene_matrix(expression)
    if 0 in matrix.values.shape:
        raise InputError("The expression matrix is empty.")
    max_edges = whole_number("max_edges", max_edges, 1)
    if n_jobs is not None and not whole_number("n_jobs", n_jobs, -1024):
        raise InputError("n_jobs must not be 0: give a number of cores, or -1 for all.")
    genes, values = sorted_genes(matrix)
    is_source = _flag_sources(genes, sources)
    pairs = count_pairs(len(genes), int(is_source.sum()))
    limits = thresholds(pairs, min_precision, min_scope, min_z, exact)
    bits = discretise(values, None if cuts is None else _cuts_of(genes, values, cuts))
    links = find_links(bits, limits, is_source, max_edges, n_jobs)
    edges = edge_table(genes, RULES, **links._asdict())
    return ImplicationNetwork(edges, genes, pairs, limits, bits)


def _flag_sources(genes: pd.Index, sources: Any) -> Array:
    if sources is None:
        return np.ones(len(genes), bool)
    names = list(sources) if pd.api.types.is_list_like(sources) else [sources]
    if not names:
        raise InputError("sources names no gene: give at least one, or None for all pairs.")
    flags = np.zeros(len(genes), bool)
    flags[gene_positions(genes, names, "sources")] = True
    return flags


def _cuts_of(genes: pd.Index, values: Array, cuts: Any) -> Array:
    if not isinstance(cuts, Mapping | pd.Series) or not pd.Series(cuts).index.is_unique:
        raise InputError("cuts must give one number for each gene, as a Series or a dictionary.")
    numbers: Array = pd.to_numeric(pd.Series(cuts).reindex(genes), errors="coerce").to_numpy(float)
    if len(absent := genes[~np.isfinite(numbers) & ~np.isnan(values).all(axis=0)]):
        raise InputError(f"cuts has no number for {examples(absent)}: give one for each gene.")
    return numbers
