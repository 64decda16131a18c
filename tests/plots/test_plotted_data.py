import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import netsurv as ns
from netsurv.plots.genes import plot_genes
from netsurv.plots.permutation import plot_permutations
from netsurv.plots.style import HIGH, LOW
from netsurv.plots.survival import plot_kaplan_meier
from netsurv.plots.tuning import plot_tuning
from tests.oracles import random_cohort


def test_curves_belong_to_their_groups_and_a_death_on_a_tick_is_still_at_risk():
    survival = pd.DataFrame({"time": [2.0, 4, 8, 10], "event": [1, 1, 1, 0]}, list("abcd"))
    groups = pd.Series({"d": "low", "c": "low", "b": "high", "a": "high"})
    ax = plot_kaplan_meier(survival, groups, "years")
    curves = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert curves["High risk (n = 2)"] == [[0, 1], [2, 0.5], [4, 0]]
    assert curves["Low risk (n = 2)"][-1] == pytest.approx([10, 0.5])
    at_risk = {
        t.xy[0]: t.get_text() for t in ax.texts if t.get_color() == HIGH and t.get_text().isdigit()
    }
    assert at_risk == {0: "2", 2: "2", 4: "1", 6: "0", 8: "0", 10: "0"}
    assert len(ax.collections) == 2


def test_the_histogram_holds_every_permutation():
    ax = plot_permutations(np.random.default_rng(0).normal(size=99) * 3, 2.5)
    assert ax.patches[0].get_data().values.sum() == 99
    assert ax.lines[0].get_xdata()[0] == 2.5


def test_tuning_marks_the_lowest_point_and_the_path_names_the_largest_gene():
    expression, survival = random_cohort(80, 20)
    model = ns.FastCox().fit(expression, survival)
    *curves, chosen = plot_tuning(model.tuning_).lines
    assert chosen.get_xydata().tolist() == [[model.lam_, min(min(c.get_ydata()) for c in curves)]]
    path = ns.cox_path(expression, survival)
    assert path.plot().get_legend().texts[0].get_text() == path.coef.abs().max(axis=1).idxmax()


def test_gene_bars_keep_their_sign_and_names_are_not_formulas():
    genes = pd.DataFrame({"folds": [5, 4], "coef": [0.3, -0.1]}, [r"$\oops$", "B"])
    ax = plot_genes(genes)
    ax.figure.canvas.draw()
    assert [bar.get_width() for bar in ax.patches] == [0.3, -0.1]
    assert [to_hex(bar.get_facecolor()).upper() for bar in ax.patches] == [HIGH, LOW]
