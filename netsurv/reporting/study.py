"""From a notebook's parameters to the models and results that its sections show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from ..data.cohort import Cohort
from ..data.gene_scores import GeneScores
from ..data.network import GeneNetwork
from ..discovery.screening import Screen
from ..errors import InputError
from ..models.adalnet import AdaLnet
from ..models.autocox import AutoCox
from ..models.fastcox import FastCox
from ..models.learned_networks import sharing_networks
from ..models.netcox import NetCox
from ..validation.comparison import Comparison
from ..validation.folds import fitted_on_all
from ..validation.groups import hazard_ratio
from .inputs import load_network, load_scores


@dataclass(frozen=True)
class Study:
    """One cohort with its validated models. `outcome` names what the times measure."""

    title: str
    cohort: Cohort
    network: GeneNetwork | str
    comparison: Comparison
    outcome: str = "survival"

    @cached_property
    def final_models(self) -> dict[str, Any]:
        """Each model fitted on all patients."""
        with sharing_networks():
            return {
                name: fitted_on_all(next(m for m in result.models if m is not None), self.cohort)
                for name, result in self.comparison.results.items()
            }

    @cached_property
    def hazard_ratios(self) -> dict[str, tuple[float, float, float]]:
        """Each model's high against low risk, with its descriptive interval."""
        return {
            name: hazard_ratio(result.survival, result.patients["risk_group"])
            for name, result in self.comparison.results.items()
        }


def chosen_screen(
    scores: GeneScores | None, threshold: float | None, top: int | None
) -> Screen | None:
    """Scores screen genes only when they come with a threshold."""
    if threshold is not None and scores is None:
        raise InputError("score_threshold needs a gene_scores file.")
    if threshold is None and top is None:
        return None
    return Screen(None if threshold is None else scores, threshold, top)


def selectable_genes(cohort: Cohort, screen: Screen | None) -> pd.Index:
    """The genes that some outcome could have led a model to select."""
    if screen is None or screen.top is not None:
        return cohort.expression.columns
    return clone(screen).fit(cohort.expression).kept_


def named_models(
    names: Iterable[str], network: GeneNetwork | str, screen: Screen | None = None, **settings: Any
) -> dict[str, Any]:
    models = {
        "AutoCox": AutoCox(network, **settings),
        "NetCox": NetCox(network, **settings),
        "AdaLnet": AdaLnet(network, **settings),
        "FastCox": FastCox(**settings),
    }
    return {name: make_pipeline(screen, models[name]) if screen else models[name] for name in names}


def reload_models(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The unfitted models of a finished analyze, ovarian or breast report, by name."""
    scores = load_scores(parameters.get("gene_scores"), parameters.get("gene_map"))
    return named_models(
        parameters["models"],
        load_network(parameters["network"], parameters.get("gene_map")),
        chosen_screen(scores, parameters.get("score_threshold"), parameters.get("screen_top")),
        ties=parameters["ties"],
        random_state=parameters["random_state"],
    )
