"""The clinical part of a signature: its covariates' terms and its strata."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.clinical_columns import rows_for
from ..data.covariate_coding import CovariateCoding
from ..data.covariates import stratum_labels
from ..errors import InputError, examples
from ..solvers.compiled import Array
from .baseline import Baseline, stratified_survival


class ClinicalScore(NamedTuple):
    """`coef` is per unit of each term of `coding`; `strata` names clinical columns."""

    coding: CovariateCoding
    coef: Array
    strata: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        """By term: `coef`, and the training mean (`centre`) and standard deviation (`spread`)."""
        columns = {"coef": self.coef, "centre": self.coding.centre, "spread": self.coding.spread}
        return pd.DataFrame(columns, self.coding.names)

    def scores(self, clinical: object, patients: pd.DataFrame) -> Array:
        if not self.coding.terms:
            return np.zeros(len(patients))
        covariates = self.coding.read(self._rows(clinical, patients))
        for note in self.coding.check(covariates):
            warnings.warn(note, stacklevel=3)
        return self.coding.scores(covariates, self.coef)

    def survival(
        self,
        baselines: Mapping[str, Baseline],
        clinical: object,
        scores: pd.Series,
        horizons: Array,
    ) -> Array:
        """Patients x horizons, each from the baseline of the patient's own stratum."""
        if not len(horizons):
            return np.empty((len(scores), 0))
        labels = np.asarray(stratum_labels(self._rows(clinical, scores.to_frame()), self.strata))
        if unknown := sorted(set(labels) - set(baselines)):
            raise InputError(
                f"No training patient was in the stratum {examples(unknown)}, so it has no "
                f"survival curve: use {examples(baselines, 12)}, or give no horizon."
            )
        survival = stratified_survival(baselines, labels, scores.to_numpy(), horizons)
        if len(short := np.unique(labels[np.isnan(survival).any(axis=1)])):
            warnings.warn(
                f"Training follow-up in the stratum {examples(short)} ends before a horizon, so "
                "its patients' survival there is left empty.",
                stacklevel=3,
            )
        return survival

    def _rows(self, clinical: object, patients: pd.DataFrame) -> pd.DataFrame:
        if clinical is None:
            raise InputError(
                f"The signature also uses {examples([*self.coding.levels, *self.strata], 12)}: "
                "give a clinical table with these columns."
            )
        return rows_for(clinical, patients)
