"""Several models on the same folds and permutations, with one verdict for them all."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..errors import InputError
from ..markup import paragraph_html, table_html
from ..models.learned_networks import sharing_networks
from ..resampling import RandomState, permutation_p_value, resolve_seed
from .procedure import cross_validated_km
from .result import CrossValidatedKM

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare_models`; `results` has each model's own, by name."""

    results: dict[str, CrossValidatedKM]

    @property
    def best(self) -> str:
        """The model with the largest statistic, among those that found anything."""
        results = self.results
        if not self._adjusted_alike:
            return min(results, key=lambda name: (results[name].is_empty, results[name].p_value))
        return max(results, key=lambda name: (not results[name].is_empty, results[name].statistic))

    @property
    def table(self) -> pd.DataFrame:
        """One row a model. `p_adjusted` compares it with the best model of each permutation.

        Models with different covariates or strata have no common statistic, and get Bonferroni's.
        """
        table = pd.DataFrame([result.summary() for result in self.results.values()])
        table.index = pd.Index(self.results, name="model")
        largest = np.stack([result.null_statistics for result in self.results.values()]).max(axis=0)
        adjusted = len(table) * table["p_value"].to_numpy()
        if self._adjusted_alike:
            adjusted = np.array([permutation_p_value(z, largest) for z in table["statistic"]])
        table.insert(3, "p_adjusted", np.clip(adjusted, table["p_value"].to_numpy(), 1.0))
        return table

    @property
    def p_value(self) -> float:
        """The best model's p-value, allowing for having tried the others."""
        return float(self.table.loc[self.best, "p_adjusted"])

    def verdict(self, outcome: str = "survival") -> str:
        return self.results[self.best].verdict_at(self.p_value, outcome)

    @property
    def _adjusted_alike(self) -> bool:
        ways = {
            (frozenset(r.adjusted_for), frozenset(r.covariates.columns))
            for r in self.results.values()
        }
        return len(ways) == 1

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The best model's cross-validated Kaplan-Meier curves."""
        return self.results[self.best].plot(ax)

    def _repr_html_(self) -> str:
        return paragraph_html(self.verdict()) + table_html(self.table)


def compare_models(
    models: Mapping[str, Any],
    cohort: Cohort,
    folds: int = 5,
    permutations: int = 500,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> Comparison:
    """Run `cross_validated_km` for each named model, on the same folds and permutations."""
    if not isinstance(models, Mapping) or not models:
        raise InputError("models must map names to estimators, such as {'FastCox': FastCox()}.")
    seed = resolve_seed(random_state)
    with sharing_networks():
        results = {
            name: cross_validated_km(model, cohort, folds, permutations, seed, n_jobs, progress)
            for name, model in models.items()
        }
    return Comparison(results)
