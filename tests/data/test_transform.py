import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from tests.oracles import random_cohort


@pytest.fixture(scope="module")
def logs_and_survival():
    return random_cohort(60, 1200)


def test_counts_become_log_counts_per_million(logs_and_survival):
    logs, survival = logs_and_survival
    counts = np.exp2(logs).round()
    cohort = ns.Cohort(counts, survival)
    expected = np.log2(counts.div(counts.sum(axis=1), axis=0) * 1e6 + 1)
    np.testing.assert_allclose(cohort.expression, expected)
    assert "counts per million" in str(cohort.audit)
    assert ns.Cohort(cohort.expression, survival).transform == "none"
    assert ns.Cohort(counts.iloc[:, :50], survival).transform == "log2"
    np.testing.assert_array_equal(ns.Cohort(counts, survival, transform="none").expression, counts)


def test_intensities_become_logarithms_and_the_input_is_left_alone(logs_and_survival):
    logs, survival = logs_and_survival
    raw = pd.DataFrame(np.asfortranarray(np.exp2(logs) - 20), logs.index, logs.columns)
    raw.iloc[0, 0] = np.nan
    before = raw.copy()
    cohort = ns.Cohort(raw, survival)
    np.testing.assert_allclose(cohort.expression, np.log2(raw.clip(lower=0) + 1))
    assert "below 0" in str(cohort.audit)
    assert raw.equals(before)


def test_shallow_counts_and_low_abundances_are_raw_too(logs_and_survival):
    logs, survival = logs_and_survival
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(-1, 1.8, 1200), logs.shape)
    for values, expected in ((counts, "log2cpm"), (rng.lognormal(0, 1.4, logs.shape), "log2")):
        assert ns.Cohort(pd.DataFrame(values, logs.index), survival).transform == expected


def test_logarithms_z_scores_and_mutations_are_used_as_given(logs_and_survival):
    logs, survival = logs_and_survival
    cycles, stray = logs + 22, logs.iloc[:, :60].assign(CA125=np.linspace(50, 900, 60))
    for values in (
        logs,
        (logs - logs.mean()) * 100,
        (logs > 7) * 1.0,
        cycles,
        stray,
        logs * 10 + 50,
    ):
        np.testing.assert_array_equal(ns.Cohort(values, survival).expression, values)
    with pytest.raises(ns.InputError, match="transform must be 'auto', 'none'"):
        ns.Cohort(logs, survival, transform="ln")


def test_a_signature_treats_new_counts_as_it_did_the_training_ones(logs_and_survival, tmp_path):
    logs, survival = logs_and_survival
    counts = np.exp2(logs).round()
    cohort = ns.Cohort(counts, survival)
    model = ns.FastCox(0.5, 0.2).fit(cohort.expression, cohort.survival)
    ns.Signature.from_model(model, cohort).save(tmp_path / "signature.json")
    signature = ns.read_signature(tmp_path / "signature.json")
    expected = model.predict(cohort.expression)
    for table, options in [
        (counts, {}),
        (cohort.expression, {}),
        (counts.assign(Total=counts.sum(axis=1), __no_feature=10**6), {}),
        (cohort.expression.assign(age=70, time=900), {"scaling": "cohort"}),
        (counts, {"scaling": "cohort"}),
        (counts[:1] * 3, {"scaling": "training"}),
        (counts[:1], {"reference": counts}),
    ]:
        scores = signature.predict(table, **options)["score"]
        np.testing.assert_allclose(scores, expected[scores.index], atol=1e-9)
    with pytest.raises(ns.InputError, match="whole library"):
        signature.predict(counts.iloc[:, :1100], "training")
    with pytest.raises(ns.InputError, match="before or after"):
        signature.predict(cohort.expression[model.genes_][:1], "training")
