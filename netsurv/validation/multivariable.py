"""Hazard ratios of a score beside clinical covariates, with a proportional-hazards check."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceWarning
from lifelines.statistics import proportional_hazard_test

from ..data.clinical_columns import MISSING, Names
from ..data.cohort import Cohort
from ..data.covariate_coding import CovariateCoding, Term
from ..data.covariates import Covariates, stratum_codes
from ..data.training import Outcome
from ..errors import ConvergenceError, examples
from ..markup import paragraph_html, table_html, table_text
from ..solvers.compiled import Array
from ..verdict import LEVEL
from .accuracy import outcome_of
from .estimable import COLLINEAR, FITTED, estimable_terms
from .scores.patients import NOT_INDEPENDENT, scored_patients

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCORE = "score, per SD"
_EVENTS_PER_TERM = 10
_FIGURES = ["hazard_ratio", "lower", "upper", "p_value", "p_proportional"]


@dataclass(frozen=True, eq=False, repr=False)
class MultivariableCox:
    """The result of `multivariable_cox`.

    `table` has a row for each term, the score first: `hazard_ratio` with its 95% interval from
    `lower` to `upper`, the two-sided Wald `p_value` (NaN if `descriptive`), `p_proportional`
    (small when the ratio changes over time) and `status`. `notes` say how terms were made.
    """

    table: pd.DataFrame
    descriptive: bool
    events: int
    notes: tuple[str, ...]

    @property
    def not_proportional(self) -> list[str]:
        """The terms whose hazard ratio changes over time, allowing for the number checked."""
        p_values = self.table["p_proportional"].dropna()
        return list(p_values.index[p_values * len(p_values) <= LEVEL])

    @property
    def cautions(self) -> list[str]:
        """What a reader of the table must be told."""
        cautions = [NOT_INDEPENDENT] if self.descriptive else []
        if changing := self.not_proportional:
            cautions.append(
                f"Hazards are not proportional for {examples(changing, 10)}: such a ratio is an "
                "average over follow-up. A categorical covariate can go in strata instead."
            )
        if self.events < _EVENTS_PER_TERM * len(self.table):
            cautions.append(
                f"With {self.events:,} events for {len(self.table)} terms, fewer than "
                f"{_EVENTS_PER_TERM} for each, the ratios are unstable."
            )
        return cautions

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The forest plot."""
        from ..plots.accuracy import plot_forest

        ax = plot_forest(self.table, ax)
        kind = ", descriptive" if self.descriptive else ""
        ax.set_xlabel(f"Hazard ratio (95% interval{kind})")
        return ax

    def __repr__(self) -> str:
        return table_text(self.table, *self.notes, *self.cautions)

    def _repr_html_(self) -> str:
        return table_html(self.table) + "".join(map(paragraph_html, (*self.notes, *self.cautions)))


def multivariable_cox(
    score: pd.Series | pd.DataFrame,
    cohort: Cohort,
    covariates: Names = None,
    strata: Names = None,
    *,
    independent: bool = False,
) -> MultivariableCox:
    """Fit one Cox model to a score and the named clinical columns, with Efron's ties.

    `score` is a Series by sample, or a result's `patients` table. If that has folds, patients
    are compared only within them. `independent=True` states that the score owes nothing to this
    cohort's outcomes, as in external validation; only then are there p-values.
    """
    patients = scored_patients(score, cohort, independent)
    values = patients["score"].to_numpy()
    fold = pd.factorize(patients["fold"], use_na_sentinel=False)[0] if "fold" in patients else None
    outcome = outcome_of(cohort.survival)
    clinical = Covariates.read(cohort.clinical, covariates, strata, outcome)
    coding = CovariateCoding.of(clinical)
    terms = coding.apply(cohort.clinical)
    terms.insert(0, SCORE, values / (values.std(ddof=1) or 1.0), allow_duplicates=True)
    table = _hazard_ratios(terms, outcome, strata_within_folds(cohort, strata, fold))
    for name in _left_out(coding, clinical):
        table.loc[name, "status"] = COLLINEAR
    if not independent:
        table["p_value"] = np.nan
    return MultivariableCox(table, not independent, int(outcome.event.sum()), coding.notes)


def strata_within_folds(cohort: Cohort, strata: Names, fold: Array | None = None) -> Array:
    """A code that is equal for the patients of one stratum and one fold."""
    codes = stratum_codes(cohort.clinical, strata)
    return codes if fold is None else codes * (fold.max() + 1) + fold


def _left_out(coding: CovariateCoding, clinical: Covariates) -> list[str]:
    """The terms that the coding found redundant."""
    names = []
    for column, levels in coding.levels.items():
        gaps = levels is None and np.isnan(clinical.columns[column]).any()
        offered = levels[1:] if levels else (None, MISSING) if gaps else (None,)
        names += [Term(column, level, 0.0, 0.0).name for level in offered or (None,)]
    return [name for name in names if name not in coding.names]


def _hazard_ratios(terms: pd.DataFrame, outcome: Outcome, groups: Array) -> pd.DataFrame:
    values = terms.to_numpy(float)
    scale = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
    standardised = (values - values.mean(axis=0)) / scale
    status, columns, groups = estimable_terms(standardised, outcome, groups)
    figures = np.full((len(scale), len(_FIGURES)), np.nan)
    if (status == FITTED).any():
        figures[columns] = _fit(standardised[:, columns], outcome, groups)
        figures[status != FITTED] = np.nan
        with np.errstate(over="ignore"):  # a whole unit may be far beyond a term's range
            figures[:, :3] = np.exp(figures[:, :3] / scale[:, None])
    return pd.DataFrame(figures, terms.columns.rename("term"), _FIGURES).assign(status=status)


def _fit(terms: Array, outcome: Outcome, groups: Array) -> Array:
    """A row of `_FIGURES` for each term, with the ratios as logarithms."""
    data = pd.DataFrame(terms).add_prefix("term").assign(**outcome._asdict(), group=groups)
    data = data[np.bincount(groups)[groups] > 1]
    with warnings.catch_warnings():
        # Its guesses at separation are settled already; a failure to converge is not.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("error", "Newton-Raphson failed", ConvergenceWarning)
        try:
            fit = CoxPHFitter().fit(data, "time", "event", strata="group")
        except ConvergenceWarning:
            raise ConvergenceError(
                "The Cox model did not converge: name fewer covariates."
            ) from None
    # The default, ranks, restarts in each stratum and depends on the order of tied times.
    with np.errstate(invalid="ignore", divide="ignore"):
        check = proportional_hazard_test(fit, data, time_transform="km")
    wald = fit.summary[["coef", "coef lower 95%", "coef upper 95%", "p"]]
    return np.column_stack([wald, check.p_value])
