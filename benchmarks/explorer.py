"""How long the explorer takes to answer each control, on Bonome with STRING and KEGG."""

import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from netsurv.reporting.explorer import Explorer
from netsurv.reporting.explorer_report import open_report
from netsurv.reporting.parameters import plan_report
from netsurv.reporting.runner import write_report

from .harness import Targets, data_folder


def timed(job, *arguments):
    """Wall-clock seconds, CPU seconds and the job's result."""
    wall, cpu = perf_counter(), process_time()
    result = job(*arguments)
    return perf_counter() - wall, process_time() - cpu, result


def moves(explorer):
    """Settings that have not been shown before, so that no picture comes from the cache."""
    for model in sorted(explorer.view.explored.paths, key=explorer.view.choice.model.__eq__):
        yield "model", model
        multiples = [multiple for _, multiple in explorer.controls["penalty"].options]
        yield from (("penalty", multiples[step]) for step in (0, -2, 1))
        yield from (("percentile", percentile) for percentile in (30, 50, 70))
        yield from (("gene", gene) for gene in explorer.view.genes().index[:3])
        yield from (("pathway", pathway) for pathway in explorer.view.pathways()[:3])


values = {
    "expression": "cohorts/ovarian_bonome_gse26712/expression.tsv.gz",
    "clinical": "cohorts/ovarian_bonome_gse26712/clinical.tsv",
    "network": "networks/string_v9.1.tsv.gz",
}
kegg = data_folder() / "gene_sets" / "c2.cp.kegg.v6.2.symbols.gmt"
with tempfile.TemporaryDirectory() as scratch:
    page = write_report(plan_report("analyze", values, data_folder()), Path(scratch) / "report")
    wall, cpu, explorer = timed(lambda: Explorer(open_report(page.parent, str(kegg))))
print(f"Opening: {wall:.1f} s ({cpu:.1f} s of CPU)")

times = {}
for control, value in moves(explorer):
    times.setdefault(control, []).append(
        timed(setattr, explorer.controls[control], "value", value)[:2]
    )
    assert not explorer.error.value, explorer.error.value

with Targets() as targets:
    for control, pairs in times.items():
        (wall, cpu), (worst, worst_cpu) = np.median(pairs, axis=0), np.max(pairs, axis=0)
        print(f"{control}: median {wall:.2f} s; CPU median {cpu:.2f} s, slowest {worst_cpu:.2f} s")
        targets.check(f"{control}, slowest update in seconds", worst, at_most=0.5)
