"""A sparse network: its product with expression, and its part among the measured genes."""

from typing import Any

import numpy as np

from .compiled import Array, kernel
from .design import LANES
from .products import add_rows


def sparse_times(network: Any, by_gene: Array) -> Array:
    """`network @ by_gene` for a SciPy matrix, at twice SciPy's speed."""
    network, width = network.tocsr(), by_gene.shape[1]
    padded = np.pad(by_gene, ((0, 0), (0, -width % LANES))) if width % LANES else by_gene
    product = np.zeros(padded.shape)
    edges = network.indptr.astype(np.int64), network.indices.astype(np.uint32), network.data
    _add_neighbours(*edges, np.ascontiguousarray(padded, float), product)
    return np.ascontiguousarray(product[:, :width])


@kernel
def _add_neighbours(
    row_start: Array, neighbour: Array, weight: Array, rows: Array, out: Array
) -> None:
    for j in range(len(out)):
        add_rows(rows, neighbour, row_start[j], row_start[j + 1], weight, out[j])


@kernel
def normalised_subgraph(
    row_start: Array, neighbour: Array, weight: Array, positions: Array
) -> tuple[Array, Array, Array]:
    """`w_ij / sqrt(d_i d_j)` among `positions`, in compressed rows with sorted columns.

    Degrees count only the edges that remain. A position of -1 gives an empty row.
    """
    genes = positions.size
    renamed = np.empty(row_start.size, np.uint32)
    for old in range(renamed.size):
        renamed[old] = genes
    capacity = np.int64(1)
    for j in range(genes):
        if positions[j] >= 0:
            renamed[positions[j]] = j
            capacity += np.int64(row_start[positions[j] + 1]) - np.int64(row_start[positions[j]])

    start = np.empty(genes + 1, np.uint32)
    kept = np.empty(capacity, np.uint32)
    count = start[0] = 0
    for j in range(genes):
        if positions[j] >= 0:
            for e in range(row_start[positions[j]], row_start[positions[j] + 1]):
                kept[count] = e
                count += renamed[neighbour[e]] < genes
        start[j + 1] = count
    inverse_root = np.empty(genes)
    cursor = np.empty(genes, np.uint32)
    for j in range(genes):
        degree = 0.0
        for k in range(start[j], start[j + 1]):
            degree += weight[kept[k]]
        inverse_root[j] = 1.0 / np.sqrt(degree) if degree > 0.0 else 0.0
        cursor[j] = start[j]

    # Writing the transpose of a symmetric matrix sorts its columns.
    columns, strength = np.empty(count, np.uint32), np.empty(count)
    for j in range(genes):
        for k in range(start[j], start[j + 1]):
            other = renamed[neighbour[kept[k]]]
            columns[cursor[other]] = j
            strength[cursor[other]] = weight[kept[k]] * (inverse_root[j] * inverse_root[other])
            cursor[other] += 1
    return start, columns, strength
