from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sksurv.metrics import concordance_index_censored

import netsurv as ns
from netsurv.resampling import draw_permutations

MODEL = ns.NetCox(alpha=1.0, lam=0.3)


def simulated(effect, n=90):
    rng = np.random.default_rng(0)
    samples = [f"p{i}" for i in range(n)]
    genes = pd.DataFrame(rng.normal(size=(n, 6)), samples).add_prefix("G")
    columns = {"age": rng.normal(60, 9, n), "size": rng.gamma(3, 1, n)}
    clinical = pd.DataFrame(columns | {"site": rng.choice(["a", "b"], n)}, samples)
    genes["G1"] += clinical["age"] / 3
    risk = clinical["age"] / 12 + 2 * (clinical["site"] == "b") + effect * genes["G0"]
    survival = pd.DataFrame({"time": rng.exponential(np.exp(-risk)), "event": rng.random(n) < 0.8})
    return ns.Cohort(genes, survival.set_axis(samples), clinical, transform="none")


def run(cohort, model=MODEL, covariates=("age", "size"), permutations=19, n_jobs=1):
    return ns.added_value(model, cohort, covariates, "site", 3, permutations, 1, n_jobs)


@pytest.fixture(scope="module")
def cohort():
    return simulated(1.5)


@pytest.fixture(scope="module")
def added(cohort):
    return run(cohort)


def test_concordances_equal_refitting_each_fold(cohort, added):
    folds = ns.cross_validated_km(MODEL, cohort, 3, 0, 1, n_jobs=1).patients["fold"]
    pd.testing.assert_series_equal(added.patients["fold"], folds)
    table, pairs = cohort.survival.join(cohort.clinical), np.zeros((3, 2))
    for fold in (1, 2, 3):
        train, test = table[folds != fold], table[folds == fold]
        plain = CoxPHFitter().fit(train, "time", "event", strata="site")
        scores = [test[["age", "size"]] @ plain.params_]
        terms = table[["age", "size"]].assign(site=table["site"] == "b")
        line = LinearRegression().fit(terms.loc[train.index], cohort.expression.loc[train.index])
        rest = cohort.expression - terms[["age", "size"]].to_numpy() @ line.coef_[:, :2].T
        for covariates, genes in ((None, cohort.expression), (["age", "size"], rest)):
            model = clone(MODEL).set_params(covariates=covariates, strata="site")
            model.fit(genes.loc[train.index], train, clinical=train)
            scores.append(model.predict(genes.loc[test.index], clinical=test))
        for _, part in test.groupby("site"):
            outcome = part["event"] == 1, part["time"]
            pairs += [concordance_index_censored(*outcome, s[part.index])[1:3] for s in scores]
    np.testing.assert_allclose(added.concordance, pairs[:, 0] / pairs.sum(axis=1))
    assert added.adds
    assert added.p_value == 1 / 20
    assert added.verdict().startswith("The genes add to age, size and site")
    assert added.multivariable.descriptive


@pytest.mark.parametrize("model", [MODEL, make_pipeline(ns.Screen(top=2), MODEL)])
def test_a_permutation_is_the_whole_analysis_of_shuffled_patients(cohort, model, monkeypatch):
    # Residuals stay with their own patients, which no shuffled cohort can imitate.
    monkeypatch.setattr("netsurv.validation.added_value._unexplained", lambda genes, *_: genes)
    samples, sites = cohort.survival.index, cohort.clinical["site"].to_numpy()
    donors = draw_permutations(samples, 1, 1, sites)[1]
    moved = (table.iloc[donors].set_axis(samples) for table in (cohort.survival, cohort.clinical))
    shuffled = run(ns.Cohort(cohort.expression, *moved, transform="none"), model, permutations=0)
    assert run(cohort, model, permutations=1).null_statistics == pytest.approx([shuffled.statistic])
    assert MODEL.covariates is None


def test_workers_change_nothing(cohort, added):
    np.testing.assert_array_equal(run(cohort, n_jobs=2).null_statistics, added.null_statistics)


def test_a_gene_that_mirrors_age_predicts_but_does_not_add():
    mirror = run(simulated(0.0))
    assert mirror.concordance["genes"] > 0.6
    assert not mirror.adds


def test_how_far_genes_follow_a_covariate_changes_no_gain(cohort, added):
    age = cohort.clinical["age"]
    genes = cohort.expression.add(2 * age, axis=0).assign(G6=age / 7)
    mirrors = run(ns.Cohort(genes, cohort.survival, cohort.clinical, transform="none"))
    assert mirrors.statistic == pytest.approx(added.statistic)
    np.testing.assert_allclose(mirrors.null_statistics, added.null_statistics)


def test_no_genes_gain_nothing(cohort):
    empty = run(cohort, ns.FastCox(alpha=1.0, lam=100.0), permutations=3)
    assert (empty.statistic, empty.p_value, empty.concordance["genes"]) == (0, 1, 0.5)


def test_strata_alone_are_a_coin_toss(cohort):
    within = run(cohort, covariates=None, permutations=0)
    assert within.concordance["clinical"] == 0.5
    assert within.concordance["both"] == within.concordance["genes"]


def test_a_loss_is_no_success_however_small_its_p_value(added):
    concordance = pd.Series({"clinical": 0.7, "genes": 0.6, "both": 0.7})
    level = replace(added, concordance=concordance, null_statistics=np.full(99, -0.1))
    assert (level.p_value, level.adds) == (0.01, False)
    assert level.verdict().startswith("The genes did not improve")


def test_the_plot_marks_the_gain(added):
    ax = added.plot()
    assert ax.lines[0].get_xdata()[0] == added.statistic
    assert ax.patches[0].get_data().values.sum() == 19
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"covariates": "stage"}, "no column 'stage'"),
        ({"covariates": []}, "Name the clinical columns"),
        ({"model": Ridge()}, "Ridge takes no covariates"),
        ({"model": ns.CoxScore()}, "CoxScore takes no covariates"),
        ({"model": ns.Genet(["g0"], horizon=1)}, "Genet takes no covariates"),
        ({"folds": 90}, "fewer folds"),
    ],
)
def test_refusals(cohort, changes, message):
    with pytest.raises(ns.InputError, match=message):
        ns.added_value(**{"model": MODEL, "cohort": cohort, "covariates": "age"} | changes)
