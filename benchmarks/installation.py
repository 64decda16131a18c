"""Clean installs: the wheel with uv, and the last commit's git URL with pip."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from pathlib import Path

from tests.installed import (
    ANALYZE,
    ROOT,
    UV,
    build_wheel,
    copy_compiled_kernels,
    is_gpl,
    new_environment,
    run,
    site_packages,
    write_cohort,
)

from .harness import Targets

CORES = 2


def check_core(programs, study, targets):
    """With no extras: the licences, `init` and an analysis of files."""
    packages = list(distributions(path=[str(site_packages(programs))]))
    label = f"{study.name}: GPL packages among {len(packages)}"
    targets.check(label, sum(map(is_gpl, packages)), at_most=0)
    run(programs / "netsurv", "init", study)
    write_cohort(study)
    run(programs / "netsurv", *ANALYZE, "--set=controls=false", cwd=study)
    found = "GENE0" in (study / "reports/analysis/signature.json").read_text()
    targets.check(f"{study.name}: analyze finds the planted gene", found, at_least=1)


def from_git(top, targets):
    programs = top / "pip/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    # Most modules are never imported, and compiling them all is most of pip's time.
    run(programs / "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", cwd=top)
    check_core(programs, top / "git", targets)


def from_wheel(top, targets):
    """Ends by installing the examples, as the refusal to run without them says."""
    programs = new_environment(top / "uv", build_wheel(top))
    copy_compiled_kernels(site_packages(programs))
    check_core(programs, top / "wheel", targets)
    refusal = run(programs / "netsurv", *ANALYZE, "--scheduler=", status=2, cwd=top / "wheel")
    targets.check("--scheduler names what to install", '"distributed' in refusal, at_least=1)
    refusal = run(
        programs / "netsurv", "run", "parameters/breast.yaml", status=1, cwd=top / "wheel"
    )
    print(refusal, end="")
    run(*UV, "pip", "install", "--python", programs.parent, refusal.split('"')[1])
    return programs / "netsurv"


def run_with_defaults(netsurv, notebook):
    """A copied notebook, whose own defaults are small."""
    study = notebook.parents[1]
    file = study / f"{notebook.stem}.yaml"
    file.write_text(f"notebook: notebooks/{notebook.name}")
    print(run(netsurv, "run", file, cwd=study), end="", flush=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile every import
    with (
        tempfile.TemporaryDirectory() as name,
        Targets() as targets,
        ThreadPoolExecutor(CORES) as pool,
    ):
        top = Path(name)
        jobs = [pool.submit(from_git, top, targets)]
        netsurv = from_wheel(top, targets)
        notebooks = sorted(top.glob("wheel/notebooks/*.ipynb"))
        jobs += [pool.submit(run_with_defaults, netsurv, notebook) for notebook in notebooks]
        small = ["parameters/simulations.yaml", "--set=replicates=2", "--out=reports/copied"]
        jobs.append(pool.submit(run, netsurv, "run", *small, cwd=top / "wheel"))
        for job in jobs:
            job.result()
