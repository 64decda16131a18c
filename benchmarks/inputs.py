"""Simulated inputs of any size. No method was tuned to them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import netsurv as ns
from tests.affymetrix_files import calvin_cel, xda_cdf

HORIZON = 0.5  # years
LEVEL = 8  # The mean of a study's log2 expression.
_MODULE, _PROGNOSTIC = 10, 80
_SET_SIZE, _PROBES = 50, 11


def simulated_cohort(patients, genes):
    """Co-expressed modules, a few of them prognostic. Built in place, to add no peak."""
    draws = np.random.default_rng(7)
    values = draws.standard_normal((len(genes), patients))
    for first in range(0, len(genes), _MODULE):
        values[first : first + _MODULE] += draws.standard_normal(patients)
    prognostic = values[:_PROGNOSTIC]
    risk = draws.normal(0, 0.08, len(prognostic)) @ prognostic
    death, last_seen = draws.exponential(np.exp(-risk)), draws.exponential(size=patients)
    survival = pd.DataFrame({"time": np.minimum(death, last_seen), "event": death < last_seen})
    return ns.Cohort(pd.DataFrame(values.T, columns=genes, copy=False), survival)


def module_network(genes):
    positions = np.arange(len(genes))
    return ns.GeneNetwork.from_edges(genes[positions - positions % _MODULE], genes)


@dataclass
class Study:
    """A training and a test cohort of one size, and all that goes with them, made on first use."""

    patients: int
    width: int
    folder: Path

    @cached_property
    def genes(self):
        return pd.Index([f"G{number}" for number in range(self.width)], name="gene")

    @cached_property
    def _cohorts(self):
        both, draws = simulated_cohort(2 * self.patients, self.genes), np.random.default_rng(8)
        names = pd.Index([f"P{number}" for number in range(2 * self.patients)], name="sample")
        clinical = {
            "age": draws.integers(30, 85, len(names)),
            "stage": draws.choice(["I", "II", "III"], len(names)),
        }
        tables = both.expression + LEVEL, both.survival, pd.DataFrame(clinical)
        return [
            ns.Cohort(*(table.set_axis(names)[half::2] for table in tables), time_unit="years")
            for half in (0, 1)
        ]

    cohort = property(lambda self: self._cohorts[0])
    test = property(lambda self: self._cohorts[1])
    x = property(lambda self: self.cohort.expression)
    y = property(lambda self: self.cohort.survival)
    labels = property(lambda self: ns.risk_classes(self.y, HORIZON))
    network = property(lambda self: module_network(self.genes))
    listed = property(lambda self: list(self.genes[:_PROGNOSTIC:7]))
    hallmarks = property(lambda self: list(self.genes[1:_PROGNOSTIC:14]))
    score = property(lambda self: self.x[self.listed].mean(axis=1))
    ct = property(lambda self: 35 - self.x)

    @cached_property
    def sets(self):
        """A set of 50 genes for every ten genes, each a stretch of five modules."""
        starts = range(0, self.width, _MODULE)
        return {f"SET{first}": list(self.genes[first : first + _SET_SIZE]) for first in starts}

    @cached_property
    def signature(self):
        return ns.Signature.from_model(ns.NetCox(self.network).fit(self.x, self.y), self.cohort)

    @cached_property
    def activity(self):
        """Of three drugs, with the patients as cell lines."""
        noise = np.random.default_rng(9).standard_normal((self.patients, 3))
        return pd.DataFrame(noise, self.x.index, ["A", "B", "C"]).add(self.score, axis=0)

    @cached_property
    def files(self):
        """The same inputs as a user's files, by name."""
        draws = np.random.default_rng(10)
        links = {"a": self.genes.repeat(10), "b": draws.choice(self.genes, 10 * self.width)}
        tables = {
            "expression": self.x.T.round(4),
            "clinical": self.y.join(self.cohort.clinical),
            "test": self.test.expression.T.round(4),
            "test_clinical": self.test.survival,
            "activity": self.activity.T.rename_axis("Drug name"),
            "scores": pd.DataFrame({"p": draws.random(self.width)}, self.genes),
            "network": pd.DataFrame(links).set_axis(["gene1", "gene2"], axis=1).set_index("gene1"),
            "targets": pd.Series(links["a"], name="gene").set_axis(
                pd.Index([f"hsa-miR-{n % 99 + 1}" for n in range(10 * self.width)], name="miRNA")
            ),
        }
        files = {name: self.folder / f"{name}.tsv" for name in tables}
        for name, table in tables.items():
            table.to_csv(files[name], sep="\t")
        files["sets"] = self.folder / "sets.gmt"
        lines = ("\t".join([name, "", *genes]) + "\n" for name, genes in self.sets.items())
        files["sets"].write_text("".join(lines))
        return {name: str(path) for name, path in files.items()}

    @cached_property
    def arrays(self):
        """A CEL file for each patient, and their CDF file."""
        draws, shape = np.random.default_rng(11), (2 * self.width, _PROBES)
        affinity = draws.lognormal(5, 1.3, shape)
        scans = [self.folder / f"{name}.CEL" for name in self.x.index]
        for path in scans:
            means = affinity * draws.lognormal(0, 0.3, shape) + draws.normal(100, 12, shape)
            path.write_bytes(calvin_cel(means, "chip"))
        cells = {g: [(x, 2 * row) for x in range(_PROBES)] for row, g in enumerate(self.genes)}
        (self.folder / "chip.cdf").write_bytes(xda_cdf(cells, shape))
        return scans, self.folder / "chip.cdf"
