import networkx as nx
import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import logrank_test
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.util import Surv

import netsurv as ns
from netsurv.resampling import Stream, draw_folds
from tests import oracles
from tests.oracles import laplacian, random_cohort, random_graph, violation

MODELS = [ns.NetCox, ns.AdaLnet, ns.FastCox]
each_model = pytest.mark.parametrize("make", MODELS)
each_shape = pytest.mark.parametrize("shape", [(50, 90), (120, 20)])
each_tie_rule = pytest.mark.parametrize("ties", ["efron", "breslow"])


@each_shape
@each_tie_rule
@pytest.mark.parametrize(("alpha", "lam"), [(None, None), (0.01, 0.05), (0.6, 300)])
def test_netcox_is_optimal(shape, ties, alpha, lam):
    expression, survival = random_cohort(*shape, tied=True)
    graph = random_graph(expression.columns)
    model = ns.NetCox(graph, alpha, lam, ties=ties).fit(expression, survival)
    alpha, lam = model.alpha_, model.lam_
    quadratic = alpha * np.eye(shape[1]) + (1 - alpha) * laplacian(graph, expression.columns)
    assert violation(expression, survival, model.coef_, 0, lam * quadratic, ties) < 5e-6
    assert len(model.genes_) == min(50, shape[1])


@each_shape
@each_tie_rule
@pytest.mark.parametrize("threshold", [None, 0.5])
def test_adalnet_is_optimal_under_the_signs_of_a_ridge_fit(shape, ties, threshold):
    expression, survival = random_cohort(*shape, tied=True)
    graph = random_graph(expression.columns)
    model = ns.AdaLnet(graph, 0.3, 0.1, ties=ties, edge_threshold=threshold)
    model.fit(expression, survival)

    largest = ns.cox_path(expression, survival, alpha=1, ties=ties).lambdas[0]
    lam = largest * (1e-4 if survival["event"].sum() > shape[1] else 1e-2)
    ridge = ns.cox_path(expression, survival, 0, [lam], ties=ties).coef[lam] * expression.std()
    clear = ridge.abs() > 0.01
    assert (model.signs_[clear] == np.sign(ridge[clear])).all()

    if threshold:
        graph = nx.Graph([(a, b) for a, b, w in graph.edges(data="weight") if w >= threshold])
    quadratic = laplacian(graph, expression.columns) * np.outer(model.signs_, model.signs_)
    assert violation(expression, survival, model.coef_, 0.03, 0.07 * quadratic, ties) < 1e-6
    assert len(model.genes_) > 5


@each_shape
@each_tie_rule
def test_weighted_fastcox_is_optimal_and_keeps_genes_of_weight_zero(shape, ties):
    expression, survival = random_cohort(*shape, tied=True)
    weights = pd.Series(np.random.default_rng(0).uniform(0.3, 3, shape[1]), expression.columns)
    weights["g9"] = 0
    model = ns.FastCox(weights=weights[::-1], ties=ties).fit(expression, survival)
    l1, l2 = model.lam_ * model.alpha_, model.lam_ * (1 - model.alpha_)
    found = violation(
        expression, survival, model.coef_, l1 * weights.values, l2 * np.eye(shape[1]), ties
    )
    assert found < 1e-6
    first = model.tuning_.query("alpha == 0.5")["lam"].to_numpy()[:2]
    chosen = [
        ns.FastCox(0.5, lam, weights=weights, ties=ties).fit(expression, survival).genes_
        for lam in first
    ]
    assert chosen[0] == ["g9"]
    assert len(chosen[1]) > 1


@each_model
def test_the_tuning_criterion_is_the_cross_validated_partial_likelihood(make):
    expression, survival = random_cohort(60, 70, tied=True)
    graph = random_graph(expression.columns)
    model = make(alpha=[0.2, 0.8], lam=[0.1, 0.3])
    model.set_params(**({} if make is ns.FastCox else {"network": graph}))
    table = model.fit(expression, survival).tuning_

    z = pd.DataFrame(oracles.standardised(expression)[0], expression.index, expression.columns)
    fold_of = draw_folds(expression.index, 5, 0, Stream.INNER_FOLDS)
    for alpha, lam, cvpl in table[["alpha", "lam", "cvpl"]].to_numpy():
        total = 0
        for training in (fold_of != fold for fold in range(5)):
            x, y = z[training].to_numpy(), survival[training]
            beta = oracles.reference_fit(
                make.__name__, x, y, alpha, lam, laplacian(graph, z.columns)
            )
            total += oracles.likelihood_and_gradient(z.to_numpy(), survival, beta)[0]
            total -= oracles.likelihood_and_gradient(x, y, beta)[0]
        assert cvpl == pytest.approx(-total / 60, abs=2e-3)
    assert table.loc[table["cvpl"].idxmin(), ["alpha", "lam"]].tolist() == [
        model.alpha_,
        model.lam_,
    ]


@each_model
def test_stopping_early_keeps_the_choice(make):
    expression, survival = random_cohort(80, 150)
    short, full = (make(early_stop=stop).fit(expression, survival) for stop in (True, False))
    assert len(short.tuning_) < len(full.tuning_)
    assert (short.alpha_, short.lam_) == (full.alpha_, full.lam_)


@each_model
def test_order_shift_and_scale_change_nothing(make):
    expression, survival = random_cohort(70, 60, tied=True)
    expected = make().fit(expression, survival).predict(expression)
    moved = (expression * np.linspace(0.1, 50, 60) - 300).sample(frac=1, random_state=0)
    model = make().fit(moved.iloc[:, ::-1], survival.sample(frac=1, random_state=1))
    np.testing.assert_allclose(model.predict(moved)[expected.index], expected, atol=1e-5)
    np.testing.assert_allclose(
        model.predict(moved), (moved - moved.mean()) @ model.coef_, atol=1e-9
    )
    assert model.genes_[0] in ("g0", "g1")


@each_model
def test_constant_identical_and_missing_genes(make):
    expression, survival = random_cohort(60, 12)
    expression = expression.assign(flat=0.1, twin=expression["g0"], rare=np.arange(60) == 3)
    expression.iloc[::7, 1] = np.nan
    model = make()
    if make is not ns.FastCox:
        model.set_params(network=nx.Graph([("flat", "g1"), ("g1", "g2")]))
    model.fit(expression, survival)
    assert model.coef_["flat"] == 0
    assert model.coef_["twin"] == pytest.approx(model.coef_["g0"], abs=1e-5)
    filled = expression.fillna(expression.mean())
    np.testing.assert_allclose(model.predict(expression), model.predict(filled), atol=1e-12)
    np.testing.assert_allclose(clone(model).fit(filled, survival).coef_, model.coef_, atol=1e-5)


@each_model
def test_an_outcome_that_says_nothing_gives_an_empty_model(make):
    expression, survival = random_cohort(20, 5)
    survival["event"] = (survival["time"] == survival["time"].max()) * 1
    model = make().fit(expression, survival)
    assert model.genes_ == []
    assert not model.predict(expression).any()
    assert make().fit(expression * 0, random_cohort(20, 5)[1]).genes_ == []


def test_the_cutoff_is_the_best_training_quantile():
    expression, survival = random_cohort(90, 10)
    model = ns.FastCox().fit(expression, survival)
    scores = model.predict(expression)

    def chi_square(cut):
        high, low = survival[scores > cut], survival[scores <= cut]
        return logrank_test(high["time"], low["time"], high["event"], low["event"]).test_statistic

    assert model.cutoff_ == pytest.approx(
        max(scores.quantile(np.linspace(0.3, 0.7, 9)), key=chi_square)
    )


def test_scikit_learn_tools_accept_the_estimators():
    expression, survival = random_cohort(80, 10)
    outcome = Surv.from_arrays(survival["event"] == 1, survival["time"])
    piped = make_pipeline(StandardScaler(), ns.FastCox()).fit(expression, outcome)
    plain = ns.FastCox().fit(expression, survival)
    np.testing.assert_allclose(piped.predict(expression), plain.predict(expression), atol=1e-5)
    search = GridSearchCV(ns.FastCox(1), {"lam": [100, 0.05]}, cv=3).fit(expression, outcome)
    assert search.best_params_ == {"lam": 0.05}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ns.FastCox(alpha=1.5), "alpha must be from 0 to 1"),
        (ns.NetCox(alpha=0), "alpha must be from"),
        (ns.FastCox(lam=[1, -1]), "lam must be at least 0"),
        (ns.FastCox(lam=[]), "lam must be"),
        (ns.FastCox(ties="exact"), "ties must be"),
        (ns.FastCox(folds=1), "folds must be"),
        (ns.FastCox(weights={"TP53": 0}), "weights must name"),
        (ns.FastCox(weights=[1, 2]), "5 genes but 2 weights"),
        (ns.NetCox("edges.tsv"), "read_network"),
        (ns.NetCox(neighbours=2.5), "neighbours must be"),
        (ns.NetCox(nx.Graph([("A", "B")])), "shares only 0 genes"),
        (ns.AdaLnet(edge_threshold=0.5), "No edge weight reaches"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ns.InputError, match=message):
        model.fit(*random_cohort(30, 5))


def test_bad_data_are_named():
    expression, survival = random_cohort(30, 5)
    for x, y, message in [
        (expression, survival.assign(event=survival["event"] + 1), "Event must be 0"),
        (expression, survival.assign(time=-1.0), "negative.*s0000"),
        (expression, survival.assign(event=0), "No patient has an event"),
        (expression, survival[1:], "no row for 's0000'"),
        (expression.assign(g1=np.inf), survival, "infinite for 'g1'"),
        (expression.assign(g1="a"), survival, "numbers, unlike 'g1'"),
        (expression, survival["time"], "columns time and event"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            ns.FastCox().fit(x, y)
    model = ns.NetCox().fit(expression, survival)
    with pytest.raises(ns.InputError, match=r"lacks 1 .*'g0'"):
        model.predict(expression.drop(columns="g0"))
    with pytest.raises(ns.InputError, match="matched by name"):
        model.predict(expression.to_numpy())


def test_one_small_weight_does_not_hide_the_other_genes():
    model = ns.FastCox(weights={"g50": 1e-4}).fit(*random_cohort(100, 200))
    assert "g0" in model.genes_


def test_numeric_gene_names_match_their_text():
    expression, survival = random_cohort(40, 6)
    expression.columns = range(100, 106)
    as_text = ns.Cohort(expression, survival).expression
    for model in (ns.NetCox(nx.path_graph(expression.columns)), ns.FastCox(weights={103: 0})):
        expected = model.fit(expression, survival).coef_.to_numpy()
        np.testing.assert_array_equal(model.fit(as_text, survival).coef_, expected)


@pytest.mark.parametrize("genes", [50, 60])
def test_adalnet_takes_the_stronger_ridge_with_more_patients_but_fewer_deaths_than_genes(genes):
    expression, survival = random_cohort(60, genes)
    assert survival["event"].sum() < genes
    signs = ns.AdaLnet(None, 0.3, 0.1).fit(expression, survival).signs_
    lam = 0.01 * ns.cox_path(expression, survival, alpha=1).lambdas[0]
    ridge = ns.cox_path(expression, survival, 0, [lam]).coef[lam] * expression.std()
    assert (signs == np.sign(ridge))[ridge.abs() > 0.02].all()


def test_adalnet_finds_signs_when_the_weakest_ridge_overflows():
    rng = np.random.default_rng(0)
    expression = pd.DataFrame(rng.standard_t(2, (2000, 3)))
    survival = pd.DataFrame({"time": (-expression[0]).rank(), "event": 1})
    assert ns.AdaLnet(alpha=0.5, lam=0.1).fit(expression, survival).signs_[0] == 1
