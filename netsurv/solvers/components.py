"""Ridge regression under a network, turned into plain ridge on at most n components.

A penalty `b'Gb` on the genes, such as Net-Cox's `G = I - (1 - alpha) S`, equals `|theta|^2` on
the principal components of the patients' kernel `X G^-1 X'`. They do not depend on the outcome,
and being orthogonal they leave the solver a nearly diagonal Hessian.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy

from .compiled import Array
from .design import Design, make_design
from .graph import sparse_times

_SERIES_ERROR = 1e-8
_CACHED_PATIENTS = 32  # smoothed at a time

Smoother = Callable[[Array], Iterable[Array]]  # `G^-1` times genes x anything, for each `G`


class Components(NamedTuple):
    """`design` holds the components; the genes' coefficients are `theta @ loadings`."""

    design: Design
    loadings: Array


def components(
    design: Design, n: int, smooth: Smoother | None, precision: type
) -> list[Components]:
    """The components of the design's `n` patients for each `G`; without `smooth`, `G = I`.

    The loadings are kept in `precision`.
    """
    by_gene = design.values[:, :n].astype(np.float64)
    basis = None
    if n > len(by_gene):  # keeps the work linear in the number of patients
        basis, triangle = np.linalg.qr(by_gene.T)
        by_gene = np.ascontiguousarray(triangle.T)
    found = []
    for smoothed in smooth(by_gene) if smooth else [by_gene]:
        values, vectors = np.linalg.eigh(by_gene.T @ smoothed)
        real = values > 1e-13 * values[-1]
        lengths = np.sqrt(np.where(real, values, 1.0))
        features = vectors * (lengths * real)
        loadings = ((vectors * (real / lengths)).T @ smoothed.T).astype(precision, copy=False)
        features = features if basis is None else basis @ features
        found.append(Components(make_design(features, standardize=False), loadings))
    return found


def laplacian_smooth(adjacency: Any, alphas: Sequence[float], by_gene: Array) -> Iterator[Array]:
    """`G^-1 by_gene` for each alpha, from one Chebyshev series in `S`.

    On the spectrum [-1, 1], `1 / (1 - c s) = (1 + 2 sum_k r^k T_k(s)) / sqrt(1 - c^2)` with
    `r = c / (1 + sqrt(1 - c^2))`, so the alphas share every sparse product.
    """
    if min(alphas) == 1:
        yield from (by_gene for _ in alphas)
        return
    strengths = 1.0 - np.asarray(alphas)
    roots = np.sqrt(1.0 - strengths**2)
    ratios = strengths / (1.0 + roots)
    sums = [np.empty(by_gene.shape) for _ in alphas]
    doubled = 2.0 * adjacency
    for first in range(0, by_gene.shape[1], _CACHED_PATIENTS):
        patients = slice(first, first + _CACHED_PATIENTS)
        before = np.ascontiguousarray(by_gene[:, patients])
        current, terms = sparse_times(adjacency, before), 2.0 * ratios / roots
        totals = before / roots[:, None, None]
        while terms.max() > _SERIES_ERROR:
            for total, term in zip(totals, terms, strict=True):
                if term > _SERIES_ERROR:
                    daxpy(current.ravel(), total.ravel(), a=term)
            following = sparse_times(doubled, current)
            following -= before
            before, current = current, following
            terms *= ratios
        for k, total in enumerate(totals):
            sums[k][:, patients] = total
    while sums:  # each is freed once the caller has its loadings
        yield sums.pop(0)
