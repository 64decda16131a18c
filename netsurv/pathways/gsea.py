"""Gene set enrichment analysis (Subramanian 2005) with permuted class labels."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data.gene_sets import GeneSets, Sets
from ..data.labels import two_classes
from ..errors import InputError, examples
from ..markup import paragraph_html, table_html
from ..plots.biology import plot_running_score
from ..plots.style import literal, panel, say_nothing_to_show
from ..resampling import RandomState, Stream, progress_bar, resolve_seed, whole_number
from ..solvers.compiled import Array
from ..solvers.filters.t_test import varying
from ..validation.controls.common import MAX_DRAWS, draw_seeds
from ..verdict import LEVEL

SELECTION_CAUTION = (
    "A signature tested on the patients that it was selected on is enriched by construction: its "
    "p-value and FDR are optimistic, and only other patients can confirm it."
)
_BATCH = 250  # gseapy holds a ranking of all genes for each permutation of a call
_SMALLEST_CLASS = 3
_COLUMNS = ["size", "es", "nes", "p_value", "fdr", "leading_edge"]


@dataclass(frozen=True, eq=False, repr=False)
class Gsea:
    """`table` has a row for each set, smallest p first; a positive score is higher in `up`."""

    table: pd.DataFrame
    ranking: pd.Series
    """Each gene's signal-to-noise ratio, largest first."""
    sets: GeneSets
    untested: tuple[str, ...]
    """The sets with too few or too many measured genes."""
    up: Hashable
    down: Hashable
    permutations: int

    def verdict(self) -> str:
        if self.table.empty:
            return "No gene set has a number of measured genes that can be tested."
        return (
            f"Gene sets enriched in either class at a false discovery rate (FDR) of "
            f"{LEVEL:.0%}: {(self.table['fdr'] <= LEVEL).sum()} of {len(self.table):,}, by "
            f"{self.permutations:,} permutations of the labels."
        )

    def plot(self, ax: Axes | None = None, name: str | None = None) -> Axes:
        """The running score of the named set, or of the first."""
        if self.table.empty:
            return say_nothing_to_show(panel(ax), "No gene set was tested")
        name = self.table.index[0] if name is None else name
        if name not in self.sets:
            raise InputError(f"No set {name!r} was tested: choose from {examples(self.sets)}.")
        walk, members = _running_score(self.ranking, self.sets[name]), pd.Index(self.sets[name])
        ax = plot_running_score(walk, members, (str(self.up), str(self.down)), ax)
        ax.set_title(literal(name, 50), fontsize=10)
        return ax

    def __repr__(self) -> str:
        return f"Gsea({self.verdict()})"

    def _repr_html_(self) -> str:
        text = paragraph_html(self.verdict()) + paragraph_html(SELECTION_CAUTION)
        return text + table_html(self.table.head(20).drop(columns="leading_edge"))


def gsea(
    expression: pd.DataFrame,
    labels: Any,
    gene_sets: Sets,
    permutations: int = 1000,
    min_size: int = 1,
    max_size: int = 500,
    up: Hashable = None,
    random_state: RandomState = 0,
    progress: bool | None = None,
) -> Gsea:
    """Test whether each set's genes gather at one end of the ranking between two classes.

    Labels and `up` are as in `t_test`. Constant genes are left out, and a missing value takes its
    gene's mean. A set that was selected on these same patients gets an optimistic p-value.
    """
    permutations = whole_number("permutations", permutations, 1, MAX_DRAWS)
    whole_number("max_size", max_size, whole_number("min_size", min_size, 1))
    matrix, is_up, up, down = two_classes(expression, labels, up)
    if min(is_up.sum(), (~is_up).sum()) < _SMALLEST_CLASS:
        raise InputError(f"GSEA needs at least {_SMALLEST_CLASS} samples in each class.")
    frame = pd.DataFrame(matrix.values, columns=matrix.genes.astype(str))
    frame = frame.loc[:, varying(matrix.values)].sort_index(axis=1)
    values = np.where(frame.isna(), frame.mean(), frame)
    given = GeneSets.of(gene_sets)
    sizes = range(min_size, min(max_size + 1, frame.shape[1]))
    measured = given.within(frame.columns)
    sets = GeneSets({name: genes for name, genes in measured.items() if len(genes) in sizes})
    table, ranking = pd.DataFrame(columns=_COLUMNS), pd.Series(dtype=float)
    if sets:
        seed = resolve_seed(random_state)
        ranking, scores = _scores(values, frame.columns, is_up, sets, permutations, seed, progress)
        table = _significance(scores).set_axis(list(sets))
        table["size"] = [len(genes) for genes in sets.values()]
        table["leading_edge"] = [_leading_edge(ranking, genes) for genes in sets.values()]
    table = table[_COLUMNS].rename_axis("gene_set").sort_values(["p_value", "fdr", "gene_set"])
    untested = tuple(name for name in given if name not in sets)
    return Gsea(table, ranking, sets, untested, up, down, permutations)


def _scores(
    values: Array,
    genes: pd.Index,
    is_up: Array,
    sets: GeneSets,
    permutations: int,
    seed: int,
    progress: bool | None,
) -> tuple[pd.Series, Array]:
    """The observed ranking, and each set's score: observed in column 0, then permuted."""
    # gseapy.gsea() wraps this routine, but discards the permuted scores that _significance needs.
    from gseapy.gse import Metric, gsea_rs

    members = {name: sorted(found) for name, found in sets.items()}
    data = genes.tolist(), values.T.tolist(), members, is_up.tolist()
    counts = np.diff([*range(0, permutations, _BATCH), permutations]).tolist()
    weight, threads, null = 1.0, 1, []
    with progress_bar(permutations, "GSEA", progress) as bar:
        for count, draw in zip(
            counts, draw_seeds(seed, Stream.PERMUTATIONS, len(counts)), strict=True
        ):
            run = gsea_rs(*data, Metric.Signal2Noise, weight, 1, len(genes), count, threads, draw)
            found = {summary.term: summary for summary in run.summaries}
            null.append([found[name].esnull for name in sets])
            bar.update(count)
    ranking = pd.Series(run.rankings[0], genes[run.indices[0]], name="signal_to_noise")
    return ranking, np.column_stack([[found[name].es for name in sets], *null])


def _significance(scores: Array) -> pd.DataFrame:
    """The observed labels count as one permutation, so neither p nor the FDR can be 0."""
    scores = np.nan_to_num(scores)  # A set whose genes all have equal means has no walk.
    es = scores[:, 0]
    nes, p_value, fdr = np.zeros(len(es)), np.ones(len(es)), np.ones(len(es))
    for sign in (1, -1):
        sizes = np.where(sign * scores > 0, sign * scores, 0)
        same_sign, here = np.count_nonzero(sizes, axis=1), sizes[:, 0] > 0
        if not here.any():
            continue
        mean = sizes.sum(axis=1) / np.maximum(same_sign, 1)
        scaled = sizes / np.where(mean > 0, mean, 1)[:, None]
        observed = scaled[here, 0]
        nes[here] = sign * observed
        p_value[here] = (scaled[here] >= observed[:, None] - 1e-9).sum(axis=1) / same_sign[here]
        fdr[here] = _share_above(scaled[sizes > 0], observed) / _share_above(observed, observed)
    return pd.DataFrame({"es": es, "nes": nes, "p_value": p_value, "fdr": np.minimum(fdr, 1)})


def _share_above(values: Array, cuts: Array) -> Array:
    return 1 - np.searchsorted(np.sort(values), cuts - 1e-9) / len(values)


def _running_score(ranking: pd.Series, genes: frozenset[str]) -> pd.Series:
    hits = ranking.index.get_indexer(list(genes))
    weights = np.abs(ranking.to_numpy()[hits])
    steps = np.full(len(ranking), -1 / (len(ranking) - len(hits)))
    steps[hits] = weights / weights.sum() if weights.any() else 1 / len(hits)
    return pd.Series(steps.cumsum(), ranking.index)


def _leading_edge(ranking: pd.Series, genes: frozenset[str]) -> str:
    """The members between the walk's peak and the nearer end, strongest first."""
    walk = _running_score(ranking, genes).to_numpy()
    peak, hits = np.abs(walk).argmax(), np.sort(ranking.index.get_indexer(list(genes)))
    return ", ".join(
        ranking.index[hits[hits <= peak] if walk[peak] > 0 else hits[hits > peak][::-1]]
    )
