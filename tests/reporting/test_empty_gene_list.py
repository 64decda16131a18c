"""AutoCox can predict although it lists no gene, and reports must say so."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from netsurv.data.gene_sets import GeneSets
from netsurv.reporting import external_sections, pathway_sections
from netsurv.reporting.answer import show_answer
from netsurv.reporting.control_sections import show_random_genes
from netsurv.reporting.explorer_path import penalty_path
from netsurv.reporting.explorer_report import ExploredCohort
from netsurv.reporting.explorer_view import PANELS, View
from netsurv.reporting.report import Report
from netsurv.reporting.sections import show_genes
from netsurv.reporting.study import Study
from netsurv.reporting.wording import without_list
from netsurv.validation.controls.random_genes import RandomGeneControl

SETS = GeneSets.of({"first": ["g0", "g1", "g2"]})


class Unlisted(ns.AutoCox):
    def _describe(self, trainer, trained):
        super()._describe(trainer, trained)
        self.genes_ = []


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(80, 6))).add_prefix("g").rename(index="s{}".format)
    time = rng.exponential(np.exp(-X.sum(axis=1)))
    return ns.Cohort(X, pd.DataFrame({"time": time, "event": True}, X.index))


@pytest.fixture(scope="module")
def study(cohort):
    models = {"Auto": Unlisted(None), "Empty": ns.FastCox(1, 9.0)}
    return Study("A", cohort, "coexpression", ns.compare_models(models, cohort, 2, 19, n_jobs=1))


@pytest.mark.parametrize("show", [show_answer, show_genes])
def test_a_report_tells_an_empty_list_from_an_empty_model(study, show, capsys):
    show(Report(), study)
    shown = capsys.readouterr().out
    assert without_list("Auto") in shown
    assert without_list("Empty") not in shown
    assert "unstable" not in shown


def test_an_external_report_explains_its_zero_genes(cohort, capsys):
    other = ns.Cohort(
        (cohort.expression[:40] + 0.1 * cohort.expression[40:].to_numpy()).add_prefix("t", axis=0),
        cohort.survival[:40].add_prefix("t", axis=0),
    )
    results = {"Auto": ns.validate_external(Unlisted(None), cohort, {"B": other})}
    study = external_sections.ExternalStudy("A", cohort, results)
    external_sections.show_statistics(Report(), study)
    assert without_list("Auto") in capsys.readouterr().out


def test_random_genes_face_the_first_model_with_a_list(cohort, capsys):
    models = {"Auto": Unlisted(None), "Fast": ns.FastCox(1, 0.1)}
    comparison = ns.compare_models(models, cohort, 2, 0, n_jobs=1)
    show_random_genes(Report(), Study("A", cohort, "coexpression", comparison), 1, 1)
    shown = capsys.readouterr().out
    assert "This control uses Fast" in shown
    assert "no signature" not in shown


def test_folds_without_a_list_are_disclosed():
    control = RandomGeneControl(0.55, pd.Series([0.5] * 19), pd.Series([0, 3, 0]))
    assert "empty in 2 of 3 folds" in control.verdict()


def test_an_empty_list_does_not_hide_what_the_others_share(cohort, capsys):
    lists = {"Auto": [], "Net": ["g4", "g5"], "Fast": ["g4"]}
    pathway_sections.show_pathways(Report(), lists, SETS, cohort.expression.columns)
    assert "Chosen by every model shown: g4." in capsys.readouterr().out


def test_the_explorer_says_that_the_score_uses_more(study, cohort):
    paths = {"Auto": penalty_path(study.comparison.results["Auto"], cohort)}
    view = View.opening({"A": ExploredCohort(cohort, "survival", "", "Auto", {}, paths, SETS)})
    assert "chooses 0, 0 genes in its folds. Its score also uses" in view.caption()
    assert view.groups().equals(study.comparison.results["Auto"].patients["risk_group"])
    for shown in (view, view.moved(gene="g0"), view.moved(pathway="first")):
        for panel in PANELS.values():
            panel.draw(shown, plt.subplots()[1])
