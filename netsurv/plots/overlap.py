"""Which methods chose the same genes."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .style import (
    LOW,
    NEUTRAL,
    label_rows,
    literal,
    panel,
    say_nothing_to_show,
)


def plot_overlap(chosen: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A bar for each combination of models in a `gene_list_overlap`; each gene counts once."""
    ax = panel(ax)
    if chosen.empty:
        return say_nothing_to_show(ax, "No gene was selected")
    counts = chosen.value_counts(sort=False)
    groups = sorted(
        ((list(chosen.columns[list(flags)]), count) for flags, count in counts.items()),
        key=lambda group: (-len(group[0]), -group[1]),
    )
    labels = [" + ".join(models) + " only" * (len(models) == 1) for models, _ in groups]
    colours = [LOW if len(models) > 1 else NEUTRAL for models, _ in groups]
    bars = ax.barh(range(len(groups)), [count for _, count in groups], color=colours, height=0.7)
    ax.bar_label(bars, padding=3)
    label_rows(ax, [literal(label) for label in labels])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.margins(x=0.1)
    ax.set_xlabel("Genes")
    return ax
