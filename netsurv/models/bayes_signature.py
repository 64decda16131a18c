"""A fitted naive Bayes score as plain numbers, to be applied to the next patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..errors import InputError
from ..solvers.compiled import Array
from .class_densities import ClassDensities, ordered_posterior
from .new_patients import Measured
from .scale_check import training_range
from .signature import Signature, rounded
from .transfer import gene_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEANS, _SDS = ["low_mean", "high_mean"], ["low_sd", "high_sd"]
_LEAST_EVIDENCE = 1e-12  # keeps the weights defined if no gene tells the classes apart


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BayesSignature(Signature):
    """A `Signature` whose score is the posterior probability of an event by `horizon`.

    It has no baseline and no clinical part.

    Attributes
    ----------
    genes
        By gene, strongest first: the training `centre` and `spread`, the rounding `step`, each
        class's mean and standard deviation, and `evidence`, the mean size of the gene's log
        likelihood ratio in the training patients.
    prior, mean_score
        The prior probability of high risk, and the training patients' mean score.
    """

    horizon: float
    prior: float
    mean_score: float

    @property
    def table(self) -> pd.DataFrame:
        """`genes`, with the share of the weight."""
        return self.genes.assign(weight=self._weights)

    @property
    def event(self) -> str:
        """What the score is the probability of."""
        time = f"{self.horizon:g} {self.time_unit}" if self.time_unit else f"time {self.horizon:g}"
        return f"an event by {time}"

    def formula(self, terms: int | None = None, separator: str = " ") -> str:
        """The log odds written out; N(gene; mean, SD) is a class's likelihood."""
        shown = self.genes.iloc[:terms]
        parts = [f"{self._densities.prior_log_odds:.4g}".replace("-", "−")]
        for gene, row in shown.iterrows():
            low, high = (
                f"N({gene}; {rounded(row[mean], row['spread'])}, {row[sd]:.4g})"
                for mean, sd in zip(_MEANS, _SDS, strict=True)
            )
            parts.append(f"+ log[{high} / {low}]")
        if rest := len(self.genes) - len(shown):
            parts.append(f"+ {rest:,} more")
        return "log odds = " + separator.join(parts)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """How far the strongest genes' means differ between the classes."""
        from ..plots.genes import plot_genes

        shift = (self.genes["high_mean"] - self.genes["low_mean"]) / self.genes["spread"]
        return plot_genes(shift.to_frame("coef"), ax, label="High minus low risk, in SD")

    @property
    def _densities(self) -> ClassDensities:
        return ClassDensities(
            self.genes["step"].to_numpy(),
            self.genes[_MEANS].to_numpy().T,
            self.genes[_SDS].to_numpy().T,
            np.array([1 - self.prior, self.prior]),
        )

    @property
    def _weights(self) -> pd.Series:
        return self.genes["evidence"] / self.genes["evidence"].sum()

    @property
    def _expected_score(self) -> float:
        return self.mean_score

    def _gene_scores(self, measured: Measured) -> pd.Series:
        log_odds = self._densities.log_odds(measured.values.to_numpy(float))
        return pd.Series(ordered_posterior(log_odds), measured.values.index)

    def _details(
        self, measured: Measured, scores: pd.Series, clinical: pd.DataFrame | None, times: Array
    ) -> dict[str, Array]:
        return {"log_odds": self._densities.log_odds(measured.values.to_numpy(float))}

    def _checked_horizons(self, horizons: float | Sequence[float] | None) -> Array:
        if horizons is not None and np.size(horizons):
            raise InputError(
                f"A naive Bayes signature has no survival curve, only a score for {self.event}: "
                "leave the horizon out."
            )
        return np.empty(0)


def bayes_signature(model: Any, cohort: Cohort, inputs: Mapping[str, str]) -> BayesSignature:
    """From a `BayesScore`, or a pipeline that only picks genes for one, fitted on `cohort`."""
    from .fitted import final_estimator
    from .provenance import provenance

    bayes = final_estimator(model)
    if not hasattr(bayes, "densities_"):
        raise InputError("A signature needs a fitted model: call fit on the cohort first.")
    values = gene_values(cohort.expression, pd.Index(bayes.genes_, name="gene", dtype=object))
    centre, spread, fit = values.mean(), values.std(), bayes.densities_
    scores = ordered_posterior(fit.log_odds(values.to_numpy(float)))
    same_patients = (np.abs(centre.to_numpy() - bayes.centre_.to_numpy()) <= 1e-8 * spread).all()
    if not same_patients or not np.allclose(scores, model.predict(cohort.expression)):
        raise InputError(
            "The model was not fitted on this cohort's genes as they are: give the cohort that it "
            "was fitted on, and apply steps such as scaling before building it."
        )
    evidence = np.abs(fit.evidence(values.to_numpy(float))).mean(axis=0)
    genes = pd.DataFrame({"centre": centre, "spread": spread, "step": fit.step}, dtype=float)
    genes[_MEANS], genes[_SDS] = fit.mean.T, fit.sd.T
    genes["evidence"] = np.maximum(evidence, _LEAST_EVIDENCE)
    return BayesSignature(
        genes.sort_values("evidence", ascending=False, kind="stable"),
        bayes.cutoff_,
        {},
        cohort.time_unit,
        cohort.transform,
        cohort.library_genes,
        training_range((values - centre) / spread, genes["evidence"], scores),
        provenance(model, cohort, inputs),
        horizon=float(bayes.horizon),
        prior=float(fit.prior[1]),
        mean_score=float(scores.mean()),
    )
