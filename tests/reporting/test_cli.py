import hashlib
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from netsurv import __version__
from netsurv.reporting.cli import app

NETSURV = Path(sys.executable).with_name("netsurv")
TITLE = 'β {x} "a" \\n <b>$HOME</b> %s'


@pytest.fixture(autouse=True)
def _work_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def planned(monkeypatch):
    """The parameters of each report by folder, in place of running it."""
    runs = {}
    monkeypatch.setattr(
        "netsurv.reporting.runner.write_report",
        lambda plan, folder, scheduler: runs.update({folder.as_posix(): plan.parameters}),
    )
    return runs


def netsurv(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_help_and_version_import_nothing_heavy():
    code = "import sys, netsurv.reporting.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "nbformat", "papermill"} & set(modules)
    assert netsurv("--version").output == f"netsurv {__version__}\n"
    assert "analyze" in netsurv("--help").output


def test_only_the_kernel_loads_the_numerical_libraries():
    code = """\
import pathlib, sys
sys.modules["rfc3987_syntax"] = None
import netsurv.reporting.runner
netsurv.reporting.parameters.plan_report("analyze", {}, pathlib.Path())
print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "scipy", "numba", "matplotlib"} & set(modules)


def test_report_folders(tmp_path, write_notebook, planned):
    a, b = (write_notebook(tmp_path / name, "") for name in "ab")
    netsurv("run", a)
    netsurv("run", a, "--out", "one")
    netsurv("run", a, b, "--out", "both")
    assert list(planned) == ["reports/a", "one", "both/a", "both/b"]


def test_refused_files_are_named_and_the_others_run(tmp_path, write_notebook, planned):
    good = write_notebook(tmp_path / "good", "")
    namesake = write_notebook(tmp_path / "other" / "good", "")
    typo = write_notebook(tmp_path / "typo", "folds: Folds = 5", values="fold: 3")
    assert netsurv("run", typo, "missing.yaml").exit_code == 2
    assert "not a netsurv report" in netsurv("run", good, "--out", "other").output
    assert not planned
    result = netsurv("run", typo, good, namesake, "missing.yaml")
    assert result.exit_code == 1
    assert [line[:5] for line in result.output.splitlines()] == ["error"] * 3 + ["Wrote"] * 2
    assert list(planned) == ["reports/good"]


def test_analyze_passes_its_options_on(tmp_path, write_notebook, planned, monkeypatch):
    declarations = (
        "expression: Source\nclinical: Source | None = 'example:bild'\ntime: str | None = None\n"
        "event_value: str | int | None = None\npermutations: Count = 5\nfolds: Folds = 5"
    )
    write_notebook(tmp_path / "analyze", declarations)
    monkeypatch.setattr("netsurv.reporting.parameters.BUNDLED_NOTEBOOKS", tmp_path)
    Path("e.tsv").touch()
    options = "--expression e.tsv --time 5 --event-value 2 --permutations 9 --set folds=3"
    netsurv("analyze", *options.split())
    assert planned["reports/analysis"] == {
        "expression": str(tmp_path / "e.tsv"),
        "clinical": None,
        "time": "5",
        "event_value": 2,
        "permutations": 9,
        "folds": 3,
    }


def test_a_batch_writes_good_reports_and_keeps_those_that_fail(tmp_path, write_notebook):
    out = tmp_path / "out {x}"
    previous = '{"generator": "netsurv", "files": ["summary.json"]}'
    (out / "bad").mkdir(parents=True)
    (out / "bad/summary.json").write_text(previous)
    (tmp_path / "e.tsv").write_text("data")
    bad = write_notebook(
        tmp_path / "bad", "", "import netsurv\nraise netsurv.InputError('too few\\ndeaths')"
    )
    killed = write_notebook(tmp_path / "killed", "", "import os\nos._exit(1)")
    good = write_notebook(
        tmp_path / "good",
        "title: str\nexpression: Source\nrandom_state: Seed = 7",
        "import sys\nfrom netsurv.reporting.report import Report\nreport = Report()",
        "report.heading(title, level=1)\nreport.record('python', sys.executable)",
        values=f"expression: e.tsv\ntitle: {json.dumps(TITLE)}",
    )
    result = subprocess.run(
        [NETSURV, "run", bad, killed, good, "--out", out], capture_output=True, text=True
    )

    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        f"error: {bad}: too few deaths",
        f"error: {killed}: the notebook's kernel died, perhaps for lack of memory",
    ]
    assert sorted(os.listdir(out)) == ["bad", "good", "index.html"]
    assert (out / "bad/summary.json").read_text() == previous
    summary = json.loads((out / "good/summary.json").read_bytes())
    assert Path(summary["results"]["python"]).parent == NETSURV.parent
    assert summary["parameters"]["title"] == TITLE
    assert summary["seed"] == summary["parameters"]["random_state"] == 7
    assert summary["inputs"] == {str(tmp_path / "e.tsv"): hashlib.sha256(b"data").hexdigest()}
    assert summary["versions"]["netsurv"] == __version__
    assert summary["files"] == sorted(os.listdir(out / "good"))
    page = BeautifulSoup((out / "good/report.html").read_bytes(), "html.parser")
    assert page.title.string == page.h1.string == TITLE


def test_progress_is_live_and_ctrl_c_leaves_nothing_behind(tmp_path, write_notebook):
    code = """\
import joblib, sys, time
joblib.Parallel(2)(joblib.delayed(abs)(task) for task in range(4))
print(f"terminal: {sys.__stderr__.isatty()}", file=sys.__stderr__, flush=True)
joblib.Parallel(2)(joblib.delayed(time.sleep)(60) for _ in range(4))"""
    file = write_notebook(tmp_path / "slow", "", code)
    screen, terminal = pty.openpty()
    # ipykernel never captures its file descriptors when it sees pytest's variable.
    environment = {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    command = subprocess.Popen([NETSURV, "run", file], stderr=terminal, env=environment)
    with command, open(screen, "rb", buffering=0) as output:
        first_line = output.readline()
        descendants = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=20) == 130
        _, lingering = psutil.wait_procs(descendants, timeout=1)
        os.write(terminal, b"end\n")
        os.close(terminal)
        assert first_line + output.readline() == b"terminal: True\r\nend\r\n"
    assert len(descendants) >= 3
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in lingering)
    assert not os.listdir("reports")
