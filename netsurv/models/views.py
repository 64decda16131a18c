"""Ways to read expression through a network. None of them looks at outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..solvers.compiled import Array
from ..solvers.graph import sparse_times

_SUPPORT_Z = 3.0  # an edge is supported when its genes' correlation is this many standard errors
_EDGE_BLOCK = 1024


@dataclass(frozen=True)
class View:
    """Each gene replaced by its neighbourhood: what reaches it in one or two steps of `spread`.

    A gene with no edge stands for itself. For a star, every gene becomes the star's sum.
    """

    spread: sparse.csr_array
    alone: Array

    def features(self, by_gene: Array) -> tuple[Array, Array]:
        """The neighbourhoods at unit length, and the factors that scaled them."""
        summed = self._two_steps(self.spread, by_gene)
        lengths = np.sqrt(np.einsum("ij,ij->i", summed, summed))
        scale = np.divide(1, lengths, np.zeros_like(lengths), where=lengths > 1e-5)[:, None]
        summed *= scale
        return summed, scale

    def smooth(self, by_gene: Array) -> Array:
        """Times the prior covariance under which the neighbourhoods' effects are independent."""
        features, scale = self.features(by_gene)
        features *= scale
        return self._two_steps(self.spread.T, features)

    def _two_steps(self, step: sparse.csr_array, by_gene: Array) -> Array:
        reached = sparse_times(step, by_gene)
        reached += sparse_times(step, reached)
        reached[self.alone] = by_gene[self.alone]
        return reached


def network_views(adjacency: sparse.csr_array, by_gene: Array) -> dict[str, View]:
    """The distinct readings of a network, given its genes' standardised rows."""
    if not adjacency.nnz:
        return {}
    views = {"network": _view(adjacency, 1.0), "network, normalised": _view(adjacency, 0.5)}
    signed = _supported(adjacency, by_gene)
    if signed.nnz:
        views["supported edges"] = _view(abs(signed), 1.0)
    if (signed.data < 0).any():
        views["signed edges"] = _view(signed, 1.0)
    return views


def _view(adjacency: sparse.csr_array, giver_power: float) -> View:
    """Power 1 keeps the null space of the Laplacian `D - W`, and 0.5 that of the normalised one."""
    degree = abs(adjacency).sum(axis=1)
    divisor = np.where(degree > 0, degree, 1.0)
    taker, giver = (sparse.diags_array(divisor**-p) for p in (1 - giver_power, giver_power))
    return View(sparse.csr_array(taker @ adjacency @ giver), degree == 0)


def _supported(adjacency: sparse.csr_array, by_gene: Array) -> sparse.csr_array:
    """Each edge times its genes' squared correlation beyond chance, with the correlation's sign."""
    upper, n = sparse.triu(adjacency, format="coo"), by_gene.shape[1]
    correlation = np.empty(upper.nnz)
    for first in range(0, upper.nnz, _EDGE_BLOCK):
        block = slice(first, first + _EDGE_BLOCK)
        ends = by_gene[upper.row[block]], by_gene[upper.col[block]]
        correlation[block] = np.einsum("ij,ij->i", *ends) / n
    upper.data = upper.data * np.sign(correlation)
    upper.data *= np.maximum(correlation**2 - _SUPPORT_Z**2 / n, 0.0)
    upper.eliminate_zeros()
    return sparse.csr_array(upper + upper.T)
