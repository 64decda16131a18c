"""Risk scores on a given list of genes. A subclass that selects genes overrides `_choose`."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ...checks import number_below
from ...data.patients.samples import as_names, match_names
from ...data.training import GeneMatrix, Outcome, named_values, refuse_infinite, training_data
from ...errors import ConvergenceError, InputError, examples
from ...solvers.compiled import Array
from ...solvers.design import Design
from ...solvers.likelihood import Survival
from ...solvers.ranks import concordance
from ..base import CoxModel
from ..class_densities import fit_densities, ordered_posterior
from ..cutoff import quantile_cutoff
from ..path import cox_path
from ..trainer import Trained, Trainer
from .classes import classified, require_classes

type Genes = Sequence[Any] | pd.Index | None
# Of a log hazard ratio per standard deviation: it matters only where no finite estimate exists.
_PRIOR_VARIANCE = 10.0


class Choice(NamedTuple):
    genes: list[Any]
    stages: dict[str, int]  # the genes left after each


class BayesScore(BaseEstimator):
    """The naive Bayes probability of an event by `horizon`, from `genes` or else from all.

    `horizon` is in the training cohort's time unit. Patients censored before it are left out of
    training, but scored. Without a usable gene, every score is 0.5.

    Attributes
    ----------
    genes_, missing_genes_
        The genes in use, and the listed ones that the cohort lacks.
    stages_
        Series: the number of genes left after each stage.
    cutoff_
        0.5; scores above it are high risk.
    densities_
        The classifier's parameters, for low and then high risk.
    """

    def __init__(self, horizon: float, genes: Genes = None) -> None:
        self.horizon = horizon
        self.genes = genes

    def check_outcome(self, outcome: Outcome) -> None:
        """Refuse a horizon that makes no sense for a cohort."""
        require_classes(outcome, self.horizon)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to expression (samples x genes) and survival (DataFrame or scikit-survival array)."""
        matrix, outcome = training_data(X, y)
        refuse_infinite(matrix.genes[np.isinf(matrix.values).any(axis=0)])
        expression, high = classified(matrix, outcome, self.horizon)
        listed, self.missing_genes_ = measured(self.genes, matrix.genes)
        genes, stages = self._choose(expression, high, listed)
        chosen = expression[genes]
        in_both = chosen[high].notna().any() & chosen[~high].notna().any()
        chosen = chosen.loc[:, in_both & (chosen.max() > chosen.min())]
        self.genes_ = list(chosen.columns)
        self.densities_ = fit_densities(chosen.to_numpy(float), high.astype(int), 2)
        if not self.genes_:
            self.densities_ = self.densities_._replace(prior=np.full(2, 0.5))
        self.centre_ = pd.DataFrame(matrix.values, columns=matrix.genes)[self.genes_].mean()
        self.stages_ = _stage_counts(stages, self.genes_)
        self.cutoff_, self.n_features_in_ = 0.5, len(matrix.genes)
        self._fitted_genes = matrix.genes
        return self

    def _choose(self, expression: pd.DataFrame, high: Array, listed: Choice) -> Choice:
        return listed

    def log_odds(self, X: Any) -> Any:
        """Of high risk. Genes are matched by name, and a missing value adds nothing."""
        check_is_fitted(self, "densities_")
        odds = self.densities_.log_odds(named_values(X, self.genes_, self._fitted_genes))
        return _by_sample(odds, X, "log_odds")

    def predict(self, X: Any) -> Any:
        """The posterior of high risk, in the order of `log_odds` even next to 0 and 1."""
        return _by_sample(ordered_posterior(np.asarray(self.log_odds(X))), X, "score")

    def score(self, X: Any, y: Any) -> float:
        """Harrell's concordance."""
        return concordance(*training_data(X, y)[1], np.array(self.log_odds(X)))

    def with_fixed_genes(self) -> BayesScore:
        """An unfitted model of `genes_`. On the patients who chose them, it is optimistic."""
        check_is_fitted(self, "densities_")
        return BayesScore(self.horizon, list(self.genes_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class CoxScore(CoxModel):
    """The Cox model of a few `genes`, cut at a `quantile` of the training scores.

    `CoxModel` describes `ties` and the attributes, and `BayesScore` describes `stages_` and
    `missing_genes_`. A weak prior keeps the coefficients finite.
    """

    def __init__(self, genes: Genes = None, *, quantile: float = 0.5, ties: str = "efron") -> None:
        self.genes = genes
        self.quantile = quantile
        self.ties = ties

    def fit(self, X: Any, y: Any, clinical: Any = None) -> Self:
        """Fit to expression (samples x genes) and survival (DataFrame or scikit-survival array)."""
        quantile = number_below("quantile", self.quantile, 1, positive=True)
        matrix, outcome = training_data(X, y)
        trainer = self.trainer(matrix, np.arange(len(matrix.samples)))
        listed, self.missing_genes_ = measured(self.genes, matrix.genes)
        genes, stages = self._choose(matrix, outcome, listed)
        learner = _SmallCox(matrix, matrix.genes.get_indexer(pd.Index(genes)), trainer.design)
        trainer = replace(trainer, learner=learner, cut=partial(quantile_cutoff, quantile))
        self.adopt(trainer, trainer.train(outcome))
        self.stages_ = _stage_counts(stages, self.genes_)
        return self

    def _choose(self, matrix: GeneMatrix, outcome: Outcome, listed: Choice) -> Choice:
        return listed

    def with_fixed_genes(self) -> CoxScore:
        """An unfitted model of `genes_`. On the patients who chose them, it is optimistic."""
        check_is_fitted(self, "coef_")
        return CoxScore(list(self.genes_), quantile=self.quantile, ties=self.ties)

    def _needs_folds(self) -> bool:
        return False

    def _learner(self, design: Design, genes: pd.Index, n: int) -> Any:
        return None  # `fit` supplies it, once the genes are chosen

    def _describe(self, trainer: Trainer, trained: Trained) -> None:
        self.genes_ = list(trainer.matrix.genes[trained.strongest])


class _Coefficients(NamedTuple):
    coef: Array
    covariate_coef: Array


@dataclass(frozen=True)
class _SmallCox:
    matrix: GeneMatrix
    columns: Array
    design: Design

    def learn(self, survival: Survival, training: Array) -> _Coefficients:
        coef = np.zeros(len(self.matrix.genes))
        columns = self.columns[self.design.inverse_scale[self.columns] > 0]
        if len(columns):
            path = cox_path(
                self.matrix.values[:, columns],
                Outcome(survival.time, survival.event).structured(),
                alpha=0,
                lambdas=1 / (_PRIOR_VARIANCE * len(survival.time)),
                ties="efron" if survival.efron else "breslow",
            )
            coef[columns] = path.coef.to_numpy()[:, 0] / self.design.inverse_scale[columns]
            if np.isnan(coef).any():
                raise ConvergenceError(
                    f"The Cox model of {len(columns):,} genes failed: use fewer."
                )
        return _Coefficients(coef, np.empty(0))


def measured(genes: Genes, columns: pd.Index) -> tuple[Choice, list[str]]:
    """The columns that a list names, or all without a list; and the names that are not there."""
    if genes is None:
        return Choice(list(columns), {"measured": len(columns)}), []
    if np.ndim(genes) != 1:
        raise InputError(f"genes must be a list of names, not {repr(genes)[:60]}.")
    wanted, names = as_names(pd.Index(genes)).unique(), as_names(columns)
    found = match_names(wanted, names)
    absent = [gene for gene in wanted if gene not in found]
    if absent and not found:
        raise InputError(
            f"None of the listed genes ({examples(wanted)}) is in the expression table "
            f"({examples(names)}): use the same kind of gene names."
        )
    if absent:
        warnings.warn(
            f"{len(absent)} of the {len(wanted)} listed genes are not measured and are left out: "
            f"{examples(absent)}.",
            stacklevel=3,
        )
    places = names.get_indexer(pd.Index([found[gene] for gene in wanted if gene in found]))
    present = list(columns[places].unique())
    return Choice(present, {"listed": len(wanted), "measured": len(present)}), absent


def _stage_counts(stages: dict[str, int], genes: list[Any]) -> pd.Series:
    return pd.Series(stages | {"signature": len(genes)}, name="genes").rename_axis("stage")


def _by_sample(values: Array, X: Any, name: str) -> Any:
    return pd.Series(values, X.index, name=name) if isinstance(X, pd.DataFrame) else values
