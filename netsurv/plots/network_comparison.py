"""Networks side by side, each beside what chance gives."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .style import (
    HIGH,
    LOW,
    NEUTRAL,
    label_rows,
    legend_above,
    literal,
    panel,
    say_nothing_to_show,
)


def plot_precision(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each network's precision, with that of permuted labels and of random pairs."""
    ax = panel(ax)
    if table["precision"].isna().all():
        return say_nothing_to_show(ax, "No relation joins two annotated genes")
    rows = np.arange(len(table))
    ax.plot(table["precision"], rows, "o", color=LOW, label="Observed", zorder=3, clip_on=False)
    permuted = 1 - table["paper_fdr"]
    ax.plot(permuted, rows, "|", color=HIGH, ms=14, mew=2, label="Permuted labels", clip_on=False)
    ax.axvline(table["random_share"].iloc[0], color=NEUTRAL, ls="--", label="Random pairs")
    ax.set_xlim(0, 1.02)
    return _labelled(ax, table, "Share of relations within a gene set")


def plot_relation_counts(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each network's number of relations, beside the mean with permuted labels."""
    ax = panel(ax)
    rows = np.arange(len(table))
    observed = ax.barh(rows - 0.2, table["relations"], 0.4, color=LOW, label="Observed")
    chance = ax.barh(rows + 0.2, table["by_chance"], 0.4, color=HIGH, label="Permuted labels")
    ax.bar_label(observed, fmt="{:,.0f}", padding=3, fontsize="small")
    ax.bar_label(chance, fmt="{:,.1f}", padding=3, fontsize="small")
    ax.set_xlim(0, 1.2 * max(table[["relations", "by_chance"]].max(axis=None), 1))
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _labelled(ax, table, "Relations")


def _labelled(ax: Axes, table: pd.DataFrame, quantity: str) -> Axes:
    label_rows(ax, [literal(name) for name in table.index])
    ax.set_xlabel(quantity)
    legend_above(ax)
    return ax
