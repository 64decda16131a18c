import re

import pytest

from netsurv.errors import InputError
from netsurv.reporting.parameters import plan_from_file

DECLARATIONS = """\
expression: Source = "example:sorlie"
clinical: Source | None = None
network: NetworkSource = "coexpression"
cohorts: list[Source] = []
named: dict[str, Source] = {}
models: ModelNames = ["NetCox", "FastCox"]
permutations: Count = 20
folds: Folds = 5
random_state: Seed = 0
n_jobs: Jobs = -1
top_genes: Count | None = 3000
event_value: str | int | None = None
title: str = "Report"
ties: Literal["efron", "breslow"] = "efron"
scale: bool = True
lam: float = 0.5
"""


@pytest.fixture
def plan(tmp_path, write_notebook, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(values="", *settings, declarations=DECLARATIONS):
        file = write_notebook(tmp_path / "study" / "a", declarations, values=values)
        return plan_from_file(file, settings)

    return make


def test_settings_override_the_file_which_overrides_defaults(plan):
    parameters = plan("format: 1\nfolds: 3\npermutations: 9\nlam: 1e-3", "folds=4").parameters
    assert [parameters[name] for name in ("folds", "permutations", "n_jobs")] == [4, 9, -1]
    assert parameters["lam"] == 0.001


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, write_notebook, encoding):
    file = write_notebook(tmp_path / "a", "title: str")
    file.write_text("notebook: a.ipynb\ntitle: β\n", encoding, newline="\r\n")
    assert plan_from_file(file).parameters == {"title": "β"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("permutation: 5", "no parameter 'permutation'; did you mean 'permutations'?"),
        ("zzz: 5", "choose from [expression, clinical"),
        ("scale: 'false'", "scale: should be a valid boolean, got 'false'"),
        ("permutations: true", "permutations: should be a valid integer, got True"),
        ("permutations: 0", "greater than or equal to 1"),
        ("top_genes: 0", "greater than or equal to 1"),
        ("folds: 1", "greater than or equal to 2"),
        ("random_state: -1", "greater than or equal to 0"),
        ("n_jobs: 0", "-1 for all cores"),
        ("event_value: yes", "string or should be a valid integer, got True; put text in quotes"),
        ("ties: exact", "'efron' or 'breslow'"),
        ("models: [NetCox, Lasso]", "got 'Lasso'"),
        ("models: [NetCox, NetCox]", "each model once"),
        ("models: []", "at least 1 item"),
        ("expression: coexpression", "expression: there is no file"),
        ("expression: example:sorly", "no example:sorly; choose from example:"),
        ("named: {a: gone.tsv}", "gone.tsv"),
        ("folds: 3\nfolds: 4", "folds is given twice"),
        ("named: {a: 'example:x', a: 'example:y'}", "a is given twice"),
        ("format: 2", "needs a newer netsurv"),
        ("format: true", "format: should be 1"),
        ("title: [", "not valid YAML"),
    ],
)
def test_bad_values_are_refused(plan, values, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected `name: value`"),
        ("folds: 3", "add `notebook: NAME`"),
        ("notebook: nothing", "no bundled notebook"),
        ("notebook: gone.ipynb", "there is no file"),
    ],
)
def test_a_file_must_name_a_notebook(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        plan_from_file(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("title=Stage: III #2 = late", "Stage: III #2 = late"),
        ("title=2024", "2024"),
        ("title=[draft] one", "[draft] one"),
        ("event_value=1", 1),
        ("event_value=true", "true"),
        ("event_value=1:30", "1:30"),
        ("top_genes=null", None),
        ("scale=false", False),
        ("models=[AdaLnet, FastCox]", ["AdaLnet", "FastCox"]),
    ],
)
def test_the_declared_type_decides_what_a_setting_means(plan, setting, value):
    assert plan("", setting).parameters[setting.partition("=")[0]] == value


@pytest.mark.parametrize("settings", [["folds"], ["folds=x"], ["folds=3", "folds=4"], ["fold=3"]])
def test_bad_settings_are_refused(plan, settings):
    with pytest.raises(InputError, match="folds"):
        plan("", *settings)


def test_paths_start_from_the_file_and_settings_from_the_working_directory(plan, tmp_path):
    (tmp_path / "study").mkdir()
    beside, here = tmp_path / "study" / "x.tsv", tmp_path / "x.tsv"
    beside.touch()
    here.touch()
    found = plan("cohorts: [x.tsv, 'example:bild']\nnamed: {a: ../x.tsv}", "network=x.tsv")
    assert found.parameters["cohorts"] == [str(beside), "example:bild"]
    assert found.parameters["named"] == {"a": str(here)}
    assert found.parameters["network"] == str(here)
    assert set(found.inputs) == {beside, here}


def test_a_parameter_without_a_default_is_required(plan):
    assert plan("title: A", declarations="title: str").parameters == {"title": "A"}
    with pytest.raises(InputError, match="needs a value for title"):
        plan(declarations="title: str")


def test_a_parameter_without_a_type_is_refused(plan):
    with pytest.raises(InputError, match="`folds = 5` needs a type annotation"):
        plan(declarations="folds = 5")


def test_checking_runs_only_the_imports_that_annotations_use(plan):
    assert plan(declarations="import not_installed\nfolds: Folds = 5").parameters == {"folds": 5}
