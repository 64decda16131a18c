"""Stability selection (Meinshausen and Buhlmann 2010) on complementary halves of the patients.

Shah and Samworth (2013) show that with such pairs the bound holds for any number of them.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...checks import number
from ...data.cohort import Cohort
from ...data.covariates import Covariates
from ...errors import InputError, examples
from ...models.fitted import fitted_attribute
from ...resampling import RandomState, Stream, generator, name_order, resolve_seed, whole_number
from ...solvers.compiled import Array
from ..accuracy import outcome_of
from ..folds import check_outcome, covariates_for, fitter_for, seeded, shares_work
from ..plan import require_events
from .common import MAX_DRAWS, Control, run_each, selected_genes, varying_genes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class StabilitySelection(Control):
    """The result of `stability_selection`.

    `frequency` is the share of the `halves` in which each gene was among the model's strongest
    `genes_per_half`, highest first. `candidates` counts the genes that it could choose from.
    """

    frequency: pd.Series
    threshold: float
    halves: int
    genes_per_half: int
    candidates: int

    @property
    def genes(self) -> list[str]:
        """The stable genes: those whose frequency reaches the threshold."""
        return list(self.frequency.index[self.frequency >= self.threshold])

    @property
    def bound(self) -> float:
        """On the expected number of stable genes that are noise, if noise genes are alike."""
        return self.genes_per_half**2 / ((2 * self.threshold - 1) * self.candidates)

    @property
    def table(self) -> pd.DataFrame:
        return self.frequency.to_frame().assign(stable=self.frequency >= self.threshold)

    def verdict(self) -> str:
        rule = f"selected in at least {self.threshold:.0%} of {self.halves:,} half-samples"
        if not (genes := self.genes):
            return f"No gene is stable: none was {rule}."
        count = "1 gene was" if len(genes) == 1 else f"{len(genes):,} genes were"
        return (
            f"{count} {rule} ({examples(genes)}). On average, chance alone would let at most "
            f"{np.ceil(self.bound * 100) / 100:g} through."
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The highest frequencies, against the threshold."""
        from ...plots.controls import plot_frequencies

        return plot_frequencies(self.frequency, self.threshold, ax)


def stability_selection(
    model: Any,
    cohort: Cohort,
    pairs: int = 25,
    threshold: float = 0.6,
    false_selections: float = 1.0,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> StabilitySelection:
    """Refit the model on both halves of `pairs` random splits, and count each gene's selections.

    Only the first q of a fit's `genes_` count. Of p candidates, at most
    `q^2 / ((2 threshold - 1) p)` noise genes are then expected to reach `threshold`; q is the
    largest number, at least 1, that keeps this within `false_selections`. The bound assumes that
    all noise genes are equally likely to be selected, and the model no worse than guessing.
    """
    require_events(cohort, "cohort")
    pairs = whole_number("pairs", pairs, 1, MAX_DRAWS)
    threshold = number("threshold", threshold, 0, 1)
    if threshold <= 0.5:
        raise InputError(f"threshold must be above 0.5 for the bound to hold, not {threshold:g}.")
    false_selections = number("false_selections", false_selections, 0.01)
    seed = resolve_seed(random_state)
    model = seeded(model, seed)
    check_outcome(model, cohort)

    halves = _draw_halves(cohort.expression.index, pairs, seed)
    work = partial(_select, model, cohort, covariates_for(model, cohort))
    fits = run_each(work, halves, "Half-samples", shares_work(model), n_jobs, progress)
    genes = varying_genes(cohort.expression)
    # A screen narrows the choice, and so raises the chance of each gene that passes it.
    offered = np.any([seen for _, seen in fits], axis=0)
    candidates = int(genes.isin(cohort.expression.columns[offered]).sum()) or max(len(genes), 1)
    limit = max(int(np.sqrt(false_selections * (2 * threshold - 1) * candidates) + 1e-9), 1)
    counts = Counter(gene for chosen, _ in fits for gene in chosen[:limit])
    frequency = pd.Series(counts, dtype=float).reindex(cohort.expression.columns, fill_value=0)
    frequency = (frequency / len(halves)).sort_index().sort_values(ascending=False, kind="stable")
    return StabilitySelection(
        frequency.rename("frequency").rename_axis("gene"), threshold, len(halves), limit, candidates
    )


def _draw_halves(samples: pd.Index, pairs: int, seed: int) -> list[Array]:
    """Pairs of disjoint halves of equal size; an odd patient sits out."""
    draws, patients = generator(seed, Stream.HALF_SAMPLES), name_order(samples)
    even = len(samples) // 2 * 2
    splits = (draws.permutation(patients)[:even].reshape(2, -1) for _ in range(pairs))
    return [np.sort(half) for split in splits for half in split]


def _select(
    model: Any, cohort: Cohort, covariates: Covariates, half: Array
) -> tuple[pd.Index, Array]:
    """The genes selected on some patients, and which genes reached the final estimator."""
    genes = cohort.expression.columns
    fitter = fitter_for(model, cohort.expression, half, cohort.clinical)
    outcome = outcome_of(cohort.survival).take(half)
    fitted = fitter(outcome, keep_model=True, covariates=covariates).model
    chosen = selected_genes(fitted, genes)
    if isinstance(coef := fitted_attribute(fitted, "coef_"), pd.Series):
        return chosen, genes.isin(coef.index)
    given = fitted_attribute(fitted, "feature_names_in_")
    return chosen, np.full(len(genes), fitted is not None) if given is None else genes.isin(given)
