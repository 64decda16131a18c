"""The co-expression network of a set of patients."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import InputError
from ..resampling import whole_number
from ..solvers.compiled import Array
from ..solvers.design import Design
from .network import GeneNetwork
from .training import checked_design, gene_matrix

MAX_GENES = 70_000  # the work grows with genes squared
_BLOCK_VALUES = 4_000_000
_BLOCK_ROWS = 512  # in a large matrix, which each block reads once
_LARGE = 50_000_000  # values: past this there is no room for a copy in double precision


def coexpression_network(expression: pd.DataFrame, neighbours: int = 10) -> GeneNetwork:
    """Link each gene to its most correlated genes, with Net-Cox's weight `1 / (R_ij R_ji)`.

    `R_ij` is gene j's rank by absolute correlation with gene i, which itself has rank 1.
    """
    matrix = gene_matrix(expression)
    return coexpression_of(checked_design(matrix), matrix.genes, neighbours)


def coexpression_of(design: Design, genes: pd.Index, neighbours: int = 10) -> GeneNetwork:
    """`coexpression_network` for centred data."""
    if len(genes) > MAX_GENES:
        raise InputError(
            f"A co-expression network is limited to {MAX_GENES:,} genes, not {len(genes):,}. "
            "Keep the most variable genes, or give a network."
        )
    neighbours = whole_number("neighbours", neighbours, 1)
    varying = np.flatnonzero(design.variance > 0)
    size = len(varying)
    if size < 2:
        return GeneNetwork.from_edges([], [], genes=genes)
    neighbours = min(neighbours, size - 1)
    nearest = np.concatenate(
        [
            np.argpartition(block, -neighbours - 1, axis=1)[:, -neighbours - 1 :].copy()
            for block in _correlation_blocks(design, varying)
        ]
    )
    listed = sparse.csr_array(
        (np.ones(nearest.size), nearest.ravel(), np.arange(size + 1) * (neighbours + 1))
    )
    # A gene may be far down the list of a gene that lists it, so ranks take a second pass.
    ranks = listed + listed.T
    rows = (row for block in _correlation_blocks(design, varying) for row in block)
    for gene, row in enumerate(rows):
        span = slice(ranks.indptr[gene], ranks.indptr[gene + 1])
        linked = row[ranks.indices[span]]
        rivals = np.sort(row[row >= linked.min()])
        ranks.data[span] = 1 + len(rivals) - np.searchsorted(rivals, linked, side="right")
    products = ranks.multiply(ranks.T).tocoo()
    return GeneNetwork.from_positions(
        genes, varying[products.row], varying[products.col], 1.0 / products.data
    )


def _correlation_blocks(design: Design, varying: Array) -> Iterator[Array]:
    """Absolute correlations, some rows at a time, with each gene ahead of its own copies."""
    large = design.values.size > _LARGE
    values = design.values if large else design.values.astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values, dtype=float))[varying]
    scale = (1 / lengths).astype(values.dtype)
    height = _BLOCK_ROWS if large else max(1, _BLOCK_VALUES // len(values))
    for first in range(0, len(varying), height):
        rows = slice(first, first + height)
        block = (values[varying[rows]] * scale[rows, None]) @ values.T
        block = block if len(varying) == len(values) else block.take(varying, axis=1)
        np.abs(block, out=block)
        block *= scale
        np.fill_diagonal(block[:, first:], 2.0)
        yield block
