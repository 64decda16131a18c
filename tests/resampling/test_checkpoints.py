import importlib
import json
import sys
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from netsurv.resampling import checkpoints, fingerprint, map_blocks, map_folds, progress_bar
from netsurv.resampling.plain import from_plain, to_plain


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A user's own module, whose work notes each item and can be interrupted."""
    monkeypatch.setenv(checkpoints.CHECKPOINTS_VARIABLE, str(tmp_path / "saved"))
    monkeypatch.setattr(checkpoints, "_SAVE_SECONDS", 0)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_model.py").write_text(
        "done, stop = [], None\n"
        "def work(data, items):\n"
        "    if stop in items: raise KeyboardInterrupt\n"
        "    done.extend(items)\n"
        "    return [data / (item + 1) for item in items]\n"
    )
    monkeypatch.setattr(fingerprint, "_STARTED", time.time_ns())
    yield importlib.import_module("own_model")
    del sys.modules["own_model"]


def loop(work, count=40):
    with progress_bar(count, "", False) as bar:
        return map_blocks(work, range(count), 1, True, bar)


def test_only_unfinished_and_damaged_results_are_computed_again(model, tmp_path):
    data = np.random.default_rng(0).normal(size=3)
    model.stop = 30
    with pytest.raises(KeyboardInterrupt):
        loop(partial(model.work, data))
    finished = set(model.done)
    cut, altered, *intact = sorted(tmp_path.glob("saved/*/*"))
    lost = {i for p in (cut, altered) for i in from_plain(json.loads(p.read_text())["results"])}
    cut.write_text(cut.read_text()[:-9])
    altered.write_text(altered.read_text().replace("<f8", ">f8"))
    model.stop, model.done = None, []
    results = loop(partial(model.work, data))
    np.testing.assert_array_equal(results, data / np.arange(1, 41)[:, None])
    assert intact
    assert model.done == sorted(set(range(40)) - finished | lost)


def test_other_data_items_or_code_reuse_nothing(model, tmp_path):
    for data, count in [(1.0, 40), (1.0, 40), (2.0, 40), (1.0, 41)]:
        loop(partial(model.work, data), count)
    assert len(model.done) == 121
    with (tmp_path / "own_model.py").open("a") as file:
        file.write("edited = True\n")
    loop(partial(model.work, 1.0))
    assert len(model.done) == 161
    loop(partial(model.work, 1.0))  # Those came from the module as it was before the edit.
    assert len(model.done) == 201


@pytest.mark.parametrize("folder", ["code", "lab-packages"])
def test_an_edit_to_a_module_that_the_model_only_imports_reuses_nothing(
    model, tmp_path, monkeypatch, folder
):
    file = tmp_path / folder / "helper.py"
    file.parent.mkdir()
    file.write_text("weight = 1")
    monkeypatch.setitem(sys.modules, "helper", SimpleNamespace(__file__=str(file)))
    monkeypatch.setattr(fingerprint, "_STARTED", time.time_ns())
    for _ in range(2):
        loop(partial(model.work, 1.0))
    assert len(model.done) == 40
    del sys.modules["helper"]  # It may be imported only once the work runs.
    file.write_text("weight = 2")
    loop(partial(model.work, 1.0))
    assert len(model.done) == 80


NOTEBOOK = """
import numpy as np
from sklearn.base import BaseEstimator
weights = np.array([1.0, 2.0])
def scale(x, by=3): return by * x
class Model(BaseEstimator):
    offset = 4
    def __init__(self): super().__init__()
    @property
    def size(self): return 5
    @staticmethod
    def score(x): return np.sum([scale(w) for w in weights]) + x
"""


@pytest.mark.parametrize(
    "edit", [("2.0", "2.5"), ("by=3", "by=6"), ("= 4", "= 7"), ("5", "8"), ("np.sum", "np.max")]
)
def test_a_model_defined_in_the_notebook_is_known_by_all_that_it_reads(edit):
    def digest(source):
        exec(source, namespace := {"__name__": "__main__"})
        return fingerprint.fingerprint(namespace["Model"]())

    assert digest(NOTEBOOK) == digest(NOTEBOOK) != digest(NOTEBOOK.replace(*edit))


def test_folds_resume_where_they_stopped(model):
    def folds():
        with progress_bar(0, "", False) as bar:
            return map_folds(partial(partial, model.work), observe, 3, range(20), 1, True, bar)

    def observe(work):
        model.stop = 7 if interrupt and work.args == (1,) else None
        return work.args

    interrupt = True
    with pytest.raises(KeyboardInterrupt):
        folds()
    assert 20 < len(model.done) < 40
    interrupt = False
    assert folds() == [((fold,), [fold / (item + 1) for item in range(20)]) for fold in range(3)]
    assert model.done == 3 * [*range(20)]


def test_work_or_results_that_cannot_be_saved_still_run(model, tmp_path):
    assert loop(lambda items: list(items)) == list(range(40))
    assert loop(partial(model.work, 2j), 2) == [2j, 1j]
    assert not (tmp_path / "saved").exists()


@pytest.mark.parametrize(
    "value",
    [
        {"a": (1, np.float32(0.1), np.True_), 2: [None, float("inf"), "list", 0.1 + 0.2]},
        np.array([[np.nan, -0.0, 5e-324]]),
        np.empty((0, 4)),
        pd.Index(["TP53", 7], name="gene"),
        pd.Series([True, False], ["p1", "p2"], name="high"),
        pd.DataFrame({"method": ["a", "b"], "genes": [3, 4], "mcc": [np.nan, 1 / 3]}, [5, 9]),
    ],
)
def test_results_come_back_exactly(value):
    restored = from_plain(json.loads(json.dumps(to_plain(value))))
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        assert restored.equals(value)
        assert repr(restored) == repr(value)
    elif isinstance(value, np.ndarray):
        assert (restored.shape, restored.tobytes()) == (value.shape, value.tobytes())
    else:
        assert repr(restored) == repr(value)
