"""The network that a name stands for, learned from one training set without its outcomes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import joblib
import numpy as np
import pandas as pd

from ..data.coexpression import coexpression_of
from ..data.network import GeneNetwork
from ..discovery.edges import TooManyEdgesError
from ..discovery.networks.inference import infer_network
from ..errors import InputError
from ..solvers.design import Design

_KEPT = 20  # networks, so that many folds or screened permutations cannot fill the memory
_known: ContextVar[dict[str, GeneNetwork] | None] = ContextVar("known_networks", default=None)


@contextmanager
def sharing_networks() -> Iterator[None]:
    """Within it, models with the same training set learn its co-expression network once."""
    token = _known.set({})
    try:
        yield
    finally:
        _known.reset(token)


def learned_network(name: str, design: Design, genes: pd.Index, neighbours: int) -> GeneNetwork:
    """`name` is one of `LEARNED_NETWORKS`. Only co-expression uses `neighbours`."""
    if name == "coexpression":
        return _coexpression(design, genes, neighbours)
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


def _coexpression(design: Design, genes: pd.Index, neighbours: int) -> GeneNetwork:
    if (known := _known.get()) is None:
        return coexpression_of(design, genes, neighbours)
    key = joblib.hash((design.values, list(genes), neighbours), "sha1")
    network = known[key] if key in known else coexpression_of(design, genes, neighbours)
    if len(known) < _KEPT:
        known[key] = network
    return network
