"""Which genes stand out, without being told how many."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..solvers.compiled import Array
from .normal_scores import NormalScores
from .views import View

_ROUNDS = 4
_NOISE_RATIOS = np.geomspace(0.5, 100, 17)  # to the kernel's mean eigenvalue
_VIEW_HURDLE = 2.0  # in log marginal likelihood, over the genes themselves


class GeneStatistics(NamedTuple):
    view: str | None
    z: Array
    q: Array


def gene_statistics(
    by_gene: Array, views: Mapping[str, View], scores: NormalScores, level: float
) -> GeneStatistics:
    """Each gene's z and Benjamini-Hochberg q, in the view of highest marginal likelihood.

    The genes with `q <= level` then get half of the prior variance, which takes their effects out
    of the noise that hides the others, and the statistics are taken again.
    """
    view, features = None, scores.beyond_known(by_gene)
    best = _Ridge(features, scores)
    hurdle = best.evidence + _VIEW_HURDLE
    for name in views:
        rows = scores.beyond_known(views[name].features(by_gene)[0])
        if (ridge := _Ridge(rows, scores)).evidence > hurdle:
            view, features, best, hurdle = name, rows, ridge, ridge.evidence
    z, q = best.z(), np.ones(len(by_gene))
    passed, tested = np.zeros(len(z), bool), z != 0
    for rounds_left in reversed(range(_ROUNDS if tested.any() else 0)):
        q[tested] = stats.false_discovery_control(2 * stats.norm.sf(abs(z[tested])))
        if not rounds_left or np.array_equal(q <= level, passed):
            break
        passed = q <= level
        prior_spread = np.sqrt(1 + passed / (passed[tested].mean() or 1.0))
        z = _Ridge(features * prior_spread[:, None], scores).z()
    return GeneStatistics(view, z, q)


class _Ridge:
    """The normal scores on some features, at the penalty of highest marginal likelihood."""

    def __init__(self, features: Array, scores: NormalScores) -> None:
        self.scores, self.evidence = scores, -np.inf
        risk, freedom = scores.risk, scores.freedom
        self.usable = (np.einsum("ij,ij->i", features, features) > 1e-9) & (risk.std() >= 1e-9)
        if not self.usable.any():
            return
        self.features = features = features if self.usable.all() else features[self.usable]
        self.tall = tall = features.shape[1] > len(features)
        values, vectors = np.linalg.eigh(features @ features.T if tall else features.T @ features)
        real = values > 1e-10 * values[-1]
        values, vectors = values[real], vectors[:, real]
        self.along = features @ risk @ vectors / np.sqrt(values) if tall else risk @ vectors
        ratios = 1 + values * freedom / values.sum() / _NOISE_RATIOS[:, None]
        left = risk @ risk - (self.along**2 * (1 - 1 / ratios)).sum(axis=1)
        evidence = -0.5 * (np.log(ratios).sum(axis=1) + freedom * np.log(left))
        self.evidence = evidence.max()
        self.shrunk = vectors * (np.sqrt(values) if tall else 1) / ratios[evidence.argmax()]

    def z(self) -> Array:
        """Each coefficient over its null spread."""
        z, risk = np.zeros(len(self.usable)), self.scores.risk
        if self.usable.any():
            loadings = self.shrunk if self.tall else self.features @ self.shrunk
            raw = loadings @ self.along / np.linalg.norm(loadings, axis=1)
            # Most of many genes are null, so their spread is what the fit has left of the noise.
            typical = np.median(abs(raw)) / stats.norm.ppf(0.75) * (1 + 3 / np.sqrt(len(raw)))
            noise = min(np.sqrt(risk @ risk / self.scores.freedom), typical or np.inf)
            z[self.usable] = raw / noise
        return z
