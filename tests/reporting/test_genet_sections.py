import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from netsurv.reporting import genet_sections
from netsurv.reporting.report import Report


def cohort_of(genes, smoking=("yes", "no")):
    draws = np.random.default_rng(0)
    samples = [f"s{i}" for i in range(80)]
    values = draws.normal(size=(80, len(genes)))
    values[::2] = 0.1 * values[::2] + draws.normal(size=(40, 1))
    x = pd.DataFrame(values * np.arange(1, len(genes) + 1), samples, list(genes))
    survival = pd.DataFrame({"time": draws.exponential(5, 80), "event": True}, samples)
    clinical = pd.DataFrame({"smoking": np.resize(smoking, 80)}, samples)
    return ns.Cohort(x, survival, clinical, time_unit="years")


def test_hallmarks_and_observed_genes_outlast_the_variance_filter():
    train, tests = cohort_of("ABCDEF"), {"other": cohort_of("ABCDF")}
    cohort, known, absent = genet_sections.training_cohort(train, tests, ["a", "E"], ["B"], 1)
    assert (sorted(cohort.expression), known, absent) == (["A", "B", "F"], ["A"], ["E"])
    with pytest.raises(ns.InputError, match="No hallmark"):
        genet_sections.training_cohort(train, tests, ["E"], [], None)


def test_groups_are_matched_across_cohorts_or_the_cohort_is_named(monkeypatch, capsys):
    cohorts = {
        "train": cohort_of("ABC"),
        "coded": cohort_of("ABC", ("ever", "never")),
        "capitals": cohort_of("ABC", ("YES", "NO")),
    }
    train, given = cohorts["train"], {}
    model = ns.Genet(["A"], group="smoking").fit(train.expression, train.survival, train.clinical)
    monkeypatch.setattr(genet_sections, "show_network_comparison", lambda *_, **__: None)
    monkeypatch.setattr(genet_sections, "show_recurrence", lambda _, c, **__: given.update(c))
    genet_sections.show_networks(Report(), model, cohorts, 5, None)
    assert list(given) == ["train", "capitals"]
    assert given["capitals"][1].tolist() == ["yes", "no"] * 40
    assert "coded is left out" in capsys.readouterr().out


def test_a_signature_too_large_to_draw_or_for_a_bayesian_network_keeps_its_report(capsys):
    train = cohort_of([f"g{i}" for i in range(120)])
    model = ns.Genet(["g0"], group="smoking", n_genes=100)
    model.fit(train.expression, train.survival, train.clinical)
    options = {"methods": ["pearson", "bayesian"], "permutations": 1}
    genet_sections.show_graph(Report(), model)
    genet_sections.show_networks(Report(), model, {"train": train}, 5, None, **options)
    shown = capsys.readouterr().out
    assert "holds 80 genes, and there are 101" in shown
    assert "limited to 60 genes, not 101" in shown
    assert "Pearson" in shown
