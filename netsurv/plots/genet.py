"""Genet's figures: the graph of hallmarks and signature genes, and counts under permutation."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from ..errors import InputError
from ..solvers.implications.rules import RULES
from .style import HIGH, LOW, NEUTRAL, literal, new_figure, panel, say_nothing_to_show

MAX_NODES = 80
# Colour, line and arrowheads, in the order of `RULES`. Blue genes rise and fall together.
_RULE_STYLES: dict[str, tuple[str, Any, str]] = dict(
    zip(
        RULES,
        [
            (LOW, "-", "-|>"),
            (HIGH, "-", "-|>"),
            ("#E69F00", "--", "-|>"),
            ("#56B4E9", "--", "-|>"),
            ("#332288", "-", "<|-|>"),
            ("#882255", "-", "<|-|>"),
        ],
        strict=True,
    )
)
_UNDIRECTED: tuple[str, Any, str] = (NEUTRAL, "-", "-")
_FILLS = {"hallmark": "#333333", "signature": "white"}


def plot_hallmark_graph(
    graph: nx.MultiDiGraph, ax: Axes | None = None, group: Hashable = None
) -> Axes:
    """Draw a `hallmark_graph` as a ring, or only the edges of one `group`. Hallmarks are dark."""
    if len(graph) > MAX_NODES:
        raise InputError(
            f"The figure is limited to {MAX_NODES} genes, not {len(graph):,}: draw fewer, or "
            "save the graph for Cytoscape with write_graphml."
        )
    ax = ax or new_figure(1, 5.5, 5.8)[1][0]
    edges = [
        edge
        for edge in graph.edges(data=True)
        if group is None or edge[2].get("group") in (group, str(group))
    ]
    if not edges:
        return say_nothing_to_show(ax, "No relation links these genes")
    angles = np.pi / 2 + 2 * np.pi * (np.arange(len(graph)) + 0.5) / len(graph)
    places = {gene: (np.cos(a), np.sin(a)) for gene, a in zip(graph, angles, strict=True)}
    strands: Counter[tuple[str, str]] = Counter()
    for source, target, attributes in edges:
        colour, line, heads = _RULE_STYLES.get(attributes["rule"], _UNDIRECTED)
        (x, y), (to_x, to_y) = places[source], places[target]
        # Towards the centre, and further for each rule that the pair already has.
        bend = np.copysign(0.1 + 0.15 * strands[source, target], y * to_x - x * to_y)
        strands[source, target] += 1
        arrow = FancyArrowPatch(
            (x, y), (to_x, to_y), arrowstyle=heads, connectionstyle=f"arc3,rad={bend}",
            color=colour, linestyle=line, mutation_scale=11, shrinkA=7, shrinkB=7,
        )  # fmt: skip
        ax.add_patch(arrow)
    fills = [_FILLS[role] for _, role in graph.nodes(data="role")]
    ax.scatter(np.cos(angles), np.sin(angles), 90, fills, edgecolors="#333333", zorder=3)
    for gene, (x, y) in places.items():
        ax.text(
            1.1 * x, 1.1 * y, literal(gene, 20), rotation=np.degrees(np.arctan(y / x)),
            rotation_mode="anchor", ha="right" if x < 0 else "left", va="center", fontsize=8,
        )  # fmt: skip
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), aspect="equal")
    ax.set_axis_off()
    _draw_key(ax, {attributes["rule"] for *_, attributes in edges})
    return ax


def _draw_key(ax: Axes, drawn: set[str]) -> None:
    rules = [rule for rule in RULES if rule in drawn] + sorted(drawn.difference(RULES))
    styles = (_RULE_STYLES.get(rule, _UNDIRECTED) for rule in rules)
    handles = [Line2D([], [], color=colour, linestyle=line) for colour, line, _ in styles]
    ax.legend(
        handles, map(literal, rules), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3,
        fontsize=8, frameon=False,
    )  # fmt: skip


def plot_specific_counts(counts: pd.DataFrame, patients: pd.Series, ax: Axes | None = None) -> Axes:
    """`counts` has a column for each group: the observed count, then those of the permutations."""
    ax = panel(ax)
    for row, group in enumerate(counts):
        null = counts[group].to_numpy()[1:]
        step = 1 + np.ptp(null) // 40
        heights, edges = np.histogram(
            null, np.arange(null.min(), null.max() + step + 1, step) - 0.5
        )
        ax.stairs(
            row + 0.8 * heights / heights.max(), edges, baseline=row, fill=True, color=NEUTRAL
        )
        ax.vlines(counts[group].iloc[0], row, row + 0.85, color=HIGH, linewidth=2)
    labels = [f"{literal(group)}\n{patients[group]:,} patients" for group in counts]
    ax.set_yticks(np.arange(len(labels)) + 0.4, labels)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.use_sticky_edges = False
    ax.set_xlabel("Relations specific to the group")
    return ax
