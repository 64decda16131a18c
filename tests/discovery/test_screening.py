import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from sklearn.pipeline import make_pipeline

import netsurv as ns
from netsurv.data.covariates import Covariates
from netsurv.discovery.univariate import z_beyond
from netsurv.validation.folds import fitted_on_all
from tests.oracles import random_cohort


def test_univariate_fits_equal_lifelines():
    expression, survival = random_cohort(90, 6, tied=True)
    expression["skewed"] = np.exp(expression["g0"] / expression["g0"].std())
    found = ns.univariate_cox(expression, survival)
    for gene in expression:
        options = {"precision": 1e-11, "r_precision": 1e-15}
        fit = CoxPHFitter().fit(
            survival.join(expression[gene]), "time", "event", fit_options=options
        )
        expected = fit.summary.loc[gene, ["coef", "se(coef)", "z", "p"]].astype(float)
        np.testing.assert_allclose(
            found.loc[gene, ["coef", "se", "z", "p"]].astype(float), expected, rtol=1e-5
        )


@pytest.mark.parametrize("seed", range(5))
def test_univariate_fits_equal_the_path_solver_on_heavy_tails(seed):
    expression, survival = random_cohort(40, 4, seed, tied=True, effects=1)
    expression = np.exp(3 * (expression - expression.mean()) / expression.std())
    found = ns.univariate_cox(expression, survival, ties="breslow")["coef"]
    for gene in expression:
        path = ns.cox_path(expression[[gene]], survival, lambdas=[0], ties="breslow")
        assert found[gene] == pytest.approx(path.coef.iloc[0, 0], rel=1e-5)


def test_constant_and_separating_genes_say_so():
    expression = pd.DataFrame({"flat": 1.0, "perfect": [1.0, 1, 1, 0, 0, 0], "usual": [1.0, 0] * 3})
    found = ns.univariate_cox(expression, pd.DataFrame({"time": range(1, 7), "event": 1}))
    assert found["status"].tolist() == ["constant", "not estimable", "fitted"]
    assert found["fdr"].isna().tolist() == [True, True, False]


def test_screens_keep_known_genes_strong_genes_or_both():
    expression, survival = random_cohort(200, 30, correlation=0)
    values = pd.Series({"g7": 0.01, "g8": 0.9, "absent": 0.0})

    def kept(*scores, **options):
        return list(ns.Screen(*scores, **options).fit_transform(expression, survival))

    assert kept(ns.GeneScores(values, "p")) == ["g7"]
    assert kept(ns.GeneScores(values, "score")) == ["g7", "g8"]
    assert kept(ns.GeneScores(values, "score"), threshold=0.5) == ["g8"]
    assert kept(top=3) == ["g0", "g1", "g2"]
    assert kept(ns.GeneScores(values, "p"), top=3) == ["g0", "g1", "g2", "g7"]
    with pytest.raises(ns.InputError, match="No measured gene"):
        kept(ns.GeneScores(values, "score"), threshold=2)


def test_a_screen_ranks_genes_by_what_they_add_to_covariates_and_strata():
    draws = np.random.default_rng(0)
    age, own, noise = draws.normal(size=(3, 400))
    site = draws.integers(2, size=400)
    clinical = pd.DataFrame({"age": age, "site": site})
    genes = pd.DataFrame({"own": own, "noise": noise, "flat": 1.0, "copy": 2 * age})
    genes[["aged", "local"]] = clinical + 0.4 * draws.normal(size=(400, 2))
    time = np.ceil(20 * draws.exponential(np.exp(-age - 2 * site - 0.25 * own)))
    survival = pd.DataFrame({"time": time, "event": draws.random(400) < 0.8})
    z = z_beyond(genes, survival, Covariates.read(clinical, "age", "site"))
    assert z[["flat", "copy"]].tolist() == [0, 0]
    for gene in ["own", "noise", "aged", "local"]:
        table = survival.join(clinical).join(genes[gene])
        fit = CoxPHFitter().fit(table, "time", "event", strata="site")
        assert z[gene] == pytest.approx(fit.summary.loc[gene, "z"], rel=0.05, abs=0.02)
    assert list(ns.Screen(top=1).fit(genes, survival).kept_) != ["own"]
    assert list(ns.Screen(top=1).fit(genes, survival, clinical.iloc[::-1]).kept_) == ["own"]
    model = make_pipeline(
        ns.Screen(top=1), ns.FastCox(alpha=1, lam=0.01, covariates=["age", "site"])
    )
    cohort = ns.Cohort(genes, survival, clinical)
    fits = [*ns.cross_validated_km(model, cohort, 3, 0).models, fitted_on_all(model, cohort)]
    assert [list(fit[0].kept_) for fit in fits] == [["own"]] * 4


def test_screening_inside_validation_is_not_optimistic():
    expression, survival = random_cohort(100, 2000, effects=0, correlation=0)
    screen, model = ns.Screen(top=20), ns.NetCox(alpha=1, lam=1)
    inside = ns.cross_validated_km(
        make_pipeline(screen, model), ns.Cohort(expression, survival), permutations=0
    )
    leaked = ns.Cohort(screen.fit_transform(expression, survival), survival)
    assert inside.concordance < 0.6
    assert ns.cross_validated_km(model, leaked, permutations=0).concordance > 0.7


@pytest.mark.parametrize(
    ("text", "kind", "values"),
    [
        ("gene\tscore\nA\t0.5\nA\t0.75\nNA\t0.25\nB\t\n", "score", {"A": 0.75, "NA": 0.25}),
        ("My list\nSymbol;P-Value\nA;0,5\n\nA;1e-3\n", "p", {"A": 0.001}),
        (",gene,evidence\n0,A,3\n1,B,1\n", "score", {"A": 3, "B": 1}),
    ],
)
def test_score_tables_are_read_with_their_direction(tmp_path, text, kind, values):
    (tmp_path / "scores.txt").write_text(text)
    scores = ns.read_gene_scores(tmp_path / "scores.txt")
    assert (scores.kind, scores.values.to_dict()) == (kind, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,value\nA,0.5\n", "p-values or scores"),
        ("A,0.5\nB,0.1\n", "under a header"),
        ("gene,p\nA,2\n", "not p-values"),
        ("value,gene\n1,A\n", "genes first"),
    ],
)
def test_unclear_score_tables_are_refused(tmp_path, text, message):
    (tmp_path / "scores.csv").write_text(text)
    with pytest.raises(ns.InputError, match=message):
        ns.read_gene_scores(tmp_path / "scores.csv")
