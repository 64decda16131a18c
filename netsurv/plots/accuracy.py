"""Forest and calibration plots."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter
from numpy.typing import NDArray

from .style import LOW, NEUTRAL, label_rows, literal, panel


def interval_text(estimate: float, lower: float, upper: float) -> str:
    if not np.isfinite(estimate):
        return "not estimable"
    return f"{estimate:.2f} ({lower:.2f} to {upper:.2f})"


def draw_intervals(ax: Axes, names: pd.Index, figures: NDArray[np.float64], null: float) -> None:
    """A labelled line for each name. The rows of `figures` are estimate, lower and upper."""
    (estimate, lower, upper), rows = figures, np.arange(len(names))
    ax.axvline(null, color=NEUTRAL, linestyle="--", linewidth=1)
    ax.hlines(rows, lower, upper, color=LOW)
    ax.plot(estimate, rows, "s", color=LOW)
    for row, own in enumerate(figures.T):
        ax.text(1.02, row, interval_text(*own), va="center", transform=ax.get_yaxis_transform())
    label_rows(ax, [literal(name) for name in names])


def plot_forest(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One line for each row, from its `hazard_ratio`, `lower` and `upper`."""
    ax = panel(ax)
    ratio, lower, upper = table[["hazard_ratio", "lower", "upper"]].to_numpy(float).T
    left, right = np.nanmin([0.5, *lower]) / 1.15, np.nanmax([2.0, *upper]) * 1.15
    ax.set(xlim=(left, right), xscale="log")
    draw_intervals(ax, table.index, np.array([ratio, lower, upper]), 1)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right / left < 200 else (1,)))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlabel("Hazard ratio, high against low risk (95% interval)")
    return ax


def plot_calibration(table: pd.DataFrame, horizon: str, ax: Axes | None = None) -> Axes:
    """Each group's `observed` risk, from `lower` to `upper`, against its `predicted` risk."""
    ax = panel(ax)
    ax.axline((0, 0), slope=1, color=NEUTRAL, linestyle="--", linewidth=1)
    ax.vlines(table["predicted"], table["lower"], table["upper"], color=LOW, linewidth=1)
    ax.plot(table["predicted"], table["observed"], "o", color=LOW, clip_on=False)
    top = min(1.0, table[["predicted", "upper"]].max(axis=None) + 0.05)
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    ax.set(xlabel=f"Predicted risk by {horizon}", ylabel="Observed risk")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax
