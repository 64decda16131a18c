"""The wheel in an environment that borrows only the core's dependencies from this one."""

import ast
import sys
import tomllib
from importlib.metadata import distribution, packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.installed import (
    ANALYZE,
    ROOT,
    build_wheel,
    copy_compiled_kernels,
    is_gpl,
    new_environment,
    run,
    site_packages,
    write_cohort,
)

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


@pytest.fixture(scope="module")
def core_packages():
    found, waiting = {}, [Requirement(line) for line in PROJECT["dependencies"]]
    while waiting:
        wanted = waiting.pop()
        for extra in {"", *wanted.extras}:
            if (wanted.name, extra) not in found:
                package = found[wanted.name, extra] = distribution(wanted.name)
                needs = map(Requirement, package.requires or ())
                waiting += [r for r in needs if not r.marker or r.marker.evaluate({"extra": extra})]
    return list({package.name: package for package in found.values()}.values())


@pytest.fixture(scope="module")
def netsurv(tmp_path_factory, core_packages):
    folder = tmp_path_factory.mktemp("wheel")
    programs = new_environment(folder / "env", "--no-deps", "--offline", build_wheel(folder))
    site = site_packages(programs)
    for package in core_packages:
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(package.locate_file(name))
    (folder / "env/share").symlink_to(f"{sys.prefix}/share")  # nbconvert's templates
    copy_compiled_kernels(site)
    return programs / "netsurv"


def test_the_core_needs_no_gpl_package(core_packages):
    assert is_gpl(distribution("scikit-survival"))
    assert [package.name for package in core_packages if is_gpl(package)] == []


def test_the_dependencies_are_what_the_source_imports():
    modules = set()
    for path in ROOT.glob("netsurv/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.split(".")[0])
    providers = packages_distributions()
    imported = names(providers[module][0] for module in modules - sys.stdlib_module_names)
    extras = PROJECT["optional-dependencies"]
    optional = names(line for extra in extras.keys() - {"dev"} for line in extras[extra])
    # ipykernel is started as a program, and downloads use urllib3's response through requests.
    assert imported - optional == names(PROJECT["dependencies"]) - {"ipykernel", "urllib3"}


def test_analyze_runs_on_files(netsurv, tmp_path):
    write_cohort(tmp_path)
    run(netsurv, *ANALYZE, "--set", "controls=false", cwd=tmp_path)
    assert "GENE0" in (tmp_path / "reports/analysis/signature.json").read_text()


def test_what_init_copies_runs_or_names_its_extra(netsurv, tmp_path):
    run(netsurv, "init", ".", cwd=tmp_path)
    write_cohort(tmp_path)
    own = ["expression=expression.tsv", "clinical=clinical.csv", "covariates=null"]
    small = ["models=[FastCox]", "permutations=5", "controls=false", "n_jobs=1"]
    settings = [f"--set={setting}" for setting in own + small]
    run(netsurv, "run", "parameters/analyze.yaml", *settings, cwd=tmp_path)
    assert (tmp_path / "reports/analyze/report.html").is_file()
    refusal = run(netsurv, "check", "example:nki70", status=2, cwd=tmp_path)
    assert 'pip install "survset<0.3,>=0.2.11"' in refusal.lower()
