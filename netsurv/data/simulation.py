"""Cohorts with known prognostic genes: the two scenarios of Iuliano et al. 2016."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.signal import lfilter

from ..checks import number, one_of
from ..errors import InputError
from ..resampling import RandomState, Stream, generator, resolve_seed, whole_number
from ..solvers.compiled import Array
from .cohort import Cohort
from .network import GeneNetwork

_MAX_VALUES = 500_000_000


class Simulation(NamedTuple):
    cohort: Cohort
    network: GeneNetwork
    true_genes: list[str]


def simulate(
    scenario: int = 1,
    random_state: RandomState = 0,
    *,
    n: int = 200,
    modules: int = 100,
    targets: int = 10,
    relevant_modules: int = 8,
    correlation: float | None = None,
    effect_size: float = 1.0,
    effects: Literal["literal", "aligned"] = "literal",
    censoring: float | None = None,
    dense_block: Literal["relevant", "irrelevant"] = "relevant",
    wrong_edges: float = 0.0,
) -> Simulation:
    """A cohort, its network and the genes that affect survival.

    Each module is a regulator linked to its `targets`, and the genes of the first
    `relevant_modules` have effects. In scenario 1, half of a module's targets follow their
    regulator with `correlation` (0.7) and half oppose it. In scenario 2, neighbouring genes
    correlate as `correlation ** |i - j|` (0.5), and the middle half of the relevant genes are
    also linked to all the others.

    `effect_size` multiplies the paper's coefficients. Read literally, its recipe censors about
    14% of patients and not the 30% it states. `effects="aligned"` turns each target's effect
    with the sign of its correlation, which may be what was meant; `censoring` instead rescales
    the censoring times to reach a given share.

    Two settings spoil the network and leave the cohort as it is. `dense_block="irrelevant"`
    moves scenario 2's extra edges to the last genes, and `wrong_edges` replaces that share of
    the edges by random pairs.
    """
    scenario = whole_number("scenario", scenario, 1, 2)
    n, size = whole_number("n", n, 10), whole_number("targets", targets, 1) + 1
    genes = whole_number("modules", modules, 1, _MAX_VALUES // (n * size)) * size
    relevant = whole_number("relevant_modules", relevant_modules, 0, modules) * size
    if correlation is None:
        correlation = 0.7 if scenario == 1 else 0.5
    if abs(correlation := number("correlation", correlation, -1, 1)) == 1:
        raise InputError(f"correlation must lie between -1 and 1, not {correlation:g}.")
    if censoring is not None and (censoring := number("censoring", censoring, 0, 1)) == 1:
        raise InputError("censoring must be below 1, or nobody has an event.")
    one_of("effects", effects, ("literal", "aligned"))
    one_of("dense_block", dense_block, ("relevant", "irrelevant"))
    wrong_edges = number("wrong_edges", wrong_edges, 0, 1)

    draws = generator(resolve_seed(random_state), Stream.SIMULATION)
    values = draws.standard_normal((genes, n))
    position = np.arange(genes)
    regulator = position - position % size
    first, second = regulator, position
    share = (np.arange(relevant) + 0.5) / max(relevant, 1)
    spread = np.sqrt(1 - correlation**2)
    if scenario == 1:
        sign = np.where(position % size <= size // 2, 1.0, -1.0)
        target = position != regulator
        values[target] *= spread
        values[target] += (correlation * sign[target])[:, None] * values[regulator[target]]
        coef = draws.uniform(np.where(share < 0.5, 0.1, -1.5), np.where(share < 0.5, 1, -0.1))
        if effects == "aligned":
            coef *= sign[:relevant] * np.where(target[:relevant], np.sign(correlation or 1), 1)
    else:
        values[1:] *= spread
        values = lfilter([1], [1, -correlation], values, axis=0)
        block = np.digitize(share, [0.25, 0.75])
        coef = draws.uniform(np.array([0.1, -0.1, -1])[block], np.array([0.5, 0.1, -0.5])[block])
        middle, outer = np.meshgrid(np.flatnonzero(block == 1), np.flatnonzero(block != 1))
        shift = genes - relevant if dense_block == "irrelevant" else 0
        first, second = np.append(first, middle + shift), np.append(second, outer + shift)

    names = pd.Index([f"G{j + 1:0{len(str(genes))}}" for j in position])
    samples = pd.Index([f"P{i + 1:0{len(str(n))}}" for i in range(n)])
    survival = _survival(effect_size * coef @ values[:relevant], censoring, draws)
    network = GeneNetwork.from_positions(names, first, second, np.ones(len(first)))
    return Simulation(
        Cohort(pd.DataFrame(values.T, samples, names), survival.set_axis(samples)),
        _with_wrong_edges(network, wrong_edges, draws) if wrong_edges else network,
        list(names[:relevant]) if effect_size else [],
    )


def _with_wrong_edges(
    network: GeneNetwork, share: float, draws: np.random.Generator
) -> GeneNetwork:
    upper, genes = sparse.triu(network.adjacency, format="coo"), len(network.genes)
    wrong = draws.permutation(upper.nnz)[: round(share * upper.nnz)]
    upper.row[wrong] = draws.integers(genes, size=len(wrong))
    upper.col[wrong] = (upper.row[wrong] + draws.integers(1, genes, size=len(wrong))) % genes
    return GeneNetwork.from_positions(network.genes, upper.row, upper.col, upper.data)


def _survival(eta: Array, censoring: float | None, draws: np.random.Generator) -> pd.DataFrame:
    """A Weibull baseline of shape 5 and scale 2, censored uniformly from 2 to 15."""
    death = 2 * draws.exponential(size=len(eta)) ** 0.2 * np.exp(-eta / 5)
    last_seen = draws.uniform(2, 15, len(eta))
    if censoring is not None:
        last_seen *= np.quantile(death / last_seen, 1 - censoring) * (1 + 1e-12)
    return pd.DataFrame({"time": np.minimum(death, last_seen), "event": (death <= last_seen) * 1})
