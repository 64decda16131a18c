"""What cross-validation with permutations found for one model."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.covariates import Covariates
from ..markup import paragraph_html, table_html
from ..models.fitted import fitted_attribute
from ..resampling import permutation_p_value
from ..solvers.compiled import Array
from ..solvers.ranks import concordance
from ..verdict import permutation_verdict
from .absolute_risk import Forecast, forecast
from .accuracy import Accuracy, comparable_groups, measure_accuracy, outcome_of
from .beyond_covariates import NO_GENES, beyond
from .horizons import Horizons, checked_horizons, usual_horizons

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidatedKM:
    """The result of `cross_validated_km`.

    `statistic` is the signed log-rank z of the pooled risk groups, positive when the high-risk
    group dies sooner. `patients` has each sample's fold (from 1), risk group and score. Scores
    and `cutoffs` are centred and scaled on their fold's training scores. `models` holds each
    fold's fitted estimator, and `fold_scores` (folds x patients) its raw scores for everyone.

    `adjusted_for` names the model's covariates and strata. Scores, groups, `statistic` and
    concordance then include them; only `p_value` and the verdict are about the genes alone.
    """

    name: str
    statistic: float
    null_statistics: Array
    patients: pd.DataFrame
    survival: pd.DataFrame
    time_unit: str | None
    models: tuple[Any, ...]
    cutoffs: tuple[float, ...]
    fold_scores: Array
    seed: int
    covariates: Covariates
    adjusted_for: tuple[str, ...]

    @property
    def p_value(self) -> float:
        """One-sided, from the permutations; NaN if there were none."""
        # Covariates alone can beat covariates with noise, which is no evidence for the genes.
        if self.adjusted_for and self.is_empty and len(self.null_statistics):
            return 1.0
        return permutation_p_value(self.statistic, self.null_statistics)

    @property
    def chi_square(self) -> float:
        """The paper's statistic. The chi-square table does not apply to pooled groups."""
        return self.statistic**2

    @cached_property
    def concordance(self) -> float:
        """Harrell's concordance, over pairs of patients in the same fold and stratum."""
        score, groups = self.patients["score"].to_numpy(), comparable_groups(self.patients)
        return concordance(*outcome_of(self.survival), score, groups)

    @cached_property
    def accuracy(self) -> Accuracy:
        """Concordance, AUC, Brier score and calibration, at 1, 3 and 5 years where possible."""
        return self.accuracy_at(None)

    def accuracy_at(self, horizons: Horizons) -> Accuracy:
        """The same at other times. Each patient's risk comes from their own fold's baseline."""
        outcome = outcome_of(self.survival)
        times = (
            usual_horizons(outcome, self.time_unit)
            if horizons is None
            else checked_horizons(horizons)
        )
        predicted = np.empty((2, len(self.survival), len(times)))
        for fold, (model, scores) in enumerate(zip(self.models, self.fold_scores, strict=True), 1):
            held_out = self.patients["fold"].to_numpy() == fold
            clinical = self.covariates.take(~held_out), self.covariates.take(held_out)
            predicted[:, held_out] = forecast(
                model, scores[~held_out], outcome.take(~held_out), scores[held_out], times, clinical
            )
        return measure_accuracy(
            self.survival, self.patients, self.time_unit, times, Forecast(*predicted), self.seed
        )

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Every gene that some fold selected, most often chosen first.

        `folds` counts those folds and `frequency` is their share. Where the model gives it,
        `coef` is the mean over all folds of the log hazard ratio per standard deviation.
        """
        counts = Counter(gene for chosen in self._of_folds("genes_") for gene in chosen)
        table = pd.DataFrame({"folds": pd.Series(counts, dtype=int)}).rename_axis("gene")
        table["frequency"] = table["folds"] / len(self.models)
        if coefs := self._of_folds("standardised_coef_"):
            total = pd.concat(coefs, axis=1).sum(axis=1)
            table["coef"] = total.reindex(table.index) / len(self.models)
            table = table.sort_values("coef", key=abs, ascending=False)
        return table.sort_values("folds", ascending=False, kind="stable")

    @cached_property
    def folds(self) -> pd.DataFrame:
        """Each fold's held-out patients, and what was learned without them."""
        fold = self.patients["fold"]
        table = pd.DataFrame(
            {
                "patients": fold.groupby(fold).size(),
                "events": self.survival["event"].groupby(fold).sum(),
                "high_risk": (self.patients["risk_group"] == "high").groupby(fold).sum(),
                "alpha": [fitted_attribute(model, "alpha_") for model in self.models],
                "lam": [fitted_attribute(model, "lam_") for model in self.models],
                "genes": [
                    None if (genes := fitted_attribute(model, "genes_")) is None else len(genes)
                    for model in self.models
                ],
                "cutoff": self.cutoffs,
            }
        )
        return table.dropna(axis=1, how="all")

    @property
    def tuning(self) -> pd.DataFrame:
        """Each fold's tuning table, for models that keep one."""
        tables = [
            table.assign(fold=fold)
            for fold, model in enumerate(self.models, 1)
            if (table := fitted_attribute(model, "tuning_")) is not None
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    @property
    def is_empty(self) -> bool:
        """Whether every fold's model gave all its patients the same score, covariates aside."""
        if self.adjusted_for:
            return not any(coef.any() for coef in self._of_folds("coef_"))
        return not self.patients["score"].any()

    def verdict(self, outcome: str = "survival") -> str:
        return self.verdict_at(self.p_value, outcome)

    def verdict_at(self, p_value: float, outcome: str) -> str:
        """The answer in words, for a p-value that may allow for other models."""
        if self.adjusted_for and self.is_empty:
            return NO_GENES
        about = beyond(outcome, self.adjusted_for)
        return permutation_verdict(
            self.statistic, p_value, len(self.null_statistics), self.is_empty, about
        )

    def summary(self) -> dict[str, float]:
        return {
            "statistic": self.statistic,
            "chi_square": self.chi_square,
            "p_value": self.p_value,
            "concordance": self.concordance,
            "genes": len(self.genes),
        }

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The cross-validated Kaplan-Meier curves."""
        from ..plots.survival import plot_kaplan_meier

        return plot_kaplan_meier(self.survival, self.patients["risk_group"], self.time_unit, ax)

    def _of_folds(self, attribute: str) -> list[Any]:
        values = (fitted_attribute(model, attribute) for model in self.models)
        return [value for value in values if value is not None]

    def __repr__(self) -> str:
        figures = ", ".join(f"{key}={value:.3g}" for key, value in self.summary().items())
        return f"CrossValidatedKM({self.name}, {figures})"

    def _repr_html_(self) -> str:
        return paragraph_html(self.verdict()) + table_html(
            pd.DataFrame([self.summary()], [self.name])
        )
