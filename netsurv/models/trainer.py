"""Fitting a Cox model on a fixed training set, for one outcome after another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..data.covariate_coding import CovariateCoding
from ..data.covariates import Covariates
from ..data.training import GeneMatrix, Outcome
from ..solvers.compiled import Array
from ..solvers.covariates import adjusted_for
from ..solvers.design import Design, linear_scores
from ..solvers.likelihood import Survival
from .cutoff import choose_cutoff


class Learner(Protocol):
    def learn(self, survival: Survival, training: Array) -> Any:
        """Something with `coef` and `covariate_coef`, both per standard deviation.

        `training` marks the patients of each tuning set.
        """


class ClinicalPart(NamedTuple):
    """The covariates of a fitted model."""

    coding: CovariateCoding
    coef: Array  # per unit of each term
    restrained: Array  # the terms without a finite estimate, which a prior holds


class Trained(NamedTuple):
    """A fitted model, with scores for every patient of the trainer's matrix."""

    standardised_coef: Array
    coef: Array
    scores: Array
    cutoff: float
    clinical: ClinicalPart
    learned: Any  # as the learner gave it

    @property
    def strongest(self) -> Array:
        """The columns of the genes in use, by falling size of standardised coefficient."""
        sizes = np.abs(self.standardised_coef)
        return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]


@dataclass(frozen=True)
class Trainer:
    """All that a fit needs and that does not depend on outcomes, so permutations share it."""

    matrix: GeneMatrix
    patients: Array  # the training rows of the matrix
    design: Design
    learner: Learner
    inner_training: Array  # inner folds x training patients; no rows if nothing is tuned
    ties: str
    cut: Callable[[Array, Outcome, Array], float] = choose_cutoff

    def train(self, outcome: Outcome, covariates: Covariates | None = None) -> Trained:
        """Tune, fit and choose the cut-off, given the training patients' outcomes alone.

        `covariates` has a row for every patient of the matrix, and only scores read the others'.
        """
        everyone = covariates or Covariates.none(len(self.matrix.samples))
        own = everyone.take(self.patients)
        coding = CovariateCoding.of(own)
        survival = outcome.ordered(self.ties, own.stratum)
        survival, _ = adjusted_for(coding.standardised(own), survival, self.inner_training)
        learned = self.learner.learn(survival, self.inner_training)
        standardised = learned.coef * (self.design.variance > 0)
        coef = standardised * self.design.inverse_scale
        scores = linear_scores(self.matrix.values, self.design.centre, coef)
        clinical = ClinicalPart(
            coding, learned.covariate_coef / coding.spread, survival.covariates.prior[0] > 0
        )
        scores += coding.scores(everyone, clinical.coef)
        cutoff = self.cut(scores[self.patients], outcome, survival.stratum)
        return Trained(standardised, coef, scores, cutoff, clinical, learned)
