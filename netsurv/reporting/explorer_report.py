"""A finished report, reopened: its inputs reloaded and its cross-validation repeated."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import AfterValidator, ValidationInfo

from ..data.cohort import Cohort
from ..data.gene_scores import GeneScores
from ..data.gene_sets import GeneSets
from ..data.read_cohort import read_cohort
from ..errors import InputError
from ..resampling import progress_bar
from ..validation.comparison import Comparison, compare_models
from .explorer_path import PenaltyPath, penalty_path
from .inputs import load_network, load_scores, reload_cohorts
from .parameter_types import ModelName, Origin
from .pathway_sections import load_gene_sets, set_kind
from .study import named_models, reload_models
from .summary import checksums, files_written

_EXAMPLE = "example:nki70"


@dataclass(frozen=True)
class ExploredCohort:
    """A cohort with the report's `verdict` and `p_values`, and each model's path of penalties."""

    cohort: Cohort
    outcome: str
    verdict: str
    best: str
    p_values: dict[str, float]
    paths: dict[str, PenaltyPath]
    gene_sets: GeneSets
    gene_scores: GeneScores | None = None

    @property
    def set_kind(self) -> str:
        return set_kind(self.gene_sets)


def open_report(folder: str | Path, gene_sets: str | None = None) -> dict[str, ExploredCohort]:
    """The cohorts of a report, by title. `gene_sets` replaces the report's own."""
    summary = _read_summary(Path(folder).expanduser())
    _refuse_changed(summary["inputs"])
    parameters = summary["parameters"]
    models = reload_models(parameters)
    gene_map, gene_sets = parameters.get("gene_map"), gene_sets or parameters.get("gene_sets")
    scores = load_scores(parameters.get("gene_scores"), gene_map)
    network = "coexpression" if gene_sets else load_network(parameters["network"], gene_map)
    cohorts = reload_cohorts(parameters).values()
    explored = {}
    for (title, recorded), cohort in zip(
        summary["results"]["cohorts"].items(), cohorts, strict=True
    ):
        # The seed gives the report's folds and tuning again, with the fitted models.
        repeated = compare_models(
            models, cohort, parameters["folds"], 0, parameters["random_state"], 1, progress=False
        )
        _refuse_other_results(title, repeated, recorded["models"])
        explored[title] = ExploredCohort(
            cohort,
            parameters.get("outcome", "survival"),
            recorded["verdict"],
            recorded["best_model"],
            {name: model["p_adjusted"] for name, model in recorded["models"].items()},
            _paths(repeated, cohort),
            load_gene_sets(gene_sets, cohort, network, gene_map=gene_map),
            scores.within(cohort.expression.columns) if scores else None,
        )
    return explored


def open_example(
    permutations: int, random_state: int = 0, n_jobs: int = -1, gene_sets: str | None = None
) -> dict[str, ExploredCohort]:
    """A small example cohort, analysed on the spot."""
    cohort, outcome = read_cohort(_EXAMPLE), "metastasis-free survival"
    models = named_models(get_args(ModelName), "coexpression")
    comparison = compare_models(models, cohort, 5, permutations, random_state, n_jobs)
    explored = ExploredCohort(
        cohort,
        outcome,
        comparison.verdict(outcome),
        comparison.best,
        comparison.table["p_adjusted"].to_dict(),
        _paths(comparison, cohort),
        load_gene_sets(gene_sets, cohort, "coexpression"),
    )
    return {"Breast cancer example": explored}


def _read_summary(folder: Path) -> dict[str, Any]:
    if files_written(folder) is None:
        raise InputError(f"{folder} is not a report; name the folder that holds summary.json.")
    summary = json.loads((folder / "summary.json").read_bytes())
    if summary["notebook"] not in ("analyze", "ovarian", "breast"):
        raise InputError(
            f"{folder} is a report of the {summary['notebook']} notebook; "
            "name one of analyze, ovarian or breast."
        )
    return summary


def _refuse_changed(inputs: Mapping[str, str]) -> None:
    for name, digest in inputs.items():
        if not Path(name).is_file():
            raise InputError(f"The report's input {name} is gone; restore it or rerun the report.")
        if digest not in checksums([Path(name)]).values():
            raise InputError(
                f"{name} has changed since the report; restore it or rerun the report."
            )


def _refuse_other_results(title: str, repeated: Comparison, recorded: Mapping[str, Any]) -> None:
    """Example cohorts and netsurv itself have no checksum, but a change in them shows here."""
    for name, result in repeated.results.items():
        reported = np.array([recorded[name]["statistic"], recorded[name]["concordance"]], float)
        if not np.allclose([result.statistic, result.concordance], reported, equal_nan=True):
            raise InputError(
                f"{name} no longer gives the report's result for {title}; "
                "rerun the report with this installation."
            )


def _paths(comparison: Comparison, cohort: Cohort) -> dict[str, PenaltyPath]:
    paths = {}
    with progress_bar(len(comparison.results), "Penalties", None) as bar:
        for name, result in comparison.results.items():
            paths[name] = penalty_path(result, cohort)
            bar.update()
    return paths


def _locate_report(folder: str, info: ValidationInfo) -> str:
    assert isinstance(info.context, Origin)
    path = (info.context.folder / Path(folder).expanduser()).resolve()
    _read_summary(path)
    info.context.files.append(path / "summary.json")
    return str(path)


ReportFolder = Annotated[str, AfterValidator(_locate_report)]
