"""Edges gathered from a file in runs, so that only the strong enough ones are held."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ..audit import Note, counting, naming
from ..formats.cells import is_missing
from ..formats.headings import compact
from ..gene_map import GeneMapSource, current_symbols
from ..network import GeneNetwork

MAX_EDGES = 30_000_000
_STRING_SCALE = 1000
_NO_GENE = -1
_ALSO_GENES = ("na", "nan")  # in the fly

_WEIGHT_HEADINGS = [
    "(edge)?weights?",
    "combinedscore",
    "(stringdb)?score",
    ".*weight",
    "confidence(score)?|strength|(posterior)?prob(ability)?|cor(r|relation)?",
]


def weight_heading(headings: Sequence[str]) -> int | None:
    """The position of the heading that most plainly names edge weights."""
    for pattern in _WEIGHT_HEADINGS:
        for position, heading in enumerate(headings):
            if re.fullmatch(pattern, compact(heading)):
                return position
    return None


class Edges:
    """What a network reader fills: genes, edges between their positions, and notes."""

    def __init__(self, source: str, min_weight: float) -> None:
        self.source = source
        self._min_weight = min_weight
        self.notes: list[Note] = []
        self._genes: dict[str, int] = {}
        self._first: list[NDArray[np.int32]] = []
        self._second: list[NDArray[np.int32]] = []
        self._weights: list[NDArray[np.float64]] = []
        self._read = self._kept = self._unnamed = 0
        self._largest = 0.0

    def note(self, text: str, names: Iterable[str] | None = None) -> None:
        self.notes += [Note("Network", text)] if names is None else naming("Network", text, names)

    def string_scale(self, from_string: bool, scores: NDArray[np.float64]) -> int:
        """What to divide by: STRING's downloads give whole scores up to 1000, its site 0 to 1."""
        if from_string and 1 < scores.max(initial=0) <= _STRING_SCALE and (scores % 1 == 0).all():
            self.note(f"STRING's scores divided by {_STRING_SCALE}")
            return _STRING_SCALE
        return 1

    def positions(self, genes: Iterable[str]) -> NDArray[np.int32]:
        """Each gene's position; new ones join the network, unless they are placeholders like -."""
        return np.array([self._position(gene) for gene in genes], np.int32)

    def _position(self, gene: str) -> int:
        if gene not in self._genes and is_missing(gene) and gene.casefold() not in _ALSO_GENES:
            return _NO_GENE
        return self._genes.setdefault(gene, len(self._genes))

    def add(
        self, first: NDArray[np.int32], second: NDArray[np.int32], weights: NDArray[np.float64]
    ) -> None:
        named = (first != _NO_GENE) & (second != _NO_GENE)
        self._unnamed += int(np.count_nonzero(~named))
        first, second, weights = first[named], second[named], weights[named]
        sizes = np.abs(weights)
        strong = sizes >= self._min_weight
        self._largest = sizes.max(initial=self._largest)
        self._read += len(strong)
        self._kept += int(np.count_nonzero(strong))
        if self._kept > MAX_EDGES:
            raise InputError(
                f"{self.source} has more than the limit of {MAX_EDGES:,} edges: keep the "
                "strongest with min_weight."
            )
        self._first.append(first[strong])
        self._second.append(second[strong])
        self._weights.append(weights[strong])

    def network(self, gene_map: GeneMapSource | None) -> GeneNetwork:
        """The network of all that was added. This empties the store, to free its memory."""
        if self._read and not self._kept:
            raise InputError(
                f"No edge of {self.source} reaches min_weight={self._min_weight:g}: the largest "
                f"weight is {self._largest:g}, so lower it."
            )
        if not self._read:
            raise InputError(f"{self.source} has no edges: check that the file is whole.")
        weak = self._read - self._kept
        notes = [
            Note("Network", f"edges read from {self.source}", self._read + self._unnamed),
            *self.notes,
            *counting("Network", "edges dropped for an unnamed gene", self._unnamed),
            *counting("Network", f"edges weaker than {self._min_weight:g} dropped", weak),
        ]
        symbols, renamed = current_symbols(pd.Index(list(self._genes)), gene_map, "Network")
        merged, genes = pd.factorize(symbols)
        shared = symbols[symbols.duplicated()].unique()
        notes += renamed + naming("Network", "genes under several names, merged", shared)
        first, second = (
            merged.astype(np.int32)[np.concatenate(ends)] for ends in (self._first, self._second)
        )
        weights = np.concatenate(self._weights)
        self._first, self._second, self._weights = [], [], []
        network = GeneNetwork.from_positions(genes, first, second, weights, notes)
        if not network.n_edges:
            raise InputError(
                f"{self.source} has only self-loops and zero weights: check its columns."
            )
        return network
