"""A fitted Cox model as plain numbers, to be applied to the next patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
import pandas as pd

from ..data.clinical_columns import column_names
from ..data.cohort import Cohort
from ..data.covariates import stratum_labels
from ..data.formats.files import FilePath
from ..data.training import training_data
from ..errors import InputError
from ..markup import paragraph_html, table_html
from ..solvers.compiled import Array
from .baseline import Baseline, breslow_baseline, stratum_baselines
from .clinical_score import ClinicalScore
from .new_patients import Measured, measure, missing_weight
from .scale_check import NewPatients, TrainingRange, check_scale, training_range

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_MISSING = 0.2
# The cut-off is often a training patient's own score, whom rounding must not move across it.
_TIE = 1e-9
_NO_TERMS = pd.DataFrame(columns=["coef", "centre", "spread"], dtype=float)


@dataclass(frozen=True, eq=False, repr=False)
class Signature:
    """`score = sum(coef * (expression - centre))`, a log hazard ratio to the average patient.

    Attributes
    ----------
    genes
        By gene, strongest first: `coef` per unit of expression, and the training mean (`centre`)
        and standard deviation (`spread`). It may be empty.
    cutoff
        Scores above it are high risk.
    baseline, time_unit
        The cumulative hazard at score 0, and the unit of its times if known. With strata there
        is one for each, by its label.
    transform, library_genes
        What was done to the training values first ("none", "log2" or "log2cpm"), over how
        many genes.
    training_range
        How far the training patients varied, by which another scale is recognised.
    provenance
        The model, its settings, the cohort's size, versions and input checksums.
    clinical
        The covariates, whose terms join the sum, and the strata; `None` without either.
    """

    genes: pd.DataFrame
    cutoff: float
    baseline: Baseline | Mapping[str, Baseline]
    time_unit: str | None
    transform: str
    library_genes: int
    training_range: TrainingRange
    provenance: Mapping[str, Any]
    clinical: ClinicalScore | None = None

    @classmethod
    def from_model(
        cls, model: Any, cohort: Cohort, inputs: Mapping[str, str] | None = None
    ) -> Signature:
        """From a Cox model, or a linear pipeline ending in one, that was fitted on `cohort`.

        A `HybridSignature` or `BayesScore` gives a `BayesSignature`.
        `inputs` gives the SHA-256 of each input file by its path, of which only the name is kept.
        """
        # Imported here, so that applying a signature does not wait for scikit-learn.
        from .bayes_signature import bayes_signature
        from .fitted import final_estimator
        from .hybrid import BayesScore
        from .linear_form import linear_form
        from .provenance import provenance

        if not isinstance(cohort, Cohort):
            raise InputError(
                f"cohort is a {type(cohort).__name__}: give the model's training Cohort."
            )
        if isinstance(final_estimator(model), BayesScore):
            return bayes_signature(model, cohort, inputs or {})
        genes, scores = linear_form(model, cohort)
        _, outcome = training_data(cohort.expression, cohort.survival)
        standard = (cohort.expression[genes.index] - genes["centre"]) / genes["spread"]
        cox, clinical, strata, total = final_estimator(model), None, None, scores
        if cox.uses_clinical():
            names = tuple(column_names(cox.strata, "strata"))
            clinical = ClinicalScore(cox.coding_, cox.covariate_coef_.to_numpy(copy=True), names)
            total = scores + cox.covariate_scores(cox.coding_.read(cohort.clinical))
            strata = stratum_labels(cohort.clinical, names)
        return cls(
            genes,
            float(cox.cutoff_),
            breslow_baseline(total, outcome)
            if strata is None
            else stratum_baselines(total, outcome, strata),
            cohort.time_unit,
            cohort.transform,
            cohort.library_genes,
            training_range(standard, _shares(genes), scores),
            provenance(model, cohort, inputs or {}),
            clinical,
        )

    @property
    def table(self) -> pd.DataFrame:
        """`genes`, with the hazard ratio per standard deviation and the share of the weight."""
        return self.genes.assign(
            hazard_ratio_per_sd=np.exp(_effects(self.genes)), weight=self._weights
        )

    def save(self, path: FilePath) -> None:
        """Write the JSON file that `read_signature` and `netsurv predict` open."""
        from .signature_file import write_signature

        write_signature(self, path)

    def predict(
        self,
        expression: pd.DataFrame | pd.Series,
        scaling: Literal["training", "cohort"] | None = None,
        reference: pd.DataFrame | None = None,
        horizons: float | Sequence[float] | None = None,
        max_missing: float = MAX_MISSING,
        transform: str = "auto",
        clinical: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """By sample: `score`, `risk_group`, survival at each horizon, and `missing_weight`.

        Parameters
        ----------
        expression
            Samples x genes, or one patient as a Series by gene.
        scaling
            "training" takes the values as they are. "cohort" standardises each gene within
            `reference`, or else within `expression`. `None` is "cohort" given a reference and
            otherwise "training". `None` refuses values that look like another scale, and
            patients too few to tell; under a scaling that you name, a doubt is a warning.
        horizons
            Times in `time_unit`.
        max_missing
            A missing gene counts as average, up to this share of a patient's weight.
        transform
            As for `read_cohort`. By default raw values on the training platform are
            transformed as the training cohort's were.
        clinical
            By sample: the signature's covariates, and for horizons its strata.
        """
        times = self._checked_horizons(horizons)
        trained_on = self.transform, self.library_genes
        measured = measure(self.genes, trained_on, expression, scaling, reference, transform)
        standard, weights = measured.standard, self._weights
        missing = missing_weight(standard, weights, max_missing)
        scores = self._gene_scores(measured)
        from_genes, terms = scores, self._terms
        if self.clinical:
            scores = scores + self.clinical.scores(clinical, standard)
        spread = self.training_range.score_spread + _effects(terms).abs().sum()
        high = scores > self.cutoff + _TIE * spread
        if len(self.genes) and (scaling != "cohort" or reference is not None):
            basis = "training" if reference is None else "reference"
            # Covariates may rightly put everyone in one group, so only the genes are judged.
            sides = from_genes > 0 if len(terms) else high
            patients = NewPatients(standard, weights, from_genes, sides, self._expected_score)
            check_scale(patients, self.training_range, basis, vouched=scaling is not None)
        groups = np.where(high, "high", "low") if len(self.genes) + len(terms) else "unclassified"
        columns = {
            "score": scores.to_numpy(),
            "risk_group": groups,
            **self._details(measured, scores, clinical, times),
            "missing_weight": missing.to_numpy(),
        }
        return pd.DataFrame(columns, standard.index.rename("sample"))

    def formula(self, terms: int | None = None, separator: str = " ") -> str:
        """The score written out, with any covariates and all genes or the strongest `terms`."""
        shown = self.genes.iloc[:terms]
        parts = [
            f"{'−' if coef < 0 else '+'} {abs(coef):.4g} × "
            f"({gene} {'+' if centre < 0 else '−'} {rounded(abs(centre), spread)})"
            for gene, coef, centre, spread in (*self._terms.itertuples(), *shown.itertuples())
        ]
        if rest := len(self.genes) - len(shown):
            parts.append(f"+ {rest:,} more")
        return "score = " + (separator.join(parts).removeprefix("+ ") or "0")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The strongest genes' log hazard ratios per standard deviation."""
        from ..plots.genes import plot_genes

        return plot_genes(_effects(self.genes).to_frame("coef"), ax)

    def __repr__(self) -> str:
        return f"Signature({len(self.genes):,} genes, cut-off {self.cutoff:.4g})"

    def _repr_html_(self) -> str:
        if self.genes.empty and self._terms.empty:
            return paragraph_html("A signature with no genes: it tells no patients apart.")
        return (
            paragraph_html(self.formula(10))
            + paragraph_html(f"A score above {self.cutoff:.4g} is high risk.")
            + table_html(self.table.head(10).reset_index(), index=False)
        )

    @property
    def _terms(self) -> pd.DataFrame:
        """The covariates' terms, in the columns of `genes`."""
        return self.clinical.table if self.clinical else _NO_TERMS

    @property
    def _weights(self) -> pd.Series:
        return _shares(self.genes)

    @property
    def _expected_score(self) -> float:
        return 0.0

    def _gene_scores(self, measured: Measured) -> pd.Series:
        return (measured.standard * _effects(self.genes)).sum(axis=1).astype(float)

    def _details(
        self, measured: Measured, scores: pd.Series, clinical: pd.DataFrame | None, times: Array
    ) -> dict[str, Array]:
        """The columns of `predict` that depend on the kind of signature."""
        if isinstance(self.baseline, Baseline):
            survival = self.baseline.survival(scores.to_numpy(), times)
        else:
            survival = cast(ClinicalScore, self.clinical).survival(
                self.baseline, clinical, scores, times
            )
        return {f"survival_{t:.10g}_{self.time_unit}": survival[:, i] for i, t in enumerate(times)}

    def _checked_horizons(self, horizons: float | Sequence[float] | None) -> Array:
        try:
            times = np.array([] if horizons is None else horizons, float).ravel()
        except TypeError, ValueError:
            raise InputError(f"horizons is {horizons!r}: give numbers.") from None
        if len(times) and self.time_unit is None:
            raise InputError(
                "The signature's time unit is unknown, so a horizon has no meaning: build it "
                "again from a cohort with its time_unit."
            )
        curves = [self.baseline] if isinstance(self.baseline, Baseline) else self.baseline.values()
        last_time = max(curve.last_time for curve in curves)
        for time in times:
            if not 0 < time <= last_time:
                raise InputError(
                    f"The horizon {time:g} is outside the training follow-up: give a time in "
                    f"{self.time_unit} above 0 and up to {last_time:g}."
                )
        return times


def _effects(genes: pd.DataFrame) -> pd.Series:
    return genes["coef"] * genes["spread"]


def _shares(genes: pd.DataFrame) -> pd.Series:
    sizes = _effects(genes).abs()
    return sizes / sizes.sum()


def rounded(centre: float, spread: float) -> str:
    """To a thousandth of the spread or finer, whatever the unit."""
    decimals = max(0, 3 - int(np.floor(np.log10(spread))))
    return f"{centre:.{decimals}f}"
