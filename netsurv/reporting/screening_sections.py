"""The sections of the report on screening."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from ..data.cohort import Cohort
from ..data.gene_scores import GeneScores
from ..data.read_cohort import read_cohort
from ..discovery.screening import Screen
from ..discovery.univariate import univariate_cox
from ..errors import InputError
from ..resampling import draw_permutations
from ..validation.procedure import cross_validated_km
from .report import Report
from .study import Study
from .wording import HEADINGS

_SHUFFLES = 5


def scores_from(example: str, analysed: str) -> GeneScores:
    """Another cohort's univariate p-values, in place of a gene-disease table."""
    if example == analysed or not example.startswith("example:"):
        raise InputError("Give a gene_scores file, or another example cohort as prior_cohort.")
    cohort = read_cohort(example)
    return GeneScores(univariate_cox(cohort.expression, cohort.survival)["p"], "p")


def show_screens(report: Report, study: Study, screens: Mapping[str, Screen], source: str) -> None:
    expression, survival = study.cohort.expression, study.cohort.survival
    origin = (
        "No gene-disease table was given, so the known genes are those associated with survival "
        f"in another cohort, {source}."
        if source.startswith("example:")
        else f"The known genes come from {Path(source).name}."
    )
    kept = (
        f"{name} {len(clone(s).fit(expression, survival).kept_):,}" for name, s in screens.items()
    )
    report.text(f"{origin} Of {expression.shape[1]:,} genes, the screens keep: {'; '.join(kept)}.")
    table = univariate_cox(expression, survival).sort_values("p").reset_index(names="gene")
    caption = "Each gene alone, on all patients. FDR is the false discovery rate."
    headings = HEADINGS | {"coef": "Log hazard ratio", "se": "Standard error"}
    report.table(table, "univariate-cox", caption, rows=8, index=False, headings=headings)


def show_leak(report: Report, cohort: Cohort, model: Any, screen: Screen, seed: int) -> None:
    """Concordance on shuffled outcomes, with the screen inside the folds and before them."""
    samples = cohort.survival.index
    rows = []
    for donors in draw_permutations(samples, _SHUFFLES, seed)[1:]:
        survival = cohort.survival.iloc[donors].set_axis(samples)
        screened = clone(screen).fit_transform(cohort.expression, survival)
        runs = {
            "Screen inside the folds": (make_pipeline(screen, model), cohort.expression),
            "Screen before the folds": (model, screened),
        }
        rows.append(
            {
                name: cross_validated_km(
                    estimator, Cohort(genes, survival), permutations=0, random_state=seed
                ).concordance
                for name, (estimator, genes) in runs.items()
            }
        )
    means = pd.DataFrame(rows).mean().round(2).to_frame().T
    report.table(means, "leak", f"Mean concordance over {_SHUFFLES} shuffles.", index=False)
