"""The risk that a group of patients was seen to have by a horizon."""

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter

from ..solvers.compiled import Array


def equal_bands(values: pd.Series, most: int, smallest: int) -> Array:
    """Each value's band, of up to `most` with about `smallest` or more. Equal values share one."""
    count = np.clip(len(values) // smallest, 1, most)
    return np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)


def all_or_none(everyone: bool, patients: int) -> tuple[float, float]:
    """The exact binomial 95% interval of a share of 1, or else of 0."""
    bound = 0.025 ** (1 / patients)
    return (bound, 1.0) if everyone else (0.0, 1 - bound)


def observed_risk(survival: pd.DataFrame, horizon: float) -> tuple[float, float, float]:
    """With its 95% interval; NaN if the group's follow-up ends before the horizon."""
    curve = KaplanMeierFitter().fit(survival["time"], survival["event"])
    surviving = curve.predict(horizon)
    if surviving > 0 and survival["time"].max() < horizon:
        return (np.nan, np.nan, np.nan)
    upper, lower = 1 - curve.confidence_interval_.loc[:horizon].iloc[-1]
    if surviving in (0, 1):
        # Greenwood's interval has no width here; the exact binomial one stands in.
        followed = np.count_nonzero((survival["time"] >= horizon) | (survival["event"] == 1))
        lower, upper = all_or_none(not surviving, int(followed))
    return 1 - surviving, lower, upper
