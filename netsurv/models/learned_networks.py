"""The network that a name stands for, learned from one training set without its outcomes."""

import numpy as np
import pandas as pd

from ..data.coexpression import coexpression_of
from ..data.network import GeneNetwork
from ..discovery.edges import TooManyEdgesError
from ..discovery.networks.inference import infer_network
from ..errors import InputError
from ..solvers.design import Design


def learned_network(name: str, design: Design, genes: pd.Index, neighbours: int) -> GeneNetwork:
    """`name` is one of `LEARNED_NETWORKS`. Only co-expression uses `neighbours`."""
    if name == "coexpression":
        return coexpression_of(design, genes, neighbours)
    varying = design.variance > 0
    if varying.sum() < 2:
        return GeneNetwork.from_edges([], [], genes=genes)
    # The design pads its rows with zeros, which are no patients.
    rows = np.ix_(varying, design.values.any(axis=0))
    centred = design.values[rows].astype(float) + design.remainder[rows]
    # Boolean thresholds have a margin in the input's unit.
    values = centred.T / design.inverse_scale[varying] + design.centre[varying]
    # The design gave each missing value its gene's mean, which is neither up nor down.
    values[centred.T == 0] = np.nan
    try:
        network = infer_network(pd.DataFrame(values, columns=genes[varying]), name)
    except TooManyEdgesError:  # whose thresholds a name cannot set
        raise InputError(
            f"The {name} network of {varying.sum():,} genes has too many edges: keep only the "
            "most variable genes, or use the network 'coexpression'."
        ) from None
    return network.to_network()
