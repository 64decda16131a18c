"""What the controls share: their loop, and the way that a result shows itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ...markup import paragraph_html, table_html
from ...models.fitted import final_estimator, fitted_attribute
from ...resampling import (
    Stream,
    generator,
    map_blocks,
    permutation_p_value,
    progress_bar,
    single_threaded,
)

MAX_DRAWS = 10_000
NO_PAIRS = "no fold has a pair of patients to compare: use fewer folds or strata"
_ROWS_SHOWN = 20


class Control(ABC):
    """A result with a table and a verdict in plain words."""

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame: ...

    @abstractmethod
    def verdict(self) -> str: ...

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.verdict()})"

    def _repr_html_(self) -> str:
        return paragraph_html(self.verdict()) + table_html(self.table.head(_ROWS_SHOWN))


def run_each[Result](
    work: Callable[[Any], Result],
    items: Sequence[Any],
    description: str,
    threads: bool,
    n_jobs: int | None,
    progress: bool | None,
) -> list[Result]:
    with single_threaded(), progress_bar(len(items), description, progress) as bar:
        return map_blocks(partial(_run_block, work), items, n_jobs, threads, bar)


def _run_block[Result](work: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
    with single_threaded():
        return [work(item) for item in items]


def draw_seeds(seed: int, stream: Stream, count: int) -> list[int]:
    return generator(seed, stream).integers(2**31, size=count).tolist()


def selected_genes(fitted: Any, genes: pd.Index) -> pd.Index:
    """A fitted model's own list of the cohort's `genes`; empty if there was nothing to fit."""
    if fitted is None:
        return genes[:0]
    if (listed := fitted_attribute(fitted, "genes_")) is None:
        raise InputError(
            f"{type(final_estimator(fitted)).__name__} does not say which genes it selected: "
            "have its fit set genes_, strongest first."
        )
    chosen = pd.Index(listed).unique()
    if len(unknown := chosen[~chosen.isin(genes)]):
        raise InputError(
            f"The model selects {examples(unknown)}, which are not genes of the cohort: use "
            "pipeline steps that keep the genes' names."
        )
    return chosen


def varying_genes(expression: pd.DataFrame) -> pd.Index:
    """In the order of their names, so that the order of the columns changes no draw."""
    genes = expression.columns[np.asarray(expression.max() > expression.min())]
    return genes.sort_values()


def rank_among(concordance: float, controls: pd.Series) -> float:
    """As a p-value; NaN where there is no concordance to rank."""
    return (
        np.nan if np.isnan(concordance) else permutation_p_value(concordance, controls.to_numpy())
    )


def median_and_range(values: Any) -> dict[str, float]:
    median, lowest, highest = np.quantile(values, [0.5, 0, 1])
    return {"median": median, "lowest": lowest, "highest": highest}
