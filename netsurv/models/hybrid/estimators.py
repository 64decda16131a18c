"""The paper's two recipes: filter the genes, rank them by ReliefF, and score the best."""

import numpy as np
import pandas as pd

from ...checks import number
from ...data.training import GeneMatrix, Outcome
from ...discovery.filters import relieff, sam, t_test
from ...resampling import RandomState, resolve_seed, whole_number
from ...solvers.compiled import Array
from .classes import classified, require_classes
from .forward import MAX_GENES, PATIENCE, ForwardSelection, forward_selection
from .scores import BayesScore, Choice, CoxScore, Genes


class HybridSignature(BayesScore):
    """Welch's t-test and SAM, then ReliefF, forward selection and naive Bayes (Wan 2010).

    `BayesScore` describes the score and the other attributes.

    Parameters
    ----------
    horizon
        In the training cohort's time unit: an event by then is high risk.
    genes
        A fixed list, in place of all selection.
    p_value, fdr, permutations
        A gene needs a t-test below `p_value`, and SAM's call at `fdr`; `fdr=None` omits SAM.
    neighbours
        ReliefF's.
    folds, patience, max_genes
        As for `forward_selection`.

    Attributes
    ----------
    ranking_, selection_
        The ReliefF weights of the filtered genes, best first, and the `ForwardSelection`.
        Both are `None` for a fixed list.
    """

    ranking_: pd.Series | None
    selection_: ForwardSelection | None

    def __init__(
        self,
        horizon: float,
        genes: Genes = None,
        *,
        p_value: float = 0.01,
        fdr: float | None = 0.25,
        permutations: int = 100,
        neighbours: int = 10,
        folds: int = 10,
        patience: int = PATIENCE,
        max_genes: int = MAX_GENES,
        random_state: RandomState = 0,
    ) -> None:
        self.horizon = horizon
        self.genes = genes
        self.p_value = p_value
        self.fdr = fdr
        self.permutations = permutations
        self.neighbours = neighbours
        self.folds = folds
        self.patience = patience
        self.max_genes = max_genes
        self.random_state = random_state

    def _choose(self, expression: pd.DataFrame, high: Array, listed: Choice) -> Choice:
        if self.genes is not None:
            self.ranking_ = self.selection_ = None
            return listed
        seed, varying = resolve_seed(self.random_state), _varying(expression)
        passed = _below(self.p_value, varying, high, pooled=False)
        stages = listed.stages | {"t-test": len(passed)}
        if self.fdr is not None and not varying.empty:
            called = sam(varying, high, self.fdr, self.permutations, random_state=seed).genes
            passed = passed[passed.isin(called)]
            stages |= {"SAM": len(called), "t-test and SAM": len(passed)}
        self.ranking_ = ranking = _ranked(varying[passed], high, self.neighbours)
        self.selection_ = selection = forward_selection(
            expression[ranking.index], high, self.folds, self.patience, self.max_genes, seed
        )
        return Choice(selection.genes, stages)


class ReliefCox(CoxScore):
    """The pooled t-test, then ReliefF, and a Cox score of the first `n_genes` (Wan 2010).

    The classes at `horizon` choose the genes, and all patients fit the Cox model. `CoxScore`
    and `HybridSignature` describe the other parameters and the attributes.
    """

    ranking_: pd.Series | None

    def __init__(
        self,
        horizon: float,
        genes: Genes = None,
        *,
        n_genes: int = 15,
        p_value: float = 0.01,
        neighbours: int = 10,
        quantile: float = 0.5,
        ties: str = "efron",
    ) -> None:
        self.horizon = horizon
        self.genes = genes
        self.n_genes = n_genes
        self.p_value = p_value
        self.neighbours = neighbours
        self.quantile = quantile
        self.ties = ties

    def check_outcome(self, outcome: Outcome) -> None:
        """Refuse a horizon that makes no sense for a cohort."""
        if self.genes is None:
            require_classes(outcome, self.horizon)

    def _choose(self, matrix: GeneMatrix, outcome: Outcome, listed: Choice) -> Choice:
        if self.genes is not None:
            self.ranking_ = None
            return listed
        count = whole_number("n_genes", self.n_genes, 1)
        expression, high = classified(matrix, outcome, self.horizon)
        varying = _varying(expression)
        passed = _below(self.p_value, varying, high, pooled=True)
        self.ranking_ = ranking = _ranked(varying[passed], high, self.neighbours)
        return Choice(list(ranking.index[:count]), listed.stages | {"t-test": len(passed)})


def _varying(expression: pd.DataFrame) -> pd.DataFrame:
    """Without the constant genes, and with a gene's mean for each of its gaps."""
    values = expression.to_numpy()
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    values = values[:, varies]
    if (gaps := np.isnan(values)).any():
        values = np.where(gaps, np.nanmean(values, axis=0), values)
    return pd.DataFrame(values, columns=expression.columns[varies])


def _below(p_value: float, expression: pd.DataFrame, high: Array, pooled: bool) -> pd.Index:
    limit = number("p_value", p_value, 0, 1)
    if expression.empty:
        return expression.columns
    p = t_test(expression, high, pooled=pooled)["p"]
    return pd.Index(p.index[p < limit])


def _ranked(expression: pd.DataFrame, high: Array, neighbours: int) -> pd.Series:
    neighbours = whole_number("neighbours", neighbours, 1)
    if expression.empty:
        return pd.Series(index=expression.columns, dtype=float)
    weights: pd.Series = relieff(expression, high, neighbours)
    return weights.sort_index().sort_values(ascending=False, kind="stable")
