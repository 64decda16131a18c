"""Would any genes do as well? The signature against random gene sets of the same size."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...models.fastcox import FastCox
from ...models.fitted import fitted_attribute
from ...resampling import RandomState, Stream, generator, whole_number
from ...solvers.compiled import Array
from ...solvers.ranks import concordance
from ...verdict import LEVEL, can_reach_level, format_p
from ..accuracy import comparable_groups, outcome_of
from ..folds import fitter_for
from ..procedure import cross_validated_km
from ..result import CrossValidatedKM
from .common import (
    MAX_DRAWS,
    NO_PAIRS,
    Control,
    median_and_range,
    rank_among,
    run_each,
    selected_genes,
    varying_genes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The refit's ridge penalty is a prior that gives the log hazard this variance at any set size.
_PRIOR_VARIANCE = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class RandomGeneControl(Control):
    """The result of `random_gene_control`.

    `concordance` is that of the refitted signatures, and `random` that of each random set.
    `sizes` counts each fold's signature genes.
    """

    concordance: float
    random: pd.Series
    sizes: pd.Series

    @property
    def p_value(self) -> float:
        """The signature's rank in concordance among the random sets, as a share."""
        return rank_among(self.concordance, self.random)

    @property
    def beats_random(self) -> bool:
        return self.concordance > 0.5 and self.p_value <= LEVEL

    @property
    def table(self) -> pd.DataFrame:
        spread = {f"random, {name}": value for name, value in median_and_range(self.random).items()}
        column = pd.Series({"signature": self.concordance} | spread, name="concordance")
        return column.rename_axis("genes").to_frame()

    def verdict(self) -> str:
        if not self.sizes.any():
            return "There is no signature to compare: the model's gene list is empty in every fold."
        if np.isnan(self.concordance):
            return f"No verdict on the signature, as {NO_PAIRS}."
        figures = (
            f"concordance is {self.concordance:.3f}, against a median of "
            f"{self.random.median():.3f} in {len(self.random):,} random sets"
        )
        if not can_reach_level(len(self.random)):
            return f"No verdict on the signature, as the random sets are too few: {figures}."
        claim = "The" if self.beats_random else "There is no clear evidence that the"
        text = f"{claim} signature beats random genes: {figures} (p = {format_p(self.p_value)})."
        if empty := (self.sizes == 0).sum():
            text += (
                f" The gene list is empty in {empty} of {len(self.sizes)} folds, whose patients "
                "tie; that draws every concordance towards 0.5."
            )
        return text

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The random sets' concordances, with the signature's."""
        from ...plots.controls import plot_against_controls

        marks = {"Signature": self.concordance}
        return plot_against_controls(self.random, "Random gene sets", marks, ax)


def random_gene_control(
    model: Any,
    cohort: Cohort,
    sets: int = 199,
    folds: int = 5,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> RandomGeneControl:
    """Compare the genes that a model selects in each training fold with as many random genes.

    Both get the same ridge refit on the training patients, with the model's covariates and strata,
    and are scored on the held-out ones. A random set renames the signatures' genes, so it also
    overlaps between folds as they do.
    """
    sets = whole_number("sets", sets, 1, MAX_DRAWS)
    result = cross_validated_km(model, cohort, folds, 0, random_state, 1, progress)
    signatures = [selected_genes(fitted, cohort.expression.columns) for fitted in result.models]
    used = pd.Index(sorted({gene for signature in signatures for gene in signature}))
    pool = varying_genes(cohort.expression).union(used)
    draws = generator(result.seed, Stream.RANDOM_GENES)
    names = [used, *(pool[draws.choice(len(pool), len(used), False)] for _ in range(sets))]
    members = [used.get_indexer(signature) for signature in signatures]
    work = _Refits(cohort, result, members).concordance
    own, *random = run_each(work, names, "Random gene sets", True, n_jobs, progress)
    return RandomGeneControl(
        own,
        pd.Series(random, pd.RangeIndex(1, sets + 1, name="set"), name="concordance"),
        pd.Series(map(len, signatures), result.folds.index, name="genes"),
    )


@dataclass(frozen=True)
class _Refits:
    """Ridge fits on the folds of `result`, each with the genes at its `members` of a set."""

    cohort: Cohort
    result: CrossValidatedKM
    members: list[Array]

    def concordance(self, genes: pd.Index) -> float:
        outcome, fold_of = outcome_of(self.cohort.survival), self.result.patients["fold"].to_numpy()
        scores = np.zeros(len(fold_of))
        for fold, places in enumerate(self.members, 1):
            if not len(places):
                continue
            model = self.result.models[fold - 1]
            held_out, training = fold_of == fold, np.flatnonzero(fold_of != fold)
            ridge = FastCox(
                alpha=0,
                lam=len(places) / (len(training) * _PRIOR_VARIANCE),
                covariates=fitted_attribute(model, "covariates"),
                strata=fitted_attribute(model, "strata"),
            )
            fitter = fitter_for(ridge, self.cohort.expression[genes[places]], training)
            fit = fitter(
                outcome.take(training), keep_model=False, covariates=self.result.covariates
            )
            scores[held_out] = fit.scores[held_out]
        return concordance(*outcome, scores, comparable_groups(self.result.patients))
