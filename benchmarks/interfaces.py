"""Every command and notebook: at the usual size, and with ten times the cells.

    python -m benchmarks.interfaces [NAME...]

Figures are wall-clock seconds with start-up, on one worker, with 3 folds and 3 permutations or
other draws (pairs and drugs need more to pass a threshold). Only analyze.ipynb fits four models.
Each notebook runs under papermill, and through `netsurv run`, which also saves the report.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from timeit import timeit
from typing import NamedTuple

import yaml

from .harness import HERE, Targets, chosen, print_header, print_row
from .inputs import HORIZON, Study

_TALLER, _WIDER = 2.5, 4
_RUN_OVER_NOTEBOOK = 1.5
_FEW = {"permutations": 3, "folds": 3, "n_jobs": 1}
_QUICK = ["AdaLnet", "FastCox"]


class Job(NamedTuple):
    """A command's arguments or a notebook's parameters, for a `Study`.

    `genes` is the power of their number that the job needs: 2 if it looks at every pair.
    """

    given: Callable
    size: tuple[int, int] = (200, 2_000)
    genes: int = 1


def cohort(study):
    return {"expression": study.files["expression"], "clinical": study.files["clinical"]}


def modelled(study, **others):
    return {**cohort(study), "network": study.files["network"], **_FEW, **others}


def train_and_test(study, **others):
    test = {"expression": study.files["test"], "clinical": study.files["test_clinical"]}
    years = {"time_unit": "years"}
    return {"train": cohort(study) | years, "tests": {"test": test | years}, **others}


def analyze(study):
    options = cohort(study) | {"network": study.files["network"], "permutations": 3}
    options["out"] = study.folder / "analysis"
    settings = [f"--set={text}" for text in ("controls=false", "models=[FastCox]", "n_jobs=1")]
    return ["analyze", *(f"--{name}={value}" for name, value in options.items()), *settings]


def report(study):
    if not (study.folder / "analysis").exists():
        seconds_of("netsurv", *analyze(study))
    return study.folder / "analysis"


COMMANDS = {
    "init": Job(lambda s: ["init", s.folder / "starter"]),
    "check": Job(lambda s: ["check", *cohort(s).values(), "--network", s.files["network"]]),
    "analyze": Job(analyze),
    "predict": Job(lambda s: ["predict", report(s) / "signature.json", s.files["test"]]),
}
NOTEBOOKS = {
    "analyze.ipynb": Job(
        lambda s: modelled(
            s, covariates=["age", "stage"], rewirings=3, random_sets=3, stability_pairs=3, repeats=2
        )
    ),
    "breast.ipynb": Job(
        lambda s: {
            "cohorts": {"one": s.files["expression"]},
            "clinical": {"one": s.files["clinical"]},
            "network": s.files["network"],
            "top_genes": None,
            "models": _QUICK,
            **_FEW,
        }
    ),
    "ovarian.ipynb": Job(lambda s: modelled(s, models=_QUICK, top_genes=None)),
    "pathways.ipynb": Job(lambda s: modelled(s, models=_QUICK, gene_sets=s.files["sets"])),
    "screening.ipynb": Job(
        lambda s: modelled(s, model="FastCox", gene_scores=s.files["scores"], top_genes=None)
    ),
    "cross_dataset.ipynb": Job(
        lambda s: train_and_test(s, models=_QUICK, network=s.files["network"])
    ),
    "explorer.ipynb": Job(
        lambda s: {"report_folder": str(report(s)), "gene_sets": s.files["sets"]}
    ),
    "simulations.ipynb": Job(
        lambda s: {"replicates": 2, "patients": s.patients, "modules": s.width // 11, "n_jobs": 1},
        (200, 1_100),
    ),
    "hybrid.ipynb": Job(
        lambda s: train_and_test(s, horizon_years=HORIZON, gsea_permutations=3, **_FEW)
    ),
    "implications.ipynb": Job(
        lambda s: train_and_test(
            s,
            horizon_years=HORIZON,
            hallmarks=s.hallmarks,
            min_hallmarks=1,
            label_permutations=3,
            **_FEW,
        ),
        genes=2,
    ),
    # Ten times this is the usual 200 x 500. More, or triples, take minutes: see benchmarks.pairs.
    "pairs.ipynb": Job(
        lambda s: (
            cohort(s)
            | {
                "permutations": 999,
                "validation_permutations": 3,
                "folds": 3,
                "triples": 0,
                "n_jobs": 1,
            }
        ),
        (80, 125),
        genes=2,
    ),
    "drug_response.ipynb": Job(
        lambda s: {
            "expression": s.files["expression"],
            "activity": s.files["activity"],
            "higher_is": "sensitive",
            "genes": s.listed,
        },
        (60, 2_000),
    ),
}


def seconds_of(program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    start = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    return timeit(start, number=1)


def command_seconds(name, study):
    return [seconds_of("netsurv", *COMMANDS[name].given(study))]


def notebook_seconds(name, study):
    """Through `netsurv run`, and by itself."""
    parameters, file = NOTEBOOKS[name].given(study), study.folder / "parameters.yaml"
    notebook = HERE.parent / "notebooks" / name
    file.write_text(yaml.safe_dump({"notebook": notebook.stem, **parameters}))
    quietly = ["--no-progress-bar", "--log-level=ERROR", f"--cwd={study.folder}"]
    return [
        seconds_of("netsurv", "run", file, "--out", study.folder / notebook.stem),
        seconds_of(
            "papermill", notebook, study.folder / name, "-y", yaml.safe_dump(parameters), *quietly
        ),
    ]


def main(folder, targets):
    @cache
    def study(patients, genes):
        return Study(patients, genes, Path(tempfile.mkdtemp(dir=folder)))

    ratios = []
    print_header(
        "job", "patients x genes", "command", "notebook", "10 x, command", "10 x, notebook"
    )
    for name, job in chosen(COMMANDS | NOTEBOOKS).items():
        patients, genes = job.size
        measure = command_seconds if name in COMMANDS else notebook_seconds
        usual = measure(name, study(patients, genes))
        large = measure(name, study(round(_TALLER * patients), _WIDER * genes))
        cells = [cell for pair in (usual, large) for cell in [*map("{:.1f}".format, pair), ""][:2]]
        print_row(f"`{name}`", f"{patients} x {genes:,}", *cells)
        ratios.append((f"{name}, growth", large[0] / usual[0], _TALLER * _WIDER**job.genes))
        if name in NOTEBOOKS:
            worst = max(command / notebook for command, notebook in (usual, large))
            ratios.append((f"{name}, command over notebook", worst, _RUN_OVER_NOTEBOOK))
    print()
    for label, ratio, limit in ratios:
        targets.check(label, ratio, at_most=limit)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Targets() as checks:
        main(scratch, checks)
