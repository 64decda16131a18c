"""The coefficients of the elastic-net or network Cox model along a path of penalties."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..checks import number, numbers
from ..data.training import checked_design, training_data
from ..markup import table_html
from ..solvers.problem import CONVERGED
from .families import SparseFamily
from .settings import Grid, Network, normalised_adjacency

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class CoxPath:
    """`coef` is genes x lambdas, on the input's scale, and NaN where `status` gives a reason.

    `kkt` is the largest violation of the optimality conditions at each lambda, relative to
    `lambda * alpha`: to `lambda` for ridge, and absolute without a penalty.
    """

    alpha: float
    coef: pd.DataFrame
    kkt: pd.Series
    status: pd.Series

    @property
    def lambdas(self) -> Any:
        return self.coef.columns.to_numpy()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.tuning import plot_path

        return plot_path(self.coef, ax)

    def _repr_html_(self) -> str:
        genes = (self.coef.abs() > 0).sum()
        return table_html(pd.DataFrame({"genes": genes, "kkt": self.kkt, "status": self.status}))


def cox_path(
    expression: Any,
    survival: Any,
    alpha: float = 0.5,
    lambdas: Grid = None,
    network: Network | None = None,
    standardize: bool = True,
    ties: str = "efron",
    tol: float = 1e-3,
) -> CoxPath:
    """Minimise `-l(b) / n + lambda * (alpha * |b|_1 + (1 - alpha) / 2 * b'Qb)` at each lambda.

    `Q` is the identity, or the network's normalised Laplacian. By default there are 50 lambdas,
    from the one that selects no gene down to 0.05 of it (0.001 with more patients than genes).
    """
    matrix, outcome = training_data(expression, survival)
    alpha, tol = number("alpha", alpha, 0, 1), number("tol", tol, 0, 0.1)
    ordered = outcome.ordered(ties)
    design = checked_design(matrix, standardize=bool(standardize))
    adjacency = None if network is None else normalised_adjacency(network, design, matrix.genes)
    n, genes = matrix.values.shape
    family = SparseFamily(design, np.array([alpha]), adjacency=adjacency)
    problem = family.candidates(ordered, np.empty((0, n), bool), tol)[0].problem
    if lambdas is None:
        asked = problem.largest_lambda() * (0.05 if genes >= n else 1e-3) ** (np.arange(50) / 49)
    else:
        asked = numbers("lambdas", lambdas, 0)

    descending = np.argsort(-asked, kind="stable")
    coef, violation, statuses, _ = problem.solve(asked[descending])
    status = np.array(statuses, object)
    coef *= design.inverse_scale
    coef[status != CONVERGED] = np.nan
    if np.any(np.diff(descending) < 0):
        back = np.argsort(descending)
        coef, violation, status = coef[back], violation[back], status[back]
    index = pd.Index(asked, name="lambda")
    return CoxPath(
        alpha,
        pd.DataFrame(coef.T, matrix.genes, index, copy=False),
        pd.Series(violation / np.where(asked > 0, asked * (alpha or 1.0), 1.0), index, name="kkt"),
        pd.Series(status, index, name="status"),
    )
