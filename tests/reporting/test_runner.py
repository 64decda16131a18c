from dataclasses import replace

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from netsurv.reporting import runner
from netsurv.reporting.parameters import Plan


@pytest.mark.parametrize("change", [None, "input", "parameter", "notebook", "code", "library"])
def test_checkpoints_serve_only_the_same_run(tmp_path, monkeypatch, change):
    plan = Plan(tmp_path, new_notebook(cells=[new_code_cell("1")]), {"folds": 5}, [])
    inputs = {"e.tsv": "one"}
    first = runner._checkpoint_folder(tmp_path, plan, inputs)
    first.mkdir()
    match change:
        case "input":
            inputs = {"e.tsv": "two"}
        case "parameter":
            plan = replace(plan, parameters={"folds": 3})
        case "notebook":
            plan = replace(plan, notebook=new_notebook(cells=[new_code_cell("2")]))
        case "code":
            monkeypatch.setattr(runner, "code_digest", lambda: "edited")
        case "library":
            (tmp_path / "xgboost-2.0.dist-info").mkdir()
            (tmp_path / "xgboost-2.0.dist-info/RECORD").write_text("xgboost/core.py,sha256=a,1")
            (tmp_path / "xgboost-2.0.dist-info/METADATA").write_text("Name: xgboost")
            monkeypatch.syspath_prepend(tmp_path)
    second = runner._checkpoint_folder(tmp_path, plan, inputs)
    assert (second == first) == first.exists() == (change is None)
