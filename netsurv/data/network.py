"""A sparse, undirected gene network."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import InputError, examples
from ..markup import paragraph_html
from ..solvers.compiled import Array
from ..solvers.graph import normalised_subgraph
from .audit import Audit, Note, counting, naming
from .identifiers import by_folded_name, locate_genes, overlap_notes


@dataclass(frozen=True, eq=False, repr=False)
class GeneNetwork:
    """Named genes and their symmetric adjacency matrix. Names are text; the diagonal is dropped."""

    genes: pd.Index
    adjacency: sparse.csr_array
    audit: Audit = field(default=Audit(()))

    def __post_init__(self) -> None:
        genes, matrix = (
            pd.Index(self.genes).astype(str),
            sparse.csr_array(self.adjacency, dtype=float),
        )
        if not genes.is_unique or matrix.shape != (len(genes), len(genes)):
            raise InputError(
                "A network's matrix needs one row and one column for each distinct gene."
            )
        if not (np.isfinite(matrix.data) & (matrix.data >= 0)).all() or (matrix != matrix.T).nnz:
            raise InputError("A network's matrix must be symmetric, finite and not negative.")
        upper = sparse.triu(matrix, 1, format="csr")
        object.__setattr__(self, "genes", genes)
        object.__setattr__(self, "adjacency", upper + upper.T)

    @classmethod
    def from_edges(
        cls,
        sources: Iterable[Any],
        targets: Iterable[Any],
        weights: Iterable[float] | None = None,
        genes: Iterable[Any] = (),
    ) -> Self:
        """Join each source to its target; `genes` may add some that have no edge.

        Self-loops and zero weights are dropped, a negative weight counts by its size, and a
        repeated pair, in either direction, keeps its largest weight.
        """
        first, second, extra = (
            pd.Series(names, dtype=object) for names in (sources, targets, genes)
        )
        try:
            sizes = np.ones(len(first)) if weights is None else pd.Series(weights).to_numpy(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Edge weights must be numbers: {error}.") from None
        if not len(first) == len(second) == len(sizes):
            raise InputError("A network needs one source, one target and one weight per edge.")
        codes, names = pd.factorize(pd.concat([extra, first, second], ignore_index=True))
        ends = codes[len(extra) :].reshape(2, -1)
        unusable = np.flatnonzero(~np.isfinite(sizes) | (ends < 0).any(axis=0))
        if len(unusable):
            edges = (f"{first.iloc[e]} - {second.iloc[e]}" for e in unusable)
            raise InputError(f"Some edges lack a gene or a finite weight: {examples(edges)}.")
        return cls.from_positions(pd.Index(names), ends[0], ends[1], sizes)

    @classmethod
    def from_positions(
        cls,
        genes: pd.Index,
        first: Array,
        second: Array,
        weights: Array,
        notes: Iterable[Note] = (),
    ) -> Self:
        """As `from_edges`, with each end given by its position in `genes`."""
        loops = first == second
        real = ~loops & (weights != 0)
        upper = _upper_triangle(len(genes), first[real], second[real], np.abs(weights[real]))
        repeats = real.sum() - upper.nnz
        counts = {
            "self-loops dropped": loops.sum(),
            "edges of weight 0 dropped": (~loops & ~real).sum(),
            "negative weights counted by their size": (real & (weights < 0)).sum(),
            "repeats of a pair, in either direction, merged into the largest": repeats,
        }
        rules = [note for text in counts for note in counting("Network", text, counts[text])]
        kept = Note("Network", f"edges among {len(genes):,} genes kept", upper.nnz)
        return cls(genes, upper + upper.T, Audit((*notes, *rules, kept)))

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> Self:
        """Take a graph's nodes as genes and its `weight` attribute, 1 where absent."""
        edges = pd.DataFrame(list(graph.edges(data="weight", default=1.0)), columns=range(3))
        return cls.from_edges(edges[0], edges[1], edges[2], genes=list(graph.nodes))

    @property
    def n_edges(self) -> int:
        return self.adjacency.nnz // 2

    @property
    def edges(self) -> pd.DataFrame:
        """Each pair once: gene_a, gene_b, weight."""
        upper = sparse.triu(self.adjacency, format="coo")
        return pd.DataFrame(
            {"gene_a": self.genes[upper.row], "gene_b": self.genes[upper.col], "weight": upper.data}
        )

    def to_networkx(self) -> nx.Graph:
        graph = nx.Graph()
        graph.add_nodes_from(self.genes)
        graph.add_weighted_edges_from(self.edges.itertuples(index=False))
        return graph

    def binarised(self, threshold: float) -> Self:
        """Weight 1 for the edges that reach `threshold`; the others are dropped."""
        adjacency = self.adjacency.copy()
        adjacency.data = (adjacency.data >= threshold).astype(float)
        return type(self)(self.genes, adjacency)

    def locate(self, genes: pd.Index) -> Array:
        """Each gene's position in the network, or -1. Too small an overlap is refused."""
        return locate_genes(genes, self.genes, "The network", self._folded_names)

    @cached_property
    def _folded_names(self) -> dict[str, list[int]]:
        return by_folded_name(self.genes)

    def overlap(self, genes: Iterable[str]) -> list[Note]:
        """The genes and edges that a matrix's `genes` leave. Too small an overlap is refused."""
        measured = pd.Index(list(genes))
        positions = self.locate(measured)
        shared = positions[positions >= 0]
        among = self.adjacency[shared][:, shared]
        isolated = measured[positions >= 0][np.diff(among.indptr) == 0].astype(str)
        return [
            *overlap_notes("Network", measured, self.genes, "The network"),
            Note("Network", f"of its {self.n_edges:,} edges join measured genes", among.nnz // 2),
            *naming("Network", "shared genes have no measured neighbour", isolated),
        ]

    def among(self, positions: Array) -> sparse.csr_array:
        """The adjacency matrix of the genes at `positions`; -1 gives an isolated gene."""
        found = np.flatnonzero(positions >= 0)
        shape = (len(positions), len(self.genes))
        picks = sparse.csr_array((np.ones(len(found)), (found, positions[found])), shape)
        return sparse.csr_array(picks @ self.adjacency @ picks.T)

    def normalised(self, positions: Array) -> sparse.csr_array:
        """`w_ij / sqrt(d_i d_j)` among the genes at `positions`; -1 gives an isolated gene."""
        matrix = self.adjacency
        start, neighbour, strength = normalised_subgraph(
            matrix.indptr.astype(np.int32, copy=False).view(np.uint32),
            matrix.indices.astype(np.int32, copy=False).view(np.uint32),
            matrix.data,
            positions,
        )
        shape = (len(positions), len(positions))
        return sparse.csr_array((strength, neighbour.view(np.int32), start.view(np.int32)), shape)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # never changed, so cloning an estimator need not copy it

    def __repr__(self) -> str:
        return f"GeneNetwork({len(self.genes):,} genes, {self.n_edges:,} edges)"

    def _repr_html_(self) -> str:
        return paragraph_html(f"A network of {len(self.genes):,} genes and {self.n_edges:,} edges.")


def _upper_triangle(size: int, first: Array, second: Array, weights: Array) -> sparse.csr_array:
    """Each pair once, with its largest weight."""
    pairs = np.minimum(first, second) * np.int64(size) + np.maximum(first, second)
    order = np.argsort(pairs)
    pairs = pairs[order]
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    ends = tuple(end.astype(np.int32) for end in np.divmod(pairs[starts], max(size, 1)))
    return sparse.csr_array((np.maximum.reduceat(weights[order], starts), ends), (size, size))
