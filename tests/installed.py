"""Build netsurv and use it as an installed program, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
ANALYZE = ["analyze", "--expression", "expression.tsv", "--clinical", "clinical.csv"]
ANALYZE += ["--permutations", "19", "--set", "n_jobs=1"]


def run(*command, status=0, **options):
    """All that a command printed, once it has ended with the expected status."""
    options.setdefault("env", {k: v for k, v in os.environ.items() if k != "PYTHONPATH"})
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def build_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def new_environment(folder, *install, python=sys.executable):
    """Returns the folder of its programs."""
    run(*UV, "venv", "--python", python, folder)
    run(*UV, "pip", "install", "--python", folder, *install)
    return folder / "bin"


def site_packages(programs):
    return next(programs.parent.glob("lib/*/site-packages"))


def copy_compiled_kernels(site):
    """The checkout's, to save a minute. benchmarks/startup.py starts from nothing."""
    for kernel in ROOT.glob("netsurv/solvers/**/*.nb[ic]"):
        copy = site / kernel.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)


def write_cohort(folder):
    """The files that ANALYZE names, in which the first gene drives survival."""
    rng = np.random.default_rng(0)
    patients = pd.Index([f"P{i}" for i in range(80)], name="patient")
    x = pd.DataFrame(rng.normal(8, 1, (80, 30)), patients).add_prefix("GENE")
    x.T.rename_axis("gene").to_csv(folder / "expression.tsv", sep="\t")
    time = rng.exponential(60 * np.exp(2 * (8 - x["GENE0"])))
    clinical = pd.DataFrame({"time": time.clip(max=120), "event": 1 * (time < 120)}, patients)
    clinical.to_csv(folder / "clinical.csv")


def is_gpl(package):
    """The free-text licence may quote bundled libraries' terms, so only its first line counts."""
    metadata = package.metadata
    licences = [metadata.get("License-Expression", ""), metadata.get("License", "").split("\n")[0]]
    licences += [line for line in metadata.get_all("Classifier", []) if line.startswith("License")]
    assert any(licences), f"{package.name} states no licence"
    return any("GPL" in text or "GENERAL PUBLIC" in text.upper() for text in licences)
