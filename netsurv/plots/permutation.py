"""A statistic against its permutation distribution."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .style import HIGH, NEUTRAL, panel


def plot_permutations(null: NDArray[np.float64], observed: float, ax: Axes | None = None) -> Axes:
    ax = _histogram(null, observed, 3.0, f"Observed, {observed:.2f}", panel(ax))
    ax.set_xlabel("Log-rank z (positive: high risk fares worse)")
    return ax


def plot_gains(null: NDArray[np.float64], observed: float, ax: Axes | None = None) -> Axes:
    ax = _histogram(null, observed, 0.02, f"Observed, {observed:+.3f}", panel(ax))
    ax.set_xlabel("Gain in concordance over clinical alone")
    return ax


def _histogram(
    null: NDArray[np.float64], observed: float, least_reach: float, label: str, ax: Axes
) -> Axes:
    reach = 1.1 * max(np.abs(null).max(initial=least_reach), abs(observed))
    edges = np.linspace(-reach, reach, 34)
    ax.stairs(*np.histogram(null, edges), fill=True, color=NEUTRAL, label="Shuffled")
    ax.axvline(observed, color=HIGH, linewidth=2, label=label)
    ax.set_ylabel("Permutations")
    ax.margins(y=0.25)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    ax.legend(frameon=False, fontsize="small", loc="upper left")
    return ax
