import os
import signal
import time
from functools import partial
from pathlib import Path

import cloudpickle
import nbformat
import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from typer.testing import CliRunner

import netsurv as ns
from netsurv.errors import NetsurvError
from netsurv.reporting.cli import app
from netsurv.resampling import map_blocks, map_folds, progress_bar
from netsurv.resampling.cluster import SCHEDULER_VARIABLE, client_for
from tests.local_cluster import local_client


@pytest.fixture(scope="module")
def client():
    with local_client() as client:
        yield client


def loop(work, items, n_jobs=-1):
    with progress_bar(len(items), "", False) as bar:
        return map_blocks(work, items, n_jobs, True, bar)


def test_analyses_equal_a_serial_run(client):
    cohort = ns.simulate(random_state=0)[0]
    cohort = ns.Cohort(cohort.expression.iloc[:80, :12], cohort.survival.iloc[:80])

    def highest_mean(expression, survival, network):
        return {"mean": expression.mean().nlargest(9).index}

    def analyses(n_jobs):
        model = ns.NetCox(alpha=0.5, lam=[1, 10], folds=3)
        validated = ns.cross_validated_km(model, cohort, 2, 20, n_jobs=n_jobs)
        pairs = ns.scan_pairs(cohort, permutations=1000, n_jobs=n_jobs)
        recovery = ns.gene_recovery(highest_mean, 4, n_jobs=n_jobs, n=30, modules=9, targets=2)
        return validated.null_statistics, pairs, recovery.table

    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    serial = analyses(1)
    assert executed() == 0
    spread = analyses(-1)
    assert executed() > 40
    np.testing.assert_array_equal(spread[0], serial[0])
    for table, expected in zip(spread[1:], serial[1:], strict=True):
        pd.testing.assert_frame_equal(table, expected, check_exact=True)
    with parallel_config("threading"):
        assert client_for(-1) is None


def test_data_travel_once_per_worker_for_all_folds(client, tmp_path):
    def note(name):
        with Path(tmp_path, name).open("a") as file:
            print(os.getpid(), file=file)

    class Data:
        def __init__(self):
            self.values = np.arange(100_000)

        def __setstate__(self, state):
            self.__dict__ = state
            note("arrived")

        def prepare(self, fold):
            note("prepared")
            return partial(self.work, fold)

        def work(self, fold, items):
            time.sleep(0.03)
            return [(fold, self.values[item]) for item in items]

    with progress_bar(0, "", False) as bar:
        found = map_folds(Data().prepare, lambda work: work.args, 3, range(150), -1, True, bar)
    assert found == [((fold,), [(fold, item) for item in range(150)]) for fold in range(3)]
    workers = [*client.run(os.getpid).values()]
    arrived, prepared = (
        sorted(map(int, (tmp_path / name).read_text().split())) for name in ("arrived", "prepared")
    )
    assert arrived == sorted(workers)
    assert prepared == sorted(3 * [*workers, os.getpid()])


def test_a_cross_validation_sends_the_cohort_once(client, monkeypatch):
    cohort = ns.simulate(random_state=0)[0]
    cohort = ns.Cohort(
        cohort.expression, cohort.survival, cohort.survival[[]].assign(age=range(200))
    )
    sent, submit = [], client.submit

    def counting(function, *arguments, **options):
        sent.append(len(cloudpickle.dumps((function, arguments, options))))
        return submit(function, *arguments, **options)

    monkeypatch.setattr(client, "submit", counting)
    model = ns.NetCox(
        alpha=0.5, lam=np.geomspace(0.1, 100, 9), folds=2, random_state=np.random.RandomState(0)
    )
    for test in (ns.cross_validated_km, partial(ns.added_value, covariates="age")):
        sent.clear()
        spread, serial = (
            test(model, cohort, folds=3, permutations=4, n_jobs=jobs) for jobs in (-1, 1)
        )
        assert 1 < sum(sent) / cohort.expression.to_numpy().nbytes < 1.2
        np.testing.assert_array_equal(spread.null_statistics, serial.null_statistics)


def test_the_scheduler_option_serves_even_one_job(client, tmp_path, monkeypatch):
    def execute(notebook, parameters, folder, variables):
        monkeypatch.setenv(SCHEDULER_VARIABLE, variables[SCHEDULER_VARIABLE])
        with client_for(1):
            pids.extend(loop(lambda items: [os.getpid() for _ in items], range(4), n_jobs=1))
        raise NetsurvError("enough")

    pids = []
    monkeypatch.setattr("netsurv.reporting.runner.execute", execute)
    cell = nbformat.v4.new_code_cell("", metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "own.ipynb")
    (tmp_path / "own.yaml").write_text("notebook: own.ipynb")
    command = ["run", str(tmp_path / "own.yaml"), "--out", str(tmp_path / "out"), "--scheduler"]
    assert CliRunner().invoke(app, [*command, ""]).exit_code == 2
    assert "enough" in CliRunner().invoke(app, [*command, client.scheduler.address]).output
    assert len(pids) == 4
    assert set(pids) <= set(client.run(os.getpid).values())


def test_a_workers_error_reaches_the_caller(client):
    def refuse(items):
        raise NetsurvError("too few deaths")

    with pytest.raises(NetsurvError, match="too few deaths"):
        loop(refuse, range(4))


def test_a_worker_killed_midway_changes_nothing(client, tmp_path):
    rows = np.random.default_rng(0).normal(size=(100, 200))

    def work(block):
        if rows[50, 0] in block and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return list(block.sum(axis=1))

    assert loop(work, rows) == list(rows.sum(axis=1))
    assert (tmp_path / "killed").exists()
