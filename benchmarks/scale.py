"""Large cohorts and whole reports. `python -m benchmarks.scale NAME...` runs only the named checks.

Each runs in a process of its own, so that its peak memory is its own.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd

import netsurv as ns

from .harness import HERE, Targets, chosen, real_cohort, seconds, string_network
from .inputs import module_network, simulated_cohort

_MINUTES = 60
_PAPER_MODELS = {"netcox": ns.NetCox, "adalnet": ns.AdaLnet, "fastcox": lambda _: ns.FastCox()}


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def compile_solver():
    cohort, network, _ = ns.simulate(n=40, modules=8)
    ns.cross_validated_km(ns.AdaLnet(network), cohort, permutations=1, progress=False)


def procedure(name):
    """550 x 12,000 with STRING. Both workers are threads of the one process that is measured."""
    network = string_network()
    genes = np.random.default_rng(7).permutation(network.genes)[:12_000]
    cohort, model = simulated_cohort(550, genes), _PAPER_MODELS[name](network)
    compile_solver()
    time = timeit(partial(ns.cross_validated_km, model, cohort, n_jobs=2), number=1)
    return [("seconds", time, 5 * _MINUTES), ("GB", peak_bytes() / 1e9, 2)]


def one_fit(patients, width, make_model):
    """A tuned fit and its scores. The peak includes the matrix, the Cohort and Python itself."""
    genes = pd.Index([f"G{number}" for number in range(width)])
    cohort, model = simulated_cohort(patients, genes), make_model(genes)
    compile_solver()
    x = cohort.expression
    time = timeit(lambda: model.fit(x, cohort.survival).predict(x), number=1)
    memory = peak_bytes() / x.to_numpy().nbytes
    return [("seconds", time, 5 * _MINUTES), ("peak memory over the matrix", memory, 3)]


def growth():
    """The power of the number of patients in one fit's time, from half of METABRIC to all."""
    cohort, network = real_cohort("breast_metabric"), string_network()
    models = {
        name: make(network) for name, make in (_PAPER_MODELS | {"autocox": ns.AutoCox}).items()
    }
    # With more patients, tuning goes on to penalties that admit more genes. Here it cannot.
    models["fastcox, fixed path"] = ns.FastCox(0.5, np.geomspace(0.2, 0.02, 20), early_stop=False)
    found = []
    for name, model in models.items():
        half, whole = (
            seconds(partial(model.fit, cohort.expression[::step], cohort.survival[::step]), 3)
            for step in (2, 1)
        )
        label = f"{name}, {whole:.2f} s, power of patients"
        found.append((label, np.log2(whole / half), 1.5))
    return found


def reports(pattern, limit):
    """What `make report` and `make reports` run, with nothing compiled yet."""
    command = [Path(sys.executable).with_name("netsurv"), "run"]
    command += sorted((HERE.parent / "parameters").glob(pattern))
    with tempfile.TemporaryDirectory() as folder:
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache"}, "cwd": HERE.parent}
        run = partial(subprocess.run, [*command, "--out", f"{folder}/out"], check=True, **options)
        return [("seconds, compilation included", timeit(run, number=1), limit)]


CHECKS = {
    **{f"procedure-{name}": partial(procedure, name) for name in _PAPER_MODELS},
    "tall-fastcox": lambda: one_fit(10_000, 20_000, lambda _: ns.FastCox()),
    "tall-adalnet": lambda: one_fit(10_000, 20_000, lambda g: ns.AdaLnet(module_network(g))),
    "tall-coexpression": lambda: one_fit(10_000, 20_000, lambda _: ns.AdaLnet()),
    "wide-fastcox": lambda: one_fit(500, 450_000, lambda _: ns.FastCox()),
    "wide-adalnet": lambda: one_fit(500, 450_000, lambda _: ns.AdaLnet(None)),
    "growth": growth,
    "report": partial(reports, "breast.yaml", 3 * _MINUTES),
    "reports": partial(reports, "*.yaml", 15 * _MINUTES),
}


def measure(name):
    return CHECKS[name]()


if __name__ == "__main__":
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with fresh, Targets() as targets:
        for name in chosen(CHECKS):
            for label, value, limit in fresh.submit(measure, name).result():
                targets.check(f"{name}, {label}", value, at_most=limit)
