"""A score and its risk groups, matched to a cohort by name."""

from numbers import Real

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.patients.samples import as_names
from ...errors import InputError, examples
from ..plan import require_events

type Scores = pd.Series | pd.DataFrame
NOT_INDEPENDENT = (
    "The intervals are descriptive: they treat the score as given, so they are no test of it if "
    "it was learned from these patients, even by cross-validation."
)


def scored_patients(score: Scores, cohort: Cohort, independent: bool = False) -> pd.DataFrame:
    """The cohort's `time` and `event`, with `score`, and any `fold`, `stratum` and `risk_group`."""
    require_events(cohort, "cohort")
    samples = cohort.survival.index
    table = score.to_frame("score") if isinstance(score, pd.Series) else score
    if not isinstance(table, pd.DataFrame) or "score" not in table:
        raise InputError("score must be a Series indexed by sample, or a result's patients table.")
    table = table.set_axis(as_names(table.index))
    if not table.index.is_unique:
        raise InputError(f"score repeats {examples(table.index[table.index.duplicated()])}.")
    table = table.reindex(samples)
    values = pd.to_numeric(table["score"], errors="coerce").to_numpy(float)
    if (bad := ~np.isfinite(values)).any():
        raise InputError(
            f"score has no number for {examples(samples[bad])}. Samples are matched by name."
        )
    if independent and "fold" in table:
        raise InputError("Out-of-fold scores were learned in this cohort: leave out independent.")
    return cohort.survival.assign(score=values).join(
        table.filter(["fold", "stratum", "risk_group"])
    )


def grouped_patients(
    score: Scores, cohort: Cohort, cutoff: float | None, independent: bool = False
) -> pd.DataFrame:
    """`scored_patients`, always with `risk_group`: the score's own, or high above `cutoff`."""
    patients = scored_patients(score, cohort, independent)
    if cutoff is not None:
        if not isinstance(cutoff, Real) or not np.isfinite(cutoff):
            raise InputError(f"cutoff must be a number, not {cutoff!r}.")
        return patients.assign(risk_group=np.where(patients["score"] > cutoff, "high", "low"))
    if "risk_group" not in patients or not patients["risk_group"].isin(["high", "low"]).all():
        raise InputError(
            "The score has no risk_group of 'high' and 'low': give a result's patients table, or "
            "a cutoff that was chosen without these patients' outcomes."
        )
    return patients
