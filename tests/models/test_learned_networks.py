import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from netsurv.data.network_names import LEARNED_NETWORKS
from netsurv.data.training import checked_design, gene_matrix
from netsurv.discovery.networks import links
from netsurv.models import learned_networks
from netsurv.models.settings import training_network
from netsurv.reporting.inputs import full_audit, load_network

INFERRED = [name for name in LEARNED_NETWORKS if name != "coexpression"]


@pytest.fixture(scope="module")
def cohort():
    draws = np.random.default_rng(0)
    modules = draws.normal(size=(110, 3))
    values = 8 + 3 * np.repeat(modules, 4, axis=1) + draws.normal(size=(110, 12))
    x = pd.DataFrame(values, [f"s{i:03}" for i in range(110)], list("LKJIHGFEDCBA"))
    x = x.mask(draws.random(x.shape) < 0.02)
    time = draws.exponential(np.exp(-modules[:, 0]))
    return ns.Cohort(x, pd.DataFrame({"time": time, "event": True}, x.index))


def weights(network):
    return {frozenset((a, b)): weight for a, b, weight in network.edges.to_numpy()}


@pytest.mark.parametrize("name", INFERRED)
def test_a_name_stands_for_the_network_of_the_training_patients(cohort, name):
    x, training = cohort.expression.assign(flat=1.0), np.arange(7, 100)
    graph, _ = training_network(name, checked_design(gene_matrix(x), training), x.columns)
    expected = weights(ns.infer_network(x.iloc[training], name).to_network())
    assert len(expected) >= 9
    assert weights(graph) == pytest.approx(expected)


@pytest.mark.parametrize("model", [ns.NetCox, ns.AdaLnet])
def test_each_fold_learns_its_own_network(cohort, model):
    settings = {"alpha": 0.3, "lam": 0.1}
    result = ns.cross_validated_km(model("implication", **settings), cohort, 2, 0)
    x = cohort.expression[result.patients["fold"] != 1]
    given = model(ns.implication_network(x).to_network(), **settings).fit(x, cohort.survival)
    np.testing.assert_allclose(result.models[0].coef_, given.coef_, atol=1e-5)


@pytest.mark.parametrize("genes", [list("LKJIHG"), list("LHD")], ids=["linked", "no edge"])
def test_the_rewiring_control_takes_a_learned_network(cohort, genes):
    cohort = ns.Cohort(cohort.expression[genes], cohort.survival)
    model = ns.NetCox("pearson", alpha=0.3, lam=0.1)
    control = ns.network_control(model, cohort, rewirings=1, folds=2, n_jobs=1)
    assert control._repr_html_()


@pytest.mark.parametrize("name", LEARNED_NETWORKS)
def test_the_audit_says_which_network_is_learned(cohort, name):
    notes = str(full_audit(cohort, load_network(name), None))
    assert f"{LEARNED_NETWORKS[name]}, within each training set" in notes


def test_a_network_that_is_too_large_suggests_only_what_a_model_can_set(cohort, monkeypatch):
    monkeypatch.setattr(links, "MAX_EDGES", 3)
    with pytest.raises(ns.InputError, match="12 genes has too many edges: keep only the most"):
        ns.NetCox("pearson").fit(cohort.expression, cohort.survival)


def test_compared_models_share_each_fold_s_coexpression_network(cohort, monkeypatch):
    models = {"a": ns.NetCox(), "b": ns.AdaLnet(), "c": ns.NetCox(neighbours=2)}
    alone = {name: ns.cross_validated_km(m, cohort, 3, 0) for name, m in models.items()}
    learned, learn = [], learned_networks.coexpression_of
    monkeypatch.setattr(
        learned_networks,
        "coexpression_of",
        lambda *given: learned.append(given[2]) or learn(*given),
    )
    for name, result in ns.compare_models(models, cohort, 3, 0).results.items():
        pd.testing.assert_frame_equal(result.patients, alone[name].patients)
    assert learned == [10, 10, 10, 2, 2, 2]
