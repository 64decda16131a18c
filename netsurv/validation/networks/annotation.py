"""Which pairs of genes share a gene set."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ...data.gene_sets import GeneSets, Sets
from ...solvers.compiled import Array

_BLOCK_GENES = 500


class Annotation(NamedTuple):
    """`shared` has a bit for each pair of the genes that are in any set.

    `place` is each gene's position among those, or -1.
    """

    shared: Array
    place: Array

    @classmethod
    def of(cls, gene_sets: Sets, genes: pd.Index) -> Annotation:
        sets = GeneSets.of(gene_sets).within(genes)
        members = genes.astype(str).get_indexer([gene for s in sets.values() for gene in s])
        known, members = np.unique(members, return_inverse=True)
        size, starts = len(known), np.cumsum([0, *map(len, sets.values())])
        by_set = sparse.csr_array((np.ones(len(members), bool), members, starts), (len(sets), size))
        by_gene, shared = by_set.T.tocsr(), np.empty((size, -(-size // 8)), np.uint8)
        for start in range(0, size, _BLOCK_GENES):
            block = slice(start, start + _BLOCK_GENES)
            shared[block] = np.packbits((by_gene[block] @ by_set).toarray(), 1, "little")
        return cls(shared, pd.Index(known).get_indexer(pd.RangeIndex(len(genes))))

    def tally(self, first: Array, second: Array) -> tuple[int, int]:
        """The pairs that share a set, and the annotated pairs that share none."""
        ends = self.place[np.array([first, second])]
        rows, columns = ends[:, (ends >= 0).all(axis=0)]
        true = int((self.shared[rows, columns // 8] >> (columns % 8) & 1).sum())
        return true, len(rows) - true

    @property
    def random_share(self) -> float:
        """Of all pairs of annotated genes, the share that would count as true."""
        size = len(self.shared)
        true = int(np.bitwise_count(self.shared).sum()) - size
        return true / (size * (size - 1)) if size > 1 else float("nan")
