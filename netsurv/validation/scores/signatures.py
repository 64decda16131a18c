"""Several signatures, as scores or gene lists, in the same patients."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.gene_sets import gene_list
from ...data.patients.samples import match_names
from ...errors import InputError
from ...markup import paragraph_html, table_html, table_text
from ...models.hybrid import HybridSignature
from ...resampling import RandomState, resolve_seed
from ...solvers.compiled import Array
from ..accuracy import bootstrap_rows, resampled_concordance
from ..cohort_pair import Scaling
from ..external import naming_input, validate_external
from .patients import Scores, scored_patients
from .probability import Z_95, concordance_probability

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = ["genes", "listed", "hazard_ratio", "lower", "upper", "cpe", "se"]


@dataclass(frozen=True, eq=False, repr=False)
class SignatureComparison:
    """The result of `compare_signatures`.

    `table` has a row for each signature: the `genes` used of those `listed`, the figures of
    `concordance_probability`, Harrell's `concordance`, its `difference` from the first row's with
    a paired 95% bootstrap interval, and a `status`. `scores` is patients x signatures.
    """

    table: pd.DataFrame
    scores: pd.DataFrame

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each concordance probability with its 95% interval."""
        from ...plots.scores import plot_intervals

        cpe, margin = self.table["cpe"], Z_95 * self.table["se"]
        table = pd.DataFrame({"estimate": cpe, "lower": cpe - margin, "upper": cpe + margin})
        return plot_intervals(table, "Concordance probability (95% interval)", ax)

    def __repr__(self) -> str:
        return table_text(self.table)

    def _repr_html_(self) -> str:
        about = "Hazard ratios are per standard deviation; differences are from the first row."
        return table_html(self.table) + paragraph_html(about)


def compare_signatures(
    signatures: Mapping[str, Scores | Iterable[str]],
    test: Cohort,
    train: Cohort | None = None,
    horizon: float | None = None,
    scaling: Scaling = "cohort",
    random_state: RandomState = 0,
) -> SignatureComparison:
    """Hazard ratio and concordance probability of each named signature in `test`.

    A signature is a score (a Series by sample or a result's `patients`; higher is riskier) or a
    list of genes. Of a list, the genes that both cohorts measured are fitted to `train` as
    `HybridSignature(horizon, genes=...)`, and carried over as in `validate_external`. So `horizon`
    is in the time unit of `train`.
    """
    if not isinstance(signatures, Mapping) or not signatures:
        raise InputError("signatures must map names to scores or to lists of genes.")
    seed, rows, scored = resolve_seed(random_state), {}, {}
    for name, given in signatures.items():
        row: dict[str, object] = {}
        with naming_input(name):
            if isinstance(given, pd.Series | pd.DataFrame):
                score = given
            elif np.asarray(given).dtype.kind == "f" and np.size(given):
                raise InputError("scores are matched by name, so give them as a Series by sample.")
            elif train is None or horizon is None:
                raise InputError("a list of genes has to be fitted, so give train and horizon.")
            else:
                listed = gene_list(given)
                genes = measured_genes(listed, train, test)
                row = {"genes": len(genes), "listed": len(listed)}
                if not genes:
                    rows[name] = row | {"status": "no gene measured in both cohorts"}
                    continue
                model = HybridSignature(horizon, genes=genes)
                score = validate_external(model, train, test, scaling, random_state=seed).patients
            scored[name] = scored_patients(score, test)
        figures = concordance_probability(score, test)
        status = "estimated" if np.isfinite(figures["cpe"]) else "not estimable"
        rows[name] = row | dict(figures) | {"status": status}
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="signature"))
    ranks = _concordances(scored, list(rows), bootstrap_rows(test.survival.index, seed))
    table = table.join(ranks).reindex(columns=[*_COLUMNS, *ranks, "status"])
    scores = pd.DataFrame({name: part["score"] for name, part in scored.items()})
    return SignatureComparison(table.astype({"genes": "Int64", "listed": "Int64"}), scores)


def measured_genes(genes: Iterable[str], *cohorts: Cohort) -> list[str]:
    """The genes that every cohort has, in the cohorts' spelling."""
    genes = list(genes)
    shared = set.intersection(*(set(cohort.expression.columns) for cohort in cohorts))
    spelling = match_names(genes, shared)
    return list(dict.fromkeys(spelling[gene] for gene in genes if gene in spelling))


def _concordances(
    scored: Mapping[str, pd.DataFrame], names: list[str], draws: Array
) -> pd.DataFrame:
    """Every signature meets the same resamples, so that differences are paired."""
    draws = np.vstack([np.arange(draws.shape[1]), draws])
    found = pd.DataFrame(np.nan, range(len(draws)), names)
    for name, patients in scored.items():
        found[name] = resampled_concordance(patients, patients, draws)
    differences = found.iloc[:, 1:].sub(found.iloc[:, 0], axis=0)
    return pd.DataFrame(
        {
            "concordance": found.iloc[0],
            "difference": differences.iloc[0],
            "difference_lower": differences.iloc[1:].quantile(0.025),
            "difference_upper": differences.iloc[1:].quantile(0.975),
        }
    )
