"""From the hybrid notebook's parameters to its cohorts and results."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from ..data.audit import Audit, Note
from ..data.clinical_columns import as_numbers, column_of
from ..data.cohort import Cohort
from ..data.gene_sets import Sets
from ..data.published import WAN_12_CAUTION, WAN_12_GENES, wan_12_genes
from ..errors import InputError, examples
from ..validation.comparison import Comparison
from ..validation.external import naming_input
from ..validation.external_result import ExternalValidations
from ..validation.result import CrossValidatedKM
from ..validation.scores.signatures import measured_genes
from ..validation.scores.subgroups import Columns, check_subgroups
from .external_sections import ExternalStudy
from .inputs import clinical_audit
from .score_sections import ScoredCohort

FixedGenes = Annotated[list[str], Field(min_length=1)] | Literal["wan-12"]
Years = Annotated[float, Field(gt=0)]
HYBRID, COX = "Hybrid", "Cox variant"


@dataclass(frozen=True)
class FixedList:
    """The listed genes that every cohort measured, and what a reader must be told of them."""

    name: str
    genes: list[str]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, given: FixedGenes | None, cohorts: Iterable[Cohort]) -> FixedList:
        if given is None:
            return cls("", [], ("Not run. Supply fixed_genes: a list of genes, or wan-12.",))
        cohorts = list(cohorts)
        if isinstance(given, str):
            genes = wan_12_genes(measured_genes(cohorts[0].expression.columns, *cohorts))
            listed, notes = len(WAN_12_GENES), [WAN_12_CAUTION]
            name = f"{len(genes)} of " * (len(genes) < listed) + "Wan's 12 (unverified)"
        else:
            genes = measured_genes(given, *cohorts)
            name, listed, notes = "Fixed list", len(set(given)), []
        found = f"{len(genes)} of the {listed} listed genes are measured in every cohort"
        return cls(
            name, genes, (f"{found}: {examples(genes, 30)}." if genes else f"{found}.", *notes)
        )


@dataclass(frozen=True)
class HybridStudy:
    """`cohorts` are by name, the training cohort first. `external` is by model, and may be empty.

    `fitted` has the two recipes fitted on all training patients; `honest` cross-validates their
    whole selection, and `optimistic` only the last step, on the genes of `fitted`.
    """

    cohorts: Mapping[str, Cohort]
    fitted: Mapping[str, Any]
    honest: Comparison
    optimistic: Mapping[str, CrossValidatedKM]
    external: Mapping[str, ExternalValidations]
    outcome: str

    @property
    def train_name(self) -> str:
        return next(iter(self.cohorts))

    @cached_property
    def tested(self) -> ExternalStudy:
        """The training cohort is shown on its candidate genes, which all cohorts have."""
        train = next(iter(self.external[HYBRID].values())).train
        return ExternalStudy(self.train_name, train, self.external, self.outcome)

    @property
    def scored(self) -> dict[str, ScoredCohort]:
        """The hybrid score of each cohort's patients, from a model that had not seen them."""
        results: dict[str, Any] = {self.train_name: self.honest.results[HYBRID]}
        results |= self.external.get(HYBRID, {})
        return {name: ScoredCohort(self.cohorts[name], r.patients) for name, r in results.items()}

    def rivals_in(self, name: str, columns: Iterable[str], gene_lists: Sets) -> dict[str, Any]:
        """Each model's scores in a test cohort, then the named clinical columns and the lists."""
        scores = {model: results[name].patients for model, results in self.external.items()}
        return with_lists(scores | _score_columns(self.cohorts[name], columns), gene_lists)


def with_lists(own: Mapping[str, Any], gene_lists: Sets) -> dict[str, Any]:
    """A supplied list never displaces one of the report's own of the same name."""
    return {**own, **{f"{k} (supplied)" if k in own else k: v for k, v in gene_lists.items()}}


def checked_cohorts(
    train_name: str,
    train: Cohort,
    tests: Mapping[str, Cohort],
    subgroups: Mapping[str, Columns],
    covariates: Mapping[str, Sequence[str]],
    score_columns: Mapping[str, Sequence[str]],
) -> dict[str, Cohort]:
    """All cohorts by name, having refused what would otherwise fail after the permutations."""
    if train_name in tests:
        raise InputError(f"{train_name!r} names the training cohort and a test cohort: rename one.")
    cohorts = {train_name: train, **tests}
    for role, given, known in [
        ("subgroups", subgroups, cohorts),
        ("covariates", covariates, cohorts),
        ("score_columns", score_columns, tests),
    ]:
        if unknown := [name for name in given if name not in known]:
            offered = f"choose from {examples(known, 12)}" if known else "it needs a test cohort"
            raise InputError(f"{role} names the cohort {unknown[0]!r}: {offered}.")
    for name, cohort in cohorts.items():
        with naming_input(name):
            if cohort.time_unit is None:
                raise InputError("the horizon is in years, so give this cohort's time_unit.")
            check_subgroups(cohort, subgroups.get(name, []))
            clinical_audit(cohort, covariates.get(name), None)
            _score_columns(cohort, score_columns.get(name, []))
    return cohorts


def candidates(train: Cohort, tests: Iterable[Cohort], top: int | None) -> Cohort:
    """The training cohort on genes that all cohorts have, so that one signature meets them all."""
    genes = train.expression.columns
    if not (shared := measured_genes(genes, train, *tests)):
        raise InputError("No gene is measured in every cohort: name the genes alike in all.")
    if len(shared) < len(genes):
        train = on_genes(train, shared)
        note = Note("Genes", "kept as measured in every test cohort too", len(shared))
        train.audit = Audit((*train.audit.notes, note))
    return train.most_variable(top) if top else train


def on_genes(cohort: Cohort, genes: list[str]) -> Cohort:
    smaller = copy(cohort)
    smaller.expression = cohort.expression[genes]
    return smaller


def _score_columns(cohort: Cohort, columns: Iterable[str]) -> dict[str, pd.Series]:
    scores = {
        f"Column {name}": pd.Series(
            as_numbers(column_of(cohort.clinical, name)), cohort.survival.index
        )
        for name in columns
    }
    for name, score in scores.items():
        if score.hasnans:
            raise InputError(
                f"{name} has no score for {examples(score.index[score.isna()])}: signatures are "
                "compared in the same patients, so fill it in or leave those patients out."
            )
    return scores
