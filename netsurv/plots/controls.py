"""A model against its controls, its genes' stability and its dependence on the split."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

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


def plot_against_controls(
    controls: pd.Series, label: str, marks: Mapping[str, float], ax: Axes | None = None
) -> Axes:
    """A histogram of the controls' concordances, with a line for each of one or two `marks`."""
    ax = panel(ax)
    if controls.isna().all():
        return say_nothing_to_show(ax, "No pair of patients could be compared")
    shown = pd.Series([*controls, *marks.values(), 0.5])
    edges = np.linspace(shown.min() - 0.01, shown.max() + 0.01, 36)
    ax.hist(controls, edges.tolist(), color=NEUTRAL, edgecolor="white", label=label)
    for (name, value), colour, style in zip(marks.items(), (HIGH, LOW), ("-", "--"), strict=False):
        ax.axvline(value, color=colour, linestyle=style, linewidth=2, label=f"{name}, {value:.3f}")
    ax.set(xlabel="Held-out concordance (0.5 is chance)", ylabel=label)
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    legend_above(ax)
    return ax


def plot_frequencies(
    frequency: pd.Series, threshold: float, ax: Axes | None = None, top: int = 20
) -> Axes:
    """The first genes' selection frequencies; those that reach `threshold` are coloured."""
    ax = panel(ax)
    shown = frequency[frequency > 0].head(top)
    if shown.empty:
        return say_nothing_to_show(ax, "No gene was selected")
    rows = np.arange(len(shown))
    ax.barh(rows, shown, color=np.where(shown >= threshold, HIGH, NEUTRAL), height=0.7)
    label_rows(ax, short_names(shown.index), top, fontsize="small")
    ax.axvline(threshold, color="black", linestyle="--", linewidth=0.8)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, 1), xlabel="Half-samples that selected the gene")
    return ax


def plot_splits(splits: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each split's `concordance` and `statistic`, with the first split marked."""
    ax = panel(ax)
    first, others = splits.iloc[:1], splits.iloc[1:]
    ax.axvline(0.5, color="black", linewidth=0.6)
    ax.axhline(0, color="black", linewidth=0.6)
    ax.scatter(others["concordance"], others["statistic"], color=NEUTRAL, label="Other splits")
    ax.scatter(first["concordance"], first["statistic"], color=HIGH, label="First split")
    ax.set(xlabel="Held-out concordance (0.5 is chance)", ylabel="Log-rank z")
    legend_above(ax)
    return ax


def plot_risk_shares(high_risk: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Patients by the number of splits, the columns of `high_risk`, that call them high risk."""
    ax = panel(ax)
    splits = high_risk.shape[1]
    patients = np.bincount(high_risk.sum(axis=1), minlength=splits + 1)
    ax.bar(np.arange(splits + 1), patients, color=[LOW, *[NEUTRAL] * (splits - 1), HIGH])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=f"Splits, of {splits}, that call a patient high risk", ylabel="Patients")
    return ax
