from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.special import expit
from scipy.stats import ttest_ind
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import netsurv as ns
from netsurv.models.class_densities import ordered_posterior
from netsurv.resampling import Stream, draw_folds
from tests.oracles import random_cohort

HORIZON = 24
MODELS = [ns.HybridSignature(HORIZON, permutations=20), ns.ReliefCox(HORIZON, n_genes=4)]
QUICK = {"n_jobs": 1, "progress": False}


def simulated(seed, effect=1.0, patients=100, genes=40):
    """The first four genes follow the log hazard."""
    draws = np.random.default_rng(seed)
    risk, x = draws.normal(size=patients), draws.normal(8, 1, (patients, genes))
    x[:, :4] += risk[:, None]
    death, censoring = draws.exponential([35 * np.exp(-effect * risk), np.full(patients, 90)])
    names = [f"p{seed}-{i}" for i in range(patients)]
    survival = pd.DataFrame({"time": np.minimum(death, censoring), "event": death < censoring})
    return ns.Cohort(
        pd.DataFrame(x, names).add_prefix("g"), survival.set_axis(names), None, "months"
    )


@pytest.fixture(scope="module")
def cohort():
    return simulated(0, 1.5)


def fit(model, cohort):
    return clone(model).fit(cohort.expression, cohort.survival)


def test_risk_classes_at_and_around_the_horizon():
    survival = pd.DataFrame({"time": [4, 5, 6, 4, 5, 6], "event": [1, 1, 1, 0, 0, 0]})
    classes = ns.risk_classes(survival, 5).fillna("none")
    assert classes.tolist() == ["high", "high", "low", "none", "low", "low"]


def test_naive_bayes_agrees_with_weka():
    table = pd.read_csv(Path(__file__).parents[1] / "fixtures" / "weka-naive-bayes.csv")
    genes = table.loc[:, :"gaps"]
    model = ns.NaiveBayes().fit(genes, table["label"][::-1])
    weka = table[["p_a", "p_b", "p_c"]].to_numpy()
    np.testing.assert_allclose(model.predict_proba(genes.iloc[:, ::-1]), weka, atol=1e-9)
    assert model.predict(genes).tolist() == ["abc"[i] for i in weka.argmax(axis=1)]


@pytest.mark.parametrize(("seed", "patience"), [(1, 1), (2, 2), (3, 8)])
def test_forward_selection_equals_refitting_each_length(seed, patience):
    cohort = simulated(seed, genes=6)
    labels = ns.risk_classes(cohort.survival, HORIZON).dropna()
    x = cohort.expression.loc[labels.index]
    folds = PredefinedSplit(draw_folds(x.index, 3, 0, Stream.INNER_FOLDS))
    accuracy = []
    while len(accuracy) < 6 and (not accuracy or len(accuracy) - np.argmax(accuracy) <= patience):
        first = x.iloc[:, : len(accuracy) + 1]
        accuracy.append(
            np.mean(cross_val_predict(ns.NaiveBayes(), first, labels, cv=folds) == labels)
        )
    result = ns.forward_selection(x, labels, 3, patience)
    assert result.accuracy.tolist() == pytest.approx(accuracy)
    assert result.genes == list(x.columns[: np.argmax(accuracy) + 1])
    assert result.plot().lines[1].get_ydata()[-1] == pytest.approx(max(accuracy))


def test_the_estimator_is_its_public_stages(cohort):
    model, x = fit(ns.HybridSignature(HORIZON), cohort), cohort.expression
    labels = ns.risk_classes(cohort.survival, HORIZON)
    welch = ttest_ind(x[labels == "high"], x[labels == "low"], equal_var=False).pvalue < 0.01
    passed = x.columns[welch & x.columns.isin(ns.sam(x, labels).genes)]
    ranked = ns.relieff(x[passed], labels).sort_values(ascending=False).index
    assert model.genes_ == ns.forward_selection(x[ranked], labels).genes != []
    assert model.stages_[["t-test", "t-test and SAM"]].tolist() == [welch.sum(), len(passed)]
    posterior = ns.NaiveBayes().fit(x[model.genes_], labels).predict_proba(x)[:, 0]
    assert labels.isna().any()
    np.testing.assert_allclose(model.predict(x), posterior, atol=1e-6)


def test_the_cox_variant_agrees_with_lifelines(cohort):
    model = fit(ns.ReliefCox(HORIZON, n_genes=3, quantile=0.75), cohort)
    assert set(model.genes_) == set(model.ranking_.index[:3]) < {"g0", "g1", "g2", "g3"}
    oracle = CoxPHFitter().fit(
        cohort.expression[model.genes_].join(cohort.survival), "time", "event"
    )
    np.testing.assert_allclose(model.coef_[model.genes_], oracle.params_, atol=2e-3)
    assert (model.predict(cohort.expression) > model.cutoff_).sum() == 25


@pytest.mark.parametrize("model", MODELS)
def test_order_gaps_and_constant_genes(model, cohort):
    x = cohort.expression.assign(flat=1.0, empty=np.nan)
    x.iloc[:5, :2] = np.nan
    first, second = (clone(model).fit(t, cohort.survival) for t in (x, x.iloc[::-1, ::-1]))
    assert first.genes_ == second.genes_ != []
    np.testing.assert_allclose(first.predict(x), second.predict(x), atol=1e-5, equal_nan=False)


def test_saturated_posteriors_keep_their_order():
    log_odds = np.arange(-2000, 2000, 0.5)
    assert (np.diff(ordered_posterior(log_odds)) > 0).all()
    np.testing.assert_allclose(ordered_posterior(log_odds), expit(log_odds), atol=1e-6)


def test_external_validation_with_saturated_scores_in_another_time_unit(cohort):
    def copies(source, unit, factor):
        x = pd.concat(
            [source.expression.iloc[:, :4].add_suffix(f"-{i}") for i in range(30)], axis=1
        )
        survival = source.survival.assign(time=source.survival["time"] / factor)
        return ns.Cohort(x, survival, time_unit=unit)

    train, other = copies(cohort, "months", 1), simulated(1, 1.5)
    test = copies(other, "years", 12)
    result = ns.validate_external(ns.BayesScore(HORIZON), train, test, "training")
    log_odds = result.model.log_odds(test.expression)
    assert (expit(log_odds) == 1).sum() > 10
    assert result.patients["score"].rank().equals(log_odds.rank())
    assert result.concordance > 0.7
    errors = result.accuracy.by_horizon.loc[[1, 3]]
    assert (errors["brier"] < errors["brier_no_genes"]).all()


@pytest.mark.parametrize("model", MODELS)
def test_an_empty_filter_is_a_result(model, cohort):
    strict = clone(model).set_params(p_value=0)
    fitted = fit(strict, cohort)
    assert fitted.genes_ == []
    assert (fitted.predict(cohort.expression) == fitted.cutoff_).all()
    for empty in (strict, fitted.with_fixed_genes()):
        result = ns.cross_validated_km(empty, cohort, 2, 0, **QUICK)
        assert (result.is_empty, result.concordance) == (True, 0.5)


@pytest.mark.parametrize("model", MODELS)
def test_a_fold_short_of_a_class_is_a_result(model, cohort):
    fifth = cohort.survival.query("event == 1")["time"].nsmallest(5).max()
    result = ns.cross_validated_km(clone(model).set_params(horizon=fifth), cohort, 2, 1, **QUICK)
    unfitted = [fold for fold, fitted in enumerate(result.models, 1) if fitted is None]
    patients = result.patients[result.patients["fold"].isin(unfitted)]
    assert (set(patients["score"]), set(patients["risk_group"])) == ({0}, {"low"})


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("horizon", [1e-4, 1825, 0, -1, np.nan, "five", None, [12, 24]])
def test_a_senseless_horizon_is_refused_at_the_start(model, horizon, cohort):
    model = clone(model).set_params(horizon=horizon)
    for run in (fit, ns.cross_validated_km, ns.stability_selection, ns.random_gene_control):
        with pytest.raises(ns.InputError, match="horizon"):
            run(model, cohort)
    with pytest.raises(ns.InputError, match="horizon"):
        ns.validate_external(model, cohort, cohort)


@pytest.mark.parametrize("model", MODELS)
def test_fixed_lists(model, cohort):
    with pytest.warns(UserWarning, match="1 of the 3 listed"):
        fitted = fit(clone(model).set_params(genes=["G9", "g0", "g0", "absent"]), cohort)
    assert (set(fitted.genes_), fitted.missing_genes_) == ({"g9", "g0"}, ["absent"])
    for genes, message in [(["absent"], "None of the listed"), ("g0", "list of names")]:
        with pytest.raises(ns.InputError, match=message):
            fit(clone(model).set_params(genes=genes), cohort)


def test_selecting_on_everyone_flatters_noise():
    noise = simulated(4, 0, genes=1000)
    model = ns.HybridSignature(HORIZON, p_value=0.02, fdr=None)
    honest, optimistic = (
        ns.cross_validated_km(each, noise, permutations=0, **QUICK).concordance
        for each in (model, fit(model, noise).with_fixed_genes())
    )
    assert honest < 0.57
    assert optimistic > 0.62


@pytest.mark.parametrize("model", MODELS)
def test_the_controls_accept_them(model, cohort):
    stability = ns.stability_selection(model, cohort, pairs=2, **QUICK)
    assert stability.frequency.index[0] in {"g0", "g1", "g2", "g3"}
    assert stability.candidates == 40
    control = ns.random_gene_control(model, cohort, sets=3, folds=2, **QUICK)
    assert control.concordance > control.random.median()


@pytest.mark.parametrize("model", [ns.BayesScore(1.0), ns.FastCox(0.5, 0.01)])
def test_an_array_is_not_read_as_genes_that_are_named_by_numbers(model):
    expression, survival = random_cohort(80, 3)
    model.fit(expression.set_axis([2, 0, 1], axis=1), survival)
    with pytest.raises(ns.InputError, match="matched by name"):
        model.predict(expression.to_numpy())
