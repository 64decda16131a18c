"""What the solver keeps from one penalty to the next, and the memory it works in."""

from typing import Any, NamedTuple

import numpy as np

from .compiled import Array, inner
from .design import Design, aligned
from .likelihood import Expansion, new_expansion
from .products import dot_rows


class Penalty(NamedTuple):
    """`l1 * sum_j weights[j] |b_j| + l2 / 2 * b'Qb`, with `Q_jk = -s_j s_k S_jk`.

    `S` is the normalised adjacency matrix in compressed rows, with sorted columns. `Q_jj` is
    `ridge[j]`: 1 for a gene, 0 for a covariate. `prior[j] / 2 * b_j^2` is added whatever `l2` is.
    """

    weights: Array
    signs: Array
    row_start: Array
    neighbour: Array
    strength: Array
    ridge: Array
    prior: Array


class Goal(NamedTuple):
    """One penalty, and the violation that counts as solved."""

    l1: float
    l2: float
    tolerance: float
    exact: bool  # whether the tolerance is too tight for the design in single precision


class Fit(NamedTuple):
    """A solution on its working set: the first `size[0]` entries of each array."""

    size: Array
    genes: Array
    coef: Array
    previous: Array  # at the penalty before
    gradient: Array  # of l / n minus the quadratic penalty


class Edges(NamedTuple):
    """The entries of `Q` above its diagonal among some genes, by their place in a list."""

    first: Array
    second: Array
    value: Array


class Free(NamedTuple):
    """The genes that one Newton step may move: the non-zero and the violating."""

    genes: Array
    source: Array  # place in the working set
    place: Array  # by place in the working set: place here, else -1
    edges: Edges
    start: Array
    side: Array  # has the sign that the coefficient must keep; 0 if it may cross zero
    slope: Array  # steepest descent
    step: Array


class Search(NamedTuple):
    """The vectors of conjugate gradients: seven by free gene, then three by patient."""

    remainder: Array
    scaled: Array
    direction: Array
    penalised: Array
    inverse_diagonal: Array
    variance: Array
    diagonal: Array
    image: Array
    next_image: Array
    weighted: Array


class Screen(NamedTuple):
    """Memory for bounding the gradient of every gene."""

    rounded: Array  # the residuals as 16-bit integers
    sketched: Array
    pull: Array  # of each gene's non-zero neighbours
    doubtful: Array


class Scratch(NamedTuple):
    """Memory for one solve at a time."""

    at: Expansion
    eta: Array
    residual: Array
    place: Array  # by gene: place in the working set; all -1 between solves
    edges: Edges
    nonzero_genes: Array
    spare: Array
    free: Free
    search: Search
    screen: Screen


def make_penalty(genes: int, weights: Array | None = None, adjacency: Any = None) -> Penalty:
    """A penalty with one row of positive signs; `adjacency` is a normalised SciPy matrix."""
    signs = np.ones((1, genes), np.float32)
    if adjacency is None:
        rows = np.zeros(genes + 1, np.uint32), np.zeros(0, np.uint32), np.zeros(0)
    else:
        rows = adjacency.indptr.view(np.uint32), adjacency.indices.view(np.uint32), adjacency.data
    weights = np.ones(genes) if weights is None else weights
    return Penalty(weights, signs, *rows, np.ones(genes), np.zeros(genes))


def new_fits(count: int, genes: int) -> Fit:
    """Room for `count` solutions, one in each row."""
    shape = (count, genes)
    return Fit(np.zeros((count, 1), np.int64), np.empty(shape, np.uint32), *np.empty((3, *shape)))


def new_scratch(design: Design, penalty: Penalty) -> Scratch:
    genes, padded = design.values.shape
    eta, residual = aligned((2, padded), np.float64)
    start, side, slope, step, spare = np.empty((5, genes))
    free_genes, source, nonzero_genes = np.empty((3, genes), np.uint32)
    free_place = np.empty(genes, np.int32)
    return Scratch(
        new_expansion(padded),
        eta,
        residual,
        np.full(genes, -1, np.int32),
        _new_edges(penalty),
        nonzero_genes,
        spare,
        Free(free_genes, source, free_place, _new_edges(penalty), start, side, slope, step),
        Search(*np.empty((7, genes)), *aligned((3, padded), np.float32)),
        Screen(
            aligned((1, padded), np.int16)[0],
            np.empty(genes, np.int32),
            np.zeros(genes, np.float32),
            np.zeros(-(-genes // 8) * 8, np.uint8),
        ),
    )


def _new_edges(penalty: Penalty) -> Edges:
    room = penalty.neighbour.size // 2 + 1
    return Edges(np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room))


@inner
def likelihood_gradient(
    design: Design, exact: bool, start: int, stop: int, fit: Fit, scratch: Scratch
) -> None:
    """Set part of `fit.gradient` to that of `l / n`, from the scratch's residuals."""
    residual, single = scratch.residual, scratch.search.image
    if exact:
        dot_rows(design.values, fit.genes, start, stop, residual, fit.gradient)
        dot_rows(design.remainder, fit.genes, start, stop, residual, scratch.spare)
        for k in range(start, stop):
            fit.gradient[k] += scratch.spare[k]
    else:
        for i in range(single.size):
            single[i] = residual[i]
        dot_rows(design.values, fit.genes, start, stop, single, fit.gradient)


@inner
def penalty_diagonal(penalty: Penalty, l2: float, gene: int) -> float:
    """The quadratic penalty's second derivative in one coefficient."""
    diagonal: float = l2 * penalty.ridge[gene] + penalty.prior[gene]
    return diagonal


@inner
def add_edges(edges: Edges, edge_count: int, times: float, vector: Array, out: Array) -> None:
    """`out += times * Q vector`, without the diagonal of `Q`."""
    for e in range(edge_count):
        value = times * edges.value[e]
        out[edges.first[e]] += value * vector[edges.second[e]]
        out[edges.second[e]] += value * vector[edges.first[e]]
