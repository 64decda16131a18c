"""What a partner does to a feature's effect."""

import pandas as pd
from matplotlib.axes import Axes

from .style import (
    HIGH,
    NEUTRAL,
    label_rows,
    legend_above,
    panel,
    say_nothing_to_show,
    short_names,
)


def plot_partners(features: pd.DataFrame, ax: Axes | None = None, top: int = 10) -> Axes:
    """The first features' `z_alone` and their `z` beside their `partner`, as absolute values."""
    ax = panel(ax)
    if features.empty:
        return say_nothing_to_show(ax, "No feature needs a partner")
    shown = features.head(top)
    rows, alone, paired = range(len(shown)), shown["z_alone"].abs(), shown["z"].abs()
    ax.hlines(rows, alone, paired, color=NEUTRAL, linewidth=1)
    ax.plot(alone, rows, "o", color=NEUTRAL, label="Alone")
    ax.plot(paired, rows, "o", color=HIGH, label="With the partner")
    pairs = zip(short_names(shown["gene"]), short_names(shown["partner"]), strict=True)
    label_rows(ax, [f"{gene} (with {partner})" for gene, partner in pairs], fontsize="small")
    ax.set(xlim=(0, None), xlabel="Absolute Wald z")
    legend_above(ax)
    return ax
