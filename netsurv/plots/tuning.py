"""How a model changes with its penalty."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from .style import (
    LOW,
    NEUTRAL,
    label_rows,
    literal,
    panel,
    say_nothing_to_show,
)


def plot_tuning(tuning: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Cross-validated loss against lambda, one line for each alpha, with the choice marked."""
    ax = panel(ax)
    if tuning.empty:
        return say_nothing_to_show(ax, "The penalty was fixed")
    curves = tuning.groupby("alpha")
    for (alpha, curve), colour in zip(
        curves, sns.color_palette("viridis", len(curves)), strict=True
    ):
        ax.plot(curve["lam"], curve["cvpl"], color=colour, linewidth=1.3, label=f"α = {alpha:g}")
    chosen = tuning[tuning["chosen"]]
    ax.plot(chosen["lam"], chosen["cvpl"], "o", color="black", markersize=5, label="Chosen")
    _penalty_axis(ax)
    ax.set_ylabel("Cross-validated loss")
    ax.yaxis.set_major_locator(MaxNLocator(3))
    ax.legend(frameon=False, fontsize="small")
    return ax


def plot_weights(weights: pd.Series, ax: Axes | None = None) -> Axes:
    """A bar for each member of an average, named inside the axes to save room."""
    ax = panel(ax)
    ax.barh(range(len(weights)), weights, color=LOW, alpha=0.35)
    for row, name in enumerate(weights.index):
        ax.text(0.02, row, literal(name), va="center", fontsize="x-small")
    label_rows(ax, [], room=len(weights))
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Weight")
    return ax


def plot_path(coef: pd.DataFrame, ax: Axes | None = None, labelled: int = 8) -> Axes:
    """Each gene's coefficient against lambda (the columns), with the largest named."""
    ax = panel(ax)
    largest = coef.abs().max(axis=1).sort_values(ascending=False)
    coef = coef.loc[largest.index[largest > 0]].sort_index(axis=1)
    if coef.empty:
        return say_nothing_to_show(ax, "No gene was selected")
    ax.plot(coef.columns, coef.iloc[labelled:].T.to_numpy(), color=NEUTRAL, linewidth=0.4)
    named = [ax.plot(coef.columns, row)[0] for _, row in coef.head(labelled).iterrows()]
    _penalty_axis(ax)
    ax.set_ylabel("Coefficient")
    ax.legend(named, map(literal, coef.index[:labelled]), frameon=False, fontsize="small")
    return ax


def _penalty_axis(ax: Axes) -> None:
    ax.set(xscale="log", xlabel="Penalty λ")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high < 100 * low else (1,), numticks=4))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(NullLocator())
