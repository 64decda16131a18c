"""A gene network from a file, whatever its format."""

from ..checks import number
from .formats.download import local_file
from .formats.files import FilePath
from .formats.long_tables import MAX_LONG_TABLE_BYTES
from .gene_map import GeneMapSource, read_gene_map
from .network import GeneNetwork
from .networks.edges import Edges
from .networks.graphml import read_graphml
from .networks.network_tables import read_network_table
from .networks.sif import read_sif

_READERS = {"sif": read_sif, "graphml": read_graphml, "xml": read_graphml}


def read_network(
    source: FilePath, gene_map: GeneMapSource | None = None, min_weight: float | None = None
) -> GeneNetwork:
    """Read an edge list, an adjacency matrix, a .sif or a .graphml file, by path or address.

    `gene_map` translates the names to current symbols. Edges weaker than `min_weight` are dropped,
    after STRING's scores are scaled to 0-1. `GeneNetwork.from_edges` gives the rules for
    self-loops, repeats and negative weights; the network's `audit` counts them.
    """
    weakest = 0.0 if min_weight is None else number("min_weight", min_weight, 0)
    symbols = None if gene_map is None else read_gene_map(gene_map)
    path = local_file(source, max_bytes=MAX_LONG_TABLE_BYTES)
    edges = Edges(path.name, weakest)
    suffix = path.name.lower().removesuffix(".gz").removesuffix(".txt").rpartition(".")[2]
    _READERS.get(suffix, read_network_table)(path, edges)
    return edges.network(symbols)
