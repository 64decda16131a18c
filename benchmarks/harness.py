"""Data, timing and targets for the benchmarks. Run one with `python -m benchmarks.NAME`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from timeit import repeat

import numpy as np

import netsurv as ns

HERE = Path(__file__).parent
PEERS = {
    "glmnet": ("Rscript", "glmnet.R"),
    "adelie": ("python", "adelie_path.py"),
    "survival": ("Rscript", "pairs.R"),
}


def data_folder():
    if "NETSURV_DATA" not in os.environ:
        sys.exit("Set NETSURV_DATA to the folder of real cohorts: see docs/performance.md.")
    return Path(os.environ["NETSURV_DATA"])


def real_cohort(name):
    folder = data_folder() / "cohorts" / name
    return ns.read_cohort(folder / "expression.tsv.gz", folder / "clinical.tsv")


def string_network():
    return ns.read_network(data_folder() / "networks" / "string_v9.1.tsv.gz")


def standardised(cohort):
    x = cohort.expression.to_numpy()
    return (x - x.mean(axis=0)) / x.std(axis=0)


def seconds(job, repeats):
    """The median time of a job, after one run to warm it up."""
    job()
    return float(np.median(repeat(job, number=1, repeat=repeats)))


def peer_seconds(peer, job, cohort, repeats):
    """A peer's own timing of a job, on one core, with the data already loaded and scaled."""
    program, script = PEERS[peer]
    with tempfile.NamedTemporaryFile() as file:
        np.column_stack([cohort.survival, standardised(cohort)]).T.tofile(file.name)
        command = [HERE.parent / ".peers" / "bin" / program, HERE / "peers" / script]
        command += [job, file.name, str(len(cohort.survival)), str(repeats)]
        one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return float(
            subprocess.run(command, env=one_core, stdout=subprocess.PIPE, check=True).stdout
        )


def chosen(rows):
    """The rows named on the command line, or all."""
    names = sys.argv[1:] or rows
    if set(names) - set(rows):
        sys.exit(f"Choose from: {', '.join(rows)}.")
    return {name: rows[name] for name in names}


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells):
    print_row(*cells)
    print("|---" * len(cells) + "|")


class Targets:
    """Prints each measurement beside its target, and fails the run if one is missed."""

    def __init__(self):
        self.missed = 0

    def check(self, label, value, at_least=-np.inf, at_most=np.inf):
        met = at_least <= value <= at_most
        self.missed += not met
        limits = {">=": at_least, "<=": at_most}
        bounds = [f"{sign} {limit:.4g}" for sign, limit in limits.items() if np.isfinite(limit)]
        print(
            f"{'ok    ' if met else 'MISSED'} {label}: {value:.4g} ({', '.join(bounds)})",
            flush=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if self.missed and kind is None:
            sys.exit(f"{self.missed} targets missed")
