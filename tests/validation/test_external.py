import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import netsurv as ns
from netsurv.reporting.external_sections import ExternalStudy, show_answer
from netsurv.reporting.report import Report
from netsurv.validation.overlap import shared_patients

MODEL = ns.FastCox(alpha=0.5, lam=0.1)


def cohort(seed, effect=1.0, n=120):
    """Patients are numbered from 0, whatever the seed."""
    draws = np.random.default_rng(seed)
    expression = pd.DataFrame(draws.normal(size=(n, 40))).add_prefix("G")
    death = draws.exponential(40 * np.exp(-effect * expression["G0"]))
    censoring = draws.uniform(10, 120, n)
    survival = pd.DataFrame({"time": np.minimum(death, censoring), "event": death < censoring})
    return ns.Cohort(expression, survival, time_unit="months")


def changed(original, expression=None, survival=None, unit="months", names=None):
    tables = (
        original.expression if expression is None else expression,
        original.survival if survival is None else survival,
    )
    return ns.Cohort(*(t if names is None else t.set_axis(names) for t in tables), time_unit=unit)


TRAIN, TEST = cohort(0), cohort(1)


@pytest.fixture(scope="module")
def result():
    return ns.validate_external(MODEL, TRAIN, TEST)


def test_statistics_equal_lifelines(result):
    high = result.patients["risk_group"] == "high"
    time, event = TEST.survival["time"], TEST.survival["event"]
    logrank = logrank_test(time[high], time[~high], event[high], event[~high])
    cox = CoxPHFitter().fit(TEST.survival.assign(high=high), "time", "event")
    assert result.chi_square == pytest.approx(logrank.test_statistic)
    assert result.p_value == pytest.approx(logrank.p_value / 2, rel=1e-6, abs=0)
    assert result.hazard_ratio[0] == pytest.approx(cox.hazard_ratios_.iloc[0])
    assert result.concordance == pytest.approx(
        concordance_index(time, -result.patients["score"], event)
    )
    assert result.genes.index[0] == "G0"


def test_training_scaling_is_a_plain_fit_on_the_shared_genes():
    fewer = TEST.expression.iloc[:, 20::-1]
    result = ns.validate_external(MODEL, TRAIN, changed(TEST, fewer), scaling="training")
    model = ns.FastCox(alpha=0.5, lam=0.1).fit(TRAIN.expression.iloc[:, :21], TRAIN.survival)
    assert list(result.patients["risk_group"] == "high") == list(
        model.predict(fewer) > model.cutoff_
    )


def test_another_platform_and_time_unit_change_nothing(result):
    days = TEST.survival.assign(time=TEST.survival["time"] * 365.25 / 12)
    other = changed(TEST, TEST.expression * np.arange(1, 41) + 7, days, "days")
    moved = ns.validate_external(MODEL, TRAIN, other, horizons=[12, 36, 60])
    pd.testing.assert_frame_equal(moved.patients, result.patients)
    assert list(moved.accuracy.by_horizon.index) == [365.25, 1095.75, 1826.25]
    assert moved.accuracy.by_horizon.to_numpy() == pytest.approx(
        result.accuracy.by_horizon.to_numpy()
    )
    unscaled = ns.validate_external(MODEL, TRAIN, changed(TEST, TEST.expression + 50), "training")
    assert unscaled.verdict().startswith("No verdict")


def test_test_outcomes_decide_neither_groups_nor_sign(result):
    opposite = ns.validate_external(MODEL, TRAIN, cohort(1, effect=-1))
    pd.testing.assert_frame_equal(opposite.patients, result.patients)
    pd.testing.assert_frame_equal(opposite.accuracy.risks, result.accuracy.risks)
    assert opposite.p_value > 0.99
    assert opposite.concordance < 0.4


def test_a_pipeline_gives_the_same_risks(result):
    piped = ns.validate_external(make_pipeline(StandardScaler(), MODEL), TRAIN, TEST)
    pd.testing.assert_frame_equal(piped.accuracy.risks, result.accuracy.risks, atol=1e-5)


def test_risks_need_both_units_and_training_follow_up():
    unknown = changed(TEST, unit=None)
    accuracy = ns.validate_external(MODEL, TRAIN, unknown).accuracy
    assert accuracy.by_horizon.count().to_dict() == {"auc": 3, "brier": 0, "brier_no_genes": 0}
    with pytest.raises(ns.InputError, match="time units"):
        ns.validate_external(MODEL, TRAIN, unknown, horizons=12)
    short = ns.validate_external(MODEL, changed(TRAIN, unit="weeks"), TEST).accuracy
    assert list(short.risks) == [12]
    assert "No risk is predicted at 3 years: training follow-up ends sooner." in short.left_out


def test_a_model_without_genes_is_a_result():
    empty = ns.validate_external(ns.FastCox(alpha=1, lam=10), TRAIN, TEST)
    assert (empty.p_value, empty.concordance, len(empty.genes)) == (1, 0.5, 0)
    assert empty.verdict().startswith("Nothing was found")
    assert list(empty.accuracy.by_horizon["brier"]) == list(
        empty.accuracy.by_horizon["brier_no_genes"]
    )


def test_several_cohorts_give_a_forest_plot_and_allow_for_every_test(result, capsys):
    results = ns.validate_external(MODEL, TRAIN, {"A": TEST, "B": cohort(2, effect=0)})
    assert results.plot().lines[-1].get_xdata()[0] == result.hazard_ratio[0]
    assert results.table.loc["A", "p_adjusted"] == 2 * result.p_value
    study = ExternalStudy("T", TRAIN, {"one": results, "two": results})
    assert study.table["p_adjusted"].min() == 4 * result.p_value
    show_answer(Report(), study)
    assert "survival in A. There is no clear evidence that it does in B." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (changed(TEST, TEST.expression.add_prefix("x")), "share no measured gene"),
        (cohort(3, n=15), "at least 20 patients"),
        ({"A": TEST.expression}, "A: test must be a Cohort"),
        ({}, "names no cohort"),
        (TRAIN, "share patients: 120 of 120"),
    ],
)
def test_unusable_test_cohorts_are_refused(test, message):
    with pytest.raises(ns.InputError, match=message):
        ns.validate_external(MODEL, TRAIN, test)


def test_two_barcodes_of_one_patient_are_refused_or_dropped():
    train = changed(TRAIN, names=[f"TCGA-04-{1000 + i}-01A" for i in range(120)])
    test = changed(TEST, names=[f"TCGA.04.{1119 + i}.02" for i in range(120)])
    with pytest.raises(ns.InputError, match="1 of 120, by name"):
        ns.validate_external(MODEL, train, test)
    kept = ns.validate_external(MODEL, train, test, drop_shared=True).patients.index
    assert list(kept) == list(test.survival.index[1:])


@pytest.mark.parametrize("at_once", [120 * 120, 500], ids=["whole", "in blocks"])
def test_one_remeasured_patient_is_found_under_another_name(monkeypatch, at_once):
    monkeypatch.setattr("netsurv.validation.overlap._PAIRS_AT_ONCE", at_once)
    expression = TEST.expression.copy()
    expression.iloc[5] = TRAIN.expression.iloc[9] + np.random.default_rng(4).normal(0, 0.2, 40)
    found = shared_patients(TRAIN, changed(TEST, 3 * expression + 1))
    assert found.to_numpy().tolist() == [["5", "9", "profile"]]


def test_bonome_is_refused_against_its_own_panel_under_any_names(real_data):
    bonome, panel, tcga = (
        ns.read_cohort(folder / "expression.tsv.gz", folder / "clinical.tsv")
        for name in ("bonome_gse26712", "bonome_gse26712_panel", "tcga_u133a")
        for folder in [real_data / "cohorts" / f"ovarian_{name}"]
    )
    for test in (panel, changed(panel, names=range(185))):
        with pytest.raises(ns.InputError, match="share patients"):
            ns.validate_external(MODEL, bonome, test)
    with pytest.raises(ns.InputError, match="test on another cohort"):
        ns.validate_external(MODEL, bonome, test, drop_shared=True)
    assert shared_patients(tcga, bonome).empty


def test_every_test_cohort_is_checked_before_any_fit():
    class NeverFitted:
        def fit(self, X, y):
            pytest.fail("fitted before the refusal")

        predict = fit

    with pytest.raises(ns.InputError, match="second: The training and test cohorts share"):
        ns.validate_external(NeverFitted(), TRAIN, {"first": TEST, "second": TRAIN})
