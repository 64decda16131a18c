from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test
from scipy.optimize import minimize

import netsurv as ns
from netsurv.data.training import training_data
from netsurv.discovery.pairs import permutation, rank_pairs, ranking
from netsurv.resampling import draw_permutations


def make_cohort(seed=0, n=60, genes=5, **extra):
    """Genes 0 and 1 matter only together; times are tied and tails are heavy."""
    draws = np.random.default_rng(seed)
    x = draws.standard_t(3, (n, genes))
    x[:, 1] = x[:, 0] + draws.normal(0, 0.6, n)
    time = np.ceil(8 * draws.exponential(np.exp(1.5 * (x[:, 1] - x[:, 0]))))
    names = [f"p{i:03}" for i in range(n)]
    survival = pd.DataFrame({"time": time, "event": draws.random(n) < 0.8}, names)
    expression = pd.DataFrame(x, names).add_prefix("g").assign(**extra)
    return ns.Cohort(expression, survival, transform="none")


def literal_derivatives(x, time, event, coef, efron=True):
    """The log partial likelihood, its gradient and the information, a row for each death."""
    tied = (time[event, None] == time) & event
    share = np.tril(tied[:, event], -1).sum(axis=1) / tied.sum(axis=1) * efron
    weights = ((time >= time[event, None]) - share[:, None] * tied) * np.exp(x @ coef)
    total = weights.sum(axis=1)
    weights /= total[:, None]
    means = weights @ x
    information = (x.T * weights.sum(axis=0)) @ x - means.T @ means
    return (x[event] @ coef - np.log(total)).sum(), (x[event] - means).sum(axis=0), information


def literal_statistics(x, time, event):
    """Each |z|, then the log-rank z of the median split."""
    coef = step = np.zeros(x.shape[1])
    best, change = -np.inf, np.inf
    while change > 1e-9:
        likelihood, gradient, information = literal_derivatives(x, time, event, coef + step)
        if likelihood >= best - 1e-10:
            coef, best, step = coef + step, likelihood, np.linalg.solve(information, gradient)
        else:
            step = step / 2
        change = np.abs(step).max()
    high = x @ coef > np.median(x @ coef)
    at_risk, tied = time >= time[event, None], ((time[event, None] == time) & event).sum(axis=1)
    n = at_risk.sum(axis=1)
    share = (at_risk & high).sum(axis=1) / n
    variance = (share * (1 - share) * (n - tied) / np.maximum(n - 1, 1)).sum()
    z = np.abs(coef) / np.sqrt(np.diag(np.linalg.inv(information)))
    return np.append(z, (high[event] - share).sum() / np.sqrt(variance))


def arrays(cohort):
    matrix, outcome = training_data(cohort.expression, cohort.survival)
    return matrix.values, *outcome


@pytest.mark.parametrize(("seed", "n"), [(0, 60), (1, 45)])
def test_subsets_agree_with_lifelines(seed, n):
    cohort = make_cohort(seed, n)
    table = ns.scan_subsets(cohort, ["g0", "g1", "g2", "g3"], 19, n_jobs=1)
    assert table["size"].value_counts().to_dict() == {2: 6, 3: 4, 4: 1}
    time, event = cohort.survival["time"], cohort.survival["event"]
    options = {"fit_options": {"precision": 1e-12, "r_precision": 1e-14}}
    for row in table.groupby("size").head(1).itertuples():
        x = cohort.expression[list(row.genes)]
        summary = CoxPHFitter().fit(x.join(cohort.survival), "time", "event", **options).summary
        assert row.coef == pytest.approx(summary["coef"].tolist(), abs=1e-5)
        assert row.z == pytest.approx(summary["z"].tolist(), abs=1e-4)
        high = (score := x @ summary["coef"]) > score.median()
        test = logrank_test(time[high], time[~high], event[high], event[~high])
        assert row.z_logrank == pytest.approx(np.sqrt(test.test_statistic))
        groups = CoxPHFitter().fit(cohort.survival.assign(high=high), "time", "event", **options)
        assert row.hazard_ratio == pytest.approx(groups.hazard_ratios_["high"], rel=1e-4)


def test_breslow_ties_maximise_breslows_likelihood():
    cohort = make_cohort(genes=2)
    row = ns.scan_pairs(cohort, 19, 0.05, n_jobs=1, ties="breslow").iloc[0]
    best = minimize(lambda b: -literal_derivatives(*arrays(cohort), b, efron=False)[0], [0, 0])
    assert [row.coef_a, row.coef_b] == pytest.approx(best.x, abs=1e-4)


@pytest.mark.parametrize("seed", [0, 1])
def test_stopping_early_keeps_what_brute_force_keeps(seed, monkeypatch):
    monkeypatch.setattr(permutation, "NEVER_STOPPED", 1)
    cohort = make_cohort(seed, n=40, genes=4)
    x, time, event = arrays(cohort)
    donors = draw_permutations(cohort.survival.index, 59, seed)
    quick, full = (
        ns.scan_pairs(cohort, 59, 0.2, seed, 1, stop_early=stop).set_index(["gene_a", "gene_b"])
        for stop in (True, False)
    )
    for a, b in combinations(range(4), 2):
        found = np.array([literal_statistics(x[:, [a, b]], time[d], event[d]) for d in donors])
        matches = found >= found[0] - 1e-9
        early, complete = quick.loc[f"g{a}", f"g{b}"], full.loc[f"g{a}", f"g{b}"]
        for row in (early, complete):
            expected = matches[: row.permutations + 1].mean(axis=0).tolist()
            assert [row.p_a, row.p_b, row.p_logrank] == expected
            assert row.kept == (matches.mean(axis=0) <= 0.2).all()
            assert row.rough == (row.permutations < 59)
    assert quick["kept"].any()
    assert quick["rough"].any()
    assert not full["rough"].any()


def test_adjusted_p_values_follow_their_definition():
    cohort = make_cohort(2)
    x, time, event = arrays(cohort)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    residuals = literal_derivatives(np.eye(len(x)), time, event, np.zeros(len(x)))[1]
    null = residuals[draw_permutations(cohort.survival.index, 1000, 0)] / residuals.std(ddof=1)

    def given(a, b):
        own = x[:, a] - x[:, b] * np.mean(x[:, a] * x[:, b])
        return np.abs(null @ own) / np.linalg.norm(own)

    pairs = np.array([np.minimum(given(a, b), given(b, a)) for a, b in combinations(range(5), 2)])
    singles = np.abs(null @ x).T / np.sqrt(len(x))
    for scan, scores in ((ns.scan_pairs, pairs), (ns.scan_singles, singles)):
        table = scan(cohort, 19, 0.05, n_jobs=1).sort_values("score")
        observed = np.sort(scores[:, 0])
        assert table["score"].tolist() == pytest.approx(observed)
        expected = (scores.max(axis=0) >= observed[:, None]).mean(axis=1)
        assert table["p_adjusted"].tolist() == pytest.approx(expected)


def test_a_pair_is_found_whose_genes_show_nothing_alone():
    cohort = make_cohort(3, n=120, genes=12)
    table = ns.scan_pairs(cohort, 999, n_jobs=1)
    best = table.iloc[0]
    assert (best.gene_a, best.gene_b, best.kept, best.p_adjusted) == ("g0", "g1", True, 1 / 1001)
    alone = ns.univariate_cox(cohort.expression, cohort.survival)
    assert [best.z_alone_a, best.z_alone_b] == pytest.approx(alone["z"][:2].tolist(), abs=1e-4)
    singles = ns.scan_singles(cohort, 99, n_jobs=1).set_index("gene").loc[alone.index]
    assert singles["coef"].tolist() == pytest.approx(alone["coef"].tolist(), abs=1e-6)
    ranked = rank_pairs(*training_data(cohort.expression, cohort.survival), top=5)
    top = table.nlargest(5, "score")
    assert [f"g{a}" for a in ranked.columns[:, 0]] == top["gene_a"].tolist()
    assert ranked.coef == pytest.approx(top[["coef_a", "coef_b"]].to_numpy())


def test_workers_and_row_order_change_nothing():
    cohort = make_cohort(genes=9)
    shuffled = ns.Cohort(
        cohort.expression.sample(frac=1, random_state=0), cohort.survival, transform="none"
    )
    one, two = ns.scan_pairs(cohort, 99, 0.05, 4, 1), ns.scan_pairs(shuffled, 99, 0.05, 4, 2)
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_missing_values_take_the_mean():
    cohort = make_cohort()
    holes = cohort.expression.mask(np.random.default_rng(0).random((60, 5)) < 0.1)
    tables = [
        ns.scan_pairs(ns.Cohort(x, cohort.survival, transform="none"), 19, 0.05, n_jobs=1)
        for x in (holes, holes.fillna(holes.mean()))
    ]
    pd.testing.assert_frame_equal(*tables)


def test_degenerate_pairs_get_a_status_and_no_hit():
    base = make_cohort()
    time = base.survival["time"] + np.arange(60) / 100
    x = base.expression.assign(flat=3.0, twin=1 - 2 * base.expression["g0"], clock=-time.rank())
    x["first"] = (time == time[base.survival["event"] == 1].min()) * 1.0
    x["hidden"] = x["clock"] / 10 + x["g2"]
    cohort = ns.Cohort(x, base.survival.assign(time=time), transform="none")
    table = ns.scan_pairs(cohort, 19, 0.05, n_jobs=1).set_index(["gene_a", "gene_b"])
    pairs = [("g0", "flat"), ("g0", "twin"), ("g0", "clock"), ("g0", "first"), ("g2", "hidden")]
    assert table.loc[pairs, "status"].tolist() == ["constant", "collinear", *["separated"] * 3]
    assert not table.isna().any(axis=None)
    unfitted = table[table["status"] != "fitted"]
    assert not unfitted["kept"].any()
    assert (unfitted[["p_a", "p_b", "p_logrank", "p_adjusted", "hazard_ratio"]] == 1).all(axis=None)
    matrix, outcome = training_data(x, cohort.survival)
    assert len(rank_pairs(matrix, outcome, 99).score) == len(table) - len(unfitted)
    assert rank_pairs(matrix, outcome).score == pytest.approx([table["score"].max()])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_two_valued_gene_is_split_between_its_values(sign):
    base = make_cohort()
    marked = (base.expression["g0"] - base.expression["g1"]).rank() > 15
    cohort = ns.Cohort((sign * marked).to_frame("marked"), base.survival, transform="none")
    row = ns.scan_singles(cohort, 99, n_jobs=1).iloc[0]
    assert row.hazard_ratio == pytest.approx(np.exp(abs(row.coef)))
    test = logrank_test(
        *(base.survival[c][m] for c in ("time", "event") for m in (marked, ~marked))
    )
    assert row.z_logrank == pytest.approx(np.sqrt(test.test_statistic))


def test_the_screen_is_by_variance_and_is_stated():
    cohort = make_cohort(genes=9)
    table = ns.scan_pairs(cohort, 19, 0.05, n_jobs=1, max_genes=4)
    assert {*table["gene_a"], *table["gene_b"]} == set(cohort.most_variable(4).expression)
    assert table.attrs["screen"].startswith("the 4 most variable of 9 genes")


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_triples_are_ranked_by_their_weakest_gene(n_jobs, monkeypatch):
    monkeypatch.setattr(ranking, "_ROUND", 17)
    cohort = make_cohort(genes=8)
    x, time, event = arrays(cohort)
    weakest = {
        tuple(f"g{j}" for j in genes): literal_statistics(x[:, genes], time, event)[:3].min()
        for genes in combinations(range(8), 3)
    }
    expected = pd.Series(weakest).nlargest(4)
    table = ns.rank_triples(cohort, 4, n_jobs).set_index(["gene_a", "gene_b", "gene_c"])
    assert table.index.tolist() == expected.index.tolist()
    assert table["z_weakest"].tolist() == pytest.approx(expected.tolist(), abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: ns.scan_pairs(c, 100), "use at least 1,000"),
        (lambda c: ns.scan_pairs(c, threshold=5), "above 0 and below 1"),
        (lambda c: ns.scan_pairs(c, 10**7), "permutations must be"),
        (lambda c: ns.scan_pairs(c, max_genes=20_000), "max_genes must be"),
        (lambda c: ns.scan_singles(c.expression), "needs a Cohort"),
        (lambda c: ns.rank_triples(c.most_variable(2)), "at least 3 genes"),
        (lambda c: ns.scan_subsets(c, "g0"), "2 to 10 different genes, not 1"),
        (lambda c: ns.scan_subsets(c, ["g0", "TP53"]), "has no .*TP53"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ns.InputError, match=message):
        call(make_cohort())


def test_a_strong_gene_does_not_vouch_for_its_partners():
    rng = np.random.default_rng(4)
    x = pd.DataFrame(rng.normal(size=(150, 12))).add_prefix("g")
    survival = pd.DataFrame({"time": rng.exponential(np.exp(-x["g0"] - 0.6 * x["g1"])), "event": 1})
    pairs = ns.scan_pairs(ns.Cohort(x, survival), 1, 0.5, n_jobs=1).set_index(["gene_a", "gene_b"])
    assert pairs.index[pairs["p_partner"] <= 0.05].tolist() == [("g0", "g1")]
    wald = CoxPHFitter().fit(survival.join(x[["g0", "g1"]]), "time", "event").summary["p"].max()
    assert pairs.loc[("g0", "g1"), "p_partner"] == pytest.approx(11 * wald, rel=1e-2)
