import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.stats import hypergeom, norm

import netsurv as ns
from netsurv.discovery.implications import search
from netsurv.solvers.implications import beliefs as belief_solver
from netsurv.solvers.implications.counts import pack, pair_tables

ERRORS = {
    "A => B": [(0, 1)],
    "A => not B": [(0, 0)],
    "not A => B": [(1, 1)],
    "not A => not B": [(1, 0)],
    "A <=> B": [(0, 1), (1, 0)],
    "A <=> not B": [(0, 0), (1, 1)],
}
CELLS = [(0, 0), (0, 1), (1, 0), (1, 1)]


def two_genes(*counts, names="AB"):
    states = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], counts, axis=0)
    return pd.DataFrame(states, columns=list(names))


def literal_rule(table, min_precision, min_scope, min_z, exact):
    """The definitions, in exact fractions."""
    rows, columns, n = table.sum(axis=1).tolist(), table.sum(axis=0).tolist(), int(table.sum())
    if 0 in rows + columns:
        return None
    cross = table[0, 0] * table[1, 1] - table[0, 1] * table[1, 0]
    if abs(cross) * np.sqrt(n / np.prod(rows + columns, dtype=float)) <= min_z:
        return None
    u = {(i, j): Fraction(rows[i] * columns[j], n * n) for i, j in CELLS}
    cell_del = {cell: 1 - int(table[cell]) / (n * u[cell]) for cell in CELLS}
    admissible = []
    for rule, errors in ERRORS.items():
        scope = sum(u[cell] for cell in errors)
        precision = sum(u[cell] * cell_del[cell] for cell in errors) / scope
        best = all(cell_del[e] > cell_del[c] for e in errors for c in CELLS if c not in errors)
        if best and scope > Fraction(str(min_scope)) and precision > Fraction(str(min_precision)):
            admissible.append((float(scope), float(precision), rule))
    if not admissible:
        return None
    scope, precision, rule = max(admissible)
    i, j = ERRORS[rule][0]
    if exact and hypergeom.cdf(table[i, j], n, rows[i], columns[j]) > norm.sf(min_z):
        return None
    return rule, scope, precision


def brute_force(frame, *limits):
    states = {g: np.where(x.isna(), 2, x < x.mean()) for g, x in frame.items()}
    edges = []
    for a, b in combinations(sorted(frame), 2):
        table = np.bincount(3 * states[a] + states[b], minlength=9).reshape(3, 3)[:2, :2]
        if found := literal_rule(table, *limits):
            edges.append((a, b, *found))
    return pd.DataFrame(edges, columns=["source", "target", "rule", "scope", "precision"])


def correlated(samples, genes, seed=0, missing=0.0):
    draws = np.random.default_rng(seed)
    values = draws.normal(size=(samples, 2)) @ draws.normal(size=(2, genes))
    values = (values + draws.normal(0, 0.4, values.shape) > draws.normal(0, 1, genes)) * 1.0
    values[draws.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values, columns=[f"g{g}" for g in draws.permutation(genes)])


def assert_same(edges, expected):
    text = dict.fromkeys(["source", "target", "rule"], str)
    pd.testing.assert_frame_equal(edges.astype(text), expected.astype(text), rtol=1e-12)


@pytest.mark.parametrize(
    ("names", "min_precision", "expected"),
    [
        ("AB", 0.30, ("A <=> B", 0.532, 0.3985)),
        ("AB", 0.75, ("A => B", 0.126, 0.8413)),
        ("BA", 0.75, ("not A => not B", 0.126, 0.8413)),
    ],
)
def test_the_worked_case(names, min_precision, expected):
    frame = two_genes(28, 2, 30, 40, names=names)
    (edge,) = ns.implication_network(frame, min_precision).edges.to_numpy()
    assert tuple(edge) == pytest.approx(("A", "B", *expected), abs=5e-5)
    for min_z, edges in ((4.6865, 1), (4.6867, 0)):
        network = ns.implication_network(frame, min_precision, min_z=min_z, exact=False)
        assert len(network.edges) == edges


@pytest.mark.parametrize(
    ("samples", "missing", "limits"),
    [
        (10, 0, (0.0, 0.0, 0, False)),
        (20, 0, (0.5, 0.1, 1.64, False)),
        (64, 0.2, (0.3, 0.05, 1.64, True)),
        (65, 0, (0.75, 0.0, 2.5, True)),
        (300, 0.1, (0.5, 0.15, 5.0, True)),
        (300, 0, (0.05, 0.3, 0.5, True)),
    ],
)
def test_rules_equal_brute_force(samples, missing, limits):
    frame = correlated(samples, 26, samples, missing).assign(flat=0.1, absent=np.nan)
    network = ns.implication_network(frame, *limits[:2], min_z=limits[2], exact=limits[3])
    assert len(network.edges) > 20
    assert_same(network.edges, brute_force(frame, *limits))


def test_tables_count_the_samples_that_both_genes_have():
    up, known = np.random.default_rng(0).random((2, 130, 5)) < 0.7
    first, second = np.triu_indices(5, 1)
    shared, states = known[:, first] & known[:, second], 2 * ~up[:, first] + ~up[:, second]
    expected = np.transpose([(shared & (states == cell)).sum(axis=0) for cell in range(4)])
    np.testing.assert_array_equal(pair_tables(pack(up, known), first, second), expected)


def test_order_blocks_workers_and_sources_change_no_rule(monkeypatch):
    frame = correlated(200, 40, missing=0.05)
    whole = ns.implication_network(frame, min_z=3)
    assert whole.rule_counts.all()
    monkeypatch.setattr(search, "_BLOCK_PAIRS", 100)
    with parallel_config("loky"):
        turned = ns.implication_network(frame.iloc[::-1, ::-1], min_z=3, n_jobs=2)
    assert_same(turned.edges, whole.edges)
    sources = ["g30", "g7", "g12", "g7"]
    part = ns.implication_network(frame, min_z=3, sources=sources)
    touches = whole.edges[["source", "target"]].isin(sources).any(axis=1)
    assert_same(part.edges, whole.edges[touches].reset_index(drop=True))
    assert part.pairs == 3 * 37 + 3


def test_cuts_replace_the_means_and_a_value_at_the_mean_is_up():
    frame = pd.DataFrame({"A": [0.1, 0.2, 0.3] * 20, "B": [0, 1, 1] * 20})
    assert ns.implication_network(frame).edges["rule"].tolist() == ["A <=> B"]
    cut = ns.implication_network(frame, cuts={"B": 1, "A": 0.3})
    assert cut.edges["rule"].tolist() == ["A => B"]


@pytest.mark.parametrize("samples", [8, 60, 250])
@pytest.mark.parametrize("skew", [0.1, 3])
def test_defaults_link_almost_no_independent_genes(samples, skew):
    noise = np.random.default_rng(1).lognormal(0, skew, (samples, 1000))
    assert len(ns.implication_network(noise).edges) <= 2


@pytest.mark.parametrize("block", [100, 10_000])
def test_too_many_edges_are_refused_with_the_lowest_threshold_that_fits(monkeypatch, block):
    monkeypatch.setattr(search, "_BLOCK_PAIRS", block)
    frame = correlated(300, 40)
    with pytest.raises(ns.InputError, match="more than 150 edges") as refusal:
        ns.implication_network(frame, max_edges=150)
    fits, count = re.search(r"=(\S+) would fit, with (\d+)", str(refusal.value)).groups()
    assert len(ns.implication_network(frame, float(fits), max_edges=150).edges) == int(count)
    assert len(ns.implication_network(frame, float(fits) - 0.01).edges) > 150
    with pytest.raises(ns.InputError, match="would not fit"):
        ns.implication_network(np.tile(np.arange(50)[:, None], 30), max_edges=150)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_precision": 75}, "min_precision must be"),
        ({"min_scope": np.nan}, "min_scope must be"),
        ({"min_z": "2"}, "min_z must be"),
        ({"exact": "no"}, "exact must be"),
        ({"n_jobs": 0}, "n_jobs must"),
        ({"sources": "TP53"}, "'TP53', which"),
        ({"sources": []}, "no gene"),
        ({"cuts": {"A": 1}}, "no number for 'B'"),
        ({"cuts": 0.5}, "one number for each gene"),
        ({"expression": [[1, np.inf]]}, "infinite"),
        ({"expression": np.empty((0, 2))}, "empty"),
    ],
)
def test_bad_input_is_named(settings, message):
    with pytest.raises(ns.InputError, match=message):
        ns.implication_network(**{"expression": two_genes(5, 5, 5, 5)} | settings)


def test_the_result_converts_draws_and_escapes():
    result = ns.implication_network(two_genes(28, 2, 30, 40, names=["<b>", "B"]).assign(C=1))
    network = result.to_network()
    assert list(network.genes) == ["<b>", "B", "C"]
    assert network.edges["weight"].tolist() == pytest.approx([0.8413], abs=5e-5)
    assert [bar.get_width() for bar in result.plot().patches] == [1, 0, 0, 0, 0, 0]
    assert "<b>" not in result._repr_html_()


@pytest.mark.parametrize("flip_a", [False, True])
@pytest.mark.parametrize("flip_b", [False, True])
def test_a_rule_speaks_forwards_and_by_contraposition_only(flip_a, flip_b):
    network = ns.implication_network(two_genes(28, 2, 30, 40) ^ [int(flip_a), int(flip_b)])
    a, b = (["down", "up"] if flip else ["up", "down"] for flip in (flip_a, flip_b))
    assert network.beliefs({"A": not flip_a}).loc["B", b].tolist() == pytest.approx([29 / 32, 0])
    assert network.beliefs({"B": flip_b}).loc["A", a].tolist() == pytest.approx([0, 41 / 44])
    assert network.beliefs({"A": flip_a}).loc["B"].tolist() == [0, 0, 1, 0.5]
    assert network.beliefs({"B": not flip_b}).loc["A"].tolist() == [0, 0, 1, 0.5]


def ring(genes):
    """A gene is up when either of its two coins is, and shares one with each neighbour."""
    coins = (np.arange(2**genes)[:, None] >> np.arange(genes)) & 1
    return pd.DataFrame(np.tile(coins | np.roll(coins, 1, axis=1), (8, 1)))


def test_belief_fades_around_a_cycle_and_never_returns():
    network = ns.implication_network(ring(6), 0.3)
    assert len(network.edges) == 6
    w = (320 + 1) / (384 + 2)  # of 512 samples, a gene is up in 384, with a neighbour in 320
    assert network.beliefs({0: True})["up"].tolist() == pytest.approx([1, w, w**2, w**3, w**2, w])
    stopped = network.beliefs({0: True}, tolerance=0.7)
    assert stopped["up"].tolist() == pytest.approx([1, w, w**2, 0, w**2, w])
    assert network.beliefs({})["unknown"].eq(1).all()


def test_observations_combine_by_dempsters_rule_and_stay_clamped():
    network = ns.implication_network(ring(6), 0.3)
    t, f = 321 / 386, 65 / 130
    assert network.beliefs({0: True, 2: True}).loc[1, "up"] == pytest.approx(1 - (1 - t) ** 2)
    conflict = network.beliefs({0: True, 2: False})
    expected = np.array([t * (1 - f), f * (1 - t), (1 - t) * (1 - f)]) / (1 - t * f)
    np.testing.assert_allclose(conflict.iloc[1, :3], expected)
    assert conflict.loc[[0, 2], "score"].tolist() == [1, 0]
    pd.testing.assert_frame_equal(conflict, network.beliefs({2: False, 0: True}))


def test_copies_of_a_gene_add_no_belief():
    frame = pd.DataFrame(np.tile(np.arange(40)[:, None], 30))
    beliefs = ns.implication_network(frame).beliefs({0: True})
    np.testing.assert_allclose(beliefs["up"][1:], 21 / 22)


def test_beliefs_without_edges_and_bad_observations():
    network = ns.implication_network(two_genes(5, 5, 5, 5))
    assert network.beliefs({"A": True})["score"].tolist() == [1, 0.5]
    for observed in (["A"], {"A": "down"}, {"A": 7.3}, {"A": pd.NA}, {"C": True}):
        with pytest.raises(ns.InputError, match="observed"):
            network.beliefs(observed)


def test_beliefs_do_not_depend_on_the_blocks_in_which_arcs_are_placed(monkeypatch):
    frame = correlated(300, 40)
    observed = {frame.columns[0]: True, frame.columns[7]: False}
    whole = ns.implication_network(frame).beliefs(observed)
    monkeypatch.setattr(belief_solver, "_BLOCK_EDGES", 17)
    pd.testing.assert_frame_equal(ns.implication_network(frame).beliefs(observed), whole)
    assert (whole["unknown"] < 1).sum() > 10
