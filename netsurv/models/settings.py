"""Checks of the settings that the Cox models share."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import number
from ..data.network import GeneNetwork
from ..data.network_names import LEARNED_NETWORKS
from ..data.rewiring import Rewired, rewire
from ..errors import InputError
from ..solvers.compiled import Array
from ..solvers.design import Design
from .learned_networks import learned_network

type Network = GeneNetwork | nx.Graph | str | Rewired | None
Grid = float | list[float] | tuple[float, ...] | Array | None


def normalised_adjacency(
    network: Network,
    design: Design,
    genes: pd.Index,
    neighbours: int = 10,
    edge_threshold: float | None = None,
) -> sparse.csr_array:
    """The network among the design's genes; a constant gene is left out of it."""
    graph, positions = training_network(network, design, genes, neighbours, edge_threshold)
    return graph.normalised(positions)


def training_network(
    network: Network,
    design: Design,
    genes: pd.Index,
    neighbours: int = 10,
    edge_threshold: float | None = None,
) -> tuple[GeneNetwork, Array]:
    """The graph that a setting stands for, and each gene's position in it or -1."""
    if isinstance(network, Rewired):
        graph, places = training_network(network.network, design, genes, neighbours, edge_threshold)
        return rewire(graph, places[places >= 0], network.seed), places
    if network is None:
        return GeneNetwork.from_edges([], []), np.full(len(genes), -1)
    if isinstance(network, nx.Graph):
        graph = GeneNetwork.from_networkx(network)
    elif isinstance(network, GeneNetwork):
        graph = network
    elif isinstance(network, str) and network in LEARNED_NETWORKS:
        graph = learned_network(network, design, genes, neighbours)
    else:
        raise InputError(
            "network must be a GeneNetwork (see read_network), a networkx graph, "
            f"{', '.join(map(repr, LEARNED_NETWORKS))} or None, not {repr(network)[:60]}."
        )
    if edge_threshold is not None:
        edges, graph = graph.n_edges, graph.binarised(number("edge_threshold", edge_threshold, 0))
        if edges and not graph.n_edges:
            raise InputError(f"No edge weight reaches edge_threshold={edge_threshold}; lower it.")
    return graph, np.where(design.variance > 0, graph.locate(genes), -1)
