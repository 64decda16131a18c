import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

import netsurv as ns
from netsurv.data.covariate_coding import CovariateCoding
from netsurv.data.covariates import Covariates
from netsurv.solvers.covariates import adjusted_for
from tests.clinical import clinical_cohort
from tests.oracles import likelihood_and_gradient

COHORT = clinical_cohort(0)
X, Y, CLINICAL = COHORT.expression, COHORT.survival, COHORT.clinical
BOTH = {"covariates": ["age", "stage"], "strata": "site"}
TERMS = CovariateCoding.of(Covariates.read(CLINICAL, ["age", "stage"])).apply(CLINICAL)


def stratified(features, coef, among=True):
    """The literal log likelihood and its gradient, summed over the sites."""
    parts = [(CLINICAL["site"] == site).to_numpy() & among for site in CLINICAL["site"].unique()]
    found = [likelihood_and_gradient(features[part], Y[part], coef, "efron") for part in parts]
    return sum(value for value, _ in found), sum(gradient for _, gradient in found)


@pytest.mark.parametrize("settings", [{"covariates": ["age", "stage"]}, {"strata": "site"}, BOTH])
@pytest.mark.parametrize("model", [ns.FastCox, ns.NetCox, ns.AdaLnet])
def test_coefficients_match_lifelines(model, settings):
    genes = X.iloc[:, :4]
    ours = model(alpha=0.5, lam=0, **settings).fit(genes, Y, clinical=CLINICAL.iloc[::-1])
    table = genes.join(Y).join(TERMS[ours.covariate_coef_.index])
    if "strata" in settings:
        table["site"] = CLINICAL["site"]
    theirs = CoxPHFitter().fit(
        table,
        "time",
        "event",
        strata=settings.get("strata"),
        fit_options={"precision": 1e-12, "r_precision": 1e-15},
    )
    coef = pd.concat([ours.coef_, ours.covariate_coef_])
    np.testing.assert_allclose(coef, theirs.params_[coef.index], atol=1e-5)
    expected = theirs.predict_log_partial_hazard(table)[X.index]
    np.testing.assert_allclose(ours.predict(genes, CLINICAL), expected, atol=1e-4)


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_penalised_fits_are_optimal(alpha):
    model = ns.FastCox(alpha, 0.05, **BOTH).fit(X, Y, CLINICAL)
    features = ((X - X.mean()) / X.std(ddof=0)).join(TERMS).to_numpy()
    coef = model.standardised_coef_.to_numpy()
    gradient = stratified(features, np.append(coef, model.covariate_coef_))[1] / len(X)
    slope, free = np.split(gradient, [len(coef)])
    slope -= 0.05 * (1 - alpha) * coef
    assert np.abs(free).max() < 1e-5
    assert coef.any()
    np.testing.assert_allclose(slope[coef != 0], 0.05 * alpha * np.sign(coef[coef != 0]), atol=1e-6)
    assert (np.abs(slope) <= 0.05 * alpha + 1e-6).all()


def test_ridge_on_components_is_ridge_on_genes():
    plain = ns.FastCox(0, 0.3, **BOTH).fit(X, Y, CLINICAL)
    dual = ns.NetCox(alpha=1, lam=0.3, **BOTH).fit(X, Y, CLINICAL)
    np.testing.assert_allclose(dual.predict(X, CLINICAL), plain.predict(X, CLINICAL), atol=1e-4)


@pytest.mark.parametrize("weights", [None, {"g5": 0}])
def test_the_grid_starts_where_a_gene_enters_beside_the_covariates(weights):
    def fit(lam):
        return ns.FastCox(0.7, lam, weights=weights, **BOTH).fit(X, Y, CLINICAL)

    largest = fit(None).tuning_["lam"].max()
    assert fit(largest).genes_ == list(weights or [])
    assert len(fit(0.99 * largest).genes_) == len(weights or []) + 1


def test_tuning_likelihood_is_given_covariates_and_strata():
    model = ns.FastCox(1, [1e3, 2e3], **BOTH).fit(X, Y, CLINICAL)
    total = 0
    for part in model.trainer(ns.data.training.gene_matrix(X), np.arange(len(X))).inner_training:
        table = TERMS.join(Y).join(CLINICAL["site"])[part]
        coef = CoxPHFitter().fit(table, "time", "event", strata="site").params_.to_numpy()
        total += stratified(TERMS.to_numpy(), coef)[0] - stratified(TERMS.to_numpy(), coef, part)[0]
    assert model.tuning_["cvpl"].tolist() == pytest.approx([-total / len(X)] * 2, abs=1e-4)


def test_a_gene_that_mirrors_a_covariate_is_not_chosen():
    assert "mirror" in ns.FastCox().fit(X, Y).genes_[:2]
    adjusted = ns.FastCox(**BOTH).fit(X, Y, CLINICAL)
    assert adjusted.genes_[0] == "g0"
    assert "mirror" not in adjusted.genes_


def test_signs_are_learned_beside_the_covariates():
    model = ns.AdaLnet(alpha=0.5, lam=0.1, **BOTH).fit(X, Y, CLINICAL)
    ridge = ns.FastCox(0, 1e-5, **BOTH).fit(X, Y, CLINICAL).standardised_coef_
    clear = ridge.abs() > 0.02
    assert (model.signs_[clear] == np.sign(ridge[clear])).all()


def test_untidy_columns_give_the_tidy_result():
    tidy = CLINICAL.copy()
    tidy.iloc[:9, 0] = tidy.iloc[5:14, 1] = np.nan
    untidy = tidy.astype(str).replace("nan", "[Not Available]").rename(columns=str.upper)
    untidy.iloc[::3] = untidy.iloc[::3].map(lambda cell: f" {cell.swapcase()}")
    untidy["AGE"] = untidy["AGE"].str.replace(".", ",")
    first, second = (ns.FastCox(0.5, 0.1, **BOTH).fit(X, Y, table) for table in (tidy, untidy))
    pd.testing.assert_series_equal(first.covariate_coef_, second.covariate_coef_)
    assert {"age: missing", "stage: missing"} < set(first.covariate_coef_.index)
    assert sum(note.startswith("9 of 120 patients lack") for note in first.covariate_notes_) == 2


def test_redundant_terms_are_left_out_and_named():
    table = CLINICAL.assign(decades=CLINICAL["age"] / 10, one=1)
    names = ["age", "stage", "decades", "one", "site"]
    model = ns.FastCox(0.5, 0.1, covariates=names, strata="site").fit(X, Y, table)
    assert model.covariate_coef_.index.equals(TERMS.columns)
    assert sum("is left out" in note for note in model.covariate_notes_) == 4


@pytest.mark.parametrize("deaths", [0, 1])
@pytest.mark.parametrize("model", [ns.FastCox, ns.NetCox])
def test_a_level_with_hardly_any_deaths_leaves_the_genes_alone(model, deaths):
    rare = [*Y.index[Y["event"] == 0][:3], *Y.index[Y["event"] == 1][:deaths]]
    table = CLINICAL.assign(stage=CLINICAL["stage"].mask(Y.index.isin(rare), "0"))
    ours, usual = (model(**BOTH).fit(X, Y, clinical) for clinical in (table, CLINICAL))
    assert np.corrcoef(ours.coef_, usual.coef_)[0, 1] > 0.95
    assert abs(ours.covariate_coef_["stage: 0"]) < 5
    assert any("no finite" in note for note in ours.covariate_notes_) == (deaths == 0)


def test_exactly_the_terms_without_a_finite_estimate_are_held():
    rng, censored = np.random.default_rng(0), np.flatnonzero(Y["event"] == 0)
    survival = ns.data.training.training_data(X, Y)[1].ordered("efron")
    at_risk = censored[Y["time"].iloc[censored] > 2]
    for _ in range(30):
        alone = np.arange(120)[:, None] == rng.choice(at_risk, 3, replace=False)
        alone[:, 2] |= alone[:, 1]
        terms = np.column_stack([TERMS, rng.lognormal(0, 2, 120), alone])
        terms = (terms - terms.mean(axis=0)) / terms.std(axis=0)
        adjusted, _ = adjusted_for(terms, survival, np.empty((0, 120), bool))
        assert (adjusted.covariates.prior[0] > 0).tolist() == [False] * 4 + [True] * 3


@pytest.mark.parametrize(
    ("name", "column", "message"),
    [
        ("code", X.index, "like an identifier"),
        ("patient_id", np.arange(120), "like an identifier"),
        ("OS.time", CLINICAL["age"], "named like an outcome"),
        ("x", np.log1p(Y["time"]), "repeats the patients' time or event"),
        ("x", Y["event"].map({0: "well", 1: "gone"}), "repeats the patients' time or event"),
        ("x", [">89", *CLINICAL["age"][1:]], "is a number, but has '>89'"),
        ("x", [np.inf, *CLINICAL["age"][1:]], "infinite"),
        ("x", "NA", "has no values"),
    ],
)
def test_unusable_covariates_are_refused(name, column, message):
    with pytest.raises(ns.InputError, match=message):
        ns.FastCox(covariates=name).fit(X, Y, CLINICAL.assign(**{name: column}))


def test_new_patients_must_be_coded_like_the_training_ones():
    model = ns.FastCox(0.5, 0.1, **BOTH).fit(X, Y, CLINICAL)
    for table, message in [
        (None, "give clinical="),
        (CLINICAL.iloc[1:], "no row for"),
        (CLINICAL.drop(columns="age"), "no column 'age'"),
        (CLINICAL.assign(stage="Stage III"), "which no training patient had"),
        (CLINICAL.assign(age=CLINICAL["age"] * 365), "same unit"),
    ]:
        with pytest.raises(ns.InputError, match=message):
            model.predict(X, table)
    with pytest.warns(UserWarning, match="count as average"):
        scores = model.predict(X, CLINICAL.assign(age=np.nan, stage="unknown"))
    np.testing.assert_allclose(scores, (X - X.mean()) @ model.coef_, atol=1e-10)
