"""A signature's links to hallmark genes, beside those of random genes of like degree."""

from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data.gene_sets import gene_list
from ..data.identifiers import by_folded_name
from ..data.network import GeneNetwork
from ..data.published import LUNG_HALLMARKS
from ..errors import InputError
from ..plots.biology import plot_hallmark_links
from ..resampling import (
    RandomState,
    Stream,
    generator,
    permutation_p_value,
    resolve_seed,
    whole_number,
)
from ..solvers.compiled import Array
from ..validation.controls.common import MAX_DRAWS, Control
from ..verdict import LEVEL

_BIN_RATIO = 1.1
_KINDS = pd.Index(["direct", "within two steps"], name="links")


@dataclass(frozen=True, eq=False, repr=False)
class HallmarkLinks(Control):
    """The shortest links, of one or two steps, from each gene to each hallmark."""

    steps: pd.DataFrame
    """Genes x hallmarks: 1, 2 or NaN."""
    links: pd.DataFrame
    """A row for each linked pair: gene, hallmark, steps, and the genes that it goes `through`."""
    null: pd.DataFrame
    """The numbers of linked pairs for each random list."""
    absent: tuple[str, ...]
    """Genes and hallmarks that the network lacks."""
    are_hallmarks: tuple[str, ...]
    """Genes that are hallmarks themselves, and count only as such."""

    @property
    def table(self) -> pd.DataFrame:
        observed = [int((self.steps <= length).to_numpy().sum()) for length in (1, 2)]
        p_values = [
            permutation_p_value(count, self.null[kind].to_numpy())
            for kind, count in zip(_KINDS, observed, strict=True)
        ]
        columns = {"observed": observed, "expected": self.null.mean(), "p_value": p_values}
        return pd.DataFrame(columns, _KINDS)

    def verdict(self) -> str:
        if self.steps.empty:
            lacking = "hallmark" if self.steps.columns.empty else "other gene of the signature"
            return f"No links were sought: the network holds no {lacking}."
        direct, near = self.table.itertuples()
        # Two counts are tested, so each gets half of the level.
        beyond = min(direct.p_value, near.p_value) <= LEVEL / 2
        return (
            f"The signature is {'closer' if beyond else 'not clearly closer'} to the hallmarks "
            f"than random genes with as many neighbours. Direct links: {direct.observed}, against "
            f"{direct.expected:.1f} expected (p = {direct.p_value:.2g}). Within two steps: "
            f"{near.observed}, against {near.expected:.1f} (p = {near.p_value:.2g})."
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        return plot_hallmark_links(self.steps, ax)


def hallmark_links(
    genes: Iterable[str],
    network: GeneNetwork | nx.Graph,
    hallmarks: Iterable[str] = LUNG_HALLMARKS,
    draws: int = 1000,
    random_state: RandomState = 0,
) -> HallmarkLinks:
    """Count the gene-hallmark pairs joined by an edge, or through one intermediate gene.

    Each of `draws` random lists replaces every gene by one with about as many neighbours, since
    well-studied genes are close to everything. Edge weights are ignored.
    """
    draws = whole_number("draws", draws, 100, MAX_DRAWS)
    if isinstance(network, nx.Graph):
        network = GeneNetwork.from_networkx(network)
    if not isinstance(network, GeneNetwork):
        raise InputError("Hallmark links need a network of known interactions: use read_network.")
    names = network.genes
    listed, lost_genes = _find(gene_list(genes), names)
    marks, lost_marks = _find(gene_list(hallmarks), names)
    own = listed[~np.isin(listed, marks)]
    edges = (network.adjacency > 0).astype(float)
    direct = edges[:, marks].toarray() > 0
    near = direct | (edges @ direct > 0)
    steps = pd.DataFrame(
        np.select([direct[own], near[own]], [1, 2], np.nan),
        names[own].rename("gene"),
        names[marks].rename("hallmark"),
    )
    links = []
    for row, column in np.argwhere(near[own]):
        gene, mark = own[row], marks[column]
        neighbours = edges[[gene]].indices
        between = [] if direct[gene, column] else names[neighbours[direct[neighbours, column]]]
        links.append((names[gene], names[mark], 1 + bool(len(between)), ", ".join(sorted(between))))

    candidates = np.argsort(names.to_numpy())
    candidates = candidates[~np.isin(candidates, marks)]
    counts = np.column_stack([direct.sum(axis=1), near.sum(axis=1)])
    null = np.zeros((draws, 2))
    chance = generator(resolve_seed(random_state), Stream.RANDOM_GENES)
    for alike in _degree_bins(candidates, np.diff(edges.indptr)):
        if wanted := int(np.isin(own, alike).sum()):
            picks = [chance.choice(alike, wanted, replace=False) for _ in range(draws)]
            null += counts[np.array(picks)].sum(axis=1)
    return HallmarkLinks(
        steps,
        pd.DataFrame(links, columns=["gene", "hallmark", "steps", "through"]).sort_values(
            "steps", kind="stable", ignore_index=True
        ),
        pd.DataFrame(null, columns=_KINDS),
        (*lost_genes, *lost_marks),
        tuple(names[listed[np.isin(listed, marks)]]),
    )


def _find(wanted: list[str], names: pd.Index) -> tuple[Array, list[str]]:
    """The positions of the names that are known, in any unambiguous letter case, and the rest."""
    folded = by_folded_name(names)
    places = {
        name: [names.get_loc(name)] if name in names else folded.get(name.casefold(), [])
        for name in wanted
    }
    found = dict.fromkeys(place[0] for place in places.values() if len(place) == 1)
    return np.fromiter(found, np.intp), [name for name in wanted if len(places[name]) != 1]


def _degree_bins(genes: Array, degree: Array) -> list[Array]:
    """Narrow bins: a hub without peers is compared with itself, never with lesser genes."""
    bins = np.floor(np.log1p(degree[genes]) / np.log(_BIN_RATIO))
    return [genes[bins == label] for label in np.unique(bins)]
