"""The times at which predictions are judged."""

from collections.abc import Sequence

import numpy as np

from ..checks import numbers
from ..data.training import Outcome
from ..solvers.compiled import Array

Horizons = float | Sequence[float] | None

_DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_USUAL_YEARS = np.array([1.0, 3.0, 5.0])
_FEWEST = 5  # patients on each side of a horizon


def convert(times: Array, unit: str, to: str) -> Array:
    # Rounded, so that an event at exactly 36 months falls within 3 years.
    return times if unit == to else np.round(times * _DAYS[unit] / _DAYS[to], 9)


def checked_horizons(horizons: float | Sequence[float]) -> Array:
    return np.unique(numbers("horizons", horizons, 0))


def usual_horizons(outcome: Outcome, unit: str | None) -> Array:
    """1, 3 and 5 years; if none of those will do, the quartiles of the event times."""
    if unit:
        usual = convert(_USUAL_YEARS, "years", unit)
        if not all(why_not_estimable(outcome, horizon) for horizon in usual):
            return usual
    return np.unique(np.quantile(outcome.time[outcome.event], [0.25, 0.5, 0.75]))


def why_not_estimable(outcome: Outcome, horizon: float) -> str | None:
    if np.count_nonzero(outcome.event & (outcome.time <= horizon)) < _FEWEST:
        return f"fewer than {_FEWEST} events had happened by then"
    if np.count_nonzero(outcome.time > horizon) < _FEWEST:
        return f"fewer than {_FEWEST} patients were followed for longer"
    return None


def horizon_label(horizon: float, unit: str | None) -> str:
    """Whole years where the horizon is that, so that cohorts in different units read alike."""
    if unit is None:
        return f"time {horizon:.4g}"
    if (years := float(convert(np.array(horizon), unit, "years"))).is_integer():
        horizon, unit = years, "years"
    return f"{horizon:.4g} {unit.removesuffix('s') if horizon == 1 else unit}"
