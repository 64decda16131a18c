"""Accuracy and fold changes in a panel of cell lines."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .style import (
    HIGH,
    LOW,
    NEUTRAL,
    label_rows,
    legend_above,
    panel,
    say_nothing_to_show,
    short_names,
)


def plot_drug_accuracy(
    accuracy: pd.DataFrame, guess: pd.Series, p: pd.Series, ax: Axes | None = None
) -> Axes:
    """Drugs x classifiers as points, over a bar that ends at the larger class's share."""
    ax = panel(ax)
    accuracy = accuracy.dropna()
    if accuracy.empty:
        return say_nothing_to_show(ax, "No drug could be tested")
    rows = np.arange(len(accuracy))
    ax.barh(rows, guess.loc[accuracy.index], 0.7, color=NEUTRAL, alpha=0.4, label="larger class")
    looks = zip(accuracy, "os^D", (LOW, HIGH, "#009E73", "black"), strict=False)
    for place, (name, marker, colour) in enumerate(looks):
        offset = 0.16 * (place - (accuracy.shape[1] - 1) / 2)
        ax.plot(accuracy[name], rows + offset, marker, color=colour, label=name, clip_on=False)
    tests = ["" if np.isnan(value) else f"\np = {value:.2g}" for value in p.loc[accuracy.index]]
    labels = [drug + test for drug, test in zip(short_names(accuracy.index), tests, strict=True)]
    label_rows(ax, labels, fontsize="small")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, 1), xlabel="Leave-one-out accuracy")
    legend_above(ax)
    return ax


def plot_drug_fold_changes(
    changes: pd.DataFrame, level: float = 0.05, ax: Axes | None = None
) -> Axes:
    """A map of `fold_change` by drug and gene, with a star where `q` is at most `level`."""
    ax = panel(ax)
    if changes["fold_change"].isna().all():
        return say_nothing_to_show(ax, "Too few lines to compare")
    genes, drugs = changes.index.unique("gene"), changes.index.unique("drug")
    fold, q = (changes[name].unstack("drug").loc[genes, drugs] for name in ("fold_change", "q"))
    logs = np.log2(fold.to_numpy(float))
    reach = max(np.nanmax(np.abs(logs)), 0.1)
    return sns.heatmap(
        logs,
        vmin=-reach,
        vmax=reach,
        cmap="RdBu_r",
        annot=np.where(q <= level, "*", ""),
        fmt="",
        xticklabels=short_names(drugs),
        yticklabels=short_names(genes),
        cbar_kws={"label": "log2 fold change, resistant over sensitive"},
        ax=ax,
    )
