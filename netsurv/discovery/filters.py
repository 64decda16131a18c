"""Genes that tell classes of samples apart: t-tests, SAM and ReliefF.

In each, labels are matched by sample name, and a sample without one is left out.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..checks import number_below
from ..data.labels import TwoClasses, labelled_samples, two_classes
from ..errors import InputError
from ..markup import paragraph_html, table_html
from ..resampling import RandomState, draw_permutations, resolve_seed, single_threaded, whole_number
from ..solvers.filters.relieff import relieff_weights
from ..solvers.filters.sam import fit_sam
from ..solvers.filters.t_test import t_tests

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PERMUTATIONS = 10_000
_MOST_PERMUTED_SCORES = 100_000_000  # 0.8 GB, of which SAM holds three at its peak


@dataclass(frozen=True, eq=False)
class SamResult:
    """`table` has `d`, `expected`, `q` and `called` by gene; `d` is positive if higher in `up`.

    `thresholds` has a row for each delta tried. `delta` is the chosen one and `fdr` its estimated
    false discovery rate, which is NaN when no gene is called.
    """

    table: pd.DataFrame = field(repr=False)
    thresholds: pd.DataFrame = field(repr=False)
    up: Hashable
    down: Hashable
    samples: int
    s0: float
    pi0: float
    delta: float
    fdr: float

    @property
    def genes(self) -> list[Any]:
        """The called genes, strongest first."""
        strength = self.table.loc[self.table["called"], "d"].abs()
        return list(strength.sort_values(ascending=False, kind="stable").index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Observed against expected d."""
        from ..plots.sam import plot_sam

        return plot_sam(self.table, self.delta, self.up, self.down, ax)

    def _repr_html_(self) -> str:
        genes = self.genes
        text = f"SAM on {self.samples:,} samples calls {len(genes):,} of {len(self.table):,} genes"
        if not genes:
            return paragraph_html(f"{text}: no threshold reaches the false discovery rate asked.")
        return paragraph_html(
            f"{text}, at an estimated false discovery rate of {self.fdr:.1%} (delta "
            f"{self.delta:.3g}). A positive d is higher in {self.up} than in {self.down}."
        ) + table_html(self.table.loc[genes[:10], ["d", "q"]])


def t_test(expression: Any, labels: Any, pooled: bool = False, up: Hashable = None) -> pd.DataFrame:
    """By gene: `difference` of means, `t` and two-sided `p`; Welch's test unless `pooled`.

    The difference is class `up` minus the other. By default that is "high" beside "low", and
    otherwise the label that sorts last (True, 1); `attrs["up"]` and `attrs["down"]` name the two.
    """
    return t_table(two_classes(expression, labels, up), pooled)


def t_table(data: TwoClasses, pooled: bool) -> pd.DataFrame:
    tests = t_tests(data.matrix.values, data.is_up, pooled)
    table = pd.DataFrame(tests._asdict(), data.matrix.genes)
    table.attrs = {"up": data.up, "down": data.down}
    return table


def sam(
    expression: Any,
    labels: Any,
    fdr: float = 0.25,
    permutations: int = 100,
    random_state: RandomState = 0,
    up: Hashable = None,
) -> SamResult:
    """Significance analysis of microarrays (Tusher 2001) for two unpaired classes.

    Genes are called at the smallest delta whose median false discovery rate is at most `fdr`.
    `up` is as in `t_test`. A missing value takes its gene's mean.
    """
    fdr = number_below("fdr", fdr, 1)
    matrix, is_up, up, down = two_classes(expression, labels, up)
    most = min(_MOST_PERMUTATIONS, _MOST_PERMUTED_SCORES // len(matrix.genes))
    permutations = whole_number("permutations", permutations, 1, most)
    donors = draw_permutations(matrix.samples, permutations, resolve_seed(random_state))
    with single_threaded():
        fit = fit_sam(matrix.values, is_up[donors])
    columns = {"d": fit.d, "expected": fit.expected, "q": fit.q, "called": fit.called(fdr)}
    thresholds = pd.DataFrame(fit.thresholds._asdict())
    delta, reached = map(float, thresholds.loc[fit.row(fdr), ["delta", "fdr"]])
    table = pd.DataFrame(columns, matrix.genes)
    return SamResult(table, thresholds, up, down, len(is_up), fit.s0, fit.pi0, delta, reached)


def relieff(expression: Any, labels: Any, neighbours: int = 10) -> pd.Series:
    """Each gene's ReliefF weight (Kononenko 1994), in the matrix's order; larger is better.

    There may be several classes. A weight depends on which other genes are present.
    """
    neighbours = whole_number("neighbours", neighbours, 1)
    matrix, codes, _ = labelled_samples(expression, labels)
    if np.bincount(codes).max() < 2:
        raise InputError("Every sample has a different label: give classes, not measurements.")
    return pd.Series(relieff_weights(matrix.values, codes, neighbours), matrix.genes, name="weight")
