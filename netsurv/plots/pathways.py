"""The graph of genes that share pathways, as a ring with its key."""

from itertools import combinations
from textwrap import fill

import networkx as nx
import numpy as np
import numpy.typing as npt
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_rgba
from matplotlib.lines import Line2D

from .pathway_layout import Ring, arrange
from .style import NEUTRAL, literal, new_figure, say_nothing_to_show

# Paul Tol's muted colours, which colour-blind readers can tell apart.
_COLOURS = (
    "#332288", "#CC6677", "#117733", "#88CCEE", "#882255",
    "#DDCC77", "#44AA99", "#AA4499", "#999933",
)  # fmt: skip
_WEAKEST_P = 0.1  # the end of the paper's colour scale
_FADED = 0.1
_HUB_RADIUS = 0.55
_LABEL_CHARACTERS, _KEY_CHARACTERS = 14, 30
# In points.
_KEY_WIDTH, _KEY_FONT, _SMALLEST_FONT, _LARGEST_FONT = 175, 7, 6, 10
_CHARACTER_WIDTH, _LINE_HEIGHT = 0.68, 1.25  # as shares of the font size


def plot_pathway_graph(
    graph: nx.Graph, ax: Axes | None = None, highlight: str | None = None
) -> Axes:
    """Draw a `pathway_graph`, bringing out the gene or pathway named by `highlight`.

    A small graph has a line for each pair of genes and pathway. In a large one the pathways
    become nodes. As many genes are drawn as the axis has room to label, and a note says what is
    left out. The key takes 2.4 inches on the right, so the axis should be wider than tall.
    """
    ax = ax or new_figure(1, *figure_size(graph))[1][0]
    if not graph:
        return say_nothing_to_show(ax, "No two selected genes share a pathway")
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    half = max(min(height, width - _KEY_WIDTH), 100) / 2
    characters = min(max(map(len, graph)), _LABEL_CHARACTERS)

    def radius(font: float) -> float:
        return max(half - font * (1 + _CHARACTER_WIDTH * characters), half / 3)

    def capacity(font: float) -> int:
        return int(2 * np.pi * radius(font) / (font * _LINE_HEIGHT))

    ring = arrange(graph, capacity(_SMALLEST_FONT), highlight)
    fonts = np.arange(_SMALLEST_FONT, np.clip(half / 15, _SMALLEST_FONT, _LARGEST_FONT) + 0.1, 0.5)
    font = max(size for size in fonts if capacity(size) >= len(ring.genes))
    # The ring has radius 1; the key starts at its right edge.
    unit = radius(font)
    ax.set(xlim=(-half / unit, (half + _KEY_WIDTH) / unit), aspect="equal")
    ax.set_ylim(-height / 2 / unit, height / 2 / unit)
    ax.set_axis_off()
    key_left = (2 * half + 5) / (2 * half + _KEY_WIDTH)

    known = highlight if highlight in graph or highlight in ring.pathways else None
    colours = dict(zip(ring.pathways, _COLOURS, strict=False))
    has_grey = _draw_links(ax, graph, ring, colours, font, known)
    scale = _score_scale(graph)
    _draw_genes(ax, graph, ring, scale, font, unit, known)
    _draw_legend(ax, ring, colours, has_grey, key_left, roomy=height > 280)
    if scale:
        _draw_colour_bar(ax, graph, scale, key_left, height)
    ax.text(key_left, 0, _left_out(graph, ring), transform=ax.transAxes, fontsize=7, va="bottom")
    return ax


def figure_size(graph: nx.Graph) -> tuple[float, float]:
    """A width and height in inches that leave room for the graph's labels."""
    height = float(np.interp(len(graph), [20, 150], [5.2, 8]))
    return height + 2.6, height


def _at(angle: float, radius: float = 1) -> npt.NDArray[np.float64]:
    return radius * np.array([np.cos(angle), np.sin(angle)])


def _draw_links(
    ax: Axes,
    graph: nx.Graph,
    ring: Ring,
    colours: dict[str, str],
    font: float,
    highlight: str | None,
) -> bool:
    """Returns whether some pair is joined only by pathways without a colour."""
    lines, shades = [], []

    def shade(colour: str, *names: str) -> tuple[float, float, float, float]:
        return to_rgba(colour, 0.85 if highlight in (None, *names) else _FADED)

    has_grey = False
    if ring.hubs:
        for number, (name, genes) in enumerate(ring.pathways.items(), 1):
            hub = _at(ring.hubs[name], _HUB_RADIUS)
            lines += [np.array([hub, _at(ring.genes[gene])]) for gene in genes]
            shades += [shade(colours[name], name, gene) for gene in genes]
            box = {"boxstyle": "circle", "facecolor": "white", "ec": colours[name], "lw": font / 4}
            ax.text(hub[0], hub[1], str(number), ha="center", va="center", fontsize=font, bbox=box)
    else:
        t = np.linspace(0, 1, 20)[:, None]
        for first, second in combinations(ring.genes, 2):
            if not graph.has_edge(first, second):
                continue
            shared = graph.edges[first, second]["pathways"]
            strands = [name for name in colours if name in shared]
            has_grey |= not strands
            start, end = _at(ring.genes[first]), _at(ring.genes[second])
            across = np.array([[0, -1], [1, 0]]) @ (end - start) / np.linalg.norm(end - start)
            for place, name in enumerate(strands or shared[:1]):
                bend = 0.22 * (start + end) + 0.05 * (place - len(strands) / 2) * across
                lines.append((1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end)
                shades.append(shade(colours.get(name, NEUTRAL), name, first, second))
    thickness = np.interp(len(lines), [20, 200], [1.8, 0.7])
    ax.add_collection(LineCollection(lines, colors=shades, linewidths=thickness), autolim=False)
    return has_grey


def _score_scale(graph: nx.Graph) -> ScalarMappable | None:
    if "score_kind" not in graph.graph:
        return None
    if graph.graph["score_kind"] == "p":
        return ScalarMappable(Normalize(0, _WEAKEST_P), "YlOrRd_r")
    low, high = graph.graph["score_range"]
    return ScalarMappable(Normalize(low if low < high else high - 1, high), "YlOrRd")


def _draw_genes(
    ax: Axes,
    graph: nx.Graph,
    ring: Ring,
    scale: ScalarMappable | None,
    font: float,
    unit: float,
    highlight: str | None,
) -> None:
    """`unit` is the ring's radius in points."""
    scores = np.array([graph.nodes[gene].get("score", np.nan) for gene in ring.genes])
    fills = np.ones((len(scores), 4))
    if scale:
        fills[np.isfinite(scores)] = scale.to_rgba(scores[np.isfinite(scores)])
    marked = ring.pathways.get(highlight or "", [highlight])
    angles = list(ring.genes.values())
    ax.scatter(
        np.cos(angles),
        np.sin(angles),
        s=(1.1 * font) ** 2,
        c=fills,
        edgecolors="#333333",
        linewidths=[1.8 if gene in marked else 0.5 for gene in ring.genes],
        zorder=3,
    )
    for gene, angle in ring.genes.items():
        x, y = _at(angle, 1 + font / unit)
        on_left = x < 0
        ax.text(
            x,
            y,
            literal(gene, _LABEL_CHARACTERS),
            rotation=np.degrees(angle) + 180 * on_left,
            rotation_mode="anchor",
            ha="right" if on_left else "left",
            va="center",
            fontsize=font,
            fontweight="bold" if gene in marked else "normal",
            color="black" if highlight is None or gene in marked else "#666666",
            in_layout=False,
        )


def _draw_legend(
    ax: Axes, ring: Ring, colours: dict[str, str], has_grey: bool, left: float, roomy: bool
) -> None:
    entries = []
    for number, (name, colour) in enumerate(colours.items(), 1):
        label = (f"{number}. " if ring.hubs else "") + name.replace("_", " ")
        label = label.replace("KEGG ", "", 1)
        wrapped = fill(label, _KEY_CHARACTERS, max_lines=2, placeholder="…")
        entries.append((literal(wrapped) if roomy else literal(label, _KEY_CHARACTERS), colour))
    entries += [("Other pathways only", NEUTRAL)] * has_grey
    ax.legend(
        [Line2D([], [], color=colour, linewidth=3) for _, colour in entries],
        [label for label, _ in entries],
        loc="upper left",
        bbox_to_anchor=(left, 1),
        fontsize=_KEY_FONT,
        frameon=False,
        handlelength=1.2,
        labelspacing=0.5 if roomy else 0.2,
        borderaxespad=0,
    ).set_in_layout(False)


def _draw_colour_bar(
    ax: Axes, graph: nx.Graph, scale: ScalarMappable, left: float, height: float
) -> None:
    is_p = graph.graph["score_kind"] == "p"
    place = ax.inset_axes((left + 0.01, 48 / height, 0.85 * (1 - left), 6 / height))
    ax.figure.colorbar(scale, place, orientation="horizontal", extend="max" if is_p else "neither")
    place.tick_params(labelsize=7, length=2, pad=1)
    title = f"Gene-disease {'p-value' if is_p else 'score'} (white: none)"
    place.set_title(title, fontsize=_KEY_FONT, loc="left", pad=3)
    place.set_in_layout(False)


def _left_out(graph: nx.Graph, ring: Ring) -> str:
    pathways, isolated = graph.graph["pathways"], graph.graph["isolated"]
    return (
        f"{len(ring.genes):,} of {len(graph):,} linked genes drawn\n"
        f"{len(ring.pathways)} of {len(pathways):,} shared pathways "
        f"{'as nodes' if ring.hubs else 'coloured'}\n"
        f"Isolated genes left out: {len(isolated):,}"
    )
