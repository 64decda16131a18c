"""Survival as one number a patient, for the steps of AutoCox that are linear."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..solvers.compiled import Array
from ..solvers.likelihood import Survival


def survival_before(time: Array, event: Array) -> tuple[Array, Array]:
    """The Kaplan-Meier estimate just before and just after each patient's time.

    One more patient is always at risk, so that it never reaches zero.
    """
    _, place, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1] + 1
    curve = np.append(1.0, np.cumprod(1 - np.bincount(place, event) / at_risk))
    return curve[place], curve[place + 1]


@dataclass(frozen=True)
class NormalScores:
    """`risk` is each patient's expected normal quantile of dying early, less what is `known`."""

    risk: Array
    known: Array  # orthonormal rows that span the strata and covariates

    @classmethod
    def of(cls, survival: Survival) -> NormalScores:
        n = len(survival.time)
        stratum = survival.stratum if len(survival.stratum) else np.zeros(n, int)
        members = stratum == np.unique(stratum)[:, None]
        risk = np.empty(n)
        for own in members:
            before, after = survival_before(survival.time[own], survival.event[own])
            censored = -np.exp(-0.5 * ndtri(after) ** 2) / np.sqrt(2 * np.pi) / after
            risk[own] = np.where(survival.event[own], ndtri((before + after) / 2), censored)
        columns = np.vstack([members, survival.covariates.terms.reshape(-1, n)])
        _, sizes, rows = np.linalg.svd(columns, full_matrices=False)
        known = rows[sizes > 1e-9 * sizes[0]]
        return cls(risk - known @ risk @ known, known)

    @property
    def freedom(self) -> int:
        return len(self.risk) - len(self.known)

    def beyond_known(self, rows: Array) -> Array:
        return rows - rows @ self.known.T @ self.known
