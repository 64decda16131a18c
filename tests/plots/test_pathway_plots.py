from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.transforms import Affine2D

import netsurv as ns
from netsurv.data.gene_scores import GeneScores
from netsurv.pathways.overlap import gene_list_overlap
from netsurv.plots.overlap import plot_overlap


def random_graph(size):
    rng = np.random.default_rng(0)
    genes = [f"GENE{i}" for i in range(size)]
    sets = {f"Set {i}": rng.choice(genes, max(2, size // 5), replace=False) for i in range(30)}
    return ns.pathway_graph(genes, sets, pd.Series(rng.random(size), genes))


def outline(text):
    """A label's own rectangle: the box around a slanted label is much larger."""
    angle = text.get_rotation()
    text.set_rotation(0)
    anchor = text.get_transform().transform(text.get_position())
    turn = Affine2D().rotate_deg_around(*anchor, angle)
    return turn.transform_path(
        plt.Polygon(text.get_window_extent().corners()[[0, 1, 3, 2]]).get_path()
    )


@pytest.mark.parametrize(("genes", "inches"), [(10, None), (150, None), (150, (6, 4))])
def test_labels_do_not_collide_and_the_note_counts_them(genes, inches):
    graph = random_graph(genes)
    ax = ns.plot_pathway_graph(graph, inches and plt.subplots(figsize=inches)[1])
    ax.figure.draw_without_rendering()
    labels = [text for text in ax.texts if text.get_text() in graph]
    assert ax.texts[-1].get_text().startswith(f"{len(labels)} of {len(graph)} linked genes")
    outlines = [outline(text) for text in labels]
    assert not any(a.intersects_path(b) for a, b in combinations(outlines, 2))
    key = ax.get_legend().get_window_extent()
    assert not any(path.intersects_bbox(key) for path in outlines)


def test_colours_follow_pathways_and_the_strongest_gene_is_darkest():
    sets = {"P": list("ab"), "Q": list("cd")}
    scores = GeneScores(pd.Series({"a": 0.001, "b": 0.09}), "p")
    ax = ns.plot_pathway_graph(ns.pathway_graph(list("abcd"), sets, scores), highlight="Q")
    lines, nodes = ax.collections
    legend = ax.get_legend()
    for text, handle, line, shade in zip(
        legend.texts, legend.legend_handles, lines.get_segments(), lines.get_colors(), strict=True
    ):
        ends = ["abcd".index(gene) for gene in sets[text.get_text()]]
        np.testing.assert_allclose(line[[0, -1]], nodes.get_offsets()[ends])
        assert tuple(shade[:3]) == to_rgb(handle.get_color())
        assert (shade[3] > 0.5) == (text.get_text() == "Q")
    a, b, c, _ = nodes.get_facecolors()[:, :3].sum(axis=1)
    assert a < b < c == 3


def test_a_highlight_is_drawn_even_if_it_would_be_left_out():
    graph = random_graph(150)
    last = list(graph)[-1]
    for highlight in (None, last):
        ax = ns.plot_pathway_graph(graph, plt.subplots(figsize=(6, 4))[1], highlight)
        assert (last in [text.get_text() for text in ax.texts]) == bool(highlight)


def test_an_empty_graph_says_so():
    assert "No two" in ns.plot_pathway_graph(ns.pathway_graph([], {})).texts[0].get_text()


def test_overlap_bars_count_each_gene_once():
    ax = plot_overlap(gene_list_overlap({"A": list("wxyz"), "B": list("zq")}))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["A + B", "A only", "B only"]
    assert [bar.get_width() for bar in ax.patches] == [1, 3, 1]
