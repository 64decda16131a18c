"""An implication network, and what it says of other genes once some are observed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...checks import number_below
from ...errors import InputError, examples
from ...solvers.compiled import Array
from ...solvers.implications.beliefs import LiteralGraph, literal_graph, propagate
from ...solvers.implications.counts import Bits
from ...solvers.implications.rules import Thresholds
from ..edges import RuleNetwork


def gene_positions(genes: pd.Index, names: list[Any], setting: str) -> Array:
    positions: Array = genes.get_indexer(pd.Index(names))
    if (positions < 0).any():
        absent = (name for name, position in zip(names, positions, strict=True) if position < 0)
        raise InputError(
            f"{setting} names {examples(absent)}, which the expression table lacks; "
            f"its genes are named like {examples(genes)}."
        )
    return positions


@dataclass(frozen=True, eq=False, repr=False)
class ImplicationNetwork(RuleNetwork):
    """`edges` has `source` (A), `target` (B), `rule`, `scope` and `precision`.

    `pairs` counts the pairs that were tried.
    """

    pairs: int
    thresholds: Thresholds
    _bits: Bits
    _weight = "precision"

    def beliefs(self, observed: Mapping[Any, bool], tolerance: float = 0.01) -> pd.DataFrame:
        """By gene, the masses on `up`, `down` and `unknown`, and `score` = up + unknown / 2.

        `observed` says which genes are up (True) and down (False). A belief of at most
        `tolerance` is not passed on.
        """
        if not isinstance(observed, Mapping | pd.Series):
            raise InputError("observed must map genes to states, as in {'TP53': True}.")
        states = dict(observed.items())
        if len(states) < len(observed):
            raise InputError("observed names a gene twice: keep one state for each.")
        if unclear := [
            g for g, up in states.items() if np.ndim(up) or pd.isna(up) or up not in (0, 1)
        ]:
            raise InputError(f"{examples(unclear)} must be observed as True (up) or False (down).")
        down = np.array([not up for up in states.values()], bool)
        literals = 2 * gene_positions(self.genes, list(states), "observed") + down
        masses = propagate(self._graph, literals, number_below("tolerance", tolerance, 1))
        table = pd.DataFrame(masses, self.genes.rename("gene"), ["up", "down", "unknown"])
        return table.assign(score=table["up"] + table["unknown"] / 2)

    @cached_property
    def _graph(self) -> LiteralGraph:
        return literal_graph(self._bits, *map(self._codes, ("source", "target", "rule")))

    def __repr__(self) -> str:
        return f"ImplicationNetwork({len(self.genes):,} genes, {len(self.edges):,} edges)"

    def _repr_html_(self) -> str:
        limits = self.thresholds
        return self._above_strongest(
            f"In {self._bits.samples:,} samples, {len(self.edges):,} of {self.pairs:,} pairs of "
            f"genes follow a rule with precision above {limits.precision:g}, scope above "
            f"{limits.scope:g} and z above {limits.z:.2f}."
        )
