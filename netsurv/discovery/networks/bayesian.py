"""Bayesian networks of a few genes, learned by pyAgrum."""

import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...errors import InputError, missing_extra
from ...solvers.compiled import Array
from .links import Links

MAX_GENES = 60


def check_bayesian(genes: int) -> None:
    """Refuse too many genes, or a missing extra."""
    if genes > MAX_GENES:
        raise InputError(
            f"A Bayesian network is limited to {MAX_GENES} genes, not {genes:,}: "
            "keep fewer, or use another kind of network."
        )
    _library()


def bayesian_links(values: Array, cuts: Array) -> Links:
    """The arcs that hill climbing on BIC finds among genes that are up from their cuts.

    Data do not decide most arcs' directions, so a link has only the sign and the size of its
    two binary genes' correlation.
    """
    check_bayesian(values.shape[1])
    # pyAgrum cannot search with gaps, so a missing value takes its gene's commoner state.
    up, down = values >= cuts, values < cuts
    up |= np.isnan(values) & (up.sum(axis=0) > down.sum(axis=0))
    varying = np.flatnonzero(up.any(axis=0) & ~up.all(axis=0))
    arcs = _arcs(up[:, varying]) if len(varying) > 1 else []
    first, second = varying[np.array(sorted(map(sorted, arcs)), int).reshape(-1, 2).T]
    centred = up - up.mean(axis=0)
    products = centred.T @ centred
    phi = products[first, second] / np.sqrt(products[first, first] * products[second, second])
    return Links(first, second, (phi < 0).astype(np.int8), np.abs(phi))


def _arcs(up: Array) -> list[tuple[int, int]]:
    text = np.full((len(up), 2 * up.shape[1]), ord(","), np.uint8)
    text[:, ::2], text[:, -1] = up + ord("0"), ord("\n")
    heading = ",".join(f"g{gene}" for gene in range(up.shape[1]))
    # Given a DataFrame, pyAgrum writes such a file itself and leaves it behind.
    with TemporaryDirectory() as folder:
        path = Path(folder) / "states.csv"
        path.write_bytes(f"{heading}\n".encode() + text.tobytes())
        learner = _library().BNLearner(str(path), ["?"], False)
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing()
    learner.useScoreBIC()
    learner.useNoPrior()
    return list(learner.learnDAG().arcs())


@cache
def _library() -> Any:
    try:
        with warnings.catch_warnings():
            # Its SWIG types warn as they load, and crash Python if warnings are errors.
            warnings.filterwarnings("ignore", "builtin type .* has no __module__")
            import pyagrum
    except ImportError:
        raise missing_extra("Bayesian networks", "bayesian") from None
    return pyagrum
