"""The look that all figures share."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
HIGH, LOW = "#D55E00", "#0072B2"
NEUTRAL = "#9AA3AB"

_LONGEST_ROW_LABEL = 30


def new_figure(
    columns: int = 1, width: float = 4.6, height: float = 3.8, rows: int = 1, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A grid of panels of the given size in inches, listed row by row."""
    size = (columns * width, rows * height)
    options = {"layout": "constrained"} | options
    # A title with no fixed height measures every tick label again each time it is laid out.
    with plt.rc_context({"axes.titley": 1.0}):
        figure, axes = plt.subplots(rows, columns, figsize=size, squeeze=False, **options)
    return figure, list(axes.flat)


def panel(ax: Axes | None) -> Axes:
    """The given axis or a new one, without its top and right edges."""
    ax = ax or new_figure()[1][0]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(text: object, longest: int | None = None) -> str:
    """Users' text, kept from being read as a formula, and cut to `longest` characters."""
    whole = str(text)
    shown = whole if longest is None or len(whole) <= longest else f"{whole[: longest - 1]}…"
    return shown.replace("$", r"\$")


def axis_label(text: str) -> str:
    """With a capital first letter. Others stay, as in "PSA-free survival"."""
    return literal(text[:1].upper() + text[1:])


def short_names(names: Iterable[object]) -> list[str]:
    return [literal(name, _LONGEST_ROW_LABEL) for name in names]


def label_rows(ax: Axes, labels: list[str], room: int | None = None, **font: Any) -> None:
    """Name the rows 0, 1, ... from the top down, on an axis with `room` for that many."""
    ax.set_yticks(range(len(labels)), labels, **font)
    ax.set_ylim((room or len(labels)) - 0.4, -0.6)


def legend_above(ax: Axes) -> None:
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=3,
        frameon=False,
        fontsize="small",
        columnspacing=1,
        handletextpad=0.4,
    )


def say_nothing_to_show(ax: Axes, message: str) -> Axes:
    ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes, color="#555555")
    ax.set_axis_off()
    return ax
