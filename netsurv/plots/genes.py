"""The selected genes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .style import (
    HIGH,
    LOW,
    NEUTRAL,
    label_rows,
    panel,
    say_nothing_to_show,
    short_names,
)


def plot_genes(
    genes: pd.DataFrame,
    ax: Axes | None = None,
    top: int = 20,
    label: str = "Log hazard ratio per SD",
) -> Axes:
    """The first genes' `coef`, labelled with the number of `folds` that chose each, if given."""
    ax = panel(ax)
    if genes.empty:
        return say_nothing_to_show(ax, "No gene was selected")
    shown = genes.head(top)
    rows = np.arange(len(shown))
    ax.barh(rows, shown["coef"], color=np.where(shown["coef"] > 0, HIGH, LOW), height=0.7)
    labels = short_names(shown.index)
    if "folds" in shown:
        labels = [f"{gene} ({folds})" for gene, folds in zip(labels, shown["folds"], strict=True)]
    label_rows(ax, labels, top, fontsize="small")
    ax.axvline(0, color="black", linewidth=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.set_xlabel(label)
    return ax


def plot_forward_selection(accuracy: pd.Series, kept: int, ax: Axes | None = None) -> Axes:
    """The accuracy as each gene joins, with the first `kept` in colour."""
    ax = panel(ax)
    if accuracy.empty:
        return say_nothing_to_show(ax, "No gene passed the filters")
    sizes = np.arange(1, len(accuracy) + 1)
    ax.plot(sizes, accuracy.to_numpy(), "o-", color=NEUTRAL, label="Tried")
    ax.plot(sizes[:kept], accuracy.to_numpy()[:kept], "o-", color=LOW, label="Kept")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Genes, in rank order", ylabel="Accuracy during selection (optimistic)")
    ax.legend(frameon=False)
    return ax
