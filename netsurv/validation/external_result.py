"""What a model trained on one cohort achieved in others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.stats import norm

from ..data.cohort import Cohort
from ..data.covariates import Covariates
from ..markup import paragraph_html, table_html
from ..models.fitted import fitted_attribute
from ..verdict import format_p, is_significant
from .accuracy import Accuracy
from .beyond_covariates import NO_GENES, beyond
from .groups import hazard_ratio

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class ExternalValidation:
    """The result of `validate_external` in one test cohort.

    `statistic` is the signed log-rank z, positive when the high-risk group dies sooner.
    `patients` has each test sample's score and risk group; scores and `cutoff` are centred and
    scaled on the training scores. `model` was fitted to `train`, which has the shared genes.

    `adjusted_for` names the model's covariates and strata, which `hazard_ratio` allows for. With
    covariates, `statistic` is instead the signed root of the likelihood ratio for adding the
    genes' part of the score to them; scores, groups and concordance include them.
    """

    name: str
    statistic: float
    patients: pd.DataFrame
    accuracy: Accuracy
    model: Any
    cutoff: float
    train: Cohort
    test: Cohort
    covariates: Covariates
    adjusted_for: tuple[str, ...]
    adjusted_hazard_ratio: tuple[float, float, float] | None

    @property
    def survival(self) -> pd.DataFrame:
        return self.test.survival

    @property
    def time_unit(self) -> str | None:
        return self.test.time_unit

    @property
    def p_value(self) -> float:
        """One-sided, from the normal table; 1 if there is nothing to test."""
        return float(norm.sf(self.statistic)) if self._is_testable else 1.0

    @property
    def chi_square(self) -> float:
        return self.statistic**2

    @property
    def concordance(self) -> float:
        """Harrell's; `accuracy` has its interval."""
        return float(self.accuracy.concordance.loc["Harrell", "estimate"])

    @cached_property
    def hazard_ratio(self) -> tuple[float, float, float]:
        """High against low risk, with its 95% interval; NaN where it is not estimable."""
        return self.adjusted_hazard_ratio or hazard_ratio(
            self.survival, self.patients["risk_group"]
        )

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The selected genes; where the model gives it, `coef` is per standard deviation."""
        chosen = fitted_attribute(self.model, "genes_")
        table = pd.DataFrame(index=pd.Index([] if chosen is None else chosen, name="gene"))
        if (coef := fitted_attribute(self.model, "standardised_coef_")) is not None:
            table["coef"] = coef.reindex(table.index)
        return table

    @property
    def is_empty(self) -> bool:
        """Whether the model gave all its training patients the same score, covariates aside."""
        if self.adjusted_for:
            return not fitted_attribute(self.model, "coef_").any()
        return not self.patients["score"].any()

    def verdict(self, outcome: str = "survival", tests: int = 1) -> str:
        """The answer in words, allowing for this being one of several `tests`."""
        if self.is_empty and self.covariates.columns:
            return NO_GENES
        if self.is_empty:
            return "Nothing was found: no gene was selected in the training cohort."
        if not self._is_testable:
            return (
                "No verdict: every test patient falls on one side of the training cut-off, as "
                "when the cohorts are on different scales."
            )
        p_value = self.adjusted_p_value(tests)
        allowance = f", allowing for {tests} tests" if tests > 1 else ""
        test = "likelihood-ratio" if self.covariates.columns else "log-rank"
        claim = "signature's genes predict" if self.adjusted_for else "signature predicts"
        claim += f" {beyond(outcome, self.adjusted_for)} in the test cohort"
        evidence = f"one-sided {test} p = {format_p(p_value)}{allowance}"
        if is_significant(self.statistic, p_value):
            return f"The {claim} ({evidence})."
        return f"There is no clear evidence that the {claim} ({evidence})."

    def adjusted_p_value(self, tests: int) -> float:
        """Bonferroni's, which holds however the tests depend on each other."""
        return min(1.0, tests * self.p_value)

    def summary(self) -> dict[str, float]:
        return {
            "patients": len(self.survival),
            "events": int(self.survival["event"].sum()),
            "shared_genes": self.train.expression.shape[1],
            "genes": len(self.genes),
            "statistic": self.statistic,
            "chi_square": self.chi_square,
            "p_value": self.p_value,
            **dict(zip(("hazard_ratio", "lower", "upper"), self.hazard_ratio, strict=True)),
            "concordance": self.concordance,
        }

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The test cohort's Kaplan-Meier curves."""
        from ..plots.survival import plot_kaplan_meier

        return plot_kaplan_meier(self.survival, self.patients["risk_group"], self.time_unit, ax)

    @property
    def _is_testable(self) -> bool:
        if self.covariates.columns:
            return not self.is_empty
        return len(np.unique(self.patients["risk_group"])) == 2

    def __repr__(self) -> str:
        figures = ", ".join(f"{key}={value:.4g}" for key, value in self.summary().items())
        return f"ExternalValidation({self.name}, {figures})"

    def _repr_html_(self) -> str:
        table = table_html(pd.DataFrame([self.summary()], [self.name]))
        return paragraph_html(self.verdict()) + table + self.accuracy._repr_html_()


@dataclass(frozen=True, eq=False)
class ExternalValidations(Mapping[str, ExternalValidation]):
    """One model's results in several test cohorts, by name."""

    results: dict[str, ExternalValidation]

    @property
    def table(self) -> pd.DataFrame:
        """One row a cohort. `p_adjusted` allows for the number of cohorts."""
        table = pd.DataFrame(
            [result.summary() for result in self.values()], pd.Index(list(self), name="cohort")
        )
        adjusted = [result.adjusted_p_value(len(self)) for result in self.values()]
        table.insert(table.columns.get_loc("p_value") + 1, "p_adjusted", adjusted)
        return table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The forest plot of the hazard ratios."""
        from ..plots.accuracy import plot_forest

        return plot_forest(self.table, ax)

    def __getitem__(self, name: str) -> ExternalValidation:
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def _repr_html_(self) -> str:
        return table_html(self.table)
