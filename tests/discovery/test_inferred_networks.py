import re
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netsurv as ns
from netsurv.discovery.networks import bayesian, links
from netsurv.discovery.networks.boolean import step_thresholds

METHODS = ["implication", "boolean", "pearson", "bayesian"]
SPARSE = {
    ((1, 0),): "A => B",
    ((1, 1),): "A => not B",
    ((0, 0),): "not A => B",
    ((0, 1),): "not A => not B",
    ((0, 1), (1, 0)): "A <=> B",
    ((0, 0), (1, 1)): "A <=> not B",
}


def switches(seed, gaps=0.0):
    """Genes that switch on or off at various points of one gradient."""
    rng = np.random.default_rng(seed)
    on = rng.random((200, 1)) > rng.choice([0.03, 0.3, 0.5, 0.7], 16)
    values = 8 + on * rng.choice([-3, -1.5, 0.3, 3], 16) + rng.normal(0, 0.5, on.shape)
    values[rng.random(on.shape) < gaps] = np.nan
    return pd.DataFrame(values, columns=[f"g{i:02}" for i in range(16)])


def rules(network):
    return {(edge.source, edge.target): edge.rule for edge in network.edges.itertuples()}


def literal_step(values):
    x = np.sort(values.dropna())
    k = min(range(1, len(x)), key=lambda k: k * x[:k].var() + (len(x) - k) * x[k:].var())
    return (x[k - 1] + x[k]) / 2


def literal_boolean(frame):
    states, found = {}, {}
    for gene, values in frame.items():
        cut = literal_step(values)
        low, high = (values <= cut - 0.5).to_numpy(), (values >= cut + 0.5).to_numpy()
        decided, rarer = (low | high).sum(), min(low.sum(), high.sum())
        if decided >= len(frame) / 3 and not (rarer < 20 and rarer < 0.05 * decided):
            states[gene] = low, high
    for a, b in combinations(states, 2):
        table = np.array([[(x & y).sum() for y in states[b]] for x in states[a]])
        sparse = []
        for (i, j), seen in np.ndenumerate(table):
            row, column = table[i].sum(), table[:, j].sum()
            expected = row * column / table.sum()
            if expected - seen > 3 * expected**0.5 and (seen / row + seen / column) / 2 < 0.1:
                sparse.append((i, j))
        if sparse:
            found[a, b] = SPARSE[tuple(sparse)]
    return found


def test_boolean_rules_equal_brute_force(monkeypatch):
    monkeypatch.setattr(links, "_BLOCK_PAIRS", 40)
    seen = set()
    for seed, gaps in enumerate([0, 0, 0.1]):
        frame = switches(seed, gaps)
        expected = literal_boolean(frame)
        assert rules(ns.infer_network(frame, "boolean")) == expected
        seen |= set(expected.values())
    assert seen == set(SPARSE.values())


def test_a_step_lies_midway_between_its_two_neighbours():
    assert step_thresholds(np.array([[9.0], [1], [np.nan], [2], [3], [8]])) == [5.5]


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_pearson_links_equal_scipy(gaps):
    frame, expected = switches(3, gaps).iloc[:60], {}
    for a, b in combinations(frame, 2):
        r, p = stats.pearsonr(*frame[[a, b]].dropna().to_numpy().T)
        if p < 0.01 and abs(r) >= 0.2:
            expected[a, b] = r
    edges = ns.infer_network(frame, "pearson", level=0.01, min_correlation=0.2).edges
    signed = edges["strength"].where(edges["rule"] == "positive", -edges["strength"])
    assert signed.set_axis(edges.set_index(["source", "target"]).index).to_dict() == (
        pytest.approx(expected)
    )


def test_a_bayesian_network_leaves_out_the_indirect_link_of_a_chain():
    flips = np.random.default_rng(0).random((800, 4)) < [0.5, 0.1, 0.9, 0.5]
    frame = pd.DataFrame(np.logical_xor.accumulate(flips, axis=1), columns=list("abcd"))
    expected = {("a", "b"): "positive", ("b", "c"): "negative"}
    assert rules(ns.infer_network(frame, "bayesian")) == expected


@pytest.mark.parametrize("method", METHODS)
def test_order_and_useless_genes_change_nothing(method):
    frame = switches(4, 0.05)
    network = ns.infer_network(frame, method)
    other = ns.infer_network(frame.iloc[::-1, ::-1].assign(flat=0.1, absent=np.nan), method)
    assert rules(other) == rules(network)
    assert other.to_network().n_edges == len(network.edges) > 0
    assert ns.infer_network(frame[["g00"]], method).to_network().n_edges == 0


@pytest.mark.parametrize("method", ["boolean", "pearson"])
def test_independent_genes_are_hardly_linked(method):
    noise = np.random.default_rng(0).normal(0, 2, (40, 300))
    assert len(ns.infer_network(noise, method).edges) <= 4


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("spearman", {}, "one of implication, boolean"),
        ("boolean", {"level": 0.1}, "takes margin"),
        ("pearson", {"min_correlation": 50}, "below 1"),
        ("bayesian", {}, "limited to 60 genes, not 61"),
    ],
)
def test_refusals(method, settings, message):
    with pytest.raises(ns.InputError, match=message):
        ns.infer_network(np.eye(61), method, **settings)


@pytest.mark.parametrize("block", [20, 10_000])
@pytest.mark.parametrize(("method", "looser"), [("pearson", -0.01), ("boolean", 0.01)])
def test_too_many_links_are_refused_with_the_loosest_threshold_that_fits(
    monkeypatch, method, looser, block
):
    draws = np.random.default_rng(0)
    frame = 3 * draws.normal(size=(200, 1)) + draws.normal(size=(200, 20)) * np.linspace(2, 4, 20)
    monkeypatch.setattr(links, "_BLOCK_PAIRS", block)
    monkeypatch.setattr(links, "MAX_EDGES", 10)
    loose = {"max_error": 0.4} if method == "boolean" else {"min_correlation": 0.1}
    with pytest.raises(ns.InputError, match="more than 10 edges") as refusal:
        ns.infer_network(frame, method, **loose)
    name, fits, count = re.search(r"(\w+)=(\S+) would fit, with (\d+)", str(refusal.value)).groups()
    assert len(ns.infer_network(frame, method, **{name: float(fits)}).edges) == int(count) > 0
    with pytest.raises(ns.InputError, match="would fit"):
        ns.infer_network(frame, method, **{name: float(fits) + looser})
    with pytest.raises(ns.InputError, match="would not fit"):
        ns.infer_network(np.tile(frame[:, :1], 20), method)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    bayesian._library.cache_clear()
    monkeypatch.setitem(sys.modules, "pyagrum", None)
    with pytest.raises(ns.InputError, match=r'bayesian extra: run pip install "pyagrum[<>]'):
        ns.infer_network(switches(0), "bayesian")
