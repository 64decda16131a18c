"""Permutation p-values for each set of genes, with the model refitted every time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...checks import number_below
from ...errors import InputError
from ...resampling import RandomState, map_blocks, progress_bar, resolve_seed, whole_number
from ...solvers.compiled import Array
from ...solvers.pairs.fit import FITTED, new_batch
from ...solvers.pairs.scan import Fits, count_exceedances
from .search import Search

MOST_PERMUTATIONS = 100_000
NEVER_STOPPED = 20


class Plan(NamedTuple):
    permutations: int
    threshold: float
    stop_early: bool
    seed: int
    n_jobs: int | None
    progress: bool | None

    def attrs(self) -> dict[str, float]:
        return {"permutations": self.permutations, "threshold": self.threshold}


class Tests(NamedTuple):
    p: Array  # sets x genes
    p_logrank: Array
    kept: Array
    permutations: Array
    rough: Array

    def set_columns(self) -> dict[str, Array]:
        return {name: values for name, values in self._asdict().items() if name != "p"}


def checked_plan(
    permutations: int,
    threshold: float,
    stop_early: bool,
    random_state: RandomState,
    n_jobs: int | None,
    progress: bool | None,
) -> Plan:
    permutations = whole_number("permutations", permutations, 1, MOST_PERMUTATIONS)
    threshold = number_below("threshold", threshold, 1, positive=True)
    if threshold < 1 / (permutations + 1):
        raise InputError(
            f"With {permutations:,} permutations no p-value can reach the threshold {threshold:g}: "
            f"use at least {np.ceil(1 / threshold):,.0f}, or a larger threshold."
        )
    return Plan(permutations, threshold, stop_early, resolve_seed(random_state), n_jobs, progress)


def permutation_tests(
    search: Search, sets: Array, fits: Fits, strength: Array, orders: Array, plan: Plan
) -> Tests:
    """A set without a fit is not permuted, and its p-values are 1.

    The strongest sets are those that a reader sees, so they are never stopped early.
    """
    total = plan.permutations
    passing = np.arange(1, total + 2) / (total + 1) <= plan.threshold
    fitted = np.flatnonzero(fits.status == FITTED)
    size = sets.shape[1]
    fields = [("genes", np.intp, (size,)), ("observed", float, (size + 1,)), ("allowed", int, ())]
    jobs = np.empty(len(fitted), fields)
    jobs["allowed"] = passing.sum() - 1 if plan.stop_early else total
    jobs["allowed"][np.argsort(-strength[fitted], kind="stable")[:NEVER_STOPPED]] = total
    jobs["genes"] = sets[fitted]
    jobs["observed"] = np.column_stack([np.abs(fits.z), fits.z_logrank])[fitted]
    work = partial(_count, search, orders[1 : total + 1])
    with progress_bar(len(jobs), "Permuting", plan.progress) as bar:
        rows = map_blocks(work, jobs, plan.n_jobs, threads=True, bar=bar)
    counts = np.zeros((len(sets), size + 2), np.int64)
    counts[fitted] = np.reshape(rows, (-1, size + 2))
    tried = counts[:, -1]
    p = (counts[:, :-1] + 1) / (tried[:, None] + 1)
    rough = (tried > 0) & (tried < total)
    return Tests(p[:, :-1], p[:, -1], (p <= plan.threshold).all(axis=1), tried, rough)


def _count(search: Search, orders: Array, jobs: Array) -> list[Array]:
    """For each set, its counts and then the number of permutations tried."""
    sets, observed = jobs["genes"].copy(), jobs["observed"].copy()
    batch = new_batch(orders.shape[1], sets.shape[1])
    rows = np.zeros((len(sets), sets.shape[1] + 2), np.int64)
    for genes, own, allowed, row in zip(sets, observed, jobs["allowed"], rows, strict=True):
        row[-1] = count_exceedances(
            search.values, genes, own, orders, search.risks, allowed, batch, row
        )
    return list(rows)
