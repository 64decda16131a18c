"""Over-represented pathways, side by side for several gene lists."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from .style import label_rows, literal, panel, say_nothing_to_show

MAX_PATHWAYS = 12


def plot_enrichment(table: pd.DataFrame, level: float, ax: Axes | None = None) -> Axes:
    """The FDR in every list of the best pathways that pass `level` in any.

    `table` is indexed by list and pathway.
    """
    ax = panel(ax)
    passing = table[table["fdr"] <= level].sort_values("fdr", kind="stable")
    if passing.empty:
        return say_nothing_to_show(ax, "No pathway is over-represented")
    shown = passing.index.unique("pathway")[:MAX_PATHWAYS]
    rows = table.reset_index()
    rows["strength"] = -np.log10(rows["fdr"].clip(lower=np.finfo(float).tiny))
    rows["list"] = rows["list"].map(literal)
    sns.barplot(
        rows,
        x="strength",
        y="pathway",
        hue="list",
        order=list(shown),
        palette="colorblind",
        errorbar=None,
        ax=ax,
    )
    ax.axvline(-np.log10(level), color="#555555", linestyle="--", linewidth=1)
    label_rows(ax, [literal(name.replace("_", " "), 48) for name in shown], fontsize=8)
    ax.set(xlabel=r"$-\log_{10}$ FDR", ylabel="")
    ax.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return ax
