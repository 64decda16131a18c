"""Enrichment walks, links to hallmark genes, and fold changes on two platforms."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import (
    HIGH,
    LOW,
    NEUTRAL,
    label_rows,
    legend_above,
    literal,
    panel,
    say_nothing_to_show,
    short_names,
)

MAX_GENES = 40


def plot_running_score(
    walk: pd.Series, members: pd.Index, ends: tuple[str, str], ax: Axes | None = None
) -> Axes:
    """The running enrichment score down the ranked genes, with a tick at each member."""
    ax = panel(ax)
    ranks = np.arange(1, len(walk) + 1)
    ax.plot(ranks, walk.to_numpy(), color=HIGH if walk.max() > -walk.min() else LOW)
    ax.axhline(0, color=NEUTRAL, linewidth=0.8)
    hits = ranks[walk.index.isin(members)]
    ax.vlines(hits, 0, 0.06, color="#333333", linewidth=0.8, transform=ax.get_xaxis_transform())
    ax.margins(x=0.01, y=0.12)
    label = f"Gene rank, from up in '{ends[0]}' to up in '{ends[1]}'"
    ax.set(xlabel=literal(label), ylabel="Running enrichment score")
    return ax


def plot_hallmark_links(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """`steps` is genes x hallmarks: 1 for an edge, 2 for a shared neighbour, else NaN."""
    ax = panel(ax)
    if steps.empty:
        return say_nothing_to_show(ax, "No gene can be linked to a hallmark")
    steps = steps.head(MAX_GENES)
    for length, label, edge, face in (
        (1, "Direct", HIGH, HIGH),
        (2, "Through one gene", LOW, "white"),
    ):
        rows, columns = np.nonzero(steps.to_numpy() == length)
        ax.scatter(columns, rows, 60, face, edgecolors=edge, label=label, zorder=2)
    ax.set_xticks(range(steps.shape[1]), short_names(steps.columns), rotation=90)
    ax.set_xlim(-0.6, steps.shape[1] - 0.4)
    label_rows(ax, short_names(steps.index))
    ax.grid(color="#EEEEEE", zorder=0)
    legend_above(ax)
    return ax


def plot_fold_changes(table: pd.DataFrame, level: float, ax: Axes | None = None) -> Axes:
    """Each gene's log2 fold change by RT-PCR and on the array, starred where p <= `level`."""
    ax = panel(ax)
    if table.empty:
        return say_nothing_to_show(ax, "No gene was measured on both platforms")
    table = table.head(MAX_GENES)
    for platform, label, colour, shift in (
        ("rtpcr", "RT-PCR", "#009E73", -0.2),
        ("array", "Array", NEUTRAL, 0.2),
    ):
        heights = np.log2(table[f"{platform}_fold_change"])
        bars = ax.bar(np.arange(len(table)) + shift, heights, 0.4, color=colour, label=label)
        ax.bar_label(bars, np.where(table[f"{platform}_p"] <= level, "*", "").tolist())
    ax.axhline(0, color="#555555", linewidth=0.8)
    ax.set_xticks(range(len(table)), short_names(table.index), rotation=90)
    ax.set_ylabel(r"$\log_2$ fold change")
    ax.margins(y=0.1)
    legend_above(ax)
    return ax
